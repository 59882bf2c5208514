"""Why an answer should not be trusted."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..fitted.ensemble import Ensemble
from .comparison import Comparison

RELIED_WEIGHT = 0.1  # features matter if one is a pick, or if they hold this much weight together
WILD_WEIGHT = 0.01  # less is enough for values far outside; among thousands, some always are
# Past the training range, in widths of it. Some new rows fall just past it by chance.
OUTSIDE, FAR_OUTSIDE = 0.1, 1.0
CLOSE_ODDS = 2


class Flags(NamedTuple):
    """By rows."""

    unlike: np.ndarray
    outside: np.ndarray  # by features
    unknown: np.ndarray  # by features
    close: np.ndarray


def novelty_scores(ensemble: Ensemble, X: np.ndarray) -> np.ndarray:
    """How far each row is from the training rows. Above 1, it is unlike them."""
    novelty, read = ensemble.novelty, ensemble.read_columns
    if novelty is None:
        return np.zeros(len(X))
    most = np.full(X.shape[1], np.inf)
    unclipped = replace(ensemble.scaling, clip_from=-most, clip_to=most)
    known = ~unclipped.unknown(X)[:, read]
    distances = novelty.distances(unclipped.apply(X)[:, read], known)
    return distances / max(novelty.threshold, 1e-6)


def flags_of(comparison: Comparison, X: np.ndarray, lead: np.ndarray) -> Flags:
    """`lead` is the log odds by which the comparison's first class is ahead."""
    ensemble = comparison.ensemble
    missing, beyond = np.isnan(X), _beyond_range(ensemble, X)
    wild = ensemble.by_feature((beyond > FAR_OUTSIDE) | (ensemble.scaling.unknown(X) & ~missing))
    outside = _relied_on(comparison, wild | ensemble.by_feature(beyond > OUTSIDE))
    # A wild value may be what made these two classes meet, so other pairs' weights count too.
    outside |= wild & (wild @ ensemble.largest_weights >= WILD_WEIGHT)[:, None]
    unknown = _relied_on(comparison, ensemble.by_feature(missing))
    blank = ensemble.blank_rows(X)
    unknown[blank] = ensemble.by_feature(missing[blank])
    return Flags(novelty_scores(ensemble, X) > 1, outside, unknown, lead < np.log(CLOSE_ODDS))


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
