"""What gets a bar: a feature or, as one wavelength among hundreds says little, a band of them."""

from typing import NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from ..core.attribution.answers import Reasons
from ..core.attribution.reasons import MOST_PLAYERS
from ..tables.axis import Axis, Band

BANDS = 8
NARROWEST_BAND = 0.02  # of the axis; or single noisy columns would use the bands up
MOST_REASONS = 3
HUGE = 7  # in log odds: a thousand to one
LEAST_REASON = 0.25  # of the strongest one's contribution


class Factor(NamedTuple):
    feature: int  # of a band, its strongest
    contribution: float  # in log odds; positive for the predicted class
    band: str = ""  # such as "1728 to 1755"
    size: int = 1  # in features


def players_of(axis: Axis | None, read: set[int], features: int) -> np.ndarray | None:
    """Runs of neighbours, where the `read` features are too many to be weighed one by one.

    Otherwise the weakest would share one contribution, wherever on the axis they lie.
    """
    along = [each for each in axis.places if each in read] if axis else []
    beside = sorted(read - set(along))
    if len(read) <= MOST_PLAYERS or len(beside) > MOST_PLAYERS // 2:
        return None
    runs, players = MOST_PLAYERS - len(beside), np.zeros(features, int)
    players[along] = np.arange(len(along)) * runs // len(along)
    players[beside] = runs + np.arange(len(beside))
    return players


def factors_of(reasons: Reasons, index: int, axis: Axis | None) -> list[Factor]:
    """Of one row, strongest first. Outside bands, the weakest of many features have none."""
    contributions, used = reasons.contributions[index], reasons.used[index]
    factors, alone = [], used & ~reasons.together[index]
    for band in _bands(axis, used, contributions) if axis else ():
        features = list(band.features)
        total = float(contributions[features].sum())
        strongest = features[np.argmax(np.sign(total) * contributions[features])]
        factors.append(Factor(strongest, total, band.name if features[1:] else "", len(features)))
        alone[features] = False
    singles = np.flatnonzero(alone)
    singles = singles[np.argsort(-abs(contributions[singles]), kind="stable")[:MOST_PLAYERS]]
    factors += [Factor(each, float(contributions[each])) for each in singles.tolist()]
    return sorted(factors, key=lambda factor: -abs(factor.contribution))


def main_reasons(factors: list[Factor]) -> list[Factor]:
    """The few that speak most for the predicted class."""
    best = [factor for factor in factors if factor.contribution > 1e-9][:MOST_REASONS]
    return [each for each in best if each.contribution > LEAST_REASON * best[0].contribution]


def cancel_out(factors: list[Factor]) -> bool:
    """As a linear model's do when it sets a value off against its neighbours, or a baseline."""
    against = -sum(min(factor.contribution, 0) for factor in factors)
    return against > max(HUGE, 2 * abs(sum(factor.contribution for factor in factors)))


def _bands(axis: Axis, used: np.ndarray, contributions: np.ndarray) -> list[Band]:
    """The used part of the axis, cut where the contributions change. Few columns need no bands."""
    features = np.array([each for each in axis.places if used[each]], int)
    if len(features) <= BANDS:
        return []
    places = np.array([[axis.places[each]] for each in features])
    # A tree on the place alone fits the best steps to the contributions.
    narrowest = 1 + int(NARROWEST_BAND * len(features))
    steps = DecisionTreeRegressor(max_leaf_nodes=BANDS, min_samples_leaf=narrowest, random_state=0)
    heights = steps.fit(places, contributions[features]).predict(places)
    # It cuts a peak into its top and its flanks, which belong together.
    peaks = np.sign(heights) * (abs(heights) > abs(heights).mean())
    return [
        axis.band(run.tolist()) for run in np.split(features, np.flatnonzero(np.diff(peaks)) + 1)
    ]
