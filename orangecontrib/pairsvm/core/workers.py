"""Run the binary problems as joblib tasks, with progress and cancellation."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed

Item = TypeVar("Item")
Result = TypeVar("Result")
ProgressCallback = Callable[[float, str], Any]

REPORT_EVERY = 0.05  # seconds
# Every fit in the process takes its turn here, so that many learners never crowd the cores.
_cores = threading.BoundedSemaphore(cpu_count())


class Workers:
    """The callback gets the share done and a message, often. It cancels the fit by raising."""

    def __init__(self, n_jobs: int | None, callback: ProgressCallback | None = None) -> None:
        self._n_jobs, self._callback = n_jobs, callback
        self._lock = threading.Lock()
        self._failure: BaseException | None = None
        self._reported_at = self._start = self._end = 0.0
        self._message, self._done, self._total = "", 0, 1

    def __reduce__(self) -> tuple[type, tuple[int]]:
        # In another process there is no one to report to.
        return Workers, (1,)

    def stage(self, message: str, until: float, tasks: int = 1) -> None:
        """Begin the part of the work that ends at `until`. `message` may hold {done}, {total}."""
        self._start, self._end = self._end, until
        self._message, self._done, self._total = message, 0, max(tasks, 1)
        self.check(at_once=True)

    def check(self, at_once: bool = False) -> None:
        """Give the callback a chance to cancel. Long tasks call this between solves."""
        if self._failure is not None:
            raise self._failure
        if self._callback and (at_once or time.monotonic() > self._reported_at + REPORT_EVERY):
            with self._lock:
                self._reported_at = time.monotonic()
                left = 1 - self._done / self._total
                share = max(self._start, self._end - left * (self._end - self._start))
                try:
                    self._callback(share, self._message.format(done=self._done, total=self._total))
                except BaseException as failure:
                    self._failure = failure
                    raise

    def map(self, task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """The results in the order of `items`. Each counts as one of the stage's tasks."""
        if self._n_jobs == 1 or len(items) == 1:
            return [self._run(task, item) for item in items]
        parallel = Parallel(self._n_jobs, prefer="threads")
        return parallel(delayed(self._run)(task, item) for item in items)

    def _run(self, task: Callable[[Item], Result], item: Item) -> Result:
        while not _cores.acquire(timeout=REPORT_EVERY):
            self.check()
        try:
            self.check()
            result = task(item)
        finally:
            _cores.release()
        with self._lock:
            self._done = min(self._done + 1, self._total)
        self.check(at_once=True)
        return result
