"""Fisher's linear discriminant between each pair's two sides, for every ridge at once."""

from typing import NamedTuple

import numpy as np

from ..gaussian import Gaussian

# Where rows differ wildly in size, as unnormalised spectra do, the largest few would make the whole
# covariance. Rows then weigh as under a t distribution: by one over their squared distance.
HEAVY_TAILS = 2  # mean over median of those distances; normal rows give 1 to 1.5
REWEIGHTINGS, DISTANCE_RIDGE, LEAST_DISTANCE = 2, np.array([1e-3]), 0.1
ROWS_TO_JUDGE_TAILS = 200
RIDGES = np.array([1e-5, 1e-3, 0.03, 0.3, 3, 30])  # spectra need the least, and genes the most


def _robust(Z: np.ndarray, classes: np.ndarray, weights: np.ndarray, count: int) -> Gaussian:
    """Not the Gaussian of the gaps: each fold, and each pair's features, need their own."""

    def distances(rows: slice) -> np.ndarray:
        residuals, origin = Z[rows] - gaussian.means[classes[rows]], np.zeros((1, Z.shape[1]))
        return gaussian.distances(residuals, origin, DISTANCE_RIDGE).ravel()

    gaussian = Gaussian.of(Z, classes, count, weights)
    found = distances(slice(None, None, 1 + len(Z) // ROWS_TO_JUDGE_TAILS))
    if found.mean() > HEAVY_TAILS * np.median(found) > 1e-6:
        for _ in range(REWEIGHTINGS):
            found = distances(slice(None))
            tempered = weights / (found + LEAST_DISTANCE * np.median(found) + 1e-9)
            gaussian = Gaussian.of(Z, classes, count, tempered)
    return gaussian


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
        gaussian = _robust(Z, classes, weights, count)
        directions = gaussian.directions(RIDGES)
        products = directions @ gaussian.means.T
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
        """Ridges by `rows`: each of these rows of `Z`, by the pair that stands beside it."""
        scores = [
            np.einsum("pc,pc->p", (Z @ directions.T)[rows], contrasts[pairs])
            for directions, contrasts in zip(self.directions, self.contrasts, strict=True)
        ]
        return scores + self.offsets[:, pairs]
