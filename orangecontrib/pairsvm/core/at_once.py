"""Run several fits at once: one on the calling thread, and one for each spare process."""

import threading
import warnings
from collections import deque
from collections.abc import Sequence
from concurrent.futures import CancelledError
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

from .spares import Call, Spare, spares
from .workers import ProgressCallback, Workers, cores

_mine = threading.local()  # the spare that this thread's tasks compute on


class Task(NamedTuple):
    call: Call
    cost: float = 1  # for its share of the progress


def computed(call: Call, callback: ProgressCallback | None) -> Any:
    """Of a call on arrays alone, which can be pickled and changes nothing but its result."""
    spare = getattr(_mine, "spare", None)
    if not (spare and (done := spare.run(call, cores.mine.threads, callback))):
        return call(callback)
    for warning in done.warned:
        warnings.warn(warning, stacklevel=2)
    return done.result


def at_once(
    tasks: Sequence[Task], n_jobs: int | None, callback: ProgressCallback | None
) -> list[Any]:
    """Their results in order. The first stays here, and the others' `computed` calls may not."""
    if not tasks:  # as whenever a finished record is read
        return []
    threads, before = Workers(n_jobs).threads, getattr(cores.mine, "threads", None)
    wanted, queue = min(threads, len(tasks)) - 1, _Queue(tasks, callback)
    taken = spares.take(wanted)
    share = threads // (1 + len(taken))
    helpers = [threading.Thread(target=_assist, args=(queue, each, share)) for each in taken]
    first = queue.next()
    for helper in helpers:
        helper.start()
    cores.mine.threads = share if taken else before
    queue.work(first)
    cores.mine.threads = before
    for helper in helpers:
        helper.join()
    if queue.failures:
        raise queue.failures[0]
    spares.start(wanted)  # only now, since starting takes a core for longer than a short task
    return [queue.results[index] for index in range(len(tasks))]


def _assist(queue: "_Queue", spare: Spare, threads: int) -> None:
    _mine.spare, cores.mine.threads = spare, threads
    queue.work(queue.next())
    spares.give_back(spare)


class _Queue:
    """A failure of any task stops them all."""

    def __init__(self, tasks: Sequence[Task], callback: ProgressCallback | None) -> None:
        self._waiting, self._callback = deque(enumerate(tasks)), callback
        self._shares, self._lock = [0.0] * len(tasks), threading.Lock()
        self._costs = [task.cost for task in tasks]
        self._messages: dict[int, str] = {}
        self.results: dict[int, Any] = {}
        self.failures: list[BaseException] = []

    def work(self, numbered: tuple[int, Task] | None) -> None:
        try:
            while numbered:
                index, task = numbered
                self.results[index] = task.call(partial(self._report, index))
                self._report(index, 1, self._messages.get(index, ""))
                del self._messages[index]
                numbered = self.next()
        except BaseException as failure:
            self.failures.append(failure)

    def next(self) -> tuple[int, Task] | None:
        with self._lock:
            return self._waiting.popleft() if self._waiting and not self.failures else None

    def _report(self, index: int, share: float, message: str) -> None:
        """With the message of the earliest task that is still running."""
        with self._lock:
            if self.failures:
                raise CancelledError
            self._shares[index], self._messages[index] = max(share, self._shares[index]), message
            if self._callback:
                done = fmean(self._shares, self._costs)
                self._callback(done, min(self._messages.copy().items())[1])
