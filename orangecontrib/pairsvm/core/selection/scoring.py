"""Score the subsets of search steps: each on its own pair's rows, or for all pairs together."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from ...predictor.decoding import vote
from ..data.features import Features
from ..data.samples import Samples
from ..ensemble import SvmConfig
from ..options import Options
from ..svm.criteria import CRITERIA, LOGISTIC, multiclass_row_losses
from ..svm.cross_validation import fit_sets
from ..svm.jit import NO_LIMIT
from ..svm.problems import FitRows, Solving
from ..svm.race import Judging, Racer, Races, Results, Rules
from ..validation.intervals import area_under_curve
from ..workers import Workers
from .fitter import PairData, Scheduler
from .forward import Candidate, Question, Subset


class Scorer:
    """Cross-validates subsets on the folds of `samples`. A question's asker is a pair of those."""

    def __init__(
        self,
        features: Features,
        samples: Samples,
        dispersions: np.ndarray,
        config: SvmConfig,
        options: Options,
        workers: Workers,
    ) -> None:
        self.features, self.samples, self._workers = features, samples, workers
        self.cost = config.C
        self.converged = np.ones(len(samples), bool)
        # By pair and by a subset's last feature; the empty subset has the last place.
        self._last_losses = np.zeros((len(samples), features.count + 1))
        recipe, by_margin = options.recipe, options.criterion == "margin"
        # The hinge hardly moves for a second yes/no column, so the logistic loss ranks candidates.
        # But it falls with every column that makes the SVM surer, so the hinge judges the winner.
        self._is_logistic = by_margin and recipe.tunes and options.selection != "shared"
        rows = FitRows.of(features.table, samples, slice(None))
        judging = Judging(
            loss_weights=samples.fit_weights if by_margin else samples.weights,
            units=samples.own_units,
            feature_dims=features.dims,
            feature_starts=features.starts,
            dispersions=dispersions if config.relative else dispersions[:0],
        )
        self.solving = Solving.of(
            config.kernel, config.gamma, recipe.tolerance(options.criterion), workers.stop
        )
        rules = Rules(
            cost=config.C,
            criterion=LOGISTIC if self._is_logistic else CRITERIA[options.criterion],
            undecided=by_margin and samples.is_balanced,
            give_up=min(float(recipe.give_up_standard_errors), NO_LIMIT),
        )
        self._racer = Racer(rows, judging, self.solving, rules)

    def __call__(self, questions: Sequence[Question]) -> list[Candidate]:
        winners, losses, row_losses, decisions, _ = self._race(questions)
        answers, first, start, samples = [], 0, 0, self.samples
        losses, starts = losses.round(10), samples.starts.tolist()
        for (pair, subsets), winner in zip(questions, winners.tolist(), strict=True):
            span = slice(starts[pair], starts[pair + 1])
            own = slice(start, start := start + span.stop - span.start)
            by_row, loss = row_losses[own], float(losses[winner])
            if self._is_logistic:
                by_row = self._shares[span] * (
                    self._tests[span] - samples.signs[span] * decisions[own]
                )
                loss = round(float(by_row.clip(0, out=by_row).sum()), 10)
            by_unit = samples.by_own_unit(pair, by_row)
            answers.append(Candidate(subsets[winner - first], loss, by_unit, decisions[own]))
            first += len(subsets)
        return answers

    @cached_property
    def _tests(self) -> np.ndarray:
        return self.samples.times_tested.astype(float)

    @cached_property
    def _shares(self) -> np.ndarray:
        """Each row's part in its pair's mean loss."""
        weights, samples = self.samples.fit_weights, self.samples
        return weights / samples.by_pair(weights * self._tests).clip(1e-12)[samples.pair_of]

    def auc(self, pair: int, candidate: Candidate) -> float:
        """On the rows that the folds test."""
        span = self.samples.span(slice(pair, pair + 1))
        tests, is_first = self._tests[span], self.samples.signs[span] > 0
        weights = self.samples.weights[span] * (tests > 0)
        if not (candidate.subset and weights[is_first].any() and weights[~is_first].any()):
            return 0.5
        return area_under_curve(candidate.decisions / tests.clip(1), is_first, weights)

    def row_losses(self, subset: Subset) -> np.ndarray:
        """Of one subset, for all pairs."""
        return self._race([(pair, [subset]) for pair in range(len(self.samples))]).row_losses

    def _race(self, questions: Sequence[Question]) -> Results:
        pairs = np.array([pair for pair, _ in questions], np.int64)
        counts = [len(subsets) for _, subsets in questions]
        question_of = np.repeat(range(len(counts)), counts)
        sizes = np.repeat([len(subsets[0]) for _, subsets in questions], counts)
        members = chain.from_iterable(chain.from_iterable(subsets for _, subsets in questions))
        flat = np.fromiter(chain(members, [-1]), np.int64)
        ends = np.concatenate([[0], sizes.cumsum()])
        # Last step's runners-up go first, so that the others can be given up early.
        newest = pairs[question_of], flat[np.where(sizes > 0, ends[1:] - 1, -1)]
        order = np.lexsort((self._last_losses[newest], question_of))
        races = Races(pairs, np.cumsum([0, *counts]), order, flat[:-1], ends)
        results = self._racer(races)
        self._workers.check()
        self._last_losses[newest] = results.losses
        self.converged[pairs[~results.converged]] = False
        return results


class PooledScorer:
    """Scores by the loss summed over all pairs."""

    def __init__(self, data: PairData, each_pair: Scorer, scheduler: Scheduler) -> None:
        self._data, self._each_pair, self._scheduler = data, each_pair, scheduler

    def __call__(self, questions: Sequence[Question]) -> list[Candidate]:
        ((_, subsets),), units = questions, self._data.folds.units
        row_losses = self._scheduler.map(self._row_losses, subsets)
        losses = np.round([each.sum() for each in row_losses], 10)
        best = int(losses.argmin())
        by_unit = row_losses[best]
        if units is not None:
            by_unit = np.bincount(np.unique(units, return_inverse=True)[1], by_unit)
        return [Candidate(subsets[best], float(losses[best]), by_unit)]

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
        self._cost, self._criterion = each_pair.cost, options.criterion

    def _row_losses(self, subset: Subset) -> np.ndarray:
        data, sample, each_pair = self._data, self._sample, self._each_pair
        classes, values = data.classes[sample.rows], []
        rows = FitRows.of(data.features.table, sample, slice(-1))
        scales = data.features.mask([subset]).take(data.features.owner, 1)[None]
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
