"""A model's scores in Evaluation Results, each worked out once."""

from contextlib import suppress
from functools import cache, partial
from typing import Any

from Orange.evaluation import Results

from ..comparison import compare
from ..model import unwrap
from . import evaluation
from .summary import Summary


class Scoring:
    """Its functions take learners' indices. With hundreds of pairs, each first call takes long."""

    def __init__(self, given: Any, results: Results | None) -> None:
        """Raises a ValueError if the model has no pairs."""
        self._given, self._results = given, results
        self._model = model = unwrap(given)
        self.of = scores = cache(partial(evaluation.evaluate, model, results))
        self.best_rival = cache(partial(evaluation.most_accurate, model, results))
        self.comparison = cache(
            lambda ours, other: compare(results, ours, other, scores(ours).group_by, model)
        )

    def work_ahead(self) -> None:
        """What the map will ask for first. A fault is raised again when it does."""
        Summary(self._model)  # a validation keeps the figures of its pairs
        if not self._results:
            return
        for ours in evaluation.possible_indices(self._given, self._results):
            with suppress(ValueError):
                is_pairwise = Summary(self._model, self.of(ours)).is_pairwise
                if is_pairwise and (best := self.best_rival(ours)) is not None:
                    self.comparison(ours, best)
