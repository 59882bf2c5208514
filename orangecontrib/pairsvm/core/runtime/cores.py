"""The processor's cores, which all fits in a process share."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from typing import Any

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

CHECK_EVERY = 0.05  # seconds


class _Cores:
    """Every fit in the process takes its turn here, so that many learners never crowd the cores."""

    def __init__(self) -> None:
        self.free, self.mine = threading.Semaphore(cpu_count()), threading.local()

    @contextmanager
    def one(self, check: Callable[[], None]) -> Iterator[None]:
        """Wait for a core, unless this thread has one. `check` ends the wait by raising."""
        if getattr(self.mine, "held", False):
            yield
            return
        while not self.free.acquire(timeout=CHECK_EVERY):
            check()
        self.mine.held = True
        try:
            yield
        finally:
            self.mine.held = False
            self.free.release()


class _OneBlasThread:
    """After a matrix product, BLAS's own threads spin for a tenth of a second on our cores.

    threadpoolctl's limit is the whole process's: alone, overlapping fits would leave it at one.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, ExitStack()

    @cached_property
    def _pools(self) -> ThreadpoolController:
        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                with suppress(Exception):  # it can fail on Windows, which only costs speed
                    limit = self._pools.limit(limits=1, user_api="blas")
                    self._limit.callback(limit.restore_original_limits)
            self._users += 1

    def __exit__(self, *_: Any) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                with suppress(Exception):
                    self._limit.close()


cores, one_blas_thread = _Cores(), _OneBlasThread()
if hasattr(os, "register_at_fork"):  # the threads that hold these do not exist in a child
    os.register_at_fork(after_in_child=partial(_Cores.__init__, cores))
    os.register_at_fork(after_in_child=partial(_OneBlasThread.__init__, one_blas_thread))
