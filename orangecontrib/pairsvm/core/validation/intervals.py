"""Estimates with 95% intervals, which count independent units and not rows."""

from collections.abc import Sequence
from math import hypot, nan, sqrt
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

Z_95 = 1.959964
EDGE = 1e-12


class Figure(NamedTuple):
    """An estimate and its 95% interval. All three are NaN where there is nothing to tell from."""

    value: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


UNKNOWN = Figure(nan, nan, nan)


def effective_units(weights: np.ndarray, units: np.ndarray) -> float:
    """Kish's effective sample size, if the rows of a unit were all right or all wrong together."""
    if not len(weights):
        return 0
    by_unit = np.bincount(units, weights / weights.sum())
    return float(1 / (by_unit**2).sum())


def wilson(share: float, count: float) -> Figure:
    """Wilson's score interval for a share of `count` independent tries."""
    if not count:
        return UNKNOWN
    pull = Z_95**2 / count
    centre = (share + pull / 2) / (1 + pull)
    margin = sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Figure(share, min(share, max(0, centre - margin)), max(share, min(1, centre + margin)))


def mean_of(figures: Sequence[Figure]) -> Figure:
    """The mean of independent figures; the distances to their limits add as errors do."""
    if not figures:
        return UNKNOWN
    mean = sum(each.value for each in figures) / len(figures)
    below = hypot(*(each.value - each.low for each in figures)) / len(figures)
    above = hypot(*(each.high - each.value for each in figures)) / len(figures)
    return Figure(mean, mean - below, mean + above)


def part_of(part: Figure, rest: Figure) -> Figure:
    """part / (part + rest) of independent figures, by Donner and Zou's MOVER for a ratio."""
    share = part.value / (part.value + rest.value)

    def excess(limit: float, part_limit: float, rest_limit: float) -> float:
        error = hypot((1 - limit) * (part_limit - part.value), limit * (rest_limit - rest.value))
        return abs((1 - limit) * part.value - limit * rest.value) - error

    low = brentq(excess, 0, share, (part.low, rest.high)) if part.value else 0.0
    high = brentq(excess, share, 1, (part.high, rest.low)) if rest.value else 1.0
    return Figure(share, low, high)


def placements(scores: np.ndarray, is_first: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """DeLong's: for each row, the share of the other side that it is ranked rightly against."""
    ranks = np.unique(scores, return_inverse=True)[1]

    def share_below(side: np.ndarray) -> np.ndarray:
        at_rank = np.bincount(ranks, weights * side)
        return ((np.cumsum(at_rank) - at_rank / 2) / at_rank.sum())[ranks]

    return np.where(is_first, share_below(~is_first), 1 - share_below(is_first))


def area_under_curve(scores: np.ndarray, is_first: np.ndarray, weights: np.ndarray) -> float:
    """How often a row of the first side scores above one of the second; a tie counts half."""
    second = np.flatnonzero(~is_first)
    second, first = second[scores[second].argsort()], weights[is_first]
    below, ordered, own = np.append(0, weights[second].cumsum()), scores[second], scores[is_first]
    beaten = below[ordered.searchsorted(own)] + below[ordered.searchsorted(own, "right")]
    area = (beaten * first).sum() / (2 * below[-1] * first.sum())
    return round(float(area), 12)  # so that a flawless ranking gives exactly 1


def newcombe(area: float, first: float, second: float) -> Figure:
    """Newcombe's (2006) score interval for an AUC, from the two sides' numbers of units."""

    def excess(limit: float) -> float:
        shape = (1 - limit) / (2 - limit) + limit / (1 + limit)
        variance = limit * (1 - limit) * (1 + ((first + second) / 2 - 1) * shape) / (first * second)
        return abs(area - limit) - Z_95 * sqrt(variance)

    inside = min(max(area, EDGE), 1 - EDGE)  # at 0 and 1 the estimate is a root itself
    low = brentq(excess, 0, inside) if area > EDGE else 0.0
    high = brentq(excess, inside, 1) if area < 1 - EDGE else 1.0
    return Figure(area, low, high)
