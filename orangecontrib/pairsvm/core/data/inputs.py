"""What the classifier is given besides its options: classes, weights, groups and categories."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from ..options import MAX_CLASSES

Categories = dict[int, pd.Index]  # by the columns that hold any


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
        place: pd.Index(column.dropna().astype(object).unique())
        for place, (_, column) in enumerate(X.items())
        if column.notna().any() and (column.dtype == "category" or _is_text(column))
    }


def _is_text(column: pd.Series) -> bool:
    return column.dtype.kind == "O" and pd.to_numeric(column, errors="coerce").isna().all()


def numbered(X: Any, categories: Categories) -> Any:
    """With each category's number in its place. One that training lacked is unknown."""
    if not categories:
        return X
    frame = pd.DataFrame(X).copy()
    for place in categories.keys() & range(frame.shape[1]):
        numbers = categories[place].get_indexer(frame.iloc[:, place].astype(object))
        frame.isetitem(place, np.where(numbers < 0, np.nan, numbers))
    return frame
