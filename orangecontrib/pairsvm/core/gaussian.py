"""How rows vary: a Gaussian for each class, with one covariance.

Three are fitted. Gaps and batches share one (`spread.py`); the other two say why they cannot.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import randomized_svd

from ..predictor.novelty import squared_distances
from .data.statistics import principal_axes

LEAST_WITHIN = 0.05  # of a column's variance, so that one which parts the classes stays finite
MOST_WORK = 2.5e10  # rows times columns times the lesser: a few seconds that cannot be cancelled
EXACT_UP_TO = 150  # rows or columns; past that, the first axes are found faster at random
FOLDS = 5


class Gaussian(NamedTuple):
    """The covariance of columns / `scale` is axes.T @ diag(variances) @ axes, plus a ridge."""

    means: np.ndarray  # classes by columns; a class without rows has the mean of all
    scale: np.ndarray  # by columns
    axes: np.ndarray  # orthonormal rows, as many as the table's shorter side at most
    variances: np.ndarray

    @classmethod
    def of(
        cls,
        Z: np.ndarray,
        classes: np.ndarray,
        count: int,
        weights: np.ndarray | None = None,
        most_axes: int | None = None,
        rescales: bool = True,
    ) -> "Gaussian":
        """`count` is the number of classes. If it `rescales`, columns vary alike within them."""
        shares = np.full(len(Z), 1 / len(Z)) if weights is None else weights / weights.sum()
        members = (classes == np.arange(count)[:, None]) * shares
        class_shares, centre = members.sum(axis=1, keepdims=True), shares @ Z
        means = np.where(class_shares > 0, members @ Z / class_shares.clip(1e-300), centre)
        per_row = MOST_WORK / (Z.shape[1] or 1)
        most = max(per_row / (Z.shape[1] or 1), np.sqrt(per_row))
        rows = np.linspace(0, len(Z) - 1, min(len(Z), int(most))).round().astype(int)
        residuals = Z[rows] - means[classes[rows]]
        residuals *= np.sqrt(shares[rows] / shares[rows].sum())[:, None]
        within = np.einsum("rc,rc->c", residuals, residuals)
        total = within + class_shares[:, 0] @ (means - centre) ** 2
        scale = np.sqrt(within + LEAST_WITHIN * total + 1e-9) if rescales else np.ones(len(total))
        residuals /= scale
        return cls(means, scale, *first_axes(residuals, most_axes))

    def distances(self, Z: np.ndarray, points: np.ndarray, ridges: np.ndarray) -> np.ndarray:
        """Squared Mahalanobis distances: rows by points by ridges."""
        Z, points = Z / self.scale, points / self.scale
        along = np.square((Z @ self.axes.T)[:, None] - points @ self.axes.T)
        off_axes = (squared_distances(Z, points) - along.sum(axis=2)).clip(0)
        return along @ (1 / (self.variances[:, None] + ridges)) + off_axes[:, :, None] / ridges

    def directions(self, ridges: np.ndarray) -> np.ndarray:
        """Ridges by classes by columns: the means, times the inverse of the covariance."""
        means, ridges = self.means / self.scale, ridges[:, None, None]
        along = means @ self.axes.T
        outside = means - along @ self.axes
        return ((along / (self.variances + ridges)) @ self.axes + outside / ridges) / self.scale


def first_axes(rows: np.ndarray, count: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The directions of most variation, the largest first, and the sums of squares along them."""
    if count and min(rows.shape) > EXACT_UP_TO:
        _, singular, axes = randomized_svd(rows, count, n_iter=2, n_oversamples=6, random_state=0)
        return axes, singular**2
    axes, squares = principal_axes(rows)
    return axes[::-1][:count].copy(), squares[::-1][:count]


def folds(classes: np.ndarray, units: np.ndarray, enough: int) -> Iterator[tuple[np.ndarray, ...]]:
    """Masks of training and tested rows, until `enough` units, each kept whole, are tested."""
    count = 0
    for fold in range(FOLDS):
        trains = units % FOLDS != fold
        # A row whose whole class was left out is not one of the training rows' kind.
        tested = ~trains & np.isin(classes, classes[trains])
        if tested.any() and count < enough:
            count += len(np.unique(units[tested]))
            yield trains, tested
