"""Why an answer should not be trusted, and what to measure to settle it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .answering import Answered, Sums, answer, share_factors_of
from .batches import HeldOutDistances
from .description import Predictor
from .gaps import chunks, completed, completions, open_gaps
from .novelty import Novelty

RELIED_WEIGHT = 0.1  # features matter if they hold this much of a pair's weight together
WILD_WEIGHT = 0.01  # less is enough for values far outside; among thousands, some always are
# Past the training range, in widths of it. Some new rows fall just past it by chance.
OUTSIDE, FAR_OUTSIDE = 0.1, 1.0
CLOSE_ODDS = 2
UNSETTLED = 0.1  # the chance that knowing a row's gaps would change its class
FEATURES_TRIED, VALUES_TRIED = 8, 6


@dataclass(frozen=True)
class Limits:
    """What new rows are held against. Arrays are by the predictor's columns."""

    lowest: np.ndarray
    highest: np.ndarray
    has_codes: np.ndarray  # whether training had codes there, or gaps that mean something
    weights: np.ndarray  # by pairs too; a feature's columns share its weight, and a pick's counts
    novelty: Novelty | None
    held_out: HeldOutDistances


class Flags(NamedTuple):
    """By rows."""

    unlike: np.ndarray
    outside: np.ndarray  # by columns too
    unknown: np.ndarray  # by columns too
    close: np.ndarray
    favoured: np.ndarray  # named by weights, costs or a threshold, though another is more likely


def runners_up(model: Predictor, chances: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    order = model.class_order[::-1]  # among equals, the larger class
    return order[np.where(order == predicted[:, None], -1, chances[:, order]).argmax(axis=1)]


def flags_of(model: Predictor, limits: Limits, X: np.ndarray, answered: Answered) -> Flags:
    chances, predicted, rows = answered.chances, answered.predicted, np.arange(len(X))
    rivals = runners_up(model, chances, predicted)
    own, theirs = chances[rows, predicted], chances[rows, rivals]
    favoured = theirs > own * (1 + 1e-9)
    opposed = model.code.T[predicted] * model.code.T[rivals] < 0
    return Flags(
        unlike=novelty_scores(model, limits, X) > 1,
        outside=_outside(model, limits, X, opposed @ limits.weights / opposed.sum(axis=1)[:, None]),
        unknown=open_gaps(model, X) & (answered.unsettled >= UNSETTLED)[:, None],
        close=((own < CLOSE_ODDS * theirs) | (own < 0.5)) & ~favoured,
        favoured=favoured,
    )


def expected_rows(model: Predictor, X: np.ndarray) -> np.ndarray:
    """With each open gap as the mean of its completions."""
    X, size = X.astype(float), 1 + 2**14 // max(X.shape[1], 1)
    for row in chunks(np.flatnonzero(open_gaps(model, X).any(axis=1)), size):
        gaps, values, weights, *_ = completions(model, X[row])
        rows, columns = np.nonzero(gaps)
        X[row[rows], columns] = np.average(values, axis=0, weights=weights[rows].T)
    return X


def novelty_scores(model: Predictor, limits: Limits, X: np.ndarray) -> np.ndarray:
    """How far each row is from the training rows. Above 1, it is unlike them."""
    if limits.novelty is None:
        return np.zeros(len(X))
    scaled = model.scaling.apply(expected_rows(model, X), clips=False)
    return limits.novelty.scores(scaled.astype(float))


def _outside(model: Predictor, limits: Limits, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Values past the training range, and codes, that matter to a row's two likeliest classes."""
    low, high = limits.lowest, limits.highest
    with np.errstate(all="ignore"):
        beyond = np.maximum(low - X, X - high) / (high - low)
    is_code = model.scaling.unknown(X) & ~np.isnan(X)
    wild = np.where(is_code, ~limits.has_codes, beyond > FAR_OUTSIDE)
    outside = (wild | (beyond > OUTSIDE) & ~is_code) & (weights > 0)
    outside &= ((outside * weights).sum(axis=1) >= RELIED_WEIGHT - 1e-6)[:, None]
    # A wild value may be what made these two classes meet, so other pairs' weights count too.
    return outside | wild & (wild @ limits.weights.max(axis=0) >= WILD_WEIGHT)[:, None]


class Turn(NamedTuple):
    """How a row's answer would turn with one of its missing features."""

    feature: int
    rows: np.ndarray  # the row with likely values of the feature, rising, or with its categories
    probabilities: np.ndarray  # for each of those


def next_to_measure(model: Predictor, limits: Limits, row: np.ndarray, sums: Sums) -> Turn | None:
    """The missing feature whose likely values move the probabilities most; None without gaps."""
    (gaps,), count = open_gaps(model, row[None]), model.features.max(initial=0) + 1
    if not gaps.any():
        return None
    _, values, (weights,), *_ = completions(model, row[None])
    drawn = completed(row.astype(float), gaps, values)
    heavy = np.bincount(model.features, gaps * (limits.weights.sum(axis=0) + 1e-9), count)
    best, most = None, -1.0
    for feature in np.argsort(-heavy, kind="stable")[: min(FEATURES_TRIED, (heavy > 0).sum())]:
        own = gaps & (model.features == feature)
        # Runs of equal length among the sorted draws; each stands by its middle one.
        order = np.lexsort(drawn[:, own].T).reshape(VALUES_TRIED, -1)
        rows = np.where(own, drawn[order[:, order.shape[1] // 2]], row)
        rows[0, own] = drawn[order[0, 0], own]  # but for the lowest, so that both ends are tried
        answers = answer(model, rows, sums).probabilities
        # From training's shares to the model's, with each class counted by its cost.
        stakes = answers @ model.costs
        shares = weights[order].sum(axis=1) * stakes / (answers @ (1 / share_factors_of(model)))
        shares, weighed = shares / shares.sum(), answers * model.costs / stakes[:, None]
        if (moved := shares @ np.square(weighed - shares @ weighed).sum(axis=1)) > most + 1e-9:
            best, most = Turn(int(feature), rows, answers), moved
    return best
