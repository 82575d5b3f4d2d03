#!/usr/bin/python3
"""Times what one component in Python adds to a step, beside the same component in C: examples/plugins/relax.c.

The model is one column, so that the arithmetic is next to nothing and the cost is that of the call. Each figure is the
processor time of a run with the component less that of one without, over the steps; it includes the coupler's work for
the component, which both languages share.
"""

import argparse
import importlib
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from common import ROOT, count
from results import NOISY_SLOWDOWN, Check, Reference, Row, benchmark_parser, judge

MOST_SECONDS = 50e-6


def python_types(ferrel: Any) -> tuple[type, type]:
    class Relax(ferrel.Component):  # type: ignore[misc]
        type_name = "relax_in_python"

        def declare(self, d: Any) -> None:
            self.warming = d.option("warming", "K", default=1)
            self.timescale = d.option("timescale", "s", default="1 d")
            self.heat_capacity = d.planet.heat_capacity
            self.temperature = d.imports("air_temperature", "K", "centres")
            self.dry_mass = d.imports("dry_air_mass", "kg m-2", "centres")
            self.target = d.state("target", "centres")
            self.heating = d.tendency_of("air_temperature", "W m-2", "centres")
            self.column_heating = d.state("column_heating")
            d.budget_flux("energy", "relaxation", self.column_heating)

        def cold_start(self, step: Any) -> None:
            self.target[:] = self.temperature + self.warming

        def run(self, step: Any) -> None:
            rate = -math.expm1(-step.seconds / self.timescale) / step.seconds
            self.heating[:] = self.dry_mass * self.heat_capacity * rate * (self.target - self.temperature)
            self.column_heating[:] = self.heating.sum(axis=0)

    class Idle(Relax):
        def run(self, step: Any) -> None:
            pass

    return Relax, Idle


def rows(arguments: argparse.Namespace, folder: Path) -> Iterator[Row | Check]:
    tree = arguments.ferrel.resolve().parents[1]
    sys.path[:0] = [str(tree / "python"), str(tree / "lib/python3/dist-packages")]
    ferrel = importlib.import_module("ferrel")
    subprocess.run([os.environ.get("CC", "cc"), "-O2", "-shared", "-fPIC", "-I", ROOT / "plugins/include",
                    ROOT / "examples/plugins/relax.c", "-o", folder / "relax.so", "-lm"], check=True)
    relax, idle = python_types(ferrel)
    base: dict[str, Any] = {"duration": f"{arguments.steps * arguments.turns} s", "dt": "1 s", "levels": 32,
                            "plugins": [folder / "relax.so"]}
    types = {"none": "single_column", "C": "relax", "Python": relax, "idle": idle}
    models = {name: ferrel.Model({**base, "components": [{"type": kind}]}, device="cpu", precision="f64", threads=1)
              for name, kind in types.items()}

    turns = []
    for _ in range(arguments.turns):
        seconds = {}
        for name, model in models.items():
            begin = time.process_time()
            model.step(arguments.steps)
            seconds[name] = (time.process_time() - begin) / arguments.steps
        turns.append(seconds)
    added = {name: statistics.median(turn[name] - turn["none"] for turn in turns) for name in models}

    warmings = {name: models[name]["ta"] - models["none"]["ta"] for name in ("C", "Python")}
    error = float(np.max(np.abs(warmings["Python"] / warmings["C"] - 1)))
    yield Check("Python component, warming beside C's", f"{error:.1e} of it", "< 1e-9", error < 1e-9)
    for case, name in [("a call with an empty body", "idle"), ("relax in NumPy", "Python")]:
        yield Row(f"Python component, {case}", added[name], "it is all overhead", Reference("relax in C", added["C"]),
                  most_cost=MOST_SECONDS, failing_slowdown=NOISY_SLOWDOWN)


def main() -> int:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--steps", type=count, default=2000, help="of each model in a turn")
    parser.add_argument("--turns", type=count, default=15, help="the median counts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        return judge(arguments, rows(arguments, Path(folder)))


if __name__ == "__main__":
    sys.exit(main())
