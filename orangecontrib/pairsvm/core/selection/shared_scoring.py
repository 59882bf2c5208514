"""Score the subsets of a search step for all pairs together, as shared selection does."""

from collections.abc import Sequence

import numpy as np

from ..data.samples import Samples
from ..decoding import vote
from ..fitted.machine import SvmConfig
from ..svm.criteria import multiclass_row_losses
from ..svm.cross_validation import FitRows, fit_sets
from .forward import Question, Stop, Subset
from .scoring import Scorer
from .study import Study


class PooledScorer:
    """Scores by the loss summed over all pairs."""

    def __init__(self, study: Study, each_pair: Scorer) -> None:
        self._study, self._each_pair = study, each_pair

    def __call__(self, questions: Sequence[Question]) -> list[Stop]:
        ((_, subsets),), units = questions, self._study.folds.units
        row_losses = self._study.map(self._row_losses, subsets)
        losses = np.round([each.sum() for each in row_losses], 10)
        best = int(losses.argmin())
        by_unit = row_losses[best]
        if units is not None:
            by_unit = np.bincount(np.unique(units, return_inverse=True)[1], by_unit)
        return [Stop(subsets[best], losses[best], by_unit)]

    def _row_losses(self, subset: Subset) -> np.ndarray:
        study, samples = self._study, self._each_pair.samples
        losses = study.shares[samples.pair_of] * self._each_pair.row_losses(subset)
        return np.bincount(samples.rows, losses, len(study.classes))


class VoteScorer(PooledScorer):
    """Scores by how well the pairs' vote names each held-out row's class, as published."""

    def __init__(self, study: Study, each_pair: Scorer, config: SvmConfig) -> None:
        super().__init__(study, each_pair)
        everyone, limit = np.ones((1, study.code.shape[1])), study.options.search_rows
        self._sample = Samples.draw(study.folds, everyone, study.classes, study.weights, limit)
        self._config = config

    def _row_losses(self, subset: Subset) -> np.ndarray:
        study, sample, config = self._study, self._sample, self._config
        classes, values = study.classes[sample.rows], []
        rows = FitRows.of(study.features.table, sample, slice(-1))
        stretch = study.features.marks([subset]).take(study.features.owner, 1)[None]
        svm = (
            config.kernel,
            config.gamma,
            [config.C],
            study.options.recipe.tolerance(study.options.criterion),
            study.workers.stop,
        )
        for pair, code in enumerate(study.code):
            # Rows of other classes weigh nothing, and so get decision values for free.
            signs = code[classes].astype(np.float32)
            own = rows._replace(signs=signs, weights=sample.weights * (signs != 0))
            fits = fit_sets(own, stretch, *svm)
            study.workers.check()
            if not fits.converged[0]:
                study.converged[pair] = False
            values.append(fits.values[0, 0])
        tested, losses = sample.times_tested > 0, np.zeros(len(study.classes))
        winners = vote(study.code, np.transpose(values)[tested])
        losses[sample.rows[tested]] = multiclass_row_losses(
            study.options.criterion, classes[tested], winners, sample.weights[tested]
        )
        return losses
