"""Add one feature at a time: the one that gains most, or most for its price."""

from collections.abc import Callable
from functools import cache
from math import fsum, inf
from typing import NamedTuple

import numpy as np

from ..core.workers import one_blas_thread
from .scorer import PanelScorer, Subset

# A step's candidates: the most relevant features, and those that promise most for what is still
# wrong. The best of them by the linear model, and the most relevant few, are scored in full.
RELEVANT, PROMISING = 56, 6
BEST_BY_ROUGH_GAIN, ALWAYS_SCORED = 8, 4
# On few rows the best of many gains is mostly luck, and relevance is the steadier guide.
# It counts for so many rows, and so does the luck that a gain must exceed to be worth a price.
PRIOR_ROWS, LUCK_ROWS = 5, 4
LEAST_RELEVANCE = 0.02  # of the largest; a feature without any may still be the right one
LEAST_PRICE = 0.1  # of the lowest one above zero; a free feature still takes a place in the panel
TWIN_CORRELATION, TWINS_TRIED, TWIN_GAIN = 0.9, 4, 0.8
CLEARLY_LOWER = 0.1  # a loss, by about a tenth

Check = Callable[[], object] | None  # called before each step; it cancels by raising


class Limits(NamedTuple):
    size: int
    budget: float = inf


class PanelSearch:
    def __init__(
        self,
        scorer: PanelScorer,
        relevance: np.ndarray,
        prices: np.ndarray,
        forced: Subset = (),
    ) -> None:
        """`relevance` and `prices` are by feature."""
        self.scorer, self.prices, self.forced = scorer, prices, forced
        self.is_priced = bool(np.ptp(prices))
        relevance = relevance / (relevance.max() or 1)
        self._doubt = -PRIOR_ROWS / scorer.units * np.log(relevance + LEAST_RELEVANCE)
        with one_blas_thread:  # a learner that weighs no features leaves many ties
            residual_fits = scorer.residual_fits(())
        self._relevance = relevance + 1e-6 * (residual_fits / (residual_fits.sum() or 1))
        cheapest = prices.min(where=prices > 0, initial=prices.max() or 1)
        self._outlay = prices + LEAST_PRICE * cheapest
        self._residual_fits, self._correlations = (
            cache(scorer.residual_fits),
            cache(scorer.correlations),
        )
        self._steps: dict[tuple[Subset, bytes, bool], int] = {}

    def cost(self, panel: Subset) -> float:
        return fsum(self.prices[list(panel)])

    def choose(self, limits: Limits, check: Check = None) -> Subset:
        """The panel within the limits, in the order of its choice. It may be empty."""
        thrifty = self._path(limits, check, thrifty=self.is_priced)
        if not self.is_priced or limits.budget == inf:
            return thrifty
        # Cheap, weak features may have used up the money for a strong one.
        lavish = self._path(limits, check, thrifty=False)
        return lavish if self._clearly_better(lavish, thrifty) else thrifty

    def rising_limits(self, most: Limits, check: Check = None) -> list[Limits]:
        """The points of a curve, the cheapest first. Each is just what its own panel takes."""
        panels = self._beginnings(self._path(most, check, thrifty=self.is_priced))
        if not self.is_priced:
            return [Limits(len(panel), self.cost(panel)) for panel in panels]
        for panel in self._beginnings(self._path(most, check, thrifty=False)):
            rivals = [each for each in panels if self.cost(each) <= self.cost(panel)]
            if all(self._clearly_better(panel, each) for each in rivals):
                panels.append(panel)
        return sorted(
            {self._tightened(panel, check) for panel in panels}, key=lambda each: each[::-1]
        )

    def _tightened(self, panel: Subset, check: Check) -> Limits:
        limits = None
        while limits != (own := Limits(len(panel), self.cost(panel))):
            limits, panel = own, self.choose(own, check)
        return own

    def _beginnings(self, path: Subset) -> list[Subset]:
        return [path[:size] for size in range(len(self.forced) or 1, len(path) + 1)]

    def _clearly_better(self, panel: Subset, other: Subset) -> bool:
        margin = CLEARLY_LOWER + LUCK_ROWS / self.scorer.units
        with one_blas_thread:
            return self.scorer.loss(panel) < self.scorer.loss(other) - margin

    def _path(self, limits: Limits, check: Check, thrifty: bool) -> Subset:
        panel = self.forced
        while len(panel) < limits.size:
            if check:
                check()
            unused = self.scorer.varies.copy()
            unused[list(panel)] = False
            affordable = unused & is_within(self.cost(panel) + self.prices, limits.budget)
            if not affordable.any():
                break
            # First without the budget, so that one which the path keeps anyway cannot change it.
            best = self._step(panel, unused, thrifty)
            panel = (*panel, best if affordable[best] else self._step(panel, affordable, thrifty))
        return panel

    def _step(self, panel: Subset, allowed: np.ndarray, thrifty: bool) -> int:
        key = panel, allowed.tobytes(), thrifty
        if key not in self._steps:
            with one_blas_thread:
                self._steps[key] = self._best(panel, np.flatnonzero(allowed), thrifty)
        return self._steps[key]

    def _best(self, panel: Subset, allowed: np.ndarray, thrifty: bool) -> int:
        candidates = self._shortlist(panel, allowed, thrifty)
        gains = self.scorer.loss(panel) - self.scorer.losses(panel, candidates)
        best = int(candidates[self._worth(gains, candidates, thrifty).argmax()])
        return self._cheapest_twin(panel, best) if self.is_priced else best

    def _shortlist(self, panel: Subset, allowed: np.ndarray, thrifty: bool) -> np.ndarray:
        relevance, residual_fits = self._relevance[allowed], self._residual_fits(panel)[allowed]
        pools = [_top(allowed, relevance, RELEVANT), _top(allowed, residual_fits, PROMISING)]
        if thrifty:
            outlay = self._outlay[allowed]
            pools += [
                _top(allowed, each / outlay, PROMISING) for each in (relevance, residual_fits)
            ]
        pool = np.unique(np.concatenate(pools))
        gains = self.scorer.rough_gains(panel, pool)
        best = [
            _top(pool, self._worth(gains, pool, by_price), BEST_BY_ROUGH_GAIN)
            for by_price in {False, thrifty}
        ]
        return np.unique(np.concatenate([*best, _top(allowed, relevance, ALWAYS_SCORED)]))

    def _worth(self, gains: np.ndarray, candidates: np.ndarray, thrifty: bool) -> np.ndarray:
        gains = gains - self._doubt[candidates]
        if not thrifty:
            return gains
        gains, outlay = gains - LUCK_ROWS / self.scorer.units, self._outlay[candidates]
        return np.where(gains > 0, gains / outlay, gains * outlay)

    def _cheapest_twin(self, panel: Subset, best: int) -> int:
        """The feature, or a cheaper one that measures nearly the same and gains nearly as much."""
        alike = self._correlations(best) >= TWIN_CORRELATION
        twins = np.setdiff1d(np.flatnonzero(alike & (self.prices < self.prices[best])), panel)
        order = np.lexsort((-self._correlations(best)[twins], self.prices[twins]))
        twins = twins[order[:TWINS_TRIED]]
        before, after = self.scorer.loss(panel), self.scorer.loss((*panel, best))
        allowed = after + max((1 - TWIN_GAIN) * (before - after), LUCK_ROWS / self.scorer.units)
        good = twins[self.scorer.losses(panel, twins) <= allowed]
        return int(good[0]) if len(good) else best


def is_within(cost: np.ndarray | float, budget: float) -> np.ndarray | bool:
    return cost <= budget * (1 + 1e-12)  # 0.1 + 0.2 is within 0.3


def _top(features: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    return features[np.argsort(-scores, kind="stable")[:count]]
