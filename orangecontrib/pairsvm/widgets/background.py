"""Work in the background, for both widgets."""

import threading

from Orange.widgets.utils.concurrent import ConcurrentWidgetMixin, TaskState

from ..core.workers import ProgressCallback

# A task's state dies with its widget. No widget may go while a thread reports to that state.
_reporting = threading.Lock()


class Cancelled(Exception):
    pass


def progress_of(state: TaskState) -> ProgressCallback:
    shown = ""

    def report(share: float, message: str) -> None:
        nonlocal shown
        with _reporting:
            if state.is_interruption_requested():
                raise Cancelled
            state.set_progress_value(100 * share)
            if message != shown:
                state.set_status(shown := message)

    return report


class BackgroundMixin(ConcurrentWidgetMixin):
    def on_partial_result(self, _result: object) -> None:
        pass

    def onDeleteWidget(self) -> None:
        # Not `shutdown`, which waits: compiling and SVC's fit cannot be interrupted. The thread
        # ends at its next progress report.
        with _reporting:
            self.cancel()
        super().onDeleteWidget()
