"""Find the best of a search step's candidate subsets, for one problem or for all at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .criteria import multiclass_row_losses
from .decoding import vote
from .kernels import Setting
from .search import Scored, Subset
from .study import Study

TIE = 5e-9  # losses this close are equal; more than the slack in giving up
Candidate = tuple[int, Subset]


class Loss(NamedTuple):
    loss: float
    row_losses: np.ndarray = np.zeros(0)  # left out for a candidate that cannot win


class Judge:
    """Tries last step's runners-up first, so that the others can be given up early."""

    def __init__(self, study: Study, setting: Setting) -> None:
        self.study, self.setting = study, setting
        self.converged = True
        self._last_loss: dict[Subset, float] = {}
        self._to_beat = np.inf, 0  # a loss, and its place among the subsets

    def __call__(self, subsets: Sequence[Subset]) -> tuple[int, Scored]:
        queue = sorted(enumerate(subsets), key=lambda each: self._last_loss.get(each[1][-1:], 0))
        self._to_beat = np.inf, 0
        scores = dict(zip(queue, self._score_all(queue), strict=True))
        self._last_loss.update({subset[-1:]: score.loss for (_, subset), score in scores.items()})
        best = min(queue, key=lambda candidate: (scores[candidate].loss, candidate))
        return best[0], scores[best]

    def _score_all(self, queue: Sequence[Candidate]) -> list[Loss]:
        return self.study.workers.map(self._challenge, queue)

    def _challenge(self, candidate: Candidate) -> Loss:
        # Threads may see an older loss to beat. That costs time, and never changes the winner.
        (place, subset), (best_loss, best_place) = candidate, self._to_beat
        limit = best_loss - TIE * (place > best_place)  # a tie goes to the earlier one
        if limit < 0:
            return Loss(best_loss)
        score = self._score(self.study.features.columns_of(subset), limit)
        if (score.loss, place) > (best_loss, best_place):
            return Loss(score.loss)
        self._to_beat = score.loss, place
        return Loss(score.loss, score.row_losses)

    def _score(self, chosen: np.ndarray, give_up_above: float) -> Scored:
        raise NotImplementedError


class OwnJudge(Judge):
    """Scores by one binary problem's loss."""

    def __init__(self, study: Study, setting: Setting, problem: int) -> None:
        super().__init__(study, setting)
        self.sample = study.sample(problem)

    def _score_all(self, queue: Sequence[Candidate]) -> list[Loss]:
        return [self._challenge(candidate) for candidate in queue]  # the whole search is one task

    def _score(self, chosen: np.ndarray, give_up_above: float) -> Scored:
        validation = self.study.validate_sample(self.sample, chosen, self.setting, give_up_above)
        self.converged &= validation.converged
        return validation


class PooledJudge(Judge):
    """Scores by the loss summed over all binary problems."""

    def _score(self, chosen: np.ndarray, give_up_above: float) -> Scored:
        everywhere, criterion = [chosen] * len(self.study.code), self.study.options.criterion
        return self.study.validate_all(everywhere, self.setting, criterion, give_up_above)


class VoteJudge(Judge):
    """Scores by how well the machines' vote names each held-out row's class."""

    def __init__(self, study: Study, setting: Setting) -> None:
        super().__init__(study, setting)
        self.sample = study.sampler.sample(np.ones(study.code.shape[1]))

    def _score(self, chosen: np.ndarray, give_up_above: float) -> Scored:
        study, sample = self.study, self.sample
        classes = study.classes[sample.rows]
        folds, rows = np.nonzero(sample.tests)
        decisions = np.empty((len(rows), len(study.code)), np.float32)
        for problem, signs in enumerate(study.code):
            # Rows of other classes weigh nothing, and so get decision values for free.
            sides = sample._replace(
                signs=signs[classes].astype(np.float32),
                weights=sample.weights * (signs[classes] != 0),
            )
            validation = study.validate_sample(sides, chosen, self.setting)
            decisions[:, problem] = validation.decisions[folds, rows]
        losses = multiclass_row_losses(
            study.options.criterion,
            classes[rows],
            vote(study.code, decisions),
            sample.weights[rows],
        )
        return Loss(round(losses.sum(), 10), np.bincount(rows, losses))
