"""A fitted model as plain numbers. Nothing here says how it was found."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np

WILD = 8  # widths of a column's middle 80%, from its median: z-scores are cut back to that
FAR = 1e6  # in standard deviations; keeps squares of wild values within float32
# What people write for "not measured". -1, 9 and the like are too often true values.
_DECIMAL_NINES = [99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 99999.9]
NINES = np.r_[10.0 ** np.arange(2, 13) - 1, _DECIMAL_NINES, np.array(_DECIMAL_NINES, np.float32)]


def all_nines(values: np.ndarray) -> np.ndarray:
    """Which values look like codes. Only those that lie far from their column's others are."""
    return np.isin(np.abs(values), NINES)


@dataclass(frozen=True)
class Scaling:
    """(squash((x - centre) / width) - mean) / spread, for each column: what the SVMs read.

    Values are clipped to `clip_from` and `clip_to`. A code, such as -999, is unknown beyond
    `known_from` and `known_to`. All four are in the user's units, and may be infinite.
    """

    centre: np.ndarray
    width: np.ndarray  # infinite for a constant or empty column, which then is zero throughout
    squashed: np.ndarray  # whether squash is asinh, or does nothing
    mean: np.ndarray
    spread: np.ndarray
    clip_from: np.ndarray
    clip_to: np.ndarray
    known_from: np.ndarray
    known_to: np.ndarray

    def only(self, columns: np.ndarray | slice) -> "Scaling":
        return Scaling(*(getattr(self, field.name)[columns] for field in fields(self)))

    def unknown(self, X: np.ndarray) -> np.ndarray:
        """Which values are missing, or far-out codes. Any other value is a measurement."""
        unknown, far = np.isnan(X), (self.known_from > X) | (self.known_to < X)
        if far.any():
            values, usual = X[far], np.broadcast_to(self.centre, X.shape)[far]
            # 999 is a pressure, however narrow the range around 1015 was.
            same_size = np.abs(values - usual) < np.maximum(np.abs(values), np.abs(usual)) / 2
            unknown[far] = all_nines(values) & ~same_size
        return unknown

    def apply(self, X: np.ndarray, clips: bool = True) -> np.ndarray:
        """Scaled values as float32. An unknown value gets the training mean, which is zero."""
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = np.clip(X, self.clip_from, self.clip_to) if clips else X.astype(float)
            scaled -= self.centre
            scaled /= self.width
            np.arcsinh(scaled, out=scaled, where=self.squashed)
            scaled -= self.mean
            scaled /= self.spread
        scaled[self.unknown(X) | np.isnan(scaled)] = 0
        return np.clip(scaled, -FAR, FAR, out=scaled).astype(np.float32)


@dataclass(frozen=True)
class ZScores:
    """What the linear model and `Spread` read. Squashing would bend the columns' relations."""

    centre: np.ndarray
    unit: np.ndarray
    low: np.ndarray  # where values are cut, in the user's units
    high: np.ndarray

    def only(self, columns: np.ndarray | slice) -> "ZScores":
        return ZScores(*(getattr(self, field.name)[columns] for field in fields(self)))

    def apply(self, X: np.ndarray, unknown: np.ndarray) -> np.ndarray:
        return np.where(unknown, 0, (X.clip(self.low, self.high) - self.centre) / self.unit)


class Spread(NamedTuple):
    """How rows' z-scores vary: about each class's mean, by loadings.T @ loadings + noise."""

    means: np.ndarray
    shares: np.ndarray  # of the training rows, by classes
    loadings: np.ndarray
    noise: float
    draws: np.ndarray  # fixed deviations from a mean, which gaps are completed with
    yes_or_no: np.ndarray  # by columns: those of categories, and others that hold only 0 and 1


class Svm(NamedTuple):
    """Its decision is the bias plus coefficients times kernels: positive for the first side."""

    kernel: str
    gamma: float
    dims: np.ndarray  # the predictor's columns that it reads
    scales: np.ndarray  # float32; what each is multiplied by
    support: np.ndarray  # its indices among the predictor's vectors
    coefficients: np.ndarray
    bias: float


@dataclass(frozen=True)
class Predictor:
    """A pair's log odds are slope * its SVMs' mean decision + coefficients @ z-scores + intercept.

    It reads rows that hold just the table's `columns`, in that order. Arrays are by those.
    """

    columns: np.ndarray
    features: np.ndarray  # each column's: those of one categorical variable share one
    scaling: Scaling
    vectors: np.ndarray  # scaled rows, which the SVMs share; float32, columns by vectors
    z_scores: ZScores

    # By pairs.
    code: np.ndarray  # by classes too: +1 and -1 are the two sides, and 0 leaves a class out
    svms: tuple[tuple[Svm, ...], ...]
    slopes: np.ndarray
    coefficients: np.ndarray  # by columns too; by none, without a linear model
    intercepts: np.ndarray

    decoding: str  # "coupling", "dag", "vote", or "vote by sign": of the SVMs' own decisions
    class_order: np.ndarray  # the smallest class first
    class_weights: np.ndarray  # by which the pairs' odds lean towards some classes
    share_factors: np.ndarray | None  # each class's share of new rows over that in training
    costs: np.ndarray  # of missing each class

    spread: Spread
    learnt_gaps: np.ndarray  # by columns: whether training has shown what a gap there means
    learnt_blanks: bool  # the same for a row of nothing but gaps

    @property
    def lean(self) -> np.ndarray:
        """What an answer multiplies the chances in the training population by."""
        return self.class_weights if self.share_factors is None else self.share_factors

    @cached_property
    def is_pairwise(self) -> bool:
        return bool((np.count_nonzero(self.code, axis=1) == 2).all())
