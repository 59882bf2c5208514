"""Cross-validate the pairs' linear models on the SVMs' folds, and choose their ridge and slope."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ...predictor.description import Scaling
from ..data.together import kinds, row_kinds
from ..spread import standardise
from .discriminant import RIDGES, Discriminants
from .fitter import PairData, Scheduler
from .held_out import logistic_losses

SLOPES = 2 ** np.arange(-3, 5.1, 0.5, dtype=np.float32)  # over the median size of a score
# Of ridges this close, the largest wins. A small one has huge coefficients that cancel.
SAME_LOSS = 0.5  # summed over all rows


class LinearFit(NamedTuple):
    """Log odds are coefficients @ z + intercept."""

    ridge: float
    coefficients: np.ndarray  # pairs by dimensions
    intercepts: np.ndarray
    log_odds: np.ndarray  # held out
    share: float = 1  # of the pairs' log odds; the coefficients are multiplied by it


class LinearFitter:
    def __init__(
        self, data: PairData, scheduler: Scheduler, X: np.ndarray, scaling: Scaling
    ) -> None:
        self.data, self.scheduler, columns = data, scheduler, data.features.columns
        self.z_scores = cache(lambda: standardise(X.take(columns, 1), scaling.only(columns))[1])
        self._on_all: LinearFit | None = None

    def on_all_features(self) -> LinearFit:
        self._on_all = self._on_all or self(np.ones((1, 1, self.data.features.count), bool))
        return self._on_all

    def __call__(self, mask: np.ndarray) -> LinearFit:
        """`mask` is pairs by training sets by features; a single pair or set stands for all."""
        data, samples, Z = self.data, self.data.samples, self.z_scores()
        allowed = mask.take(data.features.owner, -1)
        allowed = np.broadcast_to(allowed, (len(allowed), data.sets, allowed.shape[2]))
        final, by_fold = self.scheduler.both(
            lambda: list(self._discriminants(Z, allowed[:, -1], slice(None))),
            lambda: self.scheduler.map(partial(self._held_out, Z, allowed), range(data.sets - 1)),
        )
        scores = np.zeros((len(RIDGES), len(samples.rows)), np.float32)
        for indices, values in by_fold:
            scores[:, indices] += values / samples.times_tested[indices]

        totals = samples.by_side(samples.weights)
        priors = np.log(totals[:, 0] / totals[:, 1])
        tried = self.scheduler.map(partial(self._best_slope, priors[samples.pair_of]), list(scores))
        losses = np.array([loss for loss, _ in tried])
        ridge = int(np.flatnonzero(losses <= losses.min() + SAME_LOSS * samples.weights.mean())[-1])
        slope = tried[ridge][1]
        coefficients, offsets = np.zeros((len(data.pairs), allowed.shape[2])), np.zeros(len(priors))
        for pairs, dims, (directions, contrasts, own_offsets) in final:
            coefficients[np.ix_(pairs, dims)] = contrasts[ridge] @ directions[ridge]
            offsets[pairs] = own_offsets[ridge]
        log_odds = slope * scores[ridge] + priors[samples.pair_of]
        return LinearFit(
            float(RIDGES[ridge]), slope * coefficients, slope * offsets + priors, log_odds
        )

    def _held_out(
        self, Z: np.ndarray, allowed: np.ndarray, training_set: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """A fold's tested indices, and their scores under each ridge."""
        samples = self.data.samples
        indices = np.flatnonzero(samples.tests[training_set])
        scores = np.zeros((len(RIDGES), len(indices)), np.float32)
        trains = np.unique(samples.rows[samples.trains[training_set]])
        for pairs, dims, fitted in self._discriminants(Z, allowed[:, training_set], trains):
            own = np.isin(samples.pair_of[indices], pairs)
            rows, row_of = np.unique(samples.rows[indices[own]], return_inverse=True)
            pair_of = np.searchsorted(pairs, samples.pair_of[indices[own]])
            scores[:, own] = fitted.scores(Z[rows].take(dims, 1), row_of, pair_of)
        return indices, scores

    def _discriminants(
        self, Z: np.ndarray, allowed: np.ndarray, rows: np.ndarray | slice
    ) -> Iterator[tuple[np.ndarray, np.ndarray, Discriminants]]:
        """Pairs with the same dimensions share one decomposition."""
        # Float sums depend on their order, so classes are numbered as they first appear.
        first, classes = kinds(self.data.classes)
        code, Z = self.data.code[:, self.data.classes[first]], Z[rows]
        firsts, kind = row_kinds(allowed)
        for each, pair in enumerate(firsts):
            self.scheduler.workers.check()
            pairs = np.flatnonzero(np.broadcast_to(kind == each, len(code)))
            if len(dims := np.flatnonzero(allowed[pair])) and len(Z):
                own = Z if len(dims) == Z.shape[1] else Z.take(dims, 1)
                weights = self.data.weights[rows]
                yield pairs, dims, Discriminants.of(own, classes[rows], weights, code[pairs])

    def _best_slope(self, priors: np.ndarray, scores: np.ndarray) -> tuple[float, float]:
        """Its loss, and the slope."""
        # A row that no fold tests, or whose pair has no feature, has no score.
        samples, sizes = self.data.samples, np.abs(scores[scores != 0])
        slopes = SLOPES / ((np.median(sizes) if len(sizes) else 1) + np.float32(1e-9))
        margins = np.multiply.outer(slopes, samples.signs * scores)
        margins += (samples.signs * priors).astype(np.float32)
        losses = logistic_losses(margins) @ samples.loss_weights.astype(np.float32)
        best = int(losses.argmin())
        if best in (0, len(slopes) - 1):
            return float(losses[best]), float(slopes[best])
        # A whole step moves a rare class's border far, so take the vertex of the parabola.
        before, at, after = losses[best - 1 : best + 2].tolist()
        steps = (before - after) / (2 * (before - 2 * at + after))
        return at, float(slopes[best] * (SLOPES[1] / SLOPES[0]) ** steps)
