"""Coupled atmosphere models, their fields and their radiation, and components of your own. See docs/python.md."""

import importlib
from typing import TYPE_CHECKING

from . import _core
from ._core import InputError, RunError

__version__: str = _core.version
__all__ = ["Component", "Declarations", "Field", "Grid", "InputError", "Model", "Planet", "RunError", "Step", "radiate",
           "rank", "run"]

InputError.__doc__ = "The experiment, a file or an argument is wrong. The message says where, and how to put it right."
RunError.__doc__ = "The input was valid, but the work failed."
InputError.__module__ = RunError.__module__ = __name__

if TYPE_CHECKING:
    from ._component import Component, Step
    from ._declarations import Declarations, Planet
    from ._field import Field
    from ._grid import Grid
    from ._model import Model
    from ._radiation import radiate
    from ._run import rank, run
else:
    # On first use, so that the program starts without importing NumPy.
    _MODULES = {"Component": "_component", "Step": "_component", "Declarations": "_declarations",
                "Planet": "_declarations", "Field": "_field", "Grid": "_grid", "Model": "_model",
                "radiate": "_radiation", "rank": "_run", "run": "_run"}

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'ferrel' has no attribute '{name}'")
        return getattr(importlib.import_module(f".{_MODULES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
