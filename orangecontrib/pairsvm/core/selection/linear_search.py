"""Forward selection for a pair that only the linear model tells apart, as is common in spectra.

There a column helps by cancelling what the earlier picks share, which an SVM on a few columns
cannot see. Each step adds the column that moves the sides furthest apart, in Mahalanobis distance.
"""

import numpy as np
from scipy.linalg import solve_triangular

from ..validation.intervals import area_under_curve
from .fitter import PairData
from .forward import NOTHING, Candidate, Path, Subset, enough

RIDGE = 1e-6  # of a z-score's variance; keeps a copy of a pick from looking new


def linear_path(
    data: PairData,
    Z: np.ndarray,
    pair: int,
    training_set: int,
    fixed: Subset,
    most: int,
    goal: float,
) -> Path:
    """`Z` is all rows by dimensions. The covariance is pooled over all classes, as the model's."""
    samples, owner = data.samples, data.features.owner
    folds = samples.part(slice(pair, pair + 1)).folds_within(training_set)
    rows = np.unique(samples.rows[samples.trains[training_set]])
    rows = rows[data.code[pair, data.classes[rows]] == 0]
    others, Z, is_first = _centred(Z[rows], data.classes[rows]), Z[folds.rows], folds.signs > 0
    if is_first.all() or not is_first.any():
        return Path([Candidate(fixed, 1, NOTHING, auc=0.5)], 0)
    apart, residuals = _apart(Z, is_first, others)
    features, dims = list(fixed), list[int]()
    # The covariance that the picks leave is that of `residuals`, less explained.T @ explained.
    residuals, explained = residuals.astype(float, copy=False), np.zeros((0, Z.shape[1]))
    variances = np.einsum("rc,rc->c", residuals, residuals)
    for step in range(max(most, len(fixed))):
        if step >= len(fixed):
            gains = np.square(apart) / (variances + RIDGE)
            gains[dims] = -1
            if gains.max() <= 0:
                break
            features.append(int(owner[gains.argmax()]))
        for dim in np.flatnonzero(owner == features[step]).tolist():
            covariances = residuals[:, dim] @ residuals - explained[:, dim] @ explained
            shared = covariances / (variances[dim] + RIDGE)
            explained = np.vstack([explained, shared * np.sqrt(variances[dim] + 2 * RIDGE)])
            apart, variances = apart - apart[dim] * shared, (variances - explained[-1] ** 2).clip(0)
            dims.append(dim)

    # By Cholesky's factor, a prefix's discriminant is a partial sum of the longest one's.
    scores, Z = np.zeros((len(Z), 1 + len(dims))), Z[:, dims]
    for train, test in zip(folds.trains, folds.tests, strict=True):
        if len(dims) and is_first[train].any() and not is_first[train].all():
            apart, residuals = _apart(Z[train], is_first[train], others[:, dims])
            factor = np.linalg.cholesky(residuals.T @ residuals + RIDGE * np.eye(len(dims)))
            centred = Z[test] - Z[train & is_first].mean(axis=0) + apart / 2
            white = solve_triangular(factor, np.vstack([apart, centred]).T, lower=True).T
            scores[test, 1:] += np.cumsum(white[0] * white[1:], axis=1)
    visited = []
    for size in range(len(fixed), len(features) + 1):
        own = scores[:, np.isin(owner, features[:size]).sum()]
        auc = area_under_curve(own, is_first, folds.weights)
        visited.append(Candidate(tuple(features[:size]), 2 * (1 - auc), NOTHING, auc=auc))
    return Path(visited, enough(visited, goal, 0))


def _apart(
    Z: np.ndarray, is_first: np.ndarray, others: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The difference of the sides' means, and residuals whose products are the covariance."""
    residuals = np.vstack([_centred(Z, is_first), others])
    return Z[is_first].mean(axis=0) - Z[~is_first].mean(axis=0), residuals / np.sqrt(len(residuals))


def _centred(Z: np.ndarray, labels: np.ndarray) -> np.ndarray:
    members = labels == np.unique(labels)[:, None]
    return Z - members.T @ (members @ Z / members.sum(axis=1, keepdims=True))
