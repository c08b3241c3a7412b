"""A map on a Dask cluster, for `parallel.parallel_map`."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from distributed import Client, KilledWorker

from equidag import progress
from equidag.errors import InputError

ATTEMPTS = 4
WORKER_WAIT = 120  # seconds that a cluster may be without workers
POLL = 0.05


class _Parcel:
    """Dask looks inside partials, tuples and lists for task graphs. This it only pickles."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _unpack(runner: Callable, function: _Parcel, item: _Parcel) -> Any:
    return runner(function.content, item.content)


def dask_map(client: Client, runner: Callable, function: Callable, items: Sequence) -> list:
    """`runner(function, item)` for each item, with `function` sent once.

    Dask reruns the tasks of a worker that dies. It cannot remake `function` if that worker had the only copy,
    so then it is sent again, for the items that are left.
    """
    results: dict[int, Any] = {}
    for _ in range(ATTEMPTS):
        with suppress(CancelledError, KilledWorker, ConnectionError):
            _attempt(client, runner, function, items, results)
        if len(results) == len(items):
            return [results[at] for at in range(len(items))]
    raise InputError(
        f"The cluster lost the work {ATTEMPTS} times. Check that its scheduler is still running, and that "
        "each worker has enough memory and the same version of Equidag."
    )


def _attempt(
    client: Client, runner: Callable, function: Callable, items: Sequence, results: dict[int, Any]
) -> None:
    _wait_for_a_worker(client)
    [shared] = client.scatter([_Parcel(function)], hash=False)
    left = [at for at in range(len(items)) if at not in results]
    futures = client.map(
        _unpack, [runner] * len(left), [shared] * len(left), [_Parcel(items[at]) for at in left], pure=False
    )
    pending = dict(zip(left, futures, strict=True))
    try:
        while pending:
            time.sleep(POLL)
            done = [at for at, future in pending.items() if future.done()]
            if not done:
                _wait_for_a_worker(client)
            results.update(zip(done, client.gather([pending.pop(at) for at in done]), strict=True))
            progress.report(len(results) / len(items))
    finally:
        for future in (*futures, shared):
            future.release()  # drops tasks not yet started, and the workers' copy of the data


def _wait_for_a_worker(client: Client) -> None:
    deadline = time.monotonic() + WORKER_WAIT
    while not client.nthreads():
        if time.monotonic() > deadline:
            raise InputError("The cluster has no workers. Start some with “dask worker ADDRESS”.")
        progress.report()
        time.sleep(POLL)
