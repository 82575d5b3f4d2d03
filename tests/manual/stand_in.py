"""Stands in for ferrel, mpirun and srun in the manual's commands, and makes their work small.

usage: stand_in.py NAME ARGUMENTS      MANUAL_FERREL is the real program, and MANUAL_SIZE the block's mark.
"""

import argparse
import math
import os
import re
import subprocess
import sys
from pathlib import Path

FERREL = os.environ["MANUAL_FERREL"]
SIZE = os.environ.get("MANUAL_SIZE", "")
LAUNCHER = Path(__file__).resolve().parents[2] / "scripts/launch-ranks"
SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86400, "": 1}

PLANET = {"resolution": "2500km", "levels": 8}
WHOLE_TIME = {"resolution": "5000km", "levels": 8, "dt": "3h"}
BOXES = {
    "rayleigh_benard": {"flow.x_modes": 32, "flow.z_modes": 24},
    "taylor_green": {"flow.modes": 12},
    "nonhydrostatic_box": {"flow.x_elements": 12, "flow.layers": 8},
}
BENCHMARKS = {
    "rayleigh-benard": {"x_modes": 32, "z_modes": 24, "steps": 2},
    "rrtmgp": {"columns": 32, "repeats": 1},
    "transforms": {"truncation": 21, "fields": 4, "repeats": 1},
} | dict.fromkeys(["aquaplanet", "aquaplanet-cloudy", "dynamics", "held-suarez", "spectral-dynamics", "scaling",
                   "checkpoint", "coupler"], PLANET)


def as_flags(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def few(steps):
    """A longer run stays longer, so that it can go on from a shorter one."""
    return steps if steps <= 48 else math.ceil(3 * math.log2(steps))


def run_small(launcher, words):
    """`ferrel check` sees the run at its full size."""
    parser = argparse.ArgumentParser(allow_abbrev=False, add_help=False)
    for flag in ("--duration", "--output", "--restart"):
        parser.add_argument(flag)
    for flag in ("--resume", "--overwrite"):
        parser.add_argument(flag, action="store_true")
    own, shared = parser.parse_known_args(words)
    duration = as_flags({"duration": own.duration} if own.duration else {})
    check = subprocess.run([FERREL, "check", *shared, *duration], capture_output=True, text=True)
    if check.returncode != 0:
        print(check.stdout + check.stderr)
        return check.returncode
    name, grid, steps, dt, end = re.search(r"(?m)^(.*): (.*); (\d+) steps? of (.*?), .*to (.*)$", check.stdout).groups()
    seconds = sum(float(count) * SECONDS[unit] for count, unit in re.findall(r"([\d.]+) ?([a-z]*)", dt))

    if SIZE == "whole-time":
        small = as_flags(WHOLE_TIME)
    else:
        sizes = next((box for kind, box in BOXES.items() if f"({kind})" in check.stdout), {})
        columns = re.match(r"(\d+) column", grid)
        sizes = PLANET if columns and int(columns[1]) > 218 else sizes
        swept = " ".join(word for before, word in zip(words, words[1:]) if before == "--sweep")
        small = as_flags({key: value for key, value in sizes.items() if f"{key}=" not in swept} | {"dt": f"{seconds}s"})
        words = [word for before, word in zip(["", *words], words) if "--duration" not in (before, word.split("=")[0])]
        small.append(f"--duration={few(int(steps)) * seconds:.6f}s")

    # The last checkpoint also gets the name that it would have had, for as long as the run is left alone.
    folder = Path(own.output or f"runs/{name}")
    for alias in filter(Path.is_symlink, list(folder.glob("**/checkpoints/*.h5"))):
        alias.unlink()
    status = subprocess.run([*launcher, FERREL, "run", *words, *small]).returncode
    for checkpoints in folder.glob("**/checkpoints") if end.endswith(" 00:00") else []:
        last, alias = max(checkpoints.glob("*.h5"), default=None), checkpoints / f"{end.split()[0]}.h5"
        if last and not alias.exists():
            alias.symlink_to(last.name)
    return status


def ferrel(launcher, words):
    words = ["checked" if pair == ("--device", "cuda") else pair[1] for pair in zip(["", *words], words)]
    if SIZE != "as-written" and "--help" not in words:
        if words[0] == "run":
            return run_small(launcher, words[1:])
        if words[0] == "bench":
            words += as_flags(BENCHMARKS.get(words[1], {}))
    command = [*launcher, FERREL, *words]
    os.execv(command[0], command)


def launch(words):
    count = 2
    while words[0].startswith("-"):
        flag = words.pop(0)
        if flag in ("-n", "-np"):
            count = min(int(words.pop(0)), 3)
    launcher = [LAUNCHER, str(count)]
    if words[0] == "ferrel":
        return ferrel(launcher, words[1:])
    os.execv(LAUNCHER, launcher + words)


if __name__ == "__main__":
    sys.exit(ferrel([], sys.argv[2:]) if sys.argv[1] == "ferrel" else launch(sys.argv[2:]))
