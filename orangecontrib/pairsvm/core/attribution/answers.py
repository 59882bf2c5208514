"""A model's answers for some rows: each one's class and rival, with the reasons and the flags."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..fitted.ensemble import CHUNK_VALUES, Ensemble
from .comparison import Comparison
from .flags import Flags, decisive_gaps, is_close, out_of_range
from .novelty import novelty_scores


class Reasons(NamedTuple):
    """By rows. The base and the contributions add up to the comparison's log odds."""

    base: np.ndarray
    contributions: np.ndarray  # by features
    together: np.ndarray  # by features, as in `Parts`
    used: np.ndarray  # by features


@dataclass(frozen=True)
class Answers:
    """Methods take a few rows, by their places."""

    ensemble: Ensemble
    X: Any  # as `Ensemble.probabilities` takes it
    probabilities: np.ndarray
    predicted: np.ndarray
    # Where another model wraps the ensemble: how it names the classes of rows with all columns,
    # and whether the probabilities are its own.
    classify: Callable[[np.ndarray], np.ndarray] | None = None
    calibrated: bool = False

    @property
    def is_tilted(self) -> bool:
        """Whether class weights lean the probabilities towards some classes."""
        return bool(np.ptp(self.ensemble.class_weights)) and not self.calibrated

    @cached_property
    def chances(self) -> np.ndarray:
        """The probabilities, without that tilt."""
        if not self.is_tilted:
            return self.probabilities
        weights = self.ensemble.class_weights
        chances = self.probabilities / np.where(weights > 0, weights, np.inf)
        for rows in self.batches():
            blank = rows[self.ensemble.blank_rows(self.values(rows))]  # these were never tilted
            chances[blank] = self.probabilities[blank]
        return chances / chances.sum(axis=1, keepdims=True)

    @cached_property
    def runners_up(self) -> np.ndarray:
        order = np.array(self.ensemble.class_order[::-1])  # among equals, the larger class
        others = np.where(order == self.predicted[:, None], -1, self.chances[:, order])
        return order[others.argmax(axis=1)]

    def batches(self, most_rows: int = 4096) -> Iterator[np.ndarray]:
        """All rows, few enough at a time for the other methods."""
        count, size = len(self.predicted), CHUNK_VALUES // len(self.ensemble.feature_of)
        size = max(1, min(size, most_rows))
        return (np.arange(start, min(start + size, count)) for start in range(0, count, size))

    def rivals(self, rows: np.ndarray, wanted: int | None) -> np.ndarray:
        """The wanted class, or else the runner-up: no class is its own rival."""
        if wanted is None:
            return self.runners_up[rows]
        return np.where(self.predicted[rows] == wanted, self.runners_up[rows], wanted)

    def values(self, rows: np.ndarray) -> np.ndarray:
        """Dense, with all columns."""
        return self.ensemble.widened(self.X[rows])

    def lead(self, shares: np.ndarray, rows: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """The log odds against the rivals, by `shares`: the probabilities or the chances."""
        logs = np.log(shares[rows, [self.predicted[rows], rivals]].clip(1e-300))
        return logs[0] - logs[1]

    def tilt(self, rows: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """What class weights add to the log odds against the rivals."""
        logs = np.log(self.ensemble.class_weights.clip(1e-300))
        blank = self.ensemble.blank_rows(self.values(rows))
        return np.where(blank, 0, logs[self.predicted[rows]] - logs[rivals])

    def reasons(
        self, rows: np.ndarray, rivals: np.ndarray, players: np.ndarray | None = None
    ) -> Reasons:
        """`players` are as in `Comparison.parts`."""
        shape = len(rows), len(self.ensemble.features)
        base, contributions = np.zeros(len(rows)), np.zeros(shape)
        together, used = np.zeros(shape, bool), np.zeros(shape, bool)
        for places, comparison, X in self._comparisons(rows, rivals):
            cells = np.ix_(places, comparison.features)
            parts = comparison.parts(self.ensemble.inputs(X), players)
            base[places], contributions[cells], together[cells] = parts
            used[cells] = True
        blank = self.ensemble.blank_rows(self.values(rows))
        contributions[blank] = 0
        base[blank] = self.lead(self.probabilities, rows[blank], rivals[blank])
        return Reasons(base, contributions, together, used)

    def flags(self, rows: np.ndarray) -> Flags:
        ensemble, X, rivals = self.ensemble, self.values(rows), self.runners_up[rows]
        outside = np.zeros((len(rows), len(ensemble.features)), bool)
        one_to_one = -self.tilt(rows, rivals)
        for places, comparison, own in self._comparisons(rows, rivals):
            one_to_one[places] += comparison.log_odds(ensemble.inputs(own))
            outside[places] = out_of_range(comparison, own)
        among_all = self.lead(self.chances, rows, rivals)
        lead = among_all if self.calibrated else np.minimum(among_all, one_to_one)
        predicted, favoured = self.predicted[rows], among_all < -1e-9
        chance = self.chances[rows, predicted]
        return Flags(
            unlike=novelty_scores(ensemble, X) > 1,
            outside=outside,
            unknown=decisive_gaps(ensemble, X, predicted, chance, rivals, self._classify),
            close=is_close(chance, lead) & ~favoured,
            favoured=favoured,
        )

    def _classify(self, X: np.ndarray) -> np.ndarray:
        return self.classify(X) if self.classify else self.ensemble.probabilities(X).argmax(axis=1)

    def _comparisons(
        self, rows: np.ndarray, rivals: np.ndarray
    ) -> Iterator[tuple[np.ndarray, Comparison, np.ndarray]]:
        firsts = self.predicted[rows]
        for first, second in sorted(set(zip(firsts.tolist(), rivals.tolist(), strict=True))):
            places = np.flatnonzero((firsts == first) & (rivals == second))
            yield places, Comparison(self.ensemble, first, second), self.values(rows[places])
