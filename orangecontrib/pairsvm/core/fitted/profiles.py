"""What the training rows looked like, so that a model explains itself without them."""

from dataclasses import dataclass

import numpy as np

QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)


@dataclass(frozen=True)
class Typical:
    """A few means of similar rows for each class: what a row's values are compared with."""

    rows: np.ndarray  # scaled; float32, by the used columns
    classes: np.ndarray
    shares: np.ndarray  # of its class that each stands for


@dataclass(frozen=True)
class Novelty:
    """Where the training rows lie. Its arrays are scaled, and by the used columns."""

    centres: np.ndarray  # float32; means of a few similar rows, in units of `spread`
    spread: np.ndarray  # float32; within classes
    threshold: float  # the distance that few new rows of the training rows' kind exceed

    def distances(self, rows: np.ndarray, known: np.ndarray) -> np.ndarray:
        return nearest(rows / self.spread, known, self.centres)


def nearest(rows: np.ndarray, known: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The mean squared difference, over a row's known values, from the nearest centre."""
    rows, centres = (rows * known).astype(float), centres.astype(float)
    own = (rows * rows).sum(axis=1)
    least = (known @ (centres * centres).T - 2 * rows @ centres.T).min(axis=1)
    return (own + least) / known.sum(axis=1).clip(1)


@dataclass(frozen=True)
class Profiles:
    """In the user's units. NaN for a column that no pair uses, or that a class never had."""

    quantiles: np.ndarray  # classes by QUANTILES by columns
    means: np.ndarray  # classes by columns; for a category's column, the share that has it
    lowest: np.ndarray  # by columns, of all classes
    highest: np.ndarray
    # Where a class often lacks a value, or all values, the SVMs have learnt what that means.
    often_unknown: np.ndarray  # by columns
    often_blank: bool
