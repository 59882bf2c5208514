"""Quantiles of all columns at once; numpy's nanquantile loops over columns in Python."""

from collections.abc import Sequence

import numpy as np


def column_quantiles(X: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """Shares by columns, over the known values; NaN for a column with none."""
    ordered = np.sort(X, axis=0)  # unknown values go last
    places = np.outer(shares, (np.isfinite(X).sum(axis=0) - 1).clip(0))
    below, above = (
        np.take_along_axis(ordered, rounded(places).astype(int), axis=0)
        for rounded in (np.floor, np.ceil)
    )
    return below + (above - below) * (places % 1)
