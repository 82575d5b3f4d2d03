"""The base of a user's component."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal

from ._declarations import Declarations
from ._field import Field


@dataclass(slots=True)
class Step:
    """When a method is called. A run covers `seconds` from `begin`; in other methods `begin` is the present."""

    seconds: float
    begin: float
    """[s] since the experiment's start. The date is that of this moment."""
    steps: int
    """Coupling steps done since the experiment's start."""
    year: int
    month: int
    day: int
    time_of_day: float
    """[s]"""
    year_fraction: float
    rank: int
    ranks: int
    communicator: int
    """This component's own, for mpi4py's `MPI.Comm.f2py`; -1 on a rank that is alone."""


class Component(ABC):
    """A part of a model. Ferrel makes an instance, with no arguments, for each use in an experiment.

    The first line of the docstring is its help. It restarts exactly if all that it remembers is in declared fields.
    """

    type_name: ClassVar[str]
    """Its `type` in an experiment: by default, the class's name in snake case."""
    role: ClassVar[Literal["radiation", "surface"] | None] = None
    uses_gpu: ClassVar[bool] = False
    """On `cuda`, whether its fields stay in the GPU's memory, for DLPack. If not, each call copies them for NumPy."""

    _has_started = False

    @abstractmethod
    def declare(self, d: Declarations) -> None:
        """Names options and fields, which have no memory yet. `ferrel check` calls it too, so it reads no file."""

    def initialize(self, step: Step) -> None:
        """At every start: reads files and builds constants."""

    def cold_start(self, step: Step) -> None:
        """Sets the first values of fields. A restart skips it."""

    @abstractmethod
    def run(self, step: Step) -> None:
        """Once a period."""

    def run_between(self, step: Step) -> None:
        """In each step in which `run` is not due."""

    def settle(self, step: Step) -> None:
        """Before each checkpoint: makes files of its own safe. It changes no field."""

    def finalize(self, step: Step) -> None:
        """After a run that did not fail. It changes no field."""

    def __setattr__(self, name: str, value: object) -> None:
        earlier = self.__dict__.get(name)
        if isinstance(earlier, Field):
            if value is earlier:
                return
            if earlier._array is not None:
                raise TypeError(f"self.{name} = ... would drop the field, and not set it. Write self.{name}[:] = ...")
        elif self._has_started and not name.startswith("_"):
            warnings.warn(f"self.{name} is set after `initialize`, so a restart would lose it. Declare it with "
                          "d.state, or begin its name with _ if no result depends on it.", RuntimeWarning, stacklevel=2)
        super().__setattr__(name, value)
