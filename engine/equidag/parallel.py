"""The one way in which independent tasks are spread over cores.

Threads, because the kernels release the GIL and numba's own `parallel=True` aborts a server that has two
users. Tasks carry their own seeds, so results never depend on who ran them.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from typing import TypeVar

from equidag import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_inside_task: ContextVar[bool] = ContextVar("inside_task", default=False)


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], text: str | None = None
) -> list[Result]:
    """`function` of each item, in order, with progress and cancellation."""
    if _inside_task.get() or len(items) < 2:
        return [function(item) for item in items]
    watcher = progress.monitor()

    def task(item: Item) -> Result:
        _inside_task.set(True)
        with progress.watched_by(watcher), progress.stage(0, 0):
            progress.report()
            return function(item)

    progress.report(0, text)
    pool = ThreadPoolExecutor(CORES)
    try:
        results = []
        for future in [pool.submit(copy_context().run, task, item) for item in items]:
            results.append(future.result())
            progress.report(len(results) / len(items))
        return results
    except KeyboardInterrupt:
        watcher.cancel()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
