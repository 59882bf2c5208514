"""The search for wrong labels. It runs beside the map's checks, and holds up nothing."""

from AnyQt.QtCore import QObject, QTimer, Signal
from Orange.data import Table
from Orange.widgets.utils.concurrent import ConcurrentMixin, TaskState

from ...learner import held_out_of
from ...model import PerPairSFSModel
from ...tables.suspects import ranked_labels, suspects_among
from ..common.background import abandon, progress_of

PAUSE_MS = 1000  # a model that is replaced at once is not worth the work


def _search(model: PerPairSFSModel, state: TaskState) -> Table:
    record = held_out_of(model)
    return suspects_among(ranked_labels(record, model.original_data, progress_of(state)))


class SuspectSearch(QObject, ConcurrentMixin):
    found = Signal(object)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(lambda: self.start(_search, self._model))

    def look_in(self, model: PerPairSFSModel | None) -> None:
        """Drops the search before. A loaded model has no rows to look in."""
        abandon(self)
        self._pause.stop()
        self._model = model
        if model is not None and model.can_retrain:
            self._pause.start()

    def on_done(self, suspects: Table) -> None:
        self.found.emit(suspects)

    def on_exception(self, ex: Exception) -> None:
        self.failed.emit(str(ex))
