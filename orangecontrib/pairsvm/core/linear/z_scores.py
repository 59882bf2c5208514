"""Plain z-scores for the linear model, which lives on the straight relations between columns.

Squashing would bend those relations. So would holding a value at the edge of the training range, or
filling a gap with the mean: a few principal components say what the rest of its row suggests.
"""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.utils.extmath import randomized_svd

from ..data.scaling import Scaling
from .gaps import fill_gaps

WILD = 8  # widths of a column's middle 80%, from its median: values are cut back to that
# Gaps in training are filled from ever more components. Many at once would learn the gaps.
COMPONENTS = (3, 8, 24)
LEAST_NOISE = 1e-6
ROWS_FOR_COMPONENTS = 2000


@dataclass(frozen=True)
class ZScores:
    """Its arrays are by `columns`. The covariance is about loadings.T @ loadings + noise."""

    columns: np.ndarray
    centre: np.ndarray
    unit: np.ndarray
    low: np.ndarray  # where values are cut, in the user's units
    high: np.ndarray
    loadings: np.ndarray  # components by columns
    noise: float

    @classmethod
    def of(
        cls, X: np.ndarray, scaling: Scaling, columns: np.ndarray, lends: bool
    ) -> tuple["ZScores", np.ndarray]:
        """Also gives those of `X`. A column `lends` to others only if every pair may use all."""
        unknown, width = _gaps(X, scaling, columns), scaling.width[columns]
        median = scaling.centre[columns]
        low, high = median - WILD * width, median + WILD * width
        Z = (X.take(columns, 1).clip(low, high) - median) / width
        Z[unknown], known = 0, (~unknown).sum(axis=0).clip(1)
        mean = Z.sum(axis=0) / known
        Z -= mean
        Z[unknown] = 0
        deviation = np.sqrt(np.einsum("rc,rc->c", Z, Z) / known).clip(1e-12)
        Z /= deviation
        z_scores = cls(columns, median + mean * width, deviation * width, low, high, Z[:0] + 0, 1.0)
        for count in COMPONENTS if lends and unknown.any() else ():
            z_scores = z_scores.with_components(Z, count)
            z_scores._fill(Z, unknown)
        return z_scores, Z

    def with_components(self, Z: np.ndarray, most: int = COMPONENTS[-1]) -> "ZScores":
        Z = Z[:: 1 + len(Z) // ROWS_FOR_COMPONENTS]
        (rows, columns), count = Z.shape, min(most, len(Z) // 3, Z.shape[1] // 2)
        if not count:
            return self
        _, singular, axes = randomized_svd(Z, count, n_iter=2, n_oversamples=4, random_state=0)
        variances = singular**2 / rows
        rest = (np.einsum("rc,rc", Z, Z) / rows - variances.sum()) / (columns - count)
        noise = max(float(rest), LEAST_NOISE)
        loadings = axes * np.sqrt((variances - noise).clip(0))[:, None]
        return replace(self, loadings=loadings, noise=noise)

    def only(self, kept: np.ndarray) -> "ZScores":
        names = "columns", "centre", "unit", "low", "high", "loadings"
        return replace(self, **{name: getattr(self, name)[..., kept] for name in names})

    def apply(self, X: np.ndarray, scaling: Scaling) -> np.ndarray:
        """`X` has all columns."""
        unknown, X = _gaps(X, scaling, self.columns), X.take(self.columns, 1)
        Z = np.where(unknown, 0, (X.clip(self.low, self.high) - self.centre) / self.unit)
        self._fill(Z, unknown)
        return Z

    def _fill(self, Z: np.ndarray, unknown: np.ndarray) -> None:
        fill_gaps(Z, unknown, self.loadings, self.noise)


def _gaps(X: np.ndarray, scaling: Scaling, columns: np.ndarray) -> np.ndarray:
    """A bound that is itself a code marks a class, and is left to the SVMs."""
    marks_class = (scaling.known_from == X) | (scaling.known_to == X)
    return (scaling.unknown(X) | marks_class).take(columns, 1)
