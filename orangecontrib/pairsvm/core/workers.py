"""Run tasks on the cores that all fits in a process share, with progress and cancellation.

Tasks nest, and last milliseconds. So the calling thread works too, and lends its turn while it
waits. On default fits of under a second, two threads then give 1.6 times the speed of one.
ThreadPoolExecutor gave 1.3, or 1.5 with the caller taking back queued tasks; joblib gave 0.9.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Generic, TypeVar

import numpy as np
from joblib import Parallel, cpu_count, delayed, effective_n_jobs
from joblib.parallel import get_active_backend
from threadpoolctl import ThreadpoolController

CHECK_EVERY = 0.05  # seconds
Item = TypeVar("Item")
Result = TypeVar("Result")
ProgressCallback = Callable[[float, str], Any]
REPORT_EVERY = 0.05  # seconds


def progress_between(
    callback: ProgressCallback | None, start: float, end: float, message: str | None = None
) -> ProgressCallback | None:
    """The callback for one part of the work, with that part's own messages unless one is given."""
    if callback is None:
        return None
    return lambda share, own: callback(min(end, start + share * (end - start)), message or own)


class _Cores:
    """Every fit in the process takes its turn here, so that many learners never crowd the cores."""

    def __init__(self) -> None:
        # A thread notes whether it has `held` one, and its share of `threads` among fits at once.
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
                    self._limit.push(self._pools.limit(limits=1, user_api="blas"))
                    # Until it leaves a `with`, threadpoolctl heeds only the thread that set a
                    # limit. Another one may be the last to leave, or the next to come.
                    with self._pools.limit():
                        pass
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


@dataclass(frozen=True)
class Job(Generic[Result]):
    """A call that carries all it needs, so that it can run in another process."""

    call: Callable[[], Result]
    size: float  # larger ones start first
    progress: float  # as `advance` takes it


class Workers:
    """The callback gets the share done and a message, often. It cancels the work by raising."""

    def __init__(self, n_jobs: int | None, callback: ProgressCallback | None = None) -> None:
        self.stop = np.zeros(1, bool)  # compiled code watches this
        self._n_jobs, self._callback = n_jobs, callback
        backend, configured = get_active_backend(prefer="threads")
        here = getattr(backend, "supports_sharedmem", False)
        self.count = int(effective_n_jobs(n_jobs or configured or 1))
        self.count = min(self.count, getattr(cores.mine, "threads", None) or self.count)
        self.threads = self.count if here else 1
        self._elsewhere = not here and n_jobs != 1  # on processes, or on a cluster
        self._spare_threads = threading.Semaphore(self.threads - 1)
        self._lock = threading.RLock()
        self._failure: BaseException | None = None
        self._start = self._end = self._done = 0.0
        self._message, self._total = "", 1.0

    def __reduce__(self) -> tuple[type, tuple[int]]:
        # In another process there is no one to report to.
        return Workers, (1,)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Report from a thread of its own, since the others may be in compiled code for long."""
        finished = threading.Event()

        def tick() -> None:
            while not finished.wait(REPORT_EVERY):
                self._report()

        ticker = threading.Thread(target=tick, daemon=True)
        if self._callback:
            ticker.start()
        try:
            yield
        finally:
            finished.set()
            if self._callback:
                ticker.join()
        self._report()
        self.check()

    def stage(self, message: str, until: float, total: float = 1) -> None:
        """Begin the part of the work that ends at `until`. `message` may hold {done}, {total}."""
        with self._lock:
            self._start, self._end = self._end, until
            self._message, self._done, self._total = message, 0, total or 1
        self._report()
        self.check()

    def advance(self, amount: float = 1) -> None:
        with self._lock:
            self._done = min(self._done + amount, self._total)

    def check(self) -> None:
        """Raise if the work was cancelled. Results of compiled code are void after that."""
        if self._failure is not None:
            raise self._failure

    def wait_for(self, thread: threading.Thread) -> None:
        while thread.is_alive():
            thread.join(REPORT_EVERY)
            self.check()

    def run(self, jobs: Sequence[Job[Result]], alone: bool = False) -> list[Result]:
        """Their results in order, from threads or from wherever joblib is set to send work."""
        if self._elsewhere:
            results = Parallel(self._n_jobs)(delayed(_run_copy)(job.call) for job in jobs)
            self.advance(sum(job.progress for job in jobs))
            self.check()
            return results

        def run_one(index: int) -> Result:
            result = jobs[index].call()
            self.advance(jobs[index].progress)
            return result

        order = sorted(range(len(jobs)), key=lambda index: -jobs[index].size)
        by_index = dict(zip(order, self.map(run_one, order, alone), strict=True))
        return [by_index[index] for index in range(len(jobs))]

    def map(
        self, task: Callable[[Item], Result], items: Sequence[Item], alone: bool = False
    ) -> list[Result]:
        """The results in order, from threads or from this one `alone`. A task may call `map`."""
        waiting, results = deque(enumerate(items)), {}

        def run_next() -> None:
            self.check()
            try:
                index, item = waiting.popleft()
            except IndexError:  # another thread took the last one
                return
            results[index] = task(item)

        def assist() -> None:
            cores.mine.held = True
            with self._catching():
                while waiting:
                    run_next()
            cores.free.release()
            self._spare_threads.release()

        helpers: list[threading.Thread] = []
        with self._catching(), cores.one(self.check):
            while waiting:
                while not alone and len(waiting) > 1 + len(helpers) and self._recruit():
                    helpers.append(threading.Thread(target=assist))
                    helpers[-1].start()
                run_next()
            if helpers:
                self._join(helpers)
        for helper in helpers:  # after a failure, they are still on their way out
            helper.join()
        self.check()
        return [results[index] for index in range(len(items))]

    def _recruit(self) -> bool:
        if not self._spare_threads.acquire(blocking=False):
            return False
        if cores.free.acquire(blocking=False):
            return True
        self._spare_threads.release()
        return False

    def _join(self, helpers: list[threading.Thread]) -> None:
        """Lend this thread's turn to the helpers' own tasks while it waits for them."""
        lent = self._spare_threads, cores.free
        for turn in lent:
            turn.release()
        try:
            for helper in helpers:
                helper.join()
        finally:
            for turn in lent:
                turn.acquire()

    def _report(self) -> None:
        with self._lock:
            if self._callback and self._failure is None:
                left = round(1 - self._done / self._total, 9)
                share = max(self._start, self._end - left * (self._end - self._start))
                message = self._message.format(done=int(self._done + 1e-6), total=int(self._total))
                with self._catching():
                    self._callback(share, message)

    @contextmanager
    def _catching(self) -> Iterator[None]:
        """A failure on any thread stops them all, and `check` raises it."""
        try:
            yield
        except BaseException as failure:
            self._failure = self._failure or failure
            self.stop[0] = True


def _run_copy(call: Callable[[], Result]) -> Result:
    """Arrays may arrive read-only, which compiled code does not take."""
    return deepcopy(call)()
