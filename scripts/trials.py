"""Runs the program on several ranks, stops it and kills it, for the tests and for scripts/validate."""

import fcntl
import json
import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import netCDF4

LAUNCHER = Path(__file__).resolve().parent / "launch-ranks"
PATIENCE = 300  # s

# It spends most of its time on checkpoints and output, so that is where most kills land.
BUSY_WRITER = """
start: 2000-01-31 12:00
duration: 20 h
dt: 30 min
resolution: 1700 km
levels: 8
initial: {type: rest, relative_humidity: 0.5}
components:
  - type: spectral_element
  - {type: gray, every: 2 h}
  - type: betts_miller
  - type: condensation
  - type: boundary_layer
  - {type: slab_ocean, every: 1 h}
output:
  - {name: often, fields: [ps, ta], every: 30 min}
  - {name: means, fields: [ua, pr, va*ta], every: 105 min, statistic: mean, grid: 10 deg, levels: [1000 hPa, 500 hPa]}
  - {name: monthly, fields: [ts], every: 1 month, statistic: mean, grid: zonal 10 deg}
  - {name: peaks, fields: [tas], every: 2 h, statistic: maximum, split: 6 h}
checkpoint: {every: 90 min, keep: 2}
trace_hashes: true
"""


@dataclass(frozen=True)
class Program:
    path: Path
    how: tuple[str, ...] = ()

    def start(self, *arguments: str | Path, ranks: int = 1, scratch: Path | None = None) -> "subprocess.Popen[str]":
        """MPI's own files go to `scratch`, since a killed job leaves them behind."""
        command = [str(self.path), *map(str, arguments)]
        if ranks > 1:
            command = [str(LAUNCHER), str(ranks), *command]
        environment = dict(os.environ) | {"OMP_WAIT_POLICY": "passive"}
        if scratch:
            environment |= {"TMPDIR": str(scratch), "OMPI_MCA_btl_vader_backing_directory": str(scratch)}
        return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, text=True, start_new_session=True)

    def run(self, experiment: str | Path, folder: Path, *flags: str | Path, ranks: int = 1) -> str:
        """What `ferrel run` printed. It must succeed."""
        status, text = finish(self.start("run", experiment, "--output", folder, *flags, *self.how, ranks=ranks))
        if status != 0:
            raise RuntimeError(f"{experiment} {flags} on {ranks} ranks ended with {status}:\n{text}")
        return text


def finish(job: "subprocess.Popen[str]") -> tuple[int, str]:
    try:
        text, _ = job.communicate(timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        kill(job)
        raise
    return job.returncode, text


def processes_of(job: "subprocess.Popen[str]") -> list[int]:
    """The launcher and its ranks, which have process groups of their own but share its session."""
    found = []
    for entry in filter(str.isdigit, os.listdir("/proc")):
        with suppress(ProcessLookupError):
            if os.getsid(int(entry)) == job.pid:
                found.append(int(entry))
    return found


def kill(job: "subprocess.Popen[str]") -> None:
    for process in processes_of(job):
        with suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)
    job.communicate()


def wait_for_locks(folder: Path) -> None:
    """A killed rank may outlive its launcher by a moment, and hold its run's folder until then."""
    for path in folder.rglob("ferrel.log"):
        with path.open() as log:
            fcntl.flock(log, fcntl.LOCK_EX)


def wait_for(path: Path, job: "subprocess.Popen[str]") -> None:
    deadline = time.monotonic() + PATIENCE
    while not path.exists() and job.poll() is None and time.monotonic() < deadline:
        time.sleep(0.001)


def results(folder: Path) -> dict[str, Any]:
    """All of a finished run that must not depend on how it was run. The output is read by another program than ours."""
    summary = json.loads((folder / "summary.json").read_text())
    found = {key: summary[key] for key in ("state_hash", "steps", "finished", "budgets", "copies", "allocations")}
    for path in sorted(folder.glob("*.nc")):
        with netCDF4.Dataset(path) as dataset:
            dataset.set_auto_mask(False)
            for name, variable in dataset.variables.items():
                found[f"{path.name}: {name}"] = (variable.shape, variable[...].tobytes())
    if (folder / "hashes.tsv").exists():
        found["hashes.tsv"] = (folder / "hashes.tsv").read_text()
    found["files"] = sorted(path.name for path in folder.iterdir())
    return found


def disagreements(a: dict[str, Any], b: dict[str, Any]) -> list[str]:
    return sorted(key for key in a.keys() | b.keys() if a.get(key) != b.get(key))


def stage_of(folder: Path) -> str:
    """What a killed run was doing, by what it has left."""
    if (folder / "summary.json").exists():
        return "done"
    if any(path.suffix != ".h5" for path in folder.glob("checkpoints/*")):
        return "writing a checkpoint"
    if not any(folder.glob("checkpoints/*.h5")):
        return "before the first checkpoint"
    return "joining output" if any(folder.glob("checkpoints/2000-02-01_08*.h5")) else "stepping or writing output"


def kill_and_resume(program: Program, folder: Path, kills: int, seed: int) -> tuple[Counter[str], list[str]]:
    """Kills runs at random moments until `kills` have met one unfinished, and resumes each on any number of ranks.

    Returns how often each stage was hit, and a line for each run that did not end as the unbroken one.
    """
    folder.mkdir(parents=True)
    experiment, run, scratch = folder / "busy.yaml", folder / "run", folder / "scratch"
    experiment.write_text(BUSY_WRITER)
    scratch.mkdir()

    def start(ranks: int) -> "subprocess.Popen[str]":
        shutil.rmtree(run, ignore_errors=True)
        job = program.start("run", experiment, "--output", run, *program.how, ranks=ranks, scratch=scratch)
        wait_for(run, job)
        return job

    lengths = {}
    for ranks in (3, 2, 1):
        job, begin = start(ranks), time.monotonic()
        wait_for(run / "summary.json", job)
        lengths[ranks] = time.monotonic() - begin
        finish(job)
    unbroken = results(run)

    chance = random.Random(seed)
    stages: Counter[str] = Counter()
    failures = []
    while stages.total() < kills:
        ranks, later_ranks = chance.choices((1, 2, 3), (6, 1, 1), k=2)
        job = start(ranks)
        time.sleep(chance.random() * lengths[ranks])
        kill(job)
        wait_for_locks(run)
        if (stage := stage_of(run)) == "done":
            continue
        stages[stage] += 1
        if chance.random() < 0.25:  # once more, early in the resumed run, while it tidies up
            job = program.start("run", experiment, "--output", run, "--resume", *program.how)
            time.sleep(chance.random() * lengths[1] / 3)
            kill(job)
        program.run(experiment, run, "--resume", ranks=later_ranks)
        if wrong := disagreements(unbroken, results(run)):
            failures.append(f"kill {stages.total()}, {stage}, from {ranks} to {later_ranks} ranks: {wrong}")
    return stages, failures
