"""One class against another: the log odds that the model gives it, and each feature's part."""

from typing import NamedTuple

import numpy as np

from .. import decoding
from ..coding import distances
from ..fitted.ensemble import Ensemble, Inputs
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
        self._indices = np.flatnonzero(code[:, first] * code[:, second] < 0)
        self._pairs = [ensemble.pairs[index] for index in self._indices]
        # As the decoders count and limit them.
        pairwise = ensemble.options.coding == "ovo"
        self._votes = code[self._indices, first] / (1 if pairwise else distances(code).mean())
        self._surest = decoding.SUREST * (1 if pairwise else 4)

        weights, picked = np.zeros(len(ensemble.features)), list(ensemble.options.fixed)
        for pair in self._pairs:
            weights[list(pair.subset)] += np.divide(pair.weights, len(self._pairs))
            picked += pair.picks
        self._columns = ensemble.columns_read_by(self._pairs)
        self.features, self._feature_of = np.unique(
            ensemble.feature_of[self._columns], return_inverse=True
        )
        self.weights, self.picked = weights[self.features], np.isin(self.features, picked)

    def log_odds(self, inputs: Inputs) -> np.ndarray:
        """Of the first class against the second."""
        return self._by_pair(inputs).clip(-self._surest, self._surest) @ self._votes

    def _by_pair(self, inputs: Inputs) -> np.ndarray:
        by_pair = [
            self.ensemble.log_odds(index, pair.decide(inputs.scaled), inputs)
            for index, pair in zip(self._indices, self._pairs, strict=True)
        ]
        return np.transpose(by_pair)

    def parts(self, inputs: Inputs, players: np.ndarray | None = None) -> Parts:
        """Shapley values. `players` joins the ensemble's features, into MOST_PLAYERS at most."""
        # Where a pair is surer than the decoder allows, all of its parts shrink alike.
        votes = self._votes / np.maximum(np.abs(self._by_pair(inputs)) / self._surest, 1)
        fallbacks = [self.ensemble.fallback(index, inputs.lost) for index in self._indices]
        priors, how_far = map(np.array, zip(*fallbacks, strict=True))
        fallen, votes = (votes * how_far.T) @ priors, votes * (1 - how_far.T)
        base, contributions, together = self._svm_parts(inputs.scaled, votes, players)
        if linear := self.ensemble.linear:  # a linear function's Shapley values are its terms
            centre = linear.class_means[list(self.classes)].mean(axis=0)
            none = np.zeros(len(centre))
            own = [none if pair.coefficients is None else pair.coefficients for pair in self._pairs]
            coefficients = votes @ own
            terms = np.zeros((len(self.ensemble.features), len(votes)))
            feature_of = self.ensemble.feature_of[linear.z_scores.columns]
            np.add.at(terms, feature_of, (coefficients * (inputs.z_scores - centre)).T)
            base, contributions = (
                base + coefficients @ centre,
                contributions + terms[self.features].T,
            )
        return Parts(base + fallen, contributions, together)

    def _svm_parts(self, scaled: np.ndarray, votes: np.ndarray, joint: np.ndarray | None) -> Parts:
        shape = len(scaled), len(self.features)
        if not any(pair.machines for pair in self._pairs) or not len(self.features):
            base = votes @ [pair.log_odds(pair.decide(scaled[:1]))[0] for pair in self._pairs]
            return Parts(base, np.zeros(shape), np.zeros(shape, bool))

        def log_odds(mixed: np.ndarray, rows: np.ndarray) -> np.ndarray:
            flat = mixed.reshape(-1, mixed.shape[2])
            by_pair = [pair.log_odds(pair.decide(flat)) for pair in self._pairs]
            return np.einsum("prm,rp->rm", np.reshape(by_pair, (-1, *mixed.shape[:2])), votes[rows])

        typical, shares = self._typical_rows()
        if joint is None:
            players = self._ranks(scaled, typical, shares).clip(max=MOST_PLAYERS)
        else:
            players = np.tile(
                np.unique(joint[self.features], return_inverse=True)[1], (shape[0], 1)
            )
        # Columns that no pair reads may go with any player.
        player_of = np.zeros(scaled.shape, np.int8)
        player_of[:, self._columns] = players[:, self._feature_of]
        base, values = shapley_values(log_odds, scaled, player_of, typical, shares)
        # A joint player's value is shared out by weight.
        weights, totals = self.weights.clip(1e-12), np.zeros(values.shape)
        np.add.at(totals, (np.arange(shape[0])[:, None], players), weights)
        contributions = weights * np.take_along_axis(values / totals, players, 1)
        return Parts(base, contributions, players == MOST_PLAYERS)

    def _ranks(self, scaled: np.ndarray, typical: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """By weight times distance from the typical rows, which bounds what a feature can do."""
        own, others = scaled[:, self._columns], typical[:, self._columns]
        gaps = sum(share * np.abs(own - other) for other, share in zip(others, shares, strict=True))
        bounds = np.zeros((len(self.features), len(scaled)))
        np.add.at(bounds, self._feature_of, np.transpose(gaps))
        bounds = np.where(self.picked, 1e9, 1) * self.weights * bounds.T
        return np.argsort(np.argsort(-bounds, axis=1, kind="stable"), axis=1)

    def _typical_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """Both classes' rows, with all columns, and shares that give each class a half."""
        typical = self.ensemble.typical
        chosen = np.isin(typical.classes, self.classes)
        rows = np.zeros((chosen.sum(), len(self.ensemble.feature_of)), np.float32)
        rows[:, self.ensemble.read_columns] = typical.rows[chosen]
        return rows, typical.shares[chosen] / 2
