"""One class against another: the log odds that the model gives it, and each feature's part."""

from typing import NamedTuple

import numpy as np

from .. import decoding
from ..coding import distances
from ..fitted.ensemble import Ensemble, columns_read_by
from .shapley import shapley_values

MOST_PLAYERS = 64  # features that count singly; the others are taken together


class Parts(NamedTuple):
    """By rows. The base and the contributions add up to the log odds."""

    base: np.ndarray
    contributions: np.ndarray  # by the comparison's features
    together: np.ndarray  # likewise: which only have their weight's share of a joint contribution


class Comparison:
    """It is settled by the pairs that have the two classes on opposite sides: often just one."""

    def __init__(self, ensemble: Ensemble, first: int, second: int) -> None:
        self.ensemble, self.classes = ensemble, (first, second)
        code = ensemble.code
        self._pairs = np.flatnonzero(code[:, first] * code[:, second] < 0)
        # As the decoders count and limit them.
        pairwise = ensemble.options.coding == "ovo"
        self._votes = code[self._pairs, first] / (1 if pairwise else distances(code).mean())
        self._surest = decoding.SUREST * (1 if pairwise else 4)

        weights, picked = np.zeros(len(ensemble.features)), list(ensemble.options.fixed)
        for pair in (ensemble.pairs[index] for index in self._pairs):
            weights[list(pair.subset)] += np.divide(pair.weights, len(self._pairs))
            picked += pair.picks
        self._columns = columns_read_by(ensemble.pairs[index] for index in self._pairs)
        self.features, self._feature_of = np.unique(
            ensemble.feature_of[self._columns], return_inverse=True
        )
        self.weights, self.picked = weights[self.features], np.isin(self.features, picked)

    def log_odds(self, scaled: np.ndarray, lost: np.ndarray) -> np.ndarray:
        """Of the first class against the second. `lost` is as `Ensemble.lost_features` gives it."""
        return self._log_odds(scaled[:, None], lost)[:, 0]

    def _log_odds(self, mixed: np.ndarray, lost: np.ndarray) -> np.ndarray:
        total, flat = np.zeros(mixed.shape[:2]), mixed.reshape(-1, mixed.shape[2])
        for index, vote in zip(self._pairs, self._votes, strict=True):
            decisions = self.ensemble.pairs[index].decide(flat).reshape(total.shape)
            log_odds = self.ensemble.log_odds(index, decisions.T, lost).T
            total += vote * log_odds.clip(-self._surest, self._surest)
        return total

    def parts(self, scaled: np.ndarray, lost: np.ndarray) -> Parts:
        typical, shares = self._typical_rows()
        ranks = self._ranks(scaled, typical, shares)
        players = ranks.clip(max=MOST_PLAYERS)
        # Columns that no pair reads may go with any player.
        player_of = np.zeros(scaled.shape, np.int8)
        player_of[:, self._columns] = players[:, self._feature_of]
        base, values = shapley_values(
            lambda mixed, which: self._log_odds(mixed, lost[which]),
            scaled,
            player_of,
            typical,
            shares,
        )
        contributions, together = np.take_along_axis(values, players, 1), ranks >= MOST_PLAYERS
        if together.any():
            weights = together * self.weights.clip(1e-12)
            contributions *= np.where(together, weights / weights.sum(axis=1, keepdims=True), 1)
        return Parts(base, contributions, together)

    def _ranks(self, scaled: np.ndarray, typical: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """By weight times distance from the typical rows, which bounds what a feature can do."""
        own, others = scaled[:, self._columns], typical[:, self._columns]
        gaps = sum(share * np.abs(own - other) for other, share in zip(others, shares, strict=True))
        reach = np.zeros((len(self.features), len(scaled)))
        np.add.at(reach, self._feature_of, np.transpose(gaps))
        reach = np.where(self.picked, 1e9, 1) * self.weights * reach.T
        return np.argsort(np.argsort(-reach, axis=1, kind="stable"), axis=1)

    def _typical_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """Both classes' rows, with all columns, and shares that give each class a half."""
        typical = self.ensemble.typical
        chosen = np.isin(typical.classes, self.classes)
        rows = np.zeros((chosen.sum(), len(self.ensemble.feature_of)), np.float32)
        rows[:, self.ensemble.read_columns] = typical.rows[chosen]
        return rows, typical.shares[chosen] / 2
