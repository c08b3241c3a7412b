"""The one way in which independent tasks are spread over cores, or over a cluster.

Threads, because the kernels release the GIL and numba's own `parallel=True` aborts a server that has two
users. Tasks carry their own seeds, so results never depend on who ran them.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from equidag import progress
from equidag.blas import one_thread
from equidag.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_inside_task: ContextVar[bool] = ContextVar("inside_task", default=False)
_client: ContextVar[Any] = ContextVar("dask_client", default=None)


@one_thread()
def thread_map(
    function: Callable[[Item], Result], items: Sequence[Item], text: str | None = None
) -> list[Result]:
    """`function` of each item, in order, with progress and cancellation, always in this process."""
    if _inside_task.get() or len(items) < 2:
        return [function(item) for item in items]
    watcher = progress.monitor()

    def task(item: Item) -> Result:
        with progress.watched_by(watcher), progress.stage(0, 0):
            progress.report()
            return run_task(function, item)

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


@one_thread()
def while_quick(
    function: Callable[[Item], Result], items: Sequence[Item], text: str, quick: float
) -> list[Result]:
    """The first items' results, taken in turn for as long as they need under `quick` seconds on average.

    Such work is mostly Python, which a second thread only slows down.
    """
    results: list[Result] = []
    began = time.thread_time()
    for done, item in enumerate(items):
        if done == 1:  # the first may have loaded the kernels
            began = time.thread_time()
        if done > 1 and time.thread_time() - began > quick * (done + 1):
            break
        progress.report(done / len(items), text)
        with progress.stage(0, 0):
            results.append(function(item))
    return results


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], text: str | None = None
) -> list[Result]:
    """`thread_map`, or the same on the workers inside `cluster`.

    So `function`, the items and the results must pickle, and a task must have no side effects, since it may
    run twice. Bind large shared arguments to `function` with `partial`: it is sent only once.
    """
    client = _client.get()
    if client is None or _inside_task.get() or len(items) < 2:
        return thread_map(function, items, text)
    from equidag.dask_map import dask_map

    progress.report(0, text)
    return dask_map(client, run_task, function, items)


def on_cluster() -> bool:
    return _client.get() is not None


@one_thread()
def run_task(function: Callable[[Item], Result], item: Item) -> Result:
    """Maps inside a task run in turn, since the cores are already taken."""
    token = _inside_task.set(True)
    try:
        return function(item)
    finally:
        _inside_task.reset(token)


@contextmanager
def cluster(address: str | None, timeout: float = 10) -> Iterator[None]:
    """Inside, regressions, bootstrap runs and simulation trials go to the Dask scheduler at `address`.

    The workers receive the data, and need the same version of Equidag. None means this machine's threads.
    """
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('A cluster needs Dask. Install it with: pip install "equidag[cluster]"') from error
    try:
        if not address.strip():  # Dask would start a cluster of its own
            raise ValueError("no address")
        client = Client(address, timeout=timeout, set_as_default=False, direct_to_workers=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at “{address}”. Check that it is running, and give its address as "
            "tcp://host:port."
        ) from error
    token = _client.set(client)
    try:
        yield
    finally:
        _client.reset(token)
        client.close()
