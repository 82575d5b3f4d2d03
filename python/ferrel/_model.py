"""A model that a script steps."""

import operator
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Literal

from . import _core
from ._calls import calling, interrupts_deferred
from ._catalogue import Catalogue
from ._component import Component
from ._field import Field
from ._grid import Grid
from ._request import Experiment, FilePath, Length, Request, as_text

if TYPE_CHECKING:
    import xarray


class Model:
    """An experiment that has been wired and started. Under mpirun it is split among the ranks, which all make the same
    calls.

    The arguments are those of `run`. It writes the experiment's streams only if `output` names a new or empty folder,
    and a checkpoint only when `checkpoint` is called.
    """

    experiment: dict[str, Any]
    """With every default pinned, and every value as text. Changing it has no effect on this model."""
    grid: Grid
    dt: float
    """The coupling step [s]."""

    def __init__(self, experiment: Experiment, *, set: Mapping[str, Any] | None = None,
                 types: Iterable[type[Component]] = (), duration: Length | None = None, output: FilePath | None = None,
                 restart: FilePath | None = None, device: str | None = None,
                 precision: Literal["f32", "f64"] | None = None, threads: int | None = None) -> None:
        output, restart = (path and os.path.expanduser(path) for path in (output, restart))
        request = Request(experiment, set, types, duration=duration, output=output, restart=restart, device=device,
                          precision=precision, threads=threads)
        no_streams = [b"--set=output=[]"] if output is None else []
        with request.calling():
            self._core = _core.Model(request.source, request.is_dict, request.flags + no_streams)
        facts = self._core.facts()
        self._catalogue = Catalogue(self._core, facts)
        self.experiment, self.grid, self.dt = facts["experiment"], self._catalogue.grid, facts["dt"] / 1e6
        self._heading: str = facts["heading"]
        self._total_steps: int = facts["total_steps"]
        self._is_alone: bool = facts["ranks"] == 1
        self._obstacle = ""  # why it cannot step
        for warning in facts["warnings"]:
            warnings.warn(request.reworded(warning), stacklevel=2)

    @property
    def steps(self) -> int:
        """Done since the experiment's start."""
        return self._core.steps()

    @property
    def date(self) -> str:
        return self._core.date()

    @property
    def finished(self) -> bool:
        return self.steps >= self._total_steps

    @property
    def fields(self) -> tuple[str, ...]:
        """The names of the exchanged fields, and of the components' states and held tendencies."""
        return tuple(self._catalogue.units)

    def __getitem__(self, name: str) -> Field:
        """A read-only view, by a name in `fields` or by a short one such as "ta"."""
        return self._catalogue.entry(name).field

    def __contains__(self, name: object) -> bool:
        return name in self._catalogue.units or name in self._catalogue.long_names

    def __iter__(self) -> Iterator[str]:
        return iter(self.fields)

    def step(self, length: int | Length = 1) -> None:
        """Goes on by a number of coupling steps, or by a time such as "6 h". Ctrl-C stops it between two steps."""
        count = self._core.steps_in(as_text(length)) if isinstance(length, (str, timedelta)) else operator.index(length)
        left = self._total_steps - self.steps
        if not 0 <= count <= left:
            raise _core.InputError(f"The model cannot take {count} steps: its duration leaves {left}.")
        with interrupts_deferred() as interrupts, self._working("it failed in a step, and its state is half-way"):
            self._core.wait()
            for _ in range(count):
                self._core.step()
                if interrupts:
                    break
            self._core.wait()

    def to_xarray(self, *names: str, grid: float | None = None) -> "xarray.Dataset":
        """A copy of these fields, or of all exchanged ones, with units, coordinates and the date.

        They are on the model's own columns, or interpolated to a regular grid of `grid` degrees. Every rank gets all.
        """
        if isinstance(grid, str) or not all(isinstance(name, str) for name in names):
            raise TypeError('Give each name as an argument, and the grid as a number: to_xarray("ta", "ps", grid=2).')
        from ._dataset import dataset_of
        with calling():
            return dataset_of(self._catalogue, names, grid)

    def checkpoint(self, file: FilePath) -> None:
        """Writes the whole state, for `restart`. An earlier file is replaced only once the new one is complete."""
        with self._working():
            self._core.checkpoint(os.fsencode(os.path.expanduser(file)))

    def state_hash(self) -> str:
        """As in summary.json: equal for two models only if all of their state has the same bits."""
        with calling():
            return f"{self._core.state_hash():016x}"

    def close(self) -> None:
        """Completes the streams' files and finalizes the components. Fields can still be read."""
        if self._obstacle != "it is closed":
            with self._working("it is closed"):
                self._core.finish()
            self._obstacle = "it is closed"

    def __enter__(self) -> "Model":
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        # An exception may be this rank's alone, and closing needs them all.
        if not self._obstacle and (error is None or self._is_alone):
            self.close()

    def __repr__(self) -> str:
        return f"<ferrel.Model at {self.date}\n{self._heading}>"

    @contextmanager
    def _working(self, obstacle_after_error: str = "") -> Iterator[None]:
        with calling():
            if self._obstacle:
                raise _core.RunError(f"The model cannot go on, since {self._obstacle}. Start another with `restart`.")
            self._obstacle = "one of its own components is calling it"
            try:
                yield
                self._obstacle = ""
            finally:
                self._obstacle = self._obstacle and obstacle_after_error
