"""Python files as plugins of the program."""

import sys
from pathlib import Path

import pytest

import ferrel
from support import MEMORY, PROGRAM, column, hash_of, planet, saved, start

IN_PYTHON = (sys.executable, "-m", "ferrel")


def test_both_programs_and_a_script_give_the_same_bits(monkeypatch):
    experiment = planet({"type": "memory"}, plugins=[str(MEMORY)])
    start(*IN_PYTHON, "run", saved(experiment), "--output", "module")
    monkeypatch.delenv("PYTHONPATH")
    start(PROGRAM, "run", "module/experiment.yaml", "--output", "program")
    assert hash_of("program") == hash_of("module") == hash_of(ferrel.run(experiment))


@pytest.mark.parametrize("name", ["a b", "'a b'", " a b "])
def test_a_script_gets_the_folder_that_the_program_chose(name):
    assert ferrel.run(column(), set={"name": name}) == Path("runs/a b")
    assert Path("runs/a b/summary.json").exists()


def test_the_program_describes_and_verifies_a_class():
    text = start(PROGRAM, "components", "memory", "--set", f"plugins={MEMORY}")
    assert "running mean of its own temperature" in text and "timescale" in text
    assert "FAIL" not in start(*IN_PYTHON, "verify", "memory", "--set", f"plugins={MEMORY}")


@pytest.mark.parametrize("text, status, words", [
    ("def broken(:", 2, ["faulty.py", "line 1", "SyntaxError"]),
    ("import ferrel", 2, ["adds no type of component"]),
    ("import ferrel\nferrel.Model('experiment.yaml')", 2, ['if __name__ == "__main__"']),
    ("import ferrel\nclass Faulty(ferrel.Component):\n def declare(self, d): pass\n def run(self, step): {}['key']", 1,
     ["failed in run at 2000-01-01 00:00", "Traceback", 'faulty.py", line 4, in run', "KeyError: 'key'"]),
])
def test_a_faulty_file_gets_a_message_and_a_status(text, status, words):
    Path("faulty.py").write_text(text)
    printed = start(PROGRAM, "run", saved(column({"type": "faulty"}, plugins=["faulty.py"])), status=status)
    assert all(word in printed for word in words), printed


def test_a_plugin_is_read_anew_and_finds_the_modules_beside_it():
    Path("its folder").mkdir()
    Path("its folder/beside_the_plugin.py").write_text("NAME = 'mine'")
    for value in (1, 2):
        Path("its folder/plugin.py").write_text(f"""
import ferrel, beside_the_plugin
class Base(ferrel.Component):
    def declare(self, d): self.mine = d.owns(beside_the_plugin.NAME, "1")
class MLPScheme(Base):
    def run(self, step): self.mine[:] = {value}
""", encoding="utf-8-sig", newline="\r\n")
        model = ferrel.Model(saved(column({"type": "mlp_scheme"}, plugins=["plugin.py"]), "its folder/it.yaml"))
        model.step()
        assert model["mine"][0] == value


def test_the_program_takes_its_own_package_and_leaves_the_path_to_the_user(monkeypatch):
    Path("mine").mkdir()
    Path("mine/ferrel.py").write_text("raise ImportError('another one')")
    monkeypatch.setenv("PYTHONPATH", str(Path("mine").resolve()))
    Path("plugin.py").write_text(MEMORY.read_text() + "import sys; print('first:', sys.path[0])")
    assert f"first: {Path('mine').resolve()}\n" in start(PROGRAM, "components", "--set", "plugins=plugin.py")


def test_the_program_starts_without_numpy():
    assert "numpy" not in start(sys.executable, "-X", "importtime", "-m", "ferrel", "--version")
