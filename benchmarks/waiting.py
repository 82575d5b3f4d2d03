#!/usr/bin/python3
"""Times what a user waits for: `ferrel check`, the demo's first step, and a rebuild after an edit.

The first two are whole commands by the wall clock, beside `ferrel --version`, which only loads the program. The run
ends after its first step, so its time includes that step and the ending.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from common import count
from results import NOISY_SLOWDOWN, Reference, Row, benchmark_parser, judge

MOST_TO_CHECK, MOST_TO_STEP, MOST_TO_REBUILD = 0.2, 2.0, 30.0  # [s]


def seconds_of(*command: str | Path, **environment: str) -> float:
    begin = time.perf_counter()
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return time.perf_counter() - begin


def command_rows(ferrel: Path, repeats: int, folder: str) -> Iterator[Row]:
    def median(*arguments: str) -> float:
        return statistics.median(seconds_of(ferrel, *arguments) for _ in range(repeats))

    loading = Reference("loading the program", median("--version"))
    for case, arguments, most in [
            ("check aquaplanet", ["check", "aquaplanet"], MOST_TO_CHECK),
            ("check earth", ["check", "earth"], MOST_TO_CHECK),
            ("the demo's first step", ["run", "aquaplanet", "--duration=30min", "--overwrite", f"--output={folder}"],
             MOST_TO_STEP)]:
        yield Row(case, median(*arguments), loading, most_cost=most, failing_slowdown=NOISY_SLOWDOWN)


def rebuild_rows(build: Path, files: list[Path]) -> Iterator[Row]:
    command = ["cmake", "--build", str(build), "--target", "product", "--parallel", "2"]
    for file in files:
        seconds_of(*command)
        os.utime(file)
        yield Row(f"rebuild after {file.name}", seconds_of(*command, CCACHE_DISABLE="1"), "it is the compiler's time",
                  most_cost=MOST_TO_REBUILD, ratchets=False)


def rows(arguments: argparse.Namespace, folder: str) -> Iterator[Row]:
    yield from command_rows(arguments.ferrel, arguments.repeats, folder)
    yield from rebuild_rows(arguments.ferrel.resolve().parents[1], arguments.rebuild)


def main() -> int:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--repeats", type=count, default=9, help="of each command; the median counts")
    parser.add_argument("--rebuild", type=Path, nargs="+", default=[], metavar="FILE",
                        help="touch each source in turn, and time the build that --ferrel is of, without ccache")
    arguments = parser.parse_args()
    for file in arguments.rebuild:
        if not file.is_file():
            parser.error(f"--rebuild: there is no file {file}")
    with tempfile.TemporaryDirectory() as folder:
        return judge(arguments, rows(arguments, folder))


if __name__ == "__main__":
    sys.exit(main())
