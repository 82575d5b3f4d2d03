"""What a component says about itself. The numbers that stand for words are those of ferrel_plugin.h."""

import math
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._field import Field
from ._grid import Grid

Levels = Literal["none", "centres", "faces", "global"]
Budget = Literal["dry_mass", "water", "energy"]
Range = tuple[float, float]

_VERBS = {"imports": 1, "owns": 2, "updates": 3, "adds_to": 4, "tendency_of": 5, "state": 6}
_LEVELS = {"none": 1, "centres": -1, "faces": -2, "global": -3}
_TYPES = {"float32": 1, "float64": 2, "int32": 3, "int64": 4}
_BUDGETS = {"dry_mass": 1, "water": 2, "energy": 3}
_UNBOUNDED = (-math.inf, math.inf)


def _number_of(word: object, numbers: Mapping[str, int], what: str) -> int:
    if not isinstance(word, str) or word not in numbers:
        raise _core.InputError(f"{what} must be one of {', '.join(numbers)}, not {word!r}.")
    return numbers[word]


def _as_written(default: object) -> str | None:
    return None if default is None else str(default).lower() if isinstance(default, bool) else str(default)


@dataclass(frozen=True)
class Planet:
    """The experiment's `planet`, in SI units but for the obliquity, which is in degrees."""

    radius: float
    gravity: float
    rotation_period: float
    gas_constant: float
    heat_capacity: float
    surface_pressure: float
    obliquity: float
    eccentricity: float
    orbital_period: float
    solar_constant: float


class Declarations:
    """The argument of `Component.declare`.

    An option without a default is required. A field's `levels` is "none" for one value a column, "centres", "faces" or
    "global"; its `dtype` is the run's precision unless given; `within` is its valid range. Fields start at zero.
    """

    name: str
    """The component's, in the experiment."""
    seed: int
    grid: Grid
    planet: Planet

    def __init__(self, core: _core.Declaring, name: str, seed: int, grid: Grid, planet: Planet) -> None:
        """Only Ferrel makes it."""
        self.name, self.seed, self.grid, self.planet = name, seed, grid, planet
        self._core = core
        self._fields: list[tuple[Field, _core.FieldHandle]] = []

    def option(self, key: str, unit: str = "1", *, default: float | str | None = None, within: Range = _UNBOUNDED,
               positive: bool = False, help: str = "") -> float:
        """A number in `unit`. It may be given in any unit that converts, and so may the default: "2 d"."""
        lowest = max(within[0], sys.float_info.min) if positive else within[0]
        return self._core.number(key, help, _as_written(default), unit, lowest, within[1])

    def integer(self, key: str, *, default: int | None = None, within: Range = _UNBOUNDED, help: str = "") -> int:
        return self._core.integer(key, help, _as_written(default), *within)

    def flag(self, key: str, *, default: bool | None = None, help: str = "") -> bool:
        return bool(self._core.flag(key, help, _as_written(default)))

    def text(self, key: str, *, default: str | None = None, choices: Sequence[str] = (), help: str = "") -> str:
        return self._core.text(key, help, default, ",".join(choices) or None)

    def file(self, key: str, *, help: str = "") -> Path:
        """A file that is sought beside the experiment, such as a network's weights. Read it in `initialize`."""
        return Path(os.fsdecode(self._core.file(key, help)))

    def refuse(self, key: str, message: str) -> None:
        """Reports a bad option with its file and line, among the experiment's other faults."""
        self._core.refuse(key, message)

    def imports(self, name: str, unit: str, levels: Levels = "none", *, time_mean: bool = False,
                default: float | None = None, within: Range | None = None, dtype: DTypeLike | None = None) -> Field:
        """Reads a field in this unit: as it is, or its mean since the last run. With a default it needs no writer."""
        field = self._field("imports", name, unit, levels, dtype, within)
        if time_mean:
            self._core.time_mean(self._handle_of(field))
        if default is not None:
            self._core.or_default(self._handle_of(field), default)
        return field

    def owns(self, name: str, unit: str, levels: Levels = "none", *, within: Range | None = None,
             dtype: DTypeLike | None = None) -> Field:
        """Is a field's one writer. Others may import it, and streams may write it."""
        return self._field("owns", name, unit, levels, dtype, within)

    def updates(self, name: str, unit: str, levels: Levels = "none", *, within: Range | None = None,
                dtype: DTypeLike | None = None) -> Field:
        """Changes another's field in place, so it needs the owner's unit and type."""
        return self._field("updates", name, unit, levels, dtype, within)

    def adds_to(self, name: str, unit: str, levels: Levels = "none") -> Field:
        """Sets this component's share, held between its runs, of a sum such as precipitation_flux."""
        return self._field("adds_to", name, unit, levels)

    def tendency_of(self, name: str, unit: str, levels: Levels = "none") -> Field:
        """Sets a rate, in `unit`, that is applied to the field in every step and held between runs."""
        return self._field("tendency_of", name, unit, levels)

    def state(self, name: str, levels: Levels | int = "none", *, dtype: DTypeLike | None = None) -> Field:
        """Private memory that is checkpointed. `levels` may also be a number of rows."""
        return self._field("state", name, "", levels, dtype)

    def budget_flux(self, budget: Budget, label: str, flux: Field, factor: float = 1) -> None:
        """`factor` times `flux`, in kg m-2 s-1 or W m-2, enters through this component."""
        self._core.budget_flux(_number_of(budget, _BUDGETS, "A budget"), label, self._handle_of(flux), factor)

    def budget_store(self, budget: Budget, amount: Field, factor: float = 1) -> None:
        """The component itself holds `factor` times `amount`, in kg m-2 or J m-2."""
        self._core.budget_store(_number_of(budget, _BUDGETS, "A budget"), self._handle_of(amount), factor)

    def longest_step(self, seconds: float) -> None:
        """Limits the coupling step where the experiment gives no `dt`."""
        self._core.longest_step(seconds)

    def default_period(self, seconds: float) -> None:
        """The period where the experiment gives no `every`."""
        self._core.default_period(seconds)

    def runs_at_end_of_period(self) -> None:
        """Runs in a period's last step and not its first, so that time means cover exactly that period."""
        self._core.runs_at_end_of_period()

    def _field(self, verb: str, name: str, unit: str, levels: Levels | int, dtype: DTypeLike | None = None,
               within: Range | None = None) -> Field:
        is_count = verb == "state" and isinstance(levels, (int, np.integer)) and int(levels) > 0
        rows = int(levels) if is_count else _number_of(levels, _LEVELS, f"The levels of {name}")
        value_type = 0 if dtype is None else _number_of(np.dtype(dtype).name, _TYPES, f"The dtype of {name}")
        field = Field(name, unit, has_rows=levels not in ("none", "global"), is_writable=verb != "imports")
        self._fields.append((field, self._core.field(_VERBS[verb], name, unit, rows, value_type)))
        if within is not None:
            self._core.within(self._handle_of(field), *within)
        return field

    def _handle_of(self, field: Field) -> _core.FieldHandle:
        for declared, handle in self._fields:
            if declared is field:
                return handle
        raise _core.InputError(f"{field!r} is not a field that this component has declared.")
