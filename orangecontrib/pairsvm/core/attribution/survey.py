"""Summarise a sample of the training rows: typical ones for each class, and where they all lie."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ..data.equals import kinds, row_kinds
from ..data.scaling import Scaling
from ..fitted.novelty import Novelty
from ..fitted.profiles import Typical
from .novelty import NEIGHBOURS, fit_novelty

MOST_ROWS = 256  # of a class


def survey(
    X: np.ndarray,
    classes: np.ndarray,
    groups: np.ndarray | None,
    scaling: Scaling,
    used: np.ndarray,
) -> tuple[Typical, Novelty | None]:
    sample = _sample(classes)
    scaled = scaling.apply(X[sample]).take(used, 1)
    # A copy would be its own neighbour.
    first, kind = row_kinds(np.column_stack([scaled, classes[sample].astype(np.float32)]))
    sample, scaled = sample[first], scaled[first]
    # Float sums depend on their order, so the columns get one that follows from their values.
    order = np.argsort((scaled * np.sqrt(np.arange(len(scaled)) + 1)[:, None]).sum(axis=0))
    scaled, back, labels = scaled.take(order, 1), np.argsort(order), classes[sample]
    known = ~scaling.unknown(X[sample]).take(used[order], 1)
    units = np.arange(len(sample)) if groups is None else kinds(np.asarray(groups)[sample])[1]

    novelty = fit_novelty(scaled, known, kinds(labels)[1], units) if len(used) else None
    places = (scaled / novelty.spread) @ novelty.axes.T if novelty else scaled
    typical = _typical(scaled, places, labels, np.bincount(kind))
    if novelty:
        by_column = {
            name: getattr(novelty, name)[..., back] for name in ("origin", "spread", "axes")
        }
        novelty = replace(novelty, **by_column)
    return replace(typical, rows=typical.rows.take(back, 1)), novelty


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
