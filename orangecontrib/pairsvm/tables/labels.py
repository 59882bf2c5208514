"""Match one table's labels with another's classes."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Table, Variable

from .phrases import plain_label


def class_indices(classes: Sequence[str], labels: Sequence[str], values: np.ndarray) -> np.ndarray:
    """For `values` that index `labels`, the indices into `classes`; -1 where there is none.

    A label that is no class counts as one that is only typed otherwise, if there is just one.
    """
    spellings = [plain_label(name) for name in classes]

    def index(label: str) -> int:
        if label in classes:
            return classes.index(label)
        plain = plain_label(label)
        return spellings.index(plain) if spellings.count(plain) == 1 else -1

    indices = np.array([*map(index, labels), -1])
    return indices[np.nan_to_num(np.asarray(values, float), nan=-1).astype(int)]


def classes_in(data: Table, name: str, classes: Sequence[str]) -> np.ndarray:
    """The `class_indices` of the column with this name."""
    if name not in data.domain or not data.domain[name].is_discrete:
        raise ValueError(
            f"The data has no categorical column '{name}', which the model predicts.\n"
            "Connect the data that the model learnt from."
        )
    return class_indices(classes, data.domain[name].values, data.get_column(name))


def prediction_column(data: Table, target: Variable) -> str | None:
    """The name of the one that Confusion Matrix added last."""
    names = [v.name for v in data.domain.metas if v.is_discrete]
    return next((name for name in names[::-1] if name.startswith(f"{target.name}(")), None)
