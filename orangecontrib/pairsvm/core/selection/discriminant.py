"""Fisher's linear discriminant between each pair's two sides, for every ridge at once."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..data.statistics import principal_axes

LEAST_WITHIN = 0.05  # of a column's variance, so that one which parts the classes stays finite
MOST_WORK = 2.5e10  # rows times columns times the lesser: a few seconds that cannot be cancelled
# Where rows differ wildly in size, as unnormalised spectra do, the largest few would make the whole
# covariance. Rows then weigh as under a t distribution: by one over their squared distance.
HEAVY_TAILS = 2  # mean over median of those distances; normal rows give 1 to 1.5
REWEIGHTINGS, DISTANCE_RIDGE, LEAST_DISTANCE = 2, 1e-3, 0.1
ROWS_TO_JUDGE_TAILS = 200
RIDGES = np.array([1e-5, 1e-3, 0.03, 0.3, 3, 30])  # spectra need the least, and genes the most


@dataclass(frozen=True)
class Whitening:
    """The covariance of columns / `scale` is axes.T @ diag(variances) @ axes."""

    means: np.ndarray  # classes by columns; a class without rows has the mean of all
    scale: np.ndarray  # by columns
    axes: np.ndarray  # orthonormal rows, as many as the table's shorter side at most
    variances: np.ndarray

    @classmethod
    def of(cls, Z: np.ndarray, classes: np.ndarray, weights: np.ndarray, count: int) -> "Whitening":
        """`count` is the number of classes."""
        shares = weights / weights.sum()
        members = (classes == np.arange(count)[:, None]) * shares
        class_shares, centre = members.sum(axis=1, keepdims=True), shares @ Z
        means = np.where(class_shares > 0, members @ Z / class_shares.clip(1e-300), centre)
        most = max(MOST_WORK / Z.shape[1] ** 2, np.sqrt(MOST_WORK / Z.shape[1]))
        rows = np.linspace(0, len(Z) - 1, min(len(Z), int(most))).round().astype(int)
        residuals = Z[rows]
        residuals -= means[classes[rows]]
        residuals *= np.sqrt(shares[rows] / shares[rows].sum())[:, None]
        within = np.einsum("rc,rc->c", residuals, residuals)
        between = class_shares[:, 0] @ (means - centre) ** 2
        scale = np.sqrt(within + LEAST_WITHIN * (within + between) + 1e-9)
        residuals /= scale
        return cls(means, scale, *principal_axes(residuals))

    @classmethod
    def robust(
        cls, Z: np.ndarray, classes: np.ndarray, weights: np.ndarray, count: int
    ) -> "Whitening":
        whitening, some = cls.of(Z, classes, weights, count), 1 + len(Z) // ROWS_TO_JUDGE_TAILS
        distances = whitening._distances(Z[::some], classes[::some])
        if distances.mean() > HEAVY_TAILS * np.median(distances) > 1e-6:
            for _ in range(REWEIGHTINGS):
                distances = whitening._distances(Z, classes)
                tempered = weights / (distances + LEAST_DISTANCE * np.median(distances) + 1e-9)
                whitening = cls.of(Z, classes, tempered, count)
        return whitening

    def _distances(self, Z: np.ndarray, classes: np.ndarray) -> np.ndarray:
        along = (Z - self.means[classes]) @ (self.axes / self.scale).T
        return along**2 @ (1 / (self.variances + DISTANCE_RIDGE))

    def directions(self, ridges: np.ndarray) -> np.ndarray:
        """Ridges by classes by columns: the means, times the inverse of covariance plus ridge."""
        means, ridges = self.means / self.scale, ridges[:, None, None]
        along = means @ self.axes.T
        outside = means - along @ self.axes
        return ((along / (self.variances + ridges)) @ self.axes + outside / ridges) / self.scale


class Discriminants(NamedTuple):
    """A pair's score of a row z is contrasts @ directions @ z + offset."""

    directions: np.ndarray  # ridges by classes by columns
    contrasts: np.ndarray  # ridges by pairs by classes
    offsets: np.ndarray  # ridges by pairs

    @classmethod
    def of(
        cls, Z: np.ndarray, classes: np.ndarray, weights: np.ndarray, code: np.ndarray
    ) -> "Discriminants":
        """The covariance is pooled over all classes, which steadies that of a small pair."""
        count = code.shape[1]
        whitening = Whitening.robust(Z, classes, weights, count)
        directions = whitening.directions(RIDGES)
        products = directions @ whitening.means.T
        totals = np.bincount(classes, weights, count) + 1e-12
        first, second = ((code == side) * totals for side in (1, -1))
        first, second = (each / each.sum(axis=1, keepdims=True) for each in (first, second))
        contrasts = np.tile(first - second, (len(RIDGES), 1, 1))
        for pair in np.flatnonzero(np.count_nonzero(code, axis=1) > 2):
            # The scatter of a side's classes adds to the covariance (Woodbury's identity).
            apart = np.eye(count) - np.where(code[pair, :, None] > 0, first[pair], second[pair])
            scatter = apart.T * (totals / totals.sum()) @ apart
            system = np.eye(count) + scatter @ products
            contrasts[:, pair] = np.linalg.solve(system, contrasts[:, pair, :, None])[..., 0]
        offsets = -(contrasts @ products * (first + second)).sum(axis=-1) / 2
        return cls(directions, contrasts, offsets)

    def scores(self, Z: np.ndarray, rows: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """Ridges by places: each of these rows of `Z`, by the pair that stands beside it."""
        scores = [
            np.einsum("pc,pc->p", (Z @ directions.T)[rows], contrasts[pairs])
            for directions, contrasts in zip(self.directions, self.contrasts, strict=True)
        ]
        return scores + self.offsets[:, pairs]
