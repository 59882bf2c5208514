"""Rows in order: how alike neighbours are, and the runs and folds that keep them together."""

import numpy as np
from Orange.data import Table

NEIGHBOURS = "run of neighbouring rows"  # stands for a column's name under Keep together


def runs_of(data: Table) -> np.ndarray:
    return np.arange(len(data))
