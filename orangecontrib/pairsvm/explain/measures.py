"""Measures of a two-by-two confusion matrix."""

from dataclasses import dataclass

import numpy as np

ONE_SIDED_95 = 1.645


@dataclass(frozen=True)
class Measures:
    """Per-side values follow scikit-learn: 0 where there is nothing to divide by."""

    counts: np.ndarray  # actual side by predicted side
    elsewhere: int = 0  # rows predicted as a third class; they are in no measure

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    @property
    def mistakes(self) -> int:
        return self.total - int(self.counts.trace())

    @property
    def accuracy(self) -> float:
        return self.counts.trace() / self.total if self.total else np.nan

    @property
    def majority_rate(self) -> float:
        return self.counts.sum(axis=1).max() / self.total if self.total else np.nan

    @property
    def recalls(self) -> np.ndarray:
        return self.counts.diagonal() / self.counts.sum(axis=1).clip(1)

    @property
    def precisions(self) -> np.ndarray:
        return self.counts.diagonal() / self.counts.sum(axis=0).clip(1)

    @property
    def f1s(self) -> np.ndarray:
        return 2 * self.counts.diagonal() / (self.counts.sum(0) + self.counts.sum(1)).clip(1)

    @property
    def has_both_sides(self) -> bool:
        return bool(self.counts.sum(axis=1).all())

    @property
    def balanced_accuracy(self) -> float:
        return self._mean(self.recalls)

    @property
    def precision(self) -> float:
        return self._mean(self.precisions)

    @property
    def recall(self) -> float:
        return self._mean(self.recalls)

    @property
    def f1(self) -> float:
        return self._mean(self.f1s)

    def _mean(self, per_side: np.ndarray) -> float:
        return float(per_side.mean()) if self.has_both_sides else np.nan

    @property
    def is_guessing(self) -> bool:
        """Whether always naming the larger side, or tossing a coin, would do about as well."""
        if not self.has_both_sides:
            return False
        # Giving up some accuracy to find the smaller side is a choice, not a guess.
        if self.accuracy <= self.majority_rate and self.balanced_accuracy < 2 / 3:
            return True
        named_first = self.counts[:, 0].sum() / self.total
        spread = np.sqrt(named_first * (1 - named_first) * (1 / self.counts.sum(axis=1)).sum())
        return bool(2 * self.balanced_accuracy - 1 <= ONE_SIDED_95 * spread)
