"""Whole runs."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from . import _core
from ._component import Component
from ._request import Experiment, FilePath, Length, Request


def run(experiment: Experiment, *, set: Mapping[str, Any] | None = None, types: Iterable[type[Component]] = (),
        duration: Length | None = None, output: FilePath | None = None, overwrite: bool = False, resume: bool = False,
        restart: FilePath | None = None, device: str | None = None, precision: Literal["f32", "f64"] | None = None,
        threads: int | None = None) -> Path:
    """Does what `ferrel run` does, with its flags as keywords, and returns the run's folder.

    `experiment` is a YAML file, a shipped experiment's name, or a dict. A subclass of `Component` may stand for a
    `type` in the dict or in `set`; `types` lists those that a file names. Ctrl-C writes a checkpoint first.
    """
    output, restart = (path and os.path.expanduser(path) for path in (output, restart))
    request = Request(experiment, set, types, duration=duration, output=output, overwrite=overwrite, resume=resume,
                      restart=restart, device=device, precision=precision, threads=threads)
    with request.calling():
        return Path(os.fsdecode(_core.run(request.source, request.is_dict, request.flags)))


def rank() -> int:
    """This process's rank in the job, from 0. Under mpirun the first call starts MPI, so all ranks make it."""
    return _core.rank()
