"""What training makes of a table: its guesses at codes, blank rows, counts and copies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..options import Options
from .features import feature_of_columns
from .folds import restricted
from .rows import Rows
from .scaling import far_codes
from .statistics import goes_with_class


@dataclass(frozen=True)
class Guesses:
    copies: int = 0  # rows that were merged into an equal one
    counts: int = 0  # the cases that the rows' weights count
    codes: tuple[tuple[int, float, int], ...] = ()  # feature, value, and cells taken as empty
    tick_boxes: tuple[int, ...] = ()  # features
    blank_rows: int = 0  # that were left out
    subjects: str | None = None  # the column that seemed to name them
    gaps: int = 0  # cells of the rows that were learnt from, empty or taken as that
    row_numbers: tuple[str, ...] = ()  # columns that were left out, since they give the class away
    spellings: tuple[str, ...] = ()  # columns in which labels that were typed otherwise were merged


def cleaned(
    rows: Rows, features: Sequence[tuple[int, ...]], options: Options
) -> tuple[Rows, Options, Guesses]:
    """Without codes and blank rows, and with counts written out, as far as the options go."""
    codes, given = [], len(rows.X)
    if options.guesses("codes") and (codes := _idle_codes(rows.X, rows.classes)):
        rows = replace(rows, X=rows.X.copy())
        for column, value, _ in codes:
            rows.X[rows.X[:, column] == value, column] = np.nan
    if options.guesses("blank_rows") and (idle := _idle_rows(rows.X, rows.classes)).any():
        kept = np.flatnonzero(~idle)
        rows, options = rows.take(kept), replace(options, cv=restricted(options.cv, kept, given))
    counted, owner = (
        rows.counted_out() if options.counts_out else rows,
        feature_of_columns(features),
    )
    guesses = Guesses(
        counts=0 if counted is rows else round(rows.weights.sum()) or len(counted.X),
        codes=tuple((int(owner[column]), value, cells) for column, value, cells in codes),
        blank_rows=given - len(rows.X),
        gaps=int(np.isnan(rows.X).sum(axis=0)[[columns[0] for columns in features]].sum()),
    )
    return counted, options, guesses


def _idle_codes(X: np.ndarray, classes: np.ndarray) -> list[tuple[int, float, int]]:
    """Each with its column and its cells. Nines that go with the classes are values."""
    far = far_codes(X)
    return [
        (column, value, int(rows.sum()))
        for column in np.flatnonzero(far.any(axis=0)).tolist()
        for value in np.unique(X[far[:, column], column]).tolist()
        if not goes_with_class(rows := X[:, column] == value, classes)
    ]


def _idle_rows(X: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Blank rows that teach nothing. As average rows of every class, they would blur the border."""
    missing = np.isnan(X)
    if not missing.any():
        return np.zeros(len(X), bool)
    varies = np.fmax.reduce(X, axis=0) > np.fmin.reduce(X, axis=0)
    blank = missing[:, varies].all(axis=1)
    if goes_with_class(blank, classes):
        return np.zeros(len(X), bool)
    return blank & np.isin(classes, classes[~blank])  # no class may vanish
