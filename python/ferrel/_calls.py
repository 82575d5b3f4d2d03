"""What surrounds a call into the library: taking turns, Ctrl-C, and the exceptions of Python components."""

import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from . import _core

LOCK = threading.RLock()
"""Threads take turns, since NetCDF and HDF5 are not safe for two at once."""

_failures: list[tuple[BaseException, str]] = []


def note_failure(error: BaseException) -> str:
    """Keeps an exception of the user's code for `calling`, and gives the text with which the library reports it."""
    if error.__traceback__ is not None and error.__traceback__.tb_next is not None:
        error.__traceback__ = error.__traceback__.tb_next  # past our own frame
    trace = "\n" + "".join(traceback.format_exception(error)).rstrip()
    _failures.append((error, trace))
    return f"{type(error).__name__}: {error}{trace}".encode(errors="backslashreplace").decode()


def has_component_failed() -> bool:
    return bool(_failures)


@contextmanager
def calling() -> Iterator[None]:
    with LOCK:
        if sys.stdout is not None:
            sys.stdout.flush()  # the library writes there too
        try:
            yield
        except (_core.InputError, _core.RunError) as error:
            if not _failures:
                raise
            cause, trace = _failures[0]
            if not isinstance(cause, Exception):
                raise cause from None
            error.args = (str(error).replace(trace, ""),)
            raise error from cause
        finally:
            _failures.clear()


@contextmanager
def interrupts_deferred() -> Iterator[list[int]]:
    """The first Ctrl-C fills the list and is raised at the end, so that it cannot leave a step half done."""
    heard: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield heard
        return

    def hear(number: int, _: object) -> None:
        heard.append(number)
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, hear)
    try:
        yield heard
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if heard:
        raise KeyboardInterrupt
