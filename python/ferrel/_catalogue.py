"""What is known of a model's fields: their names, units and places."""

from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._field import Field
from ._grid import grid_of


class ShortName(NamedTuple):
    name: str
    field: str
    long_name: str
    standard_name: str


class Entry(NamedTuple):
    field: Field
    points: str
    """On the grid's "columns", "everywhere" alike, or on a space of its "own"."""


SHORT_NAMES = [ShortName(*entry) for entry in _core.short_names()]


class Catalogue:
    def __init__(self, core: _core.Model, facts: dict[str, Any]) -> None:
        self.core = core
        self.start: str = facts["start"]
        self.calendar: str = facts["calendar"]
        self.faces = np.array(facts["faces"])
        """The hybrid levels, as shares of the surface pressure. Empty in a box."""
        self.grid = grid_of(*facts["grid"])
        self.microseconds_a_step: int = facts["dt"]
        self.box = [(name, unit, np.frombuffer(values)) for name, unit, values in facts["box"]]
        """The vertical axis and then the others, from the fastest. Empty on a planet."""
        self.units: dict[str, str] = {name: unit for name, unit, _ in facts["fields"]}
        self.exchanged: list[str] = list(dict.fromkeys(name for name, _, is_public in facts["fields"] if is_public))
        self.long_names = {short.name: short.field for short in SHORT_NAMES if short.field in self.units}
        self._entries: dict[str, Entry] = {}

    def entry(self, name: str) -> Entry:
        if name not in self.units:
            name = self.long_names.get(name, name)
        if name not in self.units and any(name in (short.name, short.field) for short in SHORT_NAMES):
            raise _core.InputError(f"No component of this model writes '{name}'; `fields` lists what they do. Only "
                                   "output streams derive diagnostics.")
        if name not in self._entries:
            array, points = self.core.field(name)
            field = Field(name, self.units.get(name, ""), has_rows=array.layout()["rows"] > 1, is_writable=False)
            self._entries[name] = Entry(field._attach(array), points)
        return self._entries[name]
