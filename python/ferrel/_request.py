"""Turns the arguments of `Model` and `run` into what the program would get from its command line."""

import datetime
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from . import _core
from ._calls import calling, has_component_failed
from ._component import Component
from ._driver import TypeEntry, entry_of

FilePath = str | os.PathLike[str]
Experiment = FilePath | Mapping[str, Any]
Length = str | datetime.timedelta

_FLAG = re.compile(r"(?<!\S)--(set|duration|output|overwrite|resume|restart|device|precision|threads)"
                   r"(?: (cpu|cuda|f32|\d+))?(?![\w/-])")


def _as_keyword(flag: re.Match[str]) -> str:
    name, value = flag.groups()
    if value:
        return f"`{name}={value if value.isdigit() else repr(value)}`"
    return f"`{name}=True`" if name in ("overwrite", "resume") else f"`{name}`"


def as_text(length: Length) -> str:
    if not isinstance(length, datetime.timedelta):
        return length
    seconds, microseconds = divmod(length // datetime.timedelta(microseconds=1), 1_000_000)
    return f"{seconds}.{microseconds:06} s"


class Request:
    def __init__(self, experiment: Experiment, settings: Mapping[str, Any] | None, types: Iterable[type[Component]],
                 **flags: Any) -> None:
        self._entries: dict[object, TypeEntry] = {kind: entry_of(kind) for kind in types}
        self.is_dict = isinstance(experiment, Mapping)
        self.source = os.fsencode(self._as_yaml(experiment) if isinstance(experiment, Mapping)
                                  else os.path.expanduser(experiment))
        self._settings = {key: self._as_value(value) for key, value in (settings or {}).items()}
        words = [f"--set={key}={value}" for key, value in self._settings.items()]
        words += [f"--{flag}" if value is True else f"--{flag}={self._as_value(value)}"
                  for flag, value in flags.items() if value is not None and value is not False]
        self.flags = [os.fsencode(word) for word in words]

    @contextmanager
    def calling(self) -> Iterator[None]:
        """While it lasts, the library knows the classes."""
        with calling():
            _core.set_script_types(list(self._entries.values()))
            try:
                yield
            except (_core.InputError, _core.RunError) as error:
                if not has_component_failed():  # whose words are the user's own
                    error.args = (self.reworded(str(error)),)
                raise
            finally:
                _core.set_script_types([])

    def reworded(self, message: str) -> str:
        """The library's message, with keywords in the place of the program's flags."""
        for key, value in self._settings.items():
            message = message.replace(f"--set {key}={value}:", f"set[{key!r}]:")
        return _FLAG.sub(_as_keyword, message)

    def _plain(self, value: object) -> object:
        if isinstance(value, (type, Component)):
            return self._entries.setdefault(value, entry_of(value)).name
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, (np.ndarray, np.generic)):
            return value.tolist()
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, datetime.timedelta):
            return as_text(value)
        if isinstance(value, datetime.date):
            return value.isoformat()
        raise _core.InputError(f"An experiment cannot hold {value!r}. Give text, a number, a list, a dict or a class.")

    def _as_yaml(self, value: object) -> str:
        return json.dumps(value, ensure_ascii=False, default=self._plain)

    def _as_value(self, value: object) -> str:
        text = self._as_yaml(value)
        return str(json.loads(text)) if text.startswith('"') else text
