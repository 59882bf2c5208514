"""The fits of one table and learner, kept from one curve to the next."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

MOST_KEPT = 250  # the fits of a few curves

Made = TypeVar("Made")


class Memory:
    """It forgets what has been unused for longest."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, Any] = {}
        self._lock = Lock()

    def get(self, key: Hashable, make: Callable[[], Made]) -> Made:
        made = self._kept.get(key) or make()
        with self._lock:
            self._kept.pop(key, None)
            self._kept[key] = made
            if len(self._kept) > MOST_KEPT:
                del self._kept[next(iter(self._kept))]
        return made
