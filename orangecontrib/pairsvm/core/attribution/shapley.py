"""Shapley values: how much each player moves a function, from a typical row to a given row.

A player is a feature, or several taken together. Its value is the mean change when its columns
switch from the typical row's to the given row's, over all orders in which players can switch.
"""

from collections.abc import Callable
from functools import lru_cache
from math import comb
from typing import NamedTuple

import numpy as np

MOST_EXACT = 8  # players
SAMPLED_MIXTURES = 1024  # about how many mixed rows are tried for a row, above MOST_EXACT
BATCH_VALUES = 2**20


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
    with those rows' places in `rows`, and gives rows by mixtures.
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
