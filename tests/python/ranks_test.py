"""Scripts and Python components under mpirun."""

import sys
from pathlib import Path

import pytest
import xarray

import ferrel
from support import MEMORY, PROGRAM, column, hash_of, planet, saved, start

FAULTY = """
import os, signal, ferrel
class Faulty(ferrel.Component):
    def declare(self, d): pass
    def run(self, step):
        if step.rank == 1 and step.steps == 9 and not os.path.exists("mended"):
            {fault}
"""


def script(text, ranks=2, status=0):
    Path("script.py").write_text("import sys, ferrel\n" + text)
    return start(sys.executable, "script.py", ranks=ranks, status=status)


def test_a_script_on_three_ranks_gives_the_bits_and_the_dataset_of_one():
    file = saved(planet({"type": "memory"}, plugins=[str(MEMORY)]))
    script(f"""
model = ferrel.Model({file!r})
assert model.grid.columns < model.grid.global_columns
model.step(4)
model.checkpoint("state.h5")
data = model.to_xarray("ta", "ps", "memory.mean")
if ferrel.rank() == 2:
    data.to_netcdf("data.nc")
try:
    ferrel.Model({file!r}, set={{"levels": -1}})
except ferrel.InputError:
    model.step()
""", ranks=3)
    alone = ferrel.Model(file)
    alone.step(4)
    assert ferrel.Model(file, restart="state.h5").state_hash() == alone.state_hash()
    xarray.testing.assert_equal(xarray.load_dataset("data.nc"), alone.to_xarray("ta", "ps", "memory.mean"))


def test_a_component_may_have_no_columns_or_a_rank_of_its_own():
    experiments = {"empty": column({"type": "memory"}, plugins=[str(MEMORY)]),
                   "own": planet({"type": "memory", "lag": "1 h", "ranks": 1}, plugins=[str(MEMORY)])}
    script(f"""
for name, experiment in {experiments!r}.items():
    ferrel.run(experiment, output=name)
assert ferrel.Model({experiments["empty"]!r}).to_xarray("ta").ta.shape == (4, 1)
""")
    del experiments["own"]["components"][-1]["ranks"]
    for name, experiment in experiments.items():
        assert hash_of(name) == hash_of(ferrel.run(experiment, overwrite=True))


def test_a_killed_run_resumes_to_the_bits_of_an_unbroken_one():
    Path("faulty.py").write_text(FAULTY.format(fault="os.kill(os.getpid(), signal.SIGKILL)"))
    file = saved(planet({"type": "memory", "every": "3 h"}, {"type": "faulty"}, plugins=[str(MEMORY), "faulty.py"],
                        checkpoint={"every": "4 h"}))
    start(PROGRAM, "run", file, "--output", "killed", ranks=2, status=137)
    Path("mended").touch()
    assert "2000-01-01 08:00" in script(f"ferrel.run({file!r}, output='killed', resume=True)")
    assert hash_of("killed") == hash_of(ferrel.run(file))


@pytest.mark.parametrize("text", [None, "ferrel.Model('experiment.yaml').step(24)"])
def test_an_exception_on_one_rank_ends_all_with_its_traceback(text):
    Path("faulty.py").write_text(FAULTY.format(fault="raise OverflowError('too hot')"))
    file = saved(planet({"type": "faulty"}, plugins=["faulty.py"]))
    printed = script(text, status=1) if text else start(PROGRAM, "run", file, ranks=2, status=1)
    assert all(word in printed for word in ["on rank 1", 'faulty.py", line 7', "OverflowError: too hot"]), printed


@pytest.mark.parametrize("place", [0, 1])
def test_a_script_that_fails_on_one_rank_ends_all(place):
    lines = [f"model = ferrel.Model({saved(planet())!r})", "model.step(24)"]
    lines.insert(place, "assert ferrel.rank() == 0")
    printed = script("\n".join(lines), status=1)
    assert "AssertionError" in printed
