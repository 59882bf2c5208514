"""Where the training rows lie, and how far a new row is from there."""

from typing import NamedTuple

import numpy as np

DISTANCES_AT_ONCE = 2**21


class Novelty(NamedTuple):
    """Two squared distances, in a space whitened within the classes. Either can make a row unlike.

    One is to the nearest centre, a mean of a few similar rows. The other is to the nearest class
    mean, along the directions in which classes differ: there, a kind that lies between two known
    ones stands out, though among hundreds of columns the first distance would drown it.
    """

    # By the predictor's columns, scaled.
    origin: np.ndarray
    spread: np.ndarray
    axes: np.ndarray  # orthonormal rows; they span the class means and the largest variation
    whitener: np.ndarray  # axes by axes; its first columns span the class means
    noise: float  # the variance in every direction off the axes
    # Whitened.
    centres: np.ndarray
    class_means: np.ndarray  # along those first columns
    # The distances that make a row unlike.
    centre_limits: np.ndarray  # by centres
    mean_limit: float

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """Above 1, a row is unlike the training rows."""
        return self.both_scores(rows).max(axis=0)

    def both_scores(self, rows: np.ndarray) -> np.ndarray:
        """From the nearest centre and from the nearest mean, by rows, as shares of their limits."""
        size, found = 1 + DISTANCES_AT_ONCE // len(self.centres), np.empty((2, len(rows)))
        for start in range(0, len(rows), size):
            part = slice(start, start + size)
            found[:, part] = self._distances((rows[part] - self.origin) / self.spread)
        return found

    def _distances(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        along = rows @ self.axes.T
        off_axes = (_squares(rows) - _squares(along)).clip(0) / self.noise
        white = along @ self.whitener
        to_centres = squared_distances(white, self.centres.astype(float))
        to_centres += off_axes[:, None]
        to_centres /= self.centre_limits
        to_means = squared_distances(white[:, : self.class_means.shape[1]], self.class_means)
        return to_centres.min(axis=1), to_means.min(axis=1) / self.mean_limit


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    distances = rows @ (-2 * others.T)
    distances += _squares(others)
    distances += _squares(rows)[:, None]
    return distances


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("rc,rc->r", rows, rows)
