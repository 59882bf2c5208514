"""Describe the training rows' classes, for explanations. Only summaries are kept, never rows."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ...predictor.description import Scaling
from ...predictor.novelty import Novelty
from ..data.rows import Rows
from ..data.statistics import column_quantiles
from ..data.together import kinds, row_kinds
from ..ensemble import QUANTILES, Profiles, Typical
from ..workers import one_blas_thread
from .outline import NEIGHBOURS, fit_novelty

MOST_ROWS = 256  # of a class
OFTEN = 0.1  # share of a class's rows


def survey(
    X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None, scaling: Scaling
) -> tuple[Typical, Novelty | None]:
    """From a sample of the rows: typical ones for each class, and where they all lie."""
    sample = _sample(classes)
    scaled = scaling.apply(X[sample])
    # A copy would be its own neighbour.
    first, kind = row_kinds(np.column_stack([scaled, classes[sample].astype(np.float32)]))
    sample, scaled = sample[first], scaled[first]
    labels, known = classes[sample], ~scaling.unknown(X[sample])
    units = np.arange(len(sample)) if groups is None else kinds(np.asarray(groups)[sample])[1]
    novelty = fit_novelty(scaled, known, kinds(labels)[1], units) if X.shape[1] else None
    places = (scaled / novelty.spread) @ novelty.axes.T if novelty else scaled
    return _typical(scaled, places, labels, np.bincount(kind)), novelty


def _sample(classes: np.ndarray) -> np.ndarray:
    """Rows class by class, in an order that does not depend on how the classes are numbered."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    ranks = kinds(classes)[1][shuffled]
    order = np.argsort(ranks, kind="stable")
    ranks = ranks[order]
    return shuffled[order[np.arange(len(ranks)) - np.searchsorted(ranks, ranks) < MOST_ROWS]]


def _typical(
    rows: np.ndarray, places: np.ndarray, labels: np.ndarray, copies: np.ndarray
) -> Typical:
    """The means of each class's quarters. A k-d tree halves it twice, along its longest axes."""
    cells = []
    for members in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(labels)) + 1):
        parts = next((count for count in (4, 2) if len(members) >= count * NEIGHBOURS), 1)
        if parts > 1 and places.shape[1]:
            members = members[KDTree(places[members], leafsize=len(members) // parts + 1).indices]
        cells += np.array_split(members, parts)
    sizes = np.array([copies[cell].sum() for cell in cells])
    means = np.array([copies[cell] @ rows[cell] for cell in cells]) / sizes[:, None]
    classes = labels[[cell[0] for cell in cells]]
    return Typical(means.astype(np.float32), classes, sizes / np.bincount(classes, sizes)[classes])


def profile_classes(
    rows: Rows, scaling: Scaling, columns: np.ndarray
) -> tuple[Profiles, Typical, Novelty | None]:
    X, count, width = rows.X.take(columns, 1), rows.classes.max() + 1, rows.X.shape[1]
    quantiles = np.full((count, len(QUANTILES) + 2, width), np.nan)
    means = np.full((count, width), np.nan)
    for each in range(count):
        own = X[rows.classes == each]
        quantiles[each][:, columns], known = (
            column_quantiles(own, (0, *QUANTILES, 1)),
            ~np.isnan(own),
        )
        with np.errstate(invalid="ignore", over="ignore"):
            means[each, columns] = own.sum(axis=0, where=known) / known.sum(axis=0)
    lowest, highest = np.fmin.reduce(quantiles[:, 0]), np.fmax.reduce(quantiles[:, -1])
    profiles = Profiles(quantiles[:, 1:-1].copy(), means, lowest, highest, scaling.centre)
    with one_blas_thread:
        return profiles, *survey(X, rows.classes, rows.groups, scaling.only(columns))


def usual_gaps(rows: Rows, columns: np.ndarray) -> dict[str, Any]:
    """Where a class often lacks a value, or all values, the SVMs have learnt what that means."""
    gaps, members = (
        np.isnan(rows.X.take(columns, 1)),
        np.eye(rows.classes.max() + 1)[rows.classes].T,
    )
    often = np.maximum(OFTEN * members.sum(axis=1), 1)
    blanks = bool((members @ gaps.all(axis=1) > often).any())
    return {"usual_gaps": (members @ gaps > often[:, None]).any(axis=0), "usual_blanks": blanks}
