"""The training rows, as the classifier hands them to the recipe."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .together import find_copies, kinds, rows_counted


@dataclass(frozen=True)
class Rows:
    X: np.ndarray
    classes: np.ndarray  # from 0, and each has rows
    weights: np.ndarray
    groups: np.ndarray | None  # rows with one label belong together
    copies: np.ndarray  # how many of the user's rows each stands for

    @classmethod
    def of(cls, X: np.ndarray, classes: np.ndarray, weights: np.ndarray, groups: Any) -> "Rows":
        return cls(X, classes, weights, groups, np.ones(len(X), int))

    def take(self, rows: np.ndarray) -> "Rows":
        groups = None if self.groups is None else self.groups[rows]
        return Rows(self.X[rows], self.classes[rows], self.weights[rows], groups, self.copies[rows])

    def counted_out(self) -> "Rows":
        """Where weights are counts, a row for each one counted."""
        counts = rows_counted(self.X, self.classes, self.weights)
        if counts.max() == 1:
            return self
        source = np.arange(len(counts)).repeat(counts)
        return replace(self.take(source), weights=(self.weights / counts)[source])

    def without_copies(self, features: Sequence[tuple[int, ...]]) -> "Rows":
        """Each set of copies as one row, with their weights added."""
        original = find_copies(self.X, self.classes, self.group_numbers, features)
        kept = np.unique(original)
        if len(kept) == len(original):
            return self
        once, weights = self.take(kept), np.bincount(original, self.weights)[kept]
        return Rows(once.X, once.classes, weights, once.groups, np.bincount(original)[kept])

    def units(self, copies: bool) -> np.ndarray:
        """For each row a number, which its group shares and, with `copies`, its copies too."""
        groups = np.arange(len(self.X)) if self.groups is None else kinds(self.groups)[1]
        if not copies:
            return groups
        # Rows without a subject's name are each a group of their own, and may still be copies.
        shared = (
            None if self.groups is None else np.where(np.bincount(groups)[groups] > 1, groups, -1)
        )
        features = [(column,) for column in range(self.X.shape[1])]
        return kinds(groups[find_copies(self.X, self.classes, shared, features)])[1]

    @property
    def group_numbers(self) -> np.ndarray | None:
        """Numbered as they first appear, so that their names have no say."""
        return None if self.groups is None else kinds(self.groups)[1]

    @property
    def class_order(self) -> np.ndarray:
        """By size, then by first row: how the classes are named or listed must not matter."""
        _, first, sizes = np.unique(self.classes, return_index=True, return_counts=True)
        return np.lexsort((first, sizes))
