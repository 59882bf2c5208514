"""What the rest of a row suggests for its unknown values, by a few principal components."""

import numpy as np

CHUNK_VALUES = 2**22


def fill_gaps(Z: np.ndarray, unknown: np.ndarray, loadings: np.ndarray, noise: float) -> None:
    """In place, with expected values. The covariance is loadings.T @ loadings + noise."""
    gapped, size = np.flatnonzero(unknown.any(axis=1)), 1 + CHUNK_VALUES // max(loadings.size, 1)
    gram = loadings @ loadings.T + noise * np.eye(len(loadings))
    for start in range(0, len(gapped) if len(loadings) else 0, size):
        rows = gapped[start : start + size]
        gaps = unknown[rows]
        grams = gram - (loadings * gaps[:, None]) @ loadings.T
        factors = np.linalg.solve(grams, (np.where(gaps, 0, Z[rows]) @ loadings.T)[..., None])
        Z[rows] = np.where(gaps, factors[..., 0] @ loadings, Z[rows])
