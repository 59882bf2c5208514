"""Equal labels and equal rows, numbered as they first appear, so that their values have no say."""

import numpy as np


def kinds(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each kind of label first stands, and each label's kind."""
    _, first, kind = np.unique(labels, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[kind]


def row_kinds(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same for whole rows, which are compared bit by bit."""
    return kinds(np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel())
