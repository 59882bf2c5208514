"""Score the subsets of a search step for all pairs together, as shared selection does."""

from collections.abc import Sequence

import numpy as np

from ..data.samples import Samples
from ..decoding import vote
from ..options import Options
from ..svm.criteria import multiclass_row_losses
from ..svm.cross_validation import fit_sets
from ..svm.problems import FitRows
from .forward import Question, Scores, Subset
from .pair_data import PairData
from .scheduler import Scheduler
from .scoring import Scorer


class PooledScorer:
    """Scores by the loss summed over all pairs."""

    def __init__(self, data: PairData, each_pair: Scorer, scheduler: Scheduler) -> None:
        self._data, self._each_pair, self._scheduler = data, each_pair, scheduler

    def __call__(self, questions: Sequence[Question]) -> list[Scores]:
        ((_, subsets),), units = questions, self._data.folds.units
        row_losses = self._scheduler.map(self._row_losses, subsets)
        losses = np.round([each.sum() for each in row_losses], 10)
        best = int(losses.argmin())
        by_unit = row_losses[best]
        if units is not None:
            by_unit = np.bincount(np.unique(units, return_inverse=True)[1], by_unit)
        return [Scores(losses, best, by_unit)]

    def _row_losses(self, subset: Subset) -> np.ndarray:
        data, samples = self._data, self._each_pair.samples
        losses = data.shares[samples.pair_of] * self._each_pair.row_losses(subset)
        return np.bincount(samples.rows, losses, len(data.classes))


class VoteScorer(PooledScorer):
    """Scores by how well the pairs' vote names each held-out row's class, as published."""

    def __init__(
        self, data: PairData, each_pair: Scorer, scheduler: Scheduler, options: Options
    ) -> None:
        super().__init__(data, each_pair, scheduler)
        everyone, limit = np.ones((1, data.code.shape[1])), options.search_rows
        self._sample = Samples.draw(data.folds, everyone, data.classes, data.weights, limit)
        self._cost, self._criterion = float(options.C), options.criterion

    def _row_losses(self, subset: Subset) -> np.ndarray:
        data, sample, each_pair = self._data, self._sample, self._each_pair
        classes, values = data.classes[sample.rows], []
        rows = FitRows.of(data.features.table, sample, slice(-1))
        scales = data.features.marks([subset]).take(data.features.owner, 1)[None]
        for pair, code in enumerate(data.code):
            # Rows of other classes weigh nothing, and so get decision values for free.
            signs = code[classes].astype(np.float32)
            own = rows._replace(signs=signs, weights=sample.weights * (signs != 0))
            fits = fit_sets(own, scales, each_pair.solving, [self._cost])
            self._scheduler.workers.check()
            if not fits.converged[0]:
                each_pair.converged[pair] = False
            values.append(fits.values[0, 0])
        tested, losses = sample.times_tested > 0, np.zeros(len(data.classes))
        winners = vote(data.code, np.transpose(values)[tested])
        losses[sample.rows[tested]] = multiclass_row_losses(
            self._criterion, classes[tested], winners, sample.weights[tested]
        )
        return losses
