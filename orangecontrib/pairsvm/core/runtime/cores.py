"""The processor's cores, which all fits in a process share."""

import os
import threading
from functools import cached_property
from typing import Any

from joblib import cpu_count
from threadpoolctl import ThreadpoolController


class _Cores:
    """Every fit in the process takes its turn here, so that many learners never crowd the cores."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.free, self.mine = threading.Semaphore(cpu_count()), threading.local()

    @property
    def held(self) -> bool:
        return getattr(self.mine, "held", False)


class _OneBlasThread:
    """After a matrix product, BLAS's own threads spin for a tenth of a second on our cores."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock, self._users = threading.Lock(), 0

    @cached_property
    def _pools(self) -> ThreadpoolController:
        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:  # the limit is the whole process's, and fits overlap
            if not self._users:
                self._limit = self._pools.limit(limits=1, user_api="blas")
            self._users += 1

    def __exit__(self, *_: Any) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


cores, one_blas_thread = _Cores(), _OneBlasThread()
if hasattr(os, "register_at_fork"):  # the threads that hold these do not exist in a child
    os.register_at_fork(after_in_child=cores.reset)
    os.register_at_fork(after_in_child=one_blas_thread.reset)
