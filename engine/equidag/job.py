"""One piece of work on its own thread, which another thread can watch and cancel."""

import threading
import time
from collections.abc import Callable
from typing import Any

from numba.core import event

from equidag import progress
from equidag.blas import one_thread


class _Compiler(event.Listener):
    """Tells the work that waits for numba why nothing moves. A kernel that is cached raises no event."""

    def on_start(self, _: event.Event) -> None:
        progress.monitor().compiling += 1

    def on_end(self, _: event.Event) -> None:
        progress.monitor().compiling -= 1


event.register("numba:compile", _Compiler())


class Job(threading.Thread):
    def __init__(self, compute: Callable[[], Any]) -> None:
        super().__init__(daemon=True)
        self.compute = compute
        self.monitor = progress.Monitor()
        self.began = time.monotonic()
        self.done = threading.Event()
        self.result: Any = None
        self.error: Exception | None = None

    def run(self) -> None:
        try:
            with progress.watched_by(self.monitor), one_thread():
                self.result = self.compute()
        except Exception as error:  # raised again by whoever asks for the result
            self.error = error
        finally:
            del self.compute  # and with it, the rows that it closes over
            self.done.set()

    def cancel(self) -> None:
        if not self.done.is_set():
            self.monitor.cancel()

    @property
    def cancelled(self) -> bool:
        return bool(self.monitor.stop[0])

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    @classmethod
    def cancel_all(cls) -> None:
        for thread in threading.enumerate():
            if isinstance(thread, cls):
                thread.cancel()
