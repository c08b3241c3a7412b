"""Progress and cancellation for long work.

The monitor travels in a context variable, so the engine reports without passing it from call to call.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import numpy as np

from equidag.errors import Cancelled


@dataclass
class Monitor:
    """How far a piece of work is. Another thread reads it, and may cancel."""

    fraction: float = 0.0
    text: str = ""
    depth: int | None = None  # size of the conditioning sets that a skeleton search is trying
    compiling: int = 0  # kernels that numba is compiling for this work
    stop: np.ndarray = field(default_factory=lambda: np.zeros(1, np.int64))  # an array, so kernels can poll

    @property
    def status(self) -> str:
        return "Compiling for this computer, which happens only once" if self.compiling else self.text

    def cancel(self) -> None:
        self.stop[0] = 1


@dataclass(frozen=True)
class _Scope:
    monitor: Monitor
    start: float = 0.0
    width: float = 1.0  # 0 inside one of many parallel tasks, whose own progress would only flicker


_scope: ContextVar[_Scope | None] = ContextVar("progress", default=None)
_NEVER = np.zeros(1, np.int64)


@contextmanager
def _entered(scope: _Scope) -> Iterator[Monitor]:
    token = _scope.set(scope)
    try:
        yield scope.monitor
    finally:
        _scope.reset(token)


def _current() -> _Scope:
    return _scope.get() or _Scope(Monitor())


def stop_flag() -> np.ndarray:
    """For kernels to poll."""
    return scope.monitor.stop if (scope := _scope.get()) else _NEVER


def report_depth(depth: int | None) -> None:
    if scope := _scope.get():
        scope.monitor.depth = depth


def monitor() -> Monitor:
    return _current().monitor


@contextmanager
def watched_by(watcher: Monitor) -> Iterator[Monitor]:
    with _entered(_Scope(watcher)):
        yield watcher


@contextmanager
def stage(start: float, end: float) -> Iterator[Monitor]:
    """Inside, fractions from 0 to 1 fill only this part of the bar."""
    outer = _current()
    inner = _Scope(outer.monitor, outer.start + outer.width * start, outer.width * (end - start))
    with _entered(inner) as watcher:
        yield watcher


def report(fraction: float | None = None, text: str | None = None) -> None:
    """Say how far the work is, and raise `Cancelled` if the user has stopped it."""
    scope = _scope.get()
    if scope is None:
        return
    if scope.monitor.stop[0]:
        raise Cancelled
    if scope.width and fraction is not None:
        scope.monitor.fraction = scope.start + scope.width * fraction
    if scope.width and text is not None:
        scope.monitor.text = text
