"""Spare Python processes. A short fit is mostly Python, so a second thread hardly speeds it up.

They only ever save time: work waits for none to start, and what fails there is done here.
joblib's and the standard library's pools can tell neither that they are ready, nor how far they
are, and they keep a program from ending.
"""

import atexit
import os
import pickle
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from time import monotonic
from typing import IO, Any, NamedTuple

from joblib import cpu_count

from .svm import jit
from .training import RELEASE
from .workers import ProgressCallback, cores

MOST_SPARES = 2  # each takes about 200 MB, and with two a validated fit has two rounds
QUIET_SECONDS = 0.2  # between reports, since each waits for its reply
STARTER = "PairSVM spare"

Call = Callable[[ProgressCallback | None], Any]


class Progress(NamedTuple):
    share: float
    message: str


class Done(NamedTuple):
    result: Any
    warned: list[Warning | str]


class Spare:
    """It ends when its pipe is closed, and so with this process."""

    def __init__(self) -> None:
        self._process = Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )
        atexit.register(self.end)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, call: Call, threads: int, callback: ProgressCallback | None) -> Done | None:
        """None if it failed. `callback` cancels by raising."""
        answer = self.ask((call, threads))
        while isinstance(answer, Progress):
            try:
                if callback:
                    callback(*answer)
            except BaseException:
                while isinstance(self.ask(False), Progress):
                    pass
                raise
            answer = self.ask(True)
        return answer

    def ask(self, message: object) -> Any:
        process: Any = self._process
        try:
            _send(message, process.stdin)
            return pickle.load(process.stdout)
        except Exception:  # pickle raises all kinds
            return self.end()

    def end(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


class _Spares:
    def __init__(self) -> None:
        self._idle: list[Spare] = []
        self._started, self._lock = 0, threading.Lock()

    def start(self, wanted: int = MOST_SPARES) -> list[threading.Thread]:
        """In the background, until there are so many. A thread ends when its spare is ready."""
        with self._lock:
            lacking = max(min(wanted, MOST_SPARES, cpu_count() - 1) - self._started, 0)
            self._started += lacking
        threads = [threading.Thread(None, self._add, STARTER, daemon=True) for _ in range(lacking)]
        for thread in threads:
            thread.start()
        return threads

    def _add(self) -> None:
        """One that cannot start is not tried again."""
        jit.prepare_in_background().join()  # so that the spare finds the compiled code
        with suppress(OSError):
            if (spare := Spare()).ask(RELEASE):
                self.give_back(spare)
            else:
                spare.end()

    def take(self, most: int) -> list[Spare]:
        with self._lock:
            return [self._idle.pop() for _ in range(min(most, len(self._idle)))]

    def give_back(self, spare: Spare) -> None:
        with self._lock:
            if spare.is_alive:
                self._idle.append(spare)
            else:
                self._started -= 1


spares = _Spares()
if hasattr(os, "register_at_fork"):  # the pipes are the parent's
    os.register_at_fork(after_in_child=lambda: _Spares.__init__(spares))


def serve() -> None:
    """A spare's whole life. Each message gets one answer."""
    given, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    reported = monotonic()

    def report(share: float, message: str) -> None:
        nonlocal reported
        if monotonic() > reported + QUIET_SECONDS:
            _send(Progress(share, message), answers)
            if not pickle.load(given):
                raise InterruptedError
            reported = monotonic()

    jit.prepare_in_background().join()
    answer: object = pickle.load(given) == RELEASE  # the add-on may have been updated since
    while True:
        _send(answer, answers)
        answer, (call, cores.mine.threads), reported = None, pickle.load(given), monotonic()
        with suppress(Exception), warnings.catch_warnings(record=True, action="always") as warned:
            answer = Done(call(report), [each.message for each in warned])


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
