"""Why an answer should not be trusted."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..fitted.ensemble import Ensemble
from ..fitted.profiles import QUANTILES
from .comparison import Comparison

RELIED_WEIGHT = 0.1  # features matter if one is a pick, or if they hold this much weight together
WILD_WEIGHT = 0.01  # less is enough for values far outside; among thousands, some always are
# Past the training range, in widths of it. Some new rows fall just past it by chance.
OUTSIDE, FAR_OUTSIDE = 0.1, 1.0
CLOSE_ODDS = 2
# A model allows for gaps. Where it is this sure in spite of them, it is seldom wrong.
SURE = 0.9


class Flags(NamedTuple):
    """By rows."""

    unlike: np.ndarray
    outside: np.ndarray  # by features
    unknown: np.ndarray  # by features
    close: np.ndarray
    favoured: np.ndarray  # named by class weights or a threshold, though another is more likely


def is_close(chance: np.ndarray, lead: np.ndarray) -> np.ndarray:
    """Whether the runner-up is nearly as likely, or all other classes together are more so."""
    return (lead < np.log(CLOSE_ODDS)) | (chance < 0.5)


def decisive_gaps(
    ensemble: Ensemble,
    X: np.ndarray,
    predicted: np.ndarray,
    chance: np.ndarray,
    rivals: np.ndarray,
    classify: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """Rows by features: a row's gaps, if the rival's usual values there would change its class."""
    gaps = ensemble.scaling.unknown(X)
    missing = ensemble.by_feature(gaps)
    decisive, rows = ensemble.blank_rows(X), np.flatnonzero(missing.any(axis=1) & (chance < SURE))
    if ensemble.profiles is None:
        decisive |= missing @ ensemble.largest_weights >= RELIED_WEIGHT
    elif len(rows):
        usual = ensemble.profiles.quantiles[rivals[rows], QUANTILES.index(0.5)]
        decisive[rows] |= classify(np.where(gaps[rows], usual, X[rows])) != predicted[rows]
    return missing & decisive[:, None]


def out_of_range(comparison: Comparison, X: np.ndarray) -> np.ndarray:
    """Rows by features: values past the training range, and codes, that matter."""
    ensemble = comparison.ensemble
    beyond, codes = _beyond_range(ensemble, X), ensemble.scaling.unknown(X) & ~np.isnan(X)
    if ensemble.profiles is not None:  # where training often had gaps, a code is just another
        ordinary = codes & ensemble.profiles.often_unknown
        beyond[ordinary], codes[ordinary] = 0, False
    wild = ensemble.by_feature((beyond > FAR_OUTSIDE) | codes)
    outside = _relied_on(comparison, wild | ensemble.by_feature(beyond > OUTSIDE))
    # A wild value may be what made these two classes meet, so other pairs' weights count too.
    return outside | wild & (wild @ ensemble.largest_weights >= WILD_WEIGHT)[:, None]


def _beyond_range(ensemble: Ensemble, X: np.ndarray) -> np.ndarray:
    if ensemble.profiles is None:
        return np.zeros(X.shape)
    lowest, highest = ensemble.profiles.lowest, ensemble.profiles.highest
    with np.errstate(all="ignore"):
        return np.maximum(lowest - X, X - highest) / (highest - lowest)


def _relied_on(comparison: Comparison, marked: np.ndarray) -> np.ndarray:
    """The marks, by features, that matter to the comparison."""
    own, kept = marked[:, comparison.features], np.zeros_like(marked)
    heavy = own @ comparison.weights >= RELIED_WEIGHT
    kept[:, comparison.features] = own & (heavy[:, None] | comparison.picked)
    return kept
