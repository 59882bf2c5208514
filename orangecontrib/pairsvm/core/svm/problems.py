"""The records that compiled code is called with: the rows to fit, and the SVM to fit to them."""

from typing import NamedTuple

import numpy as np

from ..data.samples import Samples
from .jit import Doubles, Flags, Flags2, Indices, Singles, Singles2
from .kernels import KERNELS
from .memory import check_indices, check_shape

MAX_STEPS = 100_000  # for one solve


class FitRows(NamedTuple):
    """The rows to fit and to test, pair after pair."""

    table: Singles2  # dimensions by all rows
    starts: Indices
    rows: Indices
    signs: Singles
    weights: Doubles
    trains: Flags2  # training sets by rows
    tests: Flags2

    @classmethod
    def of(cls, table: np.ndarray, samples: Samples, sets: slice) -> "FitRows":
        rows = samples.starts, samples.rows, samples.signs, samples.fit_weights
        return cls(table, *rows, samples.trains[sets], samples.tests[sets])

    def check(self) -> None:
        for by_row in (self.rows, self.signs, self.weights):
            check_shape(by_row, self.starts[-1])
        for mask in (self.trains, self.tests):
            check_shape(mask, len(self.trains), self.starts[-1])
        check_indices(self.rows, self.table.shape[1])
        check_indices(self.starts, self.starts[-1] + 1)


class Solving(NamedTuple):
    """The kernel, and when the solver stops."""

    kind: int
    gamma: float
    tolerance: float
    max_steps: int
    stop: Flags  # one flag; once it is set, work ends soon and its results are void

    @classmethod
    def of(cls, kernel: str, gamma: float, tolerance: float, stop: np.ndarray) -> "Solving":
        check_shape(stop, 1)
        return cls(KERNELS[kernel].kind, float(gamma), float(tolerance), MAX_STEPS, stop)
