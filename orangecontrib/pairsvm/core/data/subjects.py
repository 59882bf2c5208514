"""What each dimension says about the classes, where a subject has several rows."""

import numpy as np
from scipy.sparse import csr_array

HIGHEST = 100  # so that a dimension which parts the classes perfectly leaves others some weight


def subject_ratios(table: np.ndarray, classes: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Fisher's F on the subjects' means: about one where only the subjects differ."""
    if not len(units):
        return np.zeros(len(table))
    _, first, unit_of = np.unique(units, return_index=True, return_inverse=True)
    subjects, class_of = _means(table.T, unit_of), np.unique(classes[first], return_inverse=True)[1]
    centres, count = _means(subjects, class_of)[class_of], class_of.max() + 1
    between = centres.var(axis=0) / max(count - 1, 1)
    within = (subjects - centres).var(axis=0) / max(len(subjects) - count, 1)
    return between / (within + between / HIGHEST + 1e-12)


def _means(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    shares = 1 / np.bincount(labels)[labels]
    return csr_array((shares, (labels, np.arange(len(labels))))) @ rows
