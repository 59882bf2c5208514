"""Work in the background, for all widgets."""

import math
import threading
from collections.abc import Callable
from time import monotonic
from typing import Any

from AnyQt.QtCore import QObject, Signal
from Orange.widgets.utils.concurrent import ConcurrentMixin, ConcurrentWidgetMixin, TaskState
from orangecanvas.scheme.signalmanager import SignalManager

from ...learner import ProgressCallback

# A task's state dies with its widget. No widget may go while a thread reports to that state.
_reporting = threading.Lock()

LONG_SECONDS = 5  # work that takes longer shows how much time is left


class Cancelled(Exception):
    pass


def progress_of(state: TaskState) -> ProgressCallback:
    shown, started = "", monotonic()

    def report(share: float, message: str) -> None:
        nonlocal shown, started
        with _reporting:
            if state.is_interruption_requested():
                raise Cancelled
            if not share:  # waiting, as for the compiler, says nothing about the pace
                started = monotonic()
            elif left := _time_left(share, monotonic() - started):
                message = f"{message} ({left})"
            state.set_progress_value(100 * share)
            if message != shown:
                state.set_status(shown := message)

    return report


def publish(state: TaskState, result: object) -> None:
    """Hand a partial result to the widget, unless the work was cancelled."""
    with _reporting:
        if state.is_interruption_requested():
            raise Cancelled
        state.set_partial_result(result)


def abandon(runner: ConcurrentMixin) -> None:
    """Not `shutdown`, which waits: the thread ends at its next progress report."""
    with _reporting:
        runner.cancel()


def _time_left(share: float, seconds: float) -> str:
    if seconds < 1 or share >= 1 or seconds / share <= LONG_SECONDS:
        return ""
    left = seconds / share - seconds
    if left > 90:
        return f"about {round(left / 60)} min left"
    step = 5 if left > 10 else 1  # so that the figure does not flicker
    return f"about {step * math.ceil(left / step)} s left"


class Errand(QObject, ConcurrentMixin):
    """Short work beside a widget's own. Starting anew drops the earlier result."""

    done = Signal(object)

    def run(self, work: Callable[[], object]) -> None:
        abandon(self)
        self.start(lambda _state: work())

    def on_done(self, result: object) -> None:
        self.done.emit(result)


class BackgroundMixin(ConcurrentWidgetMixin):
    def on_partial_result(self, _result: object) -> None:
        pass

    def onDeleteWidget(self) -> None:
        abandon(self)
        super().onDeleteWidget()


class NonBlockingMixin(BackgroundMixin):
    """Counts as busy only while no signal waits.

    The canvas delivers nothing while a widget shows a progress bar, and nothing downstream of an
    invalidated one. Test & Score would wait for a model that it does not need.
    """

    def __init__(self) -> None:
        super().__init__()
        self._on_canvas = isinstance(self.signalManager, SignalManager)

    def watch_canvas(self) -> None:
        """Call once the widget is built."""
        if self._on_canvas:
            self.signalManager.updatesPending.connect(self._release_canvas)
            self.signalManager.processingFinished.connect(self._release_canvas)

    def start(self, *arguments: Any) -> None:
        super().start(*arguments)
        self._release_canvas()

    def _release_canvas(self) -> None:
        if self.task is None or not self._on_canvas:
            return
        if self.signalManager.has_pending():
            self.setInvalidated(False)
            self.progressBarFinished()
        elif not self.isInvalidated():
            self.setInvalidated(True)
            started: float = self.startTime
            self.progressBarInit()
            self.startTime: float = started  # the window's title tells the time left by it

    def progressBarSet(self, value: float, *arguments: Any) -> None:
        if self.isInvalidated():  # or it would bring the bar back
            super().progressBarSet(value, *arguments)
