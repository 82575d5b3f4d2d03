"""What the topics of scripts/validate share.

A topic is a file beside this one with a function `validate(session: Session) -> Iterator[Check]`.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any

import matplotlib.style
import xarray
from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parents[2]
TEST_DATA = Path(os.environ.get("FERREL_TEST_DATA", ROOT.parent / "shared/data"))
DAY = 86400  # [s]


@dataclass(frozen=True)
class Check:
    """A measured value and the range in which it must lie. With neither bound it is only reported."""

    name: str
    measured: float
    unit: str = ""
    low: float = -inf
    high: float = inf
    source: str = ""

    @property
    def passed(self) -> bool:
        return self.low <= self.measured <= self.high  # false for NaN

    @property
    def expected(self) -> str:
        if self.low == -inf:
            return "" if self.high == inf else f"at most {self.high:g}"
        return f"at least {self.low:g}" if self.high == inf else f"{self.low:g} to {self.high:g}"


@dataclass(frozen=True)
class Core:
    """What swaps a dynamical core into an experiment, and the prefix of its runs and figures."""

    settings: Mapping[str, object]
    prefix: str

    def named(self, name: str) -> str:
        return self.prefix + name


ELEMENT_CORE = Core({}, "")
SPECTRAL_CORE = Core({"dynamics.type": "spectral_transform"}, "spectral-")


@dataclass(frozen=True)
class Run:
    """The folder of a finished run."""

    folder: Path

    @property
    def summary(self) -> Any:
        return json.loads((self.folder / "summary.json").read_text())

    def stream(self, name: str) -> xarray.Dataset:
        """An output stream, with its times left as numbers."""
        return xarray.load_dataset(self.folder / f"{name}.nc", decode_times=False)


@dataclass(frozen=True)
class Session:
    """Runs the program and saves figures as the command line of scripts/validate asks."""

    program: Path
    folder: Path
    figures: Path
    how: tuple[str, ...] = ()
    reuse: bool = False

    def ferrel(self, *arguments: str | Path) -> None:
        """Runs any command that takes --device and --threads."""
        subprocess.run([self.program, *arguments, *self.how], check=True, cwd=ROOT)

    def experiment(self, name: str, text: str) -> Path:
        """Writes an experiment file for `run`."""
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self.folder / f"{name}.yaml"
        path.write_text(text)
        return path

    def run(self, name: str, experiment: str | Path, settings: Mapping[str, object] | None = None, *,
            precision: str = "f32", duration: str | None = None) -> Run:
        """Runs a shipped experiment or a file into the folder `name`, with one --set for each of `settings`."""
        arguments = [str(experiment), "--precision", precision]
        if duration:
            arguments += ["--duration", duration]
        for key, value in (settings or {}).items():
            arguments += ["--set", f"{key}={value}"]

        folder = self.folder / name
        receipt = folder / "request.json"  # written last, so only a finished run has one
        request = json.dumps([arguments, experiment.read_text() if isinstance(experiment, Path) else ""])
        if not (self.reuse and receipt.exists() and receipt.read_text() == request):
            shutil.rmtree(folder, ignore_errors=True)
            self.folder.mkdir(parents=True, exist_ok=True)
            self.ferrel("run", *arguments, "--output", folder)
            receipt.write_text(request)
        return Run(folder)

    @contextmanager
    def figure(self, name: str, rows: int = 1, columns: int = 1) -> Iterator[list[Any]]:
        """Gives a flat list of axes, and saves what was drawn on them as `name`.png."""
        with matplotlib.style.context({"font.size": 9, "axes.titlesize": 9}):
            figure = Figure(figsize=(3.8 * columns, 2.8 * rows), layout="constrained")
            yield list(figure.subplots(rows, columns, squeeze=False).flat)
            self.figures.mkdir(parents=True, exist_ok=True)
            figure.savefig(self.figures / f"{name}.png", dpi=80, metadata={"Software": None})
