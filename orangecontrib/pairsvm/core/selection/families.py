"""Families of correlated features, such as neighbouring wavelengths or co-expressed genes."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..data.features import Features
from ..data.rows import Rows
from ..fitted.ensemble import Ensemble
from ..runtime.workers import Workers

FAMILY_CORRELATION = 0.8
FEWEST_UNITS = 9  # among fewer, over 1% of unrelated features correlate that much

Families = dict[int, dict[int, tuple[int, ...]]]


def find_families(
    ensemble: Ensemble, rows: Rows, wanted: Mapping[int, Sequence[int]], workers: Workers
) -> Families:
    """For each wanted pair and feature, the features that follow it among the pair's rows."""
    features = Features(ensemble.scaling.apply(rows.X), ensemble.features, workers)
    families = {}
    for pair, named in wanted.items():
        workers.check()
        members = np.flatnonzero(ensemble.code[pair][rows.classes])
        units = len(members if rows.groups is None else np.unique(rows.groups[members]))
        related = _relatives(features, members, units, named)
        listed = (tuple(np.flatnonzero(each).tolist()) for each in related)
        families[pair] = dict(zip(named, listed, strict=True))
    return families


def _relatives(features: Features, rows: np.ndarray, units: int, of: Sequence[int]) -> np.ndarray:
    """`of` by features: itself, and those that rise or fall with it among these rows."""
    marks = features.marks([[feature] for feature in of])
    if units < FEWEST_UNITS or not len(of):
        return marks
    table = features.table.take(rows, axis=1).astype(float)
    table -= table[:, :1].copy()  # a constant becomes exactly zero
    table -= table.mean(axis=1, keepdims=True)
    table /= np.linalg.norm(table, axis=1, keepdims=True) + 1e-12
    for related, feature in zip(marks, of, strict=True):
        correlations = table[features.owner == feature] @ table.T
        related[features.owner[(np.abs(correlations) >= FAMILY_CORRELATION).any(axis=0)]] = True
    return marks
