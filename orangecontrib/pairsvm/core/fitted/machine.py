"""One fitted SVM, as plain arrays."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..svm.sums import kernel_sums


class SvmConfig(NamedTuple):
    """What tuning chooses, for all pairs at once."""

    kernel: str
    C: float
    gamma: float
    relative: bool  # whether gamma is divided by the spread of the columns, or used as it is
    rounds: int = 0  # of learning the features' weights; with none, all count alike


@dataclass(frozen=True)
class Machine:
    kernel: str
    C: float
    gamma: float
    columns: np.ndarray
    scales: np.ndarray  # float32; what each of the scaled `columns` is multiplied by
    table: np.ndarray  # scaled training rows, which machines share; float32, dimensions by rows
    dims: np.ndarray  # where its `columns` are in the table
    support: np.ndarray  # and where its support vectors are
    coefficients: np.ndarray
    bias: float

    @property
    def support_vectors(self) -> np.ndarray:
        """As `place` gives them, dimensions by vectors."""
        return self.table.take(self.support, 1).take(self.dims, 0) * self.scales[:, None]

    def place(self, scaled: np.ndarray) -> np.ndarray:
        """Scaled rows, in the space where the kernel measures distances."""
        return scaled.take(self.columns, axis=1) * self.scales

    def decide(self, scaled: np.ndarray) -> np.ndarray:
        """Decision values of scaled rows: positive for the first side."""
        return self.bias + kernel_sums(
            self.kernel, self.gamma, self.place(scaled), self.support_vectors, self.coefficients
        )
