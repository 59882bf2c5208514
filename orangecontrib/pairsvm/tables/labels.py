"""Match one table's labels with another's classes."""

from collections.abc import Sequence

import numpy as np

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
