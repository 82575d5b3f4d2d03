"""The library's side of a Python component: python/component.cpp calls what is here."""

import functools
import inspect
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from . import _core
from ._calls import note_failure
from ._component import Component, Step
from ._declarations import Declarations, Planet
from ._grid import grid_of

_OPTIONAL_METHODS = ("initialize", "cold_start", "run_between", "settle", "finalize")
_being_loaded: set[Path] = set()


class Driver:
    """Holds one instance. A method returns None, or the text of the component's exception."""

    def __init__(self, kind: type[Component]) -> None:
        self._kind = kind

    def declare(self, core: _core.Declaring, name: str, seed: int, grid: Any, planet: list[float]) -> str | None:
        self._declared = Declarations(core, name, seed, grid_of(*grid), Planet(*planet))
        try:
            self._component = self._kind()
            self._component.declare(self._declared)
        except BaseException as error:
            return note_failure(error)
        return None

    def attach(self, index: int, array: _core.Array) -> None:
        self._declared._fields[index][0]._attach(array)

    def call(self, method: str, *step: Any) -> str | None:
        self._component.__dict__["_has_started"] = method not in ("initialize", "finalize")
        try:
            getattr(self._component, method)(Step(*step))
        except BaseException as error:
            return note_failure(error)
        return None


class TypeEntry(NamedTuple):
    name: str
    help: str
    role: str
    file: str
    uses_gpu: bool
    methods: list[str]
    make_driver: Callable[[], Driver]


def entry_of(kind: object) -> TypeEntry:
    if not (isinstance(kind, type) and issubclass(kind, Component)):
        raise _core.InputError(f"{kind!r} is no subclass of ferrel.Component. Give the class, and not an instance.")
    if missing := sorted(kind.__abstractmethods__):
        raise _core.InputError(f"{kind.__name__} needs the method {' and the method '.join(missing)}.")
    name = vars(kind).get("type_name", re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_",
                                              kind.__name__).lower())
    if not re.fullmatch(r"[\w-]+", name, re.ASCII) or name == "output":
        raise _core.InputError(f"{kind.__name__} cannot have the type '{name}'. Give it a type_name of letters, "
                               "digits, '_' and '-', and not 'output'.")
    methods = [method for method in _OPTIONAL_METHODS if getattr(kind, method) is not getattr(Component, method)]
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or kind.__module__
    return TypeEntry(name, (kind.__doc__ or "").strip().partition("\n")[0].rstrip("."), kind.role or "", file,
                     bool(kind.uses_gpu), methods, functools.partial(Driver, kind))


def load_plugin(file: bytes) -> list[TypeEntry] | str:
    """Runs the file anew, so that an edit shows, and gives the classes that it defines; or else what went wrong."""
    path = Path(os.fsdecode(file))
    if path in _being_loaded:
        return 'starts a model that loads it again. Put that under `if __name__ == "__main__":`.'
    module = ModuleType(f"_ferrel_plugin_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the modules beside it
    _being_loaded.add(path)
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
        kinds = [kind for name, kind in vars(module).items()
                 if isinstance(kind, type) and issubclass(kind, Component) and kind.__module__ == module.__name__
                 and name == kind.__name__ and not name.startswith("_")]
        # A base of others may be incomplete. Any other such class is a mistake.
        return [entry_of(kind) for kind in kinds if not (inspect.isabstract(kind) and kind.__subclasses__())]
    except BaseException as error:
        return f"failed to load: {note_failure(error)}"
    finally:
        _being_loaded.remove(path)
