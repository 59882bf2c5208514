"""Describe the training rows' classes, for explanations. Only summaries are kept, never rows."""

import numpy as np

from ..data.quantiles import column_quantiles
from ..data.scaling import Scaling
from ..fitted.novelty import Novelty
from ..fitted.profiles import QUANTILES, Profiles, Typical
from ..runtime.cores import one_blas_thread
from .survey import survey

OFTEN = 0.1  # share of a class's rows


def profile_classes(
    X: np.ndarray,
    classes: np.ndarray,
    groups: np.ndarray | None,
    scaling: Scaling,
    used: np.ndarray,
) -> tuple[Profiles, Typical, Novelty | None]:
    count, width = classes.max() + 1, X.shape[1]
    quantiles = np.full((count, len(QUANTILES) + 2, width), np.nan)
    means = np.full((count, width), np.nan)
    often_unknown, often_blank = np.zeros(width, bool), False
    for each in range(count):
        rows = X[classes == each].take(used, 1)
        quantiles[each][:, used] = column_quantiles(rows, (0, *QUANTILES, 1))
        known, often = ~np.isnan(rows), max(OFTEN * len(rows), 1)
        counts = known.sum(axis=0)
        with np.errstate(invalid="ignore", over="ignore"):
            means[each, used] = rows.sum(axis=0, where=known) / counts
        often_unknown[used] |= len(rows) - counts > often
        often_blank |= bool(len(rows) - known.any(axis=1).sum() > often)
    lowest, highest = np.fmin.reduce(quantiles[:, 0]), np.fmax.reduce(quantiles[:, -1])
    with one_blas_thread:
        typical, novelty = survey(X, classes, groups, scaling, used)
    usual = quantiles[:, 1:-1].copy()
    return Profiles(usual, means, lowest, highest, often_unknown, often_blank), typical, novelty
