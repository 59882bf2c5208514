"""Scores the pairs of a new model or of new results, while the map still shows the old ones."""

from contextlib import suppress

from AnyQt.QtCore import QObject, Signal
from Orange.base import Model
from Orange.evaluation import Results
from Orange.widgets.utils.concurrent import ConcurrentMixin

from ...featuremap.scoring import Scoring
from ..common.background import abandon


class Scorer(QObject, ConcurrentMixin):
    ready = Signal()
    scoring: Scoring | None = None

    def score(self, model: Model | None, results: Results | None) -> None:
        """Starts no task for a model that has no pairs."""
        abandon(self)
        self.scoring = None
        with suppress(ValueError):  # the map names the cause
            self.scoring = Scoring(model, results)
            self.start(lambda scoring, _state: scoring.work_ahead(), self.scoring)

    def on_done(self, _result: object) -> None:
        self.ready.emit()

    on_exception = on_done  # the map meets the same fault, and tells it
