"""Equal labels and equal rows, numbered as they first appear, so that their values have no say."""

from hashlib import blake2b

import numpy as np


def kinds(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each kind of label first stands, and each label's kind."""
    _, first, kind = np.unique(labels, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[kind]


def row_kinds(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same for whole rows, which are compared bit by bit."""
    return kinds(np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel())


def row_hashes(X: np.ndarray) -> np.ndarray:
    """The same on every machine, and for values that a file has rounded in their last digits."""
    with np.errstate(over="ignore"):
        rows = np.ascontiguousarray(np.where(np.isnan(X), np.inf, X + 0.0), "<f4")
    return np.frombuffer(b"".join(blake2b(row, digest_size=8).digest() for row in rows), "<u8")
