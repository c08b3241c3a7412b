"""Remembered results."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memo:
    """The latest results of each kind, for one set of rows. Two threads never compute the same one."""

    def __init__(self) -> None:
        self._kinds: dict[str, OrderedDict[Hashable, list[Any]]] = {}
        self._lock = threading.Lock()

    def get(self, kind: str, key: Hashable, compute: Callable[[], Result], keep: int = 8) -> Result:
        with self._lock:
            slots = self._kinds.setdefault(kind, OrderedDict())
            slot = slots.setdefault(key, [threading.Lock()])
            slots.move_to_end(key)
            while len(slots) > keep:
                slots.popitem(last=False)
        with slot[0]:
            if len(slot) == 1:
                slot.append(compute())
        return slot[1]
