"""Linear algebra on one thread.

The engine spreads its own tasks over the cores. numpy and scipy each bring a pool of BLAS threads too, which
spin against those tasks and each other, and make small fits up to twelve times as slow on a busy computer.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_limit = ExitStack()
_users = 0  # the limit holds for the whole process, so the last to leave lifts it


@cache
def _pools() -> Any:
    import scipy.linalg  # noqa: F401  (only a library that is loaded can be limited)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_thread() -> Iterator[None]:
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_pools().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
