"""Score the subsets of search steps, each on its own pair's rows."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ..data.features import Features
from ..data.samples import Samples
from ..fitted.machine import SvmConfig
from ..options import Options
from ..runtime.workers import Workers
from ..svm import cross_validation, race
from ..svm.criteria import CRITERIA
from ..svm.cross_validation import FitRows
from ..svm.kernels import KERNELS
from ..svm.memory import workspace
from .forward import Question, Stop, Subset

BEHIND = 2.0  # standard errors, at which the weighted recipe gives a candidate up


class Scorer:
    """Cross-validates subsets on the folds of `samples`. A question's asker is a pair of those."""

    def __init__(
        self,
        features: Features,
        samples: Samples,
        spreads: np.ndarray,
        config: SvmConfig,
        options: Options,
        workers: Workers,
    ) -> None:
        self.features, self.samples, self._workers = features, samples, workers
        self.converged = np.ones(len(samples), bool)
        # By pair and by a subset's last feature; the empty subset has the last place.
        self._last_losses = np.zeros((len(samples), features.count + 1))
        by_margin = options.criterion == "margin"
        self._task = (
            *FitRows.of(features.table, samples, slice(None)),
            *(
                samples.fit_weights if by_margin else samples.weights,
                features.axes,
                features.starts,
            ),
            spreads if config.relative else spreads[:0],
            *(KERNELS[config.kernel].kind, config.gamma, config.C, CRITERIA[options.criterion]),
            *(
                by_margin and options.recipe.tunes,
                options.recipe.tolerance(options.criterion),
                cross_validation.MAX_STEPS,
            ),
            race.ONLY_WHEN_BEATEN if not options.recipe.tunes else BEHIND,
        )

    def __call__(self, questions: Sequence[Question]) -> list[Stop]:
        winners, losses, row_losses = self._race(questions)
        stops, start, sizes = [], 0, self.samples.sizes.tolist()
        for (pair, subsets), winner, loss in zip(questions, winners, losses, strict=True):
            by_unit = self.samples.by_own_unit(pair, row_losses[start : start + sizes[pair]])
            stops.append(Stop(subsets[winner], loss, by_unit))
            start += sizes[pair]
        return stops

    def row_losses(self, subset: Subset) -> np.ndarray:
        """Of one subset, for all pairs."""
        return self._race([(pair, [subset]) for pair in range(len(self.samples))])[2]

    def _race(self, questions: Sequence[Question]) -> tuple[list[int], list[float], np.ndarray]:
        """Each question's winner, its loss, and the winners' row losses end to end."""
        pairs = np.array([pair for pair, _ in questions], np.int64)
        counts = [len(subsets) for _, subsets in questions]
        firsts, question_of = np.cumsum([0, *counts]), np.repeat(range(len(counts)), counts)
        sizes = np.repeat([len(subsets[0]) for _, subsets in questions], counts)
        members = chain.from_iterable(chain.from_iterable(subsets for _, subsets in questions))
        flat, ends = (
            np.fromiter(chain(members, [-1]), np.int64),
            np.concatenate([[0], sizes.cumsum()]),
        )
        # Last step's runners-up go first, so that the others can be given up early.
        newest = pairs[question_of], flat[np.where(sizes > 0, ends[1:] - 1, -1)]
        order = np.lexsort((self._last_losses[newest], question_of))

        winners, losses = np.zeros(len(pairs), np.int64), np.zeros(len(order))
        row_losses, stop = np.zeros(self.samples.sizes[pairs].sum()), self._workers.stop
        with workspace(int(self.samples.sizes.max()), len(self.features.table)) as buffer:
            race.run_races(
                *self._task,
                *(stop, pairs, firsts, flat, ends, order, buffer),
                *(winners, losses, row_losses, self.converged),
            )
        self._workers.check()
        self._last_losses[newest] = losses
        return (winners - firsts[:-1]).tolist(), losses[winners].round(10).tolist(), row_losses
