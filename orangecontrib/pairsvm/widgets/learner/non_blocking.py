"""Background work that lets the rest of the workflow go on."""

from typing import Any

from orangecanvas.scheme.signalmanager import SignalManager

from ..common.background import BackgroundMixin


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
