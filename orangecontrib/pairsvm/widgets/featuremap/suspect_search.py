"""The search for wrong labels. It runs beside the map's checks, and holds up nothing."""

from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event

from AnyQt.QtCore import QObject, QTimer, Signal
from Orange.data import Table
from Orange.widgets.utils.concurrent import FutureWatcher

from ...learner import held_out_of
from ...model import PerPairSFSModel
from ...tables.suspects import ranked_labels, suspects_among
from ..common.background import Cancelled

PAUSE_MS = 1000  # a model that is replaced at once is not worth the work


def _search(model: PerPairSFSModel, stop: Event) -> Table:
    def check(*_progress: object) -> None:
        if stop.is_set():
            raise Cancelled

    check()
    return suspects_among(ranked_labels(held_out_of(model), model.original_data, check))


class SuspectSearch(QObject):
    found = Signal(object)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._model: PerPairSFSModel | None = None
        self._stop, self._executor = Event(), ThreadPoolExecutor(1)
        self._watcher: FutureWatcher | None = None
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS, timeout=self._start)

    def look_in(self, model: PerPairSFSModel | None) -> None:
        """Drops the search before. A loaded model has no rows to look in."""
        self._stop.set()
        self._pause.stop()
        self._model, self._watcher = model, None
        if model is not None and model.can_retrain:
            self._pause.start()

    def _start(self) -> None:
        assert self._model is not None
        self._stop = Event()
        self._watcher = FutureWatcher(self._executor.submit(_search, self._model, self._stop))
        self._watcher.done.connect(self._finish)

    def _finish(self, future: Future) -> None:
        if self._watcher is None or future is not self._watcher.future():
            return
        if fault := future.exception():
            self.failed.emit(str(fault))
        else:
            self.found.emit(future.result())
