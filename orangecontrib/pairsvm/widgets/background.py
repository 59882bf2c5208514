"""Work in the background, for both widgets."""

from Orange.widgets.utils.concurrent import ConcurrentWidgetMixin, TaskState

from ..core.workers import ProgressCallback


class Cancelled(Exception):
    pass


def progress_of(state: TaskState) -> ProgressCallback:
    shown = ""

    def report(share: float, message: str) -> None:
        nonlocal shown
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
        self.cancel()
        super().onDeleteWidget()
