"""What the classifier is given besides its options, and the one encoding of categories."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats.contingency import crosstab
from sklearn.utils import check_array

from ..options import MAX_CLASSES, check_dense_size
from .features import feature_of_columns
from .statistics import telling_values

Categories = dict[int, pd.Index]  # by the columns that hold any
FEW_VALUES = 20  # a category of no more has a column for each
# In one of more, so has a value with this share of the rows, and so many: it may matter jointly.
COMMON_SHARE, COMMON_ROWS = 0.01, 5


def row_weights(sample_weight: Any, rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(rows)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (rows,) or weights.min() < 0:
        raise ValueError(f"sample_weight must hold {rows} numbers, none of them negative.")
    if not weights.any():
        raise ValueError("All sample weights are zero, which leaves no rows to learn from.")
    return weights


def group_labels(groups: Any, rows: int) -> np.ndarray | None:
    if groups is None:
        return None
    labels = check_array(groups, ensure_2d=False, dtype=None, input_name="groups")
    if labels.shape != (rows,):
        raise ValueError(f"groups must hold {rows} labels, one for each row.")
    if (labels == labels[0]).all():
        raise ValueError("All rows are in one group, so none can be held out for validation.")
    return labels


def check_class_count(count: int) -> None:
    if count < 2:
        raise ValueError("The data has only one class; at least two are needed.")
    if count > MAX_CLASSES:
        raise ValueError(f"The data has {count} classes; the limit is {MAX_CLASSES}.")


def find_categories(X: Any) -> Categories:
    """A DataFrame's columns of categories, and of text. Numbers with a stray word are neither."""
    if not isinstance(X, pd.DataFrame):
        return {}
    return {
        index: pd.Index(column.dropna().astype(object).unique())
        for index, (_, column) in enumerate(X.items())
        if column.notna().any() and (column.dtype == "category" or _is_text(column))
    }


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind == "O" and pd.to_numeric(column, errors="coerce").isna().all()


def numbered(X: Any, categories: Categories) -> Any:
    """With each category's number in its place. One that training lacked is unknown."""
    if not categories:
        return X
    frame = pd.DataFrame(X).copy()
    for index in categories.keys() & range(frame.shape[1]):
        numbers = categories[index].get_indexer(frame.iloc[:, index].astype(object))
        frame.isetitem(index, np.where(numbers < 0, np.nan, numbers))
    return frame


def tick_boxes(X: np.ndarray) -> np.ndarray:
    """Which columns hold one value in some rows, and nothing in the others."""
    found = np.isnan(X).any(axis=0)
    if found.any():
        found[found] = np.fmin.reduce(X[:, found]) == np.fmax.reduce(X[:, found])
    return found


def _value_columns(values: np.ndarray, classes: np.ndarray) -> list[np.ndarray]:
    """Each column's values. Rare ones that tell nothing share the last."""
    known = ~np.isnan(values)
    seen, codes, sizes = np.unique(values[known], return_inverse=True, return_counts=True)
    own = np.ones(len(seen), bool)
    if len(seen) > FEW_VALUES:
        own = sizes >= max(COMMON_SHARE * known.sum(), COMMON_ROWS)
        own |= telling_values(crosstab(codes, classes[known]).count.astype(float))
    return [*seen[own, None], *[seen[~own]] * (not own.all())]


@dataclass(frozen=True)
class Encoding:
    """A 0/1 column for each category that occurs, or for a pool of them; others become unknown.

    In a tick box, an empty cell is a value too.
    """

    seen: dict[int, list[np.ndarray]]  # by the columns of categories: each new one's numbers
    unticked: dict[int, float]  # by the tick boxes: what an empty cell becomes
    sources: np.ndarray  # for each encoded column, the user's

    @classmethod
    def of(
        cls, X: np.ndarray, classes: np.ndarray, categorical: Iterable[int], finds_tick_boxes: bool
    ) -> "Encoding":
        seen = {index: _value_columns(X[:, index], classes) for index in categorical}
        ticked = np.flatnonzero(tick_boxes(X) & finds_tick_boxes).tolist()
        # 0, unless 0 is the tick.
        unticked = {k: float(k not in seen and np.nanmax(X[:, k]) == 0) for k in ticked}
        widths = np.ones(X.shape[1], int)
        widths[list(seen)] = [len(each) or 1 for each in seen.values()]  # an empty one stays
        if seen:
            check_dense_size(len(X), widths.sum())
        return cls(seen, unticked, np.arange(len(widths)).repeat(widths))

    def columns(self, index: int, values: np.ndarray) -> np.ndarray:
        """Rows by the encoded columns of one of the user's."""
        other = self.unticked.get(index, np.nan)
        if index not in self.seen:
            return np.where(np.isnan(values), other, values)[:, None]
        pools = self.seen[index] or [np.zeros(0)]
        mask = np.transpose([values == e[0] if len(e) == 1 else np.isin(values, e) for e in pools])
        return np.where(mask.any(axis=1, keepdims=True), mask, other)

    def apply(self, X: np.ndarray) -> np.ndarray:
        if not (changed := self.seen.keys() | self.unticked.keys()):
            return X
        wide = X[:, self.sources]
        for index in changed:
            wide[:, self.sources == index] = self.columns(index, X[:, index])
        return wide

    def features(self, features: Sequence[tuple[int, ...]]) -> list[tuple[int, ...]]:
        """The same features, by their encoded columns."""
        encoded: list[list[int]] = [[] for _ in features]
        for column, feature in enumerate(feature_of_columns(features)[self.sources]):
            encoded[feature].append(column)
        return list(map(tuple, encoded))
