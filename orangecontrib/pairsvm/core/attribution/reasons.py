"""One class against another: the log odds that the model gives it, and each feature's part.

A player is a feature, or several taken together. Its value is the mean change when its columns
switch from the typical row's to the given row's, over all orders in which players can switch.
"""

from collections.abc import Callable
from functools import lru_cache
from math import comb
from typing import NamedTuple

import numpy as np

from ...predictor import decoding
from ...predictor.answering import Inputs, decide, log_odds
from ..ensemble import Ensemble
from ..svm.sums import kernel_sums

MOST_EXACT = 8  # players
SAMPLED_MIXTURES = 1024  # about how many mixed rows are tried for a row, above MOST_EXACT
BATCH_VALUES = 2**20
MOST_PLAYERS = 64  # features that count singly; the others are taken together


class Plan(NamedTuple):
    """The mixed rows to try. The first for each typical row is that row itself."""

    switched: np.ndarray  # typical rows by mixtures by players
    effects: np.ndarray  # the same shape: what the function's value there adds to each player


def shapley_values(
    function: Callable[[np.ndarray, np.ndarray], np.ndarray],
    rows: np.ndarray,
    player_of: np.ndarray,
    typical: np.ndarray,
    shares: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's base, and its players' values. Together they make the function's value there.

    `player_of` is rows by columns. `function(mixed, which)` gets rows by mixtures by columns,
    with those rows' indices in `rows`, and gives rows by mixtures.
    """
    players = int(player_of.max()) + 1
    plan = _plan(players, len(typical))
    bases, values = np.zeros(len(rows)), np.zeros((len(rows), players))
    size = max(1, BATCH_VALUES // max(plan.switched.shape[1] * rows.shape[1], 1))
    for start in range(0, len(rows), size):
        which = np.arange(start, min(start + size, len(rows)))
        for other, share, switched, effects in zip(typical, shares, *plan, strict=True):
            own = switched[:, player_of[which]].transpose(1, 0, 2)
            results = function(np.where(own, rows[which, None], other), which)
            bases[which] += share * results[:, 0]
            values[which] += share * (results - results[:, :1]) @ effects
    return bases, values


@lru_cache(maxsize=32)
def _plan(players: int, typical: int) -> Plan:
    return _all_subsets(players, typical) if players <= MOST_EXACT else _orders(players, typical)


def _all_subsets(players: int, typical: int) -> Plan:
    switched = (np.arange(2**players)[:, None] >> np.arange(players)) & 1 > 0
    others = switched.sum(axis=1, keepdims=True) - switched
    chances = np.array([1 / (players * comb(players - 1, size)) for size in range(players)])
    effects = np.where(switched, 1, -1) * chances[others]
    return Plan(*(np.broadcast_to(each, (typical, *each.shape)) for each in (switched, effects)))


def _orders(players: int, typical: int) -> Plan:
    """Seeded orders, each with its reverse: that is exact for interactions of two players."""
    count = max(1, round(SAMPLED_MIXTURES / (2 * typical * players)))
    turns = np.random.default_rng(0).random((typical, count, players)).argsort(axis=2)
    turns = np.concatenate([turns, players - 1 - turns], axis=1)[:, :, None]
    steps = np.arange(players + 1)[:, None]
    switched = turns < steps
    effects = ((turns == steps - 1).astype(float) - (turns == steps)) / (2 * count)
    return Plan(*(each.reshape(typical, -1, players) for each in (switched, effects)))


class Parts(NamedTuple):
    """By rows. The base and the contributions add up to the log odds."""

    base: np.ndarray
    contributions: np.ndarray  # by the comparison's features
    together: np.ndarray  # likewise: which only have their weight's share of a joint contribution


class Comparison:
    """It is settled by the pairs that have the two classes on opposite sides: often just one."""

    def __init__(self, ensemble: Ensemble, first: int, second: int) -> None:
        self.ensemble, self.classes, self._model = ensemble, (first, second), ensemble.predictor
        model, code = ensemble.predictor, ensemble.predictor.code
        self._pairs = np.flatnonzero(code[:, first] * code[:, second] < 0)
        # As the decoders count and limit them.
        repeats = 1 if model.is_pairwise else decoding.distances(code).mean()
        self._votes = code[self._pairs, first] / repeats
        self._surest = decoding.SUREST * (1 if model.is_pairwise else 4)

        read, picked = np.zeros(len(model.columns), bool), list(ensemble.options.fixed)
        read[np.flatnonzero(model.coefficients[self._pairs].any(axis=0))] = True
        for pair in self._pairs:
            picked += ensemble.pairs[pair].picks
            for svm in model.svms[pair]:
                read[svm.dims] = True
        self._columns = np.flatnonzero(read)
        self.features, self._feature_of = np.unique(model.features[read], return_inverse=True)
        self.weights = ensemble.feature_weights[np.ix_(self._pairs, self.features)].mean(axis=0)
        self.picked = np.isin(self.features, picked)

    def log_odds(self, inputs: Inputs) -> np.ndarray:
        """Of the first class against the second."""
        return self._by_pair(inputs).clip(-self._surest, self._surest) @ self._votes

    def _decisions(self, scaled: np.ndarray) -> np.ndarray:
        return np.array([decide(self._model, pair, scaled, kernel_sums) for pair in self._pairs])

    def _by_pair(self, inputs: Inputs) -> np.ndarray:
        decisions = zip(self._pairs, self._decisions(inputs.scaled), strict=True)
        return np.transpose([log_odds(self._model, *each, inputs) for each in decisions])

    def parts(self, inputs: Inputs, players: np.ndarray | None = None) -> Parts:
        """Shapley values. `players` joins the ensemble's features, into MOST_PLAYERS at most."""
        model, pairs = self._model, self._pairs
        # Where a pair is surer than the decoder allows, all of its parts shrink alike.
        votes = self._votes / np.maximum(np.abs(self._by_pair(inputs)) / self._surest, 1)
        base, contributions, together = self._svm_parts(inputs.scaled, votes, players)
        base += votes @ model.intercepts[pairs]
        if linear := self.ensemble.linear:  # a linear function's Shapley values are its terms
            centre = linear.class_means[list(self.classes)].mean(axis=0)
            coefficients = votes @ model.coefficients[pairs]
            terms = np.zeros((len(self.ensemble.features), len(votes)))
            np.add.at(terms, model.features, (coefficients * (inputs.z_scores - centre)).T)
            base += coefficients @ centre
            contributions += terms[self.features].T
        return Parts(base, contributions, together)

    def _svm_parts(self, scaled: np.ndarray, votes: np.ndarray, joint: np.ndarray | None) -> Parts:
        shape, votes = (len(scaled), len(self.features)), votes * self._model.slopes[self._pairs]
        if not any(self._model.svms[pair] for pair in self._pairs) or not len(self.features):
            base = votes @ self._decisions(scaled[:1])[:, 0]
            return Parts(base, np.zeros(shape), np.zeros(shape, bool))

        def summed(mixed: np.ndarray, rows: np.ndarray) -> np.ndarray:
            by_pair = self._decisions(mixed.reshape(-1, mixed.shape[2]))
            return np.einsum("prm,rp->rm", by_pair.reshape(-1, *mixed.shape[:2]), votes[rows])

        rows, classes, shares = self.ensemble.typical
        chosen = np.isin(classes, self.classes)
        typical, shares = rows[chosen], shares[chosen] / 2  # each class has a half
        if joint is None:
            players = self._ranks(scaled, typical, shares).clip(max=MOST_PLAYERS)
        else:
            players = np.tile(
                np.unique(joint[self.features], return_inverse=True)[1], (shape[0], 1)
            )
        # Columns that no pair reads may go with any player.
        player_of = np.zeros(scaled.shape, np.int8)
        player_of[:, self._columns] = players[:, self._feature_of]
        base, values = shapley_values(summed, scaled, player_of, typical, shares)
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
