"""Describe the training rows' classes, for explanations. Only summaries are kept, never rows."""

import numpy as np
from scipy.spatial import KDTree

from ...predictor.batches import HeldOutDistances
from ...predictor.description import Scaling, Spread, ZScores
from ...predictor.novelty import Novelty
from ..data.rows import Rows
from ..data.statistics import column_quantiles
from ..data.together import kinds, row_kinds
from ..ensemble import QUANTILES, Profiles, Typical
from ..spread import fit_spread, standardise
from .outline import NEIGHBOURS, fit_novelty

MOST_ROWS = 256  # of a class


def survey(
    X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None, scaling: Scaling
) -> tuple[Typical, Novelty | None]:
    """From a sample of the rows: typical ones for each class, and where they all lie."""
    sample = class_sample(classes)
    scaled = scaling.apply(X[sample])
    # A copy would be its own neighbour.
    first, kind = row_kinds(np.column_stack([scaled, classes[sample].astype(np.float32)]))
    sample, scaled = sample[first], scaled[first]
    labels = classes[sample]
    novelty = fit_novelty(scaled, kinds(labels)[1], _units(groups, sample)) if X.shape[1] else None
    points = (scaled / novelty.spread) @ novelty.axes.T if novelty else scaled
    return _typical(scaled, points, labels, np.bincount(kind)), novelty


def class_sample(classes: np.ndarray) -> np.ndarray:
    """Rows class by class, in an order that does not depend on how the classes are numbered."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    ranks = kinds(classes)[1][shuffled]
    order = np.argsort(ranks, kind="stable")
    ranks = ranks[order]
    return shuffled[order[np.arange(len(ranks)) - np.searchsorted(ranks, ranks) < MOST_ROWS]]


def _units(groups: np.ndarray | None, sample: np.ndarray) -> np.ndarray:
    return np.arange(len(sample)) if groups is None else kinds(groups[sample])[1]


def _typical(
    rows: np.ndarray, points: np.ndarray, labels: np.ndarray, copies: np.ndarray
) -> Typical:
    """The means of each class's quarters. A k-d tree halves it twice, along its longest axes."""
    cells = []
    for members in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(labels)) + 1):
        parts = next((count for count in (4, 2) if len(members) >= count * NEIGHBOURS), 1)
        if parts > 1 and points.shape[1]:
            members = members[KDTree(points[members], leafsize=len(members) // parts + 1).indices]
        cells += np.array_split(members, parts)
    sizes = np.array([copies[cell].sum() for cell in cells])
    means = np.array([copies[cell] @ rows[cell] for cell in cells]) / sizes[:, None]
    classes = labels[[cell[0] for cell in cells]]
    return Typical(means.astype(np.float32), classes, sizes / np.bincount(classes, sizes)[classes])


def profile_classes(rows: Rows, scaling: Scaling, columns: np.ndarray) -> Profiles:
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
    return Profiles(quantiles[:, 1:-1].copy(), means, lowest, highest, scaling.centre)


def spread_of(
    rows: Rows, X: np.ndarray, scaling: Scaling, owner: np.ndarray, known: np.ndarray
) -> tuple[ZScores, Spread, HeldOutDistances]:
    """`X` has the columns that are read, with gaps filled; `owner` has each one's feature."""
    (z_scores, Z), sample = standardise(X, scaling), class_sample(rows.classes)
    units = _units(rows.groups, sample)
    given, wrong = np.where(known, X, 0), np.zeros(owner.max(initial=0) + 1, bool)
    wrong[owner[((given != 0) & (given != 1)).any(axis=0)]] = True
    for feature in np.flatnonzero((np.bincount(owner, minlength=1) > 1) & ~wrong):
        wrong[feature] = given[:, owner == feature].sum(axis=1).max() > 1
    shares = np.bincount(rows.classes, rows.weights) / rows.weights.sum()
    share_known = (known[sample].sum(axis=1) / max(X.shape[1], 1)).clip(0.1)
    fitted = fit_spread(Z[sample], share_known, rows.classes[sample], units, shares, ~wrong[owner])
    return z_scores, *fitted
