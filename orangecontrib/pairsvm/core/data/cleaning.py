"""Set aside the training rows' codes and blank rows, unless they mark a class."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import hypergeom

from ..options import Options
from .rows import Rows
from .scaling import far_codes
from .splitters import restricted

BY_LUCK = 0.001  # the chance that gaps at random seem to mark a class
TELLING = 0.6  # by which two classes' shares of a code differ, for it to say more than a gap would


def cleaned(
    rows: Rows, features: Sequence[tuple[int, ...]], options: Options
) -> tuple[Rows, Options]:
    """Without codes and blank rows, and with counts written out, as far as the recipe goes."""
    if options.recipe.scales_robustly:
        rows = replace(rows, X=_without_codes(rows.X, rows.classes))
        kept = np.flatnonzero(~_idle_rows(rows.X, rows.classes))
        if len(kept) < len(rows.X):
            options = replace(options, cv=restricted(options.cv, kept, len(rows.X)))
            rows = rows.take(kept)
    return rows.counted_out(features) if options.merges_copies else rows, options


def _without_codes(X: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """With unknown values in place of codes. 999 for "never", in one class, stays a value."""
    codes = far_codes(X)
    if not codes.any():
        return X
    X = X.copy()
    for column in np.flatnonzero(codes.any(axis=0)):
        for side in (-1, 1):
            rows = codes[:, column] & (side * X[:, column] > 0)
            shares = np.bincount(classes, rows) / np.bincount(classes)
            if np.ptp(shares) < TELLING or not _marks_a_class(rows, classes):
                X[rows, column] = np.nan
    return X


def _idle_rows(X: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Blank rows that teach nothing. As average rows of every class, they would blur the border."""
    missing = np.isnan(X)
    if not missing.any():
        return np.zeros(len(X), bool)
    varies = np.fmax.reduce(X, axis=0) > np.fmin.reduce(X, axis=0)
    blank = missing[:, varies].all(axis=1)
    if _marks_a_class(blank, classes):
        return np.zeros(len(X), bool)
    return blank & np.isin(classes, classes[~blank])  # no class may vanish


def _marks_a_class(marked: np.ndarray, classes: np.ndarray) -> bool:
    """Whether some class has too many or too few of these rows, by Fisher's exact test."""
    sizes, counts = np.bincount(classes), np.bincount(classes, marked)
    draw = len(classes), marked.sum(), sizes
    tails = np.r_[hypergeom.sf(counts - 1, *draw), hypergeom.cdf(counts, *draw)]
    return bool(tails.min() * len(tails) < BY_LUCK)
