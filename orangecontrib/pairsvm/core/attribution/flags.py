"""Why an answer should not be trusted."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...predictor.answering import blank_rows
from ..ensemble import QUANTILES, Ensemble
from .reasons import Comparison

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


def novelty_scores(ensemble: Ensemble, X: np.ndarray) -> np.ndarray:
    """How far each row is from the training rows. Above 1, it is unlike them."""
    if ensemble.novelty is None:
        return np.zeros(len(X))
    most = np.full(X.shape[1], np.inf)
    unclipped = replace(ensemble.predictor.scaling, clip_from=-most, clip_to=most)
    return ensemble.novelty.scores(unclipped.apply(X).astype(float), ~unclipped.unknown(X))


def decisive_gaps(
    ensemble: Ensemble,
    X: np.ndarray,
    predicted: np.ndarray,
    chance: np.ndarray,
    rivals: np.ndarray,
    classify: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """Rows by features: a row's gaps, if the rival's usual values there would change its class."""
    model = ensemble.predictor
    gaps = model.scaling.unknown(X)
    missing = ensemble.by_feature(gaps)
    decisive, rows = blank_rows(model, X), np.flatnonzero(missing.any(axis=1) & (chance < SURE))
    if len(rows):
        usual = ensemble.profiles.quantiles[rivals[rows], QUANTILES.index(0.5)][:, model.columns]
        decisive[rows] |= classify(np.where(gaps[rows], usual, X[rows])) != predicted[rows]
    return missing & decisive[:, None]


def out_of_range(comparison: Comparison, X: np.ndarray) -> np.ndarray:
    """Rows by features: values past the training range, and codes, that matter."""
    ensemble, model = comparison.ensemble, comparison.ensemble.predictor
    lowest, highest = (
        e[model.columns] for e in (ensemble.profiles.lowest, ensemble.profiles.highest)
    )
    with np.errstate(all="ignore"):
        beyond = np.maximum(lowest - X, X - highest) / (highest - lowest)
    codes = model.scaling.unknown(X) & ~np.isnan(X)
    ordinary = codes & model.usual_gaps  # where training often had gaps, a code is just another
    beyond[ordinary], codes[ordinary] = 0, False
    wild = ensemble.by_feature((beyond > FAR_OUTSIDE) | codes)
    outside = _relied_on(comparison, wild | ensemble.by_feature(beyond > OUTSIDE))
    # A wild value may be what made these two classes meet, so other pairs' weights count too.
    return outside | wild & (wild @ ensemble.feature_weights.max(axis=0) >= WILD_WEIGHT)[:, None]


def _relied_on(comparison: Comparison, marked: np.ndarray) -> np.ndarray:
    """The marks, by features, that matter to the comparison."""
    own, kept = marked[:, comparison.features], np.zeros_like(marked)
    heavy = own @ comparison.weights >= RELIED_WEIGHT
    kept[:, comparison.features] = own & (heavy[:, None] | comparison.picked)
    return kept
