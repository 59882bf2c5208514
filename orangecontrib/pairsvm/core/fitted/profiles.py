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
class Profiles:
    """In the user's units. NaN for a column that no pair uses, or that a class never had."""

    quantiles: np.ndarray  # classes by QUANTILES by columns
    means: np.ndarray  # classes by columns; for a category's column, the share that has it
    lowest: np.ndarray  # by columns, of all classes
    highest: np.ndarray
    # Where a class often lacks a value, or all values, the SVMs have learnt what that means.
    often_unknown: np.ndarray  # by columns
    often_blank: bool
