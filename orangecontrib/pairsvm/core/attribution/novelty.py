"""Summarise each class by the means of small cells of similar rows.

A class is halved along its longest direction, again and again. The means of its quarters are its
typical rows, and those of its smallest cells are what new rows are measured against.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..data.equals import kinds, row_kinds
from ..data.scaling import Scaling
from ..fitted.profiles import Novelty, Typical, nearest

FEWEST_IN_CELL = 3  # so that a mean gives no row away
MOST_ROWS = 384  # of a class; they make 128 cells
TYPICAL_HALVINGS = 2
FOLDS = 3
FALSE_ALARMS = 0.05
LEAST_VARIANCE = 0.05  # within classes; scaled columns have about 1 in all


class _Cells(NamedTuple):
    members: np.ndarray  # rows, cell by cell
    starts: np.ndarray  # where each cell begins among them


def survey(
    X: np.ndarray,
    classes: np.ndarray,
    groups: np.ndarray | None,
    scaling: Scaling,
    used: np.ndarray,
) -> tuple[Typical, Novelty]:
    sample = _sample(classes)
    scaled = scaling.apply(X[sample]).take(used, 1)
    first, copies = _distinct(scaled, classes[sample])
    sample, scaled = sample[first], scaled[first]
    # Float sums depend on their order, so the columns get one that follows from their values.
    order = np.argsort((scaled * np.sqrt(np.arange(len(scaled)) + 1)[:, None]).sum(axis=0))
    scaled, back, labels = scaled.take(order, 1), np.argsort(order), classes[sample]
    known = ~scaling.unknown(X[sample]).take(used[order], 1)
    spread = np.sqrt(np.square(_deviations(scaled, _starts(labels))).mean(axis=0) + LEAST_VARIANCE)
    rows = scaled / spread

    # Layer k leaves fold k out, and the last has all rows. They are halved together, for speed.
    owners = np.arange(len(rows)) if groups is None else kinds(np.asarray(groups)[sample])[1]
    folds = owners % FOLDS
    layers, members = np.nonzero(folds != np.arange(FOLDS + 1)[:, None])
    whole = _Cells(members, _starts(layers * len(classes) + labels[members]))
    # The folds' cells are not kept. With fewer rows each, they are as many as the kept ones.
    levels = _halvings(rows, whole, FEWEST_IN_CELL - (layers < FOLDS))

    centres, _ = _means(rows, copies, levels[-1])
    layer, held_out = layers[levels[-1].starts], []
    for fold in range(FOLDS):
        # A row whose whole class was left out is not one of the training rows' kind.
        stays = np.bincount(labels, folds != fold) > 0
        if (tested := (folds == fold) & stays[labels]).any():
            held_out += nearest(rows[tested], known[tested], centres[layer == fold]).tolist()
    novelty = Novelty(centres[layer == FOLDS].take(back, 1), spread[back], _threshold(held_out))

    members, starts = levels[min(TYPICAL_HALVINGS, len(levels) - 1)]
    starts = starts[layers[starts] == FOLDS]
    means, sizes = _means(scaled, copies, _Cells(members[starts[0] :], starts - starts[0]))
    of_class = labels[members[starts]]
    shares = sizes / np.bincount(of_class, sizes)[of_class]
    return Typical(means.take(back, 1), of_class, shares), novelty


def _sample(classes: np.ndarray) -> np.ndarray:
    """Rows class by class, in an order that does not depend on how the classes are numbered."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    ranks = kinds(classes)[1][shuffled]
    order = np.argsort(ranks, kind="stable")
    ranks = ranks[order]
    return shuffled[order[np.arange(len(ranks)) - np.searchsorted(ranks, ranks) < MOST_ROWS]]


def _distinct(rows: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first of each set of equal rows, and its size. A copy would be its own neighbour."""
    first, kind = row_kinds(np.column_stack([rows, labels.astype(np.float32)]))
    return first, np.bincount(kind).astype(np.float32)


def _starts(labels: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.concatenate([[True], labels[1:] != labels[:-1]]))


def _sizes(starts: np.ndarray, total: int) -> np.ndarray:
    return np.concatenate([starts[1:], [total]]) - starts


def _sums(rows: np.ndarray, weights: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Weighted sums of runs of rows. Numpy's reduceat takes several times as long."""
    places, shape = np.arange(len(rows) + 1, dtype=np.int32), (len(starts), len(rows))
    return csr_array((weights, places[:-1], places[np.append(starts, len(rows))]), shape) @ rows


def _deviations(rows: np.ndarray, starts: np.ndarray) -> np.ndarray:
    sizes = _sizes(starts, len(rows))
    apart = _sums(rows, (-1 / sizes).astype(np.float32).repeat(sizes), starts).repeat(sizes, axis=0)
    apart += rows
    return apart


def _halvings(rows: np.ndarray, cells: _Cells, fewest: np.ndarray) -> list[_Cells]:
    """The cells as given, and after each round of halving. `fewest` is by members."""
    if rows.shape[1] > len(rows):  # their products have the same long directions, and are fewer
        rows = rows @ rows.T
    levels, (members, starts) = [cells], cells
    while (large := (sizes := _sizes(starts, len(members))) >= 2 * fewest[starts]).any():
        cell, apart = (
            np.arange(len(starts)).repeat(sizes),
            _deviations(rows.take(members, 0), starts),
        )
        # One step of power iteration, from the cell's first row, finds a long direction.
        along = np.einsum("ij,ij->i", apart, apart.take(starts[cell], axis=0))
        along = np.einsum("ij,ij->i", apart, _sums(apart, along, starts).take(cell, axis=0))
        members = members[np.lexsort((along, cell))]
        starts = np.sort(np.concatenate([starts, (starts + sizes // 2)[large]]))
        levels.append(_Cells(members, starts))
    return levels


def _means(rows: np.ndarray, copies: np.ndarray, cells: _Cells) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's mean and size, with every row counted as often as it occurs."""
    members, starts = cells
    sizes = np.add.reduceat(copies[members], starts)
    return _sums(rows[members], copies[members], starts) / sizes[:, None], sizes


def _threshold(held_out: list[float]) -> float:
    """The distance that a new row exceeds with a chance of FALSE_ALARMS, or the largest seen."""
    place = int(np.ceil((len(held_out) + 1) * (1 - FALSE_ALARMS)))
    return sorted(held_out)[:place][-1] if held_out else np.inf
