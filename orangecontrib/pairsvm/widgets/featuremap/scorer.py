"""Scores the pairs of a new model or of new results, while the map still shows the old ones."""

from contextlib import suppress

from Orange.base import Model
from Orange.evaluation import Results

from ...featuremap.scoring import Scoring
from ..common.background import Errand, abandon


class Scorer(Errand):
    scoring: Scoring | None = None

    def score(self, model: Model | None, results: Results | None) -> None:
        """Starts no task for a model that has no pairs."""
        abandon(self)
        self.scoring = None
        with suppress(ValueError):  # the map names the cause
            self.scoring = Scoring(model, results)
            self.run(self.scoring.work_ahead)

    on_exception = Errand.on_done  # the map meets the same fault, and tells it
