"""Statistics that several steps need, for all columns at once."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import chi2, hypergeom, norm

BY_LUCK = 0.001  # the chance that gaps at random seem to mark a class


def column_quantiles(X: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """Shares by columns, over the known values; NaN for a column with none."""
    ordered = np.sort(X, axis=0)  # unknown values go last
    indices = np.outer(shares, (np.isfinite(X).sum(axis=0) - 1).clip(0))
    below, above = (
        np.take_along_axis(ordered, rounded(indices).astype(int), axis=0)
        for rounded in (np.floor, np.ceil)
    )
    return below + (above - below) * (indices % 1)


def group_means(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    sums = csr_array((np.ones(len(labels)), (labels, np.arange(len(labels))))) @ rows
    return np.asarray(sums / np.bincount(labels)[:, None])


def principal_axes(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvectors of rows.T @ rows, as rows, and their eigenvalues, from the shorter side."""
    wide = len(rows) < rows.shape[1]
    variances, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    kept = variances > 1e-10
    variances, axes = variances[kept], vectors.T[kept]
    return axes @ rows / np.sqrt(variances)[:, None] if wide else axes, variances


def goes_with_class(mask: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """By any columns: whether a class has too many or too few marked rows, by Fisher's test.

    The more columns are tested, the more each must show.
    """
    members = classes == np.arange(classes.max() + 1)[:, None]
    counts = np.moveaxis(members.astype(float) @ mask, 0, -1)
    draw = len(classes), counts.sum(axis=-1, keepdims=True), members.sum(axis=1)
    tails = np.minimum(hypergeom.sf(counts - 1, *draw), hypergeom.cdf(counts, *draw))
    return np.asarray(tails.min(axis=-1) * 2 * tails.size < BY_LUCK)


def telling_values(counts: np.ndarray) -> np.ndarray:
    """A mask of the values of a category that go with the class. `counts` is values by classes.

    They are taken, strongest first, until the others tell no more than luck, alone or together.
    The statistic is Zelterman's (1987): unlike Pearson's, it holds for values of two or three rows.
    """
    counts = counts[:, counts.any(axis=0)]
    sizes, freedom = counts.sum(axis=1), counts.shape[1] - 1
    shares = counts.sum(axis=0) / sizes.sum()
    excess = (counts * (counts - 1) / shares).sum(axis=1) / sizes - (sizes - 1)
    order = np.argsort(excess, kind="stable")
    variance = 2 * freedom * (1 - 1 / sizes[order]).cumsum()
    is_luck = excess[order].cumsum() <= norm.isf(BY_LUCK) * np.sqrt(variance)
    others = excess[order][np.flatnonzero(is_luck).max(initial=-1) + 1 :]
    alone = chi2.isf(BY_LUCK / len(sizes), max(freedom, 1))
    return excess >= others.min(initial=alone)
