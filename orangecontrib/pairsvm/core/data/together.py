"""Which rows are one observation: copies, trials, and weights that count.

Held out whole, such a row leaves only its twin of another class behind, so that every fold
answers it wrongly. The people that it counts must be dealt to the folds one by one.
"""

from collections.abc import Sequence
from hashlib import blake2b
from itertools import chain

import numpy as np

BEYOND_CHANCE = 5  # times as many twins as independent columns would give
CROWDED = 0.8  # share of distinct rows with a near twin
COMMON = 10  # times as many rows as the median kind of row has
TRIALS = 0.25  # share of the repeated kinds of row that come with several classes
FEW_KINDS = 12  # too few to cross-validate on: these are an experiment's conditions
DOMINANT = 2 / 3  # of the rows that a class's common kinds have
MOST_ROWS, MOST_VALUES = 5000, 10**6  # past these, a row stands for several of those counted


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


def find_copies(
    X: np.ndarray,
    classes: np.ndarray,
    groups: np.ndarray | None,
    features: Sequence[tuple[int, ...]],
) -> np.ndarray:
    """For each row, the first row that it is a copy of, or itself.

    Trials of one condition are no copies. Nor are the rows that a table of a few categories
    repeats by nature, or a usual reading, such as all zeros.
    """
    original = np.arange(len(X))
    labels = [classes] if groups is None else [classes, groups]
    if _are_plainly_distinct(X, labels):
        return original
    keys = _comparable(X, labels)
    if _repeats_by_nature(keys, classes, features):
        return original
    kind, counts = tally(X, classes)
    if are_trials(counts[counts.sum(axis=1) > 1]):
        return original
    rest = np.flatnonzero(~_usual_readings(counts)[kind])
    if len(rest) and not _repeats_by_nature(keys[rest], classes[rest], features):
        first, kind = row_kinds(keys[rest])
        original[rest] = rest[first[kind]]
    return original


def tally(X: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's kind, which equal rows share, and the numbers of rows, kinds by classes."""
    kind, column = row_kinds(_comparable(X, []))[1], kinds(classes)[1]
    counts = np.zeros((kind.max() + 1, column.max() + 1), int)
    np.add.at(counts, (kind, column), 1)
    return kind, counts


def are_trials(counts: np.ndarray) -> bool:
    """Whether equal features often come with different classes. A copy keeps its class.

    `counts` is kinds by classes. One such kind alone may be a usual reading, or a slip.
    """
    mixed = np.count_nonzero(counts, axis=1) > 1
    return bool(mixed.sum() >= max(TRIALS * len(mixed), min(2, len(mixed))))


def can_be_counted(X: np.ndarray, classes: np.ndarray) -> bool:
    """Whether the majority of each common condition would find a fair share of every class."""
    if _are_plainly_distinct(X, []):
        return False
    counts = tally(X, classes)[1]
    common = counts[counts.sum(axis=1) >= COMMON]
    found = (common * (common == common.max(axis=1, keepdims=True))).sum(axis=0)
    return bool((found >= TRIALS * counts.sum(axis=0)).all()) and are_trials(common)


def _are_plainly_distinct(X: np.ndarray, labels: list[np.ndarray]) -> bool:
    """A glance at a few columns clears most tables of measurements."""
    return len(row_kinds(_comparable(X[:, :: 1 + X.shape[1] // 4], labels))[0]) == len(X)


def _usual_readings(counts: np.ndarray) -> np.ndarray:
    """Kinds of row that are far more common than others, and not because a class was oversampled.

    Oversampling repeats many rows about equally often, and each within its own class.
    """
    sizes, typical = counts.sum(axis=1), [np.median(each[each > 0]) for each in counts.T]
    if len(sizes) <= FEW_KINDS and np.median(sizes) >= COMMON:
        return np.ones(len(sizes), bool)
    counts = counts * (sizes >= COMMON * np.median(sizes))[:, None]
    mixed = np.count_nonzero(counts, axis=1) > 1
    dominant = counts > DOMINANT * counts[~mixed].sum(axis=0)
    return mixed | (dominant | (counts >= 2 * COMMON * np.array(typical))).any(axis=1)


def _repeats_by_nature(
    keys: np.ndarray, classes: np.ndarray, features: Sequence[tuple[int, ...]]
) -> bool:
    first, kind = row_kinds(keys)
    sizes = np.bincount(kind)
    twins = (sizes * (sizes - 1)).sum()
    if not twins:
        return True
    by_chance = sum(_expected_twins(keys[classes == each]) for each in np.unique(classes))
    if twins <= BEYOND_CHANCE * by_chance:
        return True
    # Related columns repeat rows more often than that, but then near misses are as common.
    needed, half = min(float(np.mean(sizes > 1)), CROWDED), len(features) // 2
    # Near twins are equal on one half of the features, which is quicker to rule out.
    halves = [tuple(chain(*features[:half])), tuple(chain(*features[half:]))]
    return all(_near_twins(keys[first], each) >= needed for each in (halves, features))


def _comparable(X: np.ndarray, labels: list[np.ndarray]) -> np.ndarray:
    # Adding zero turns -0 into 0, and every unknown value gets the same bits.
    return np.column_stack([np.nan_to_num(X, nan=np.inf) + 0, *labels]).astype(float, order="C")


def _near_twins(distinct: np.ndarray, features: Sequence[tuple[int, ...]]) -> float:
    """The share of these rows that another one equals in all features but one."""
    bits = distinct.view(np.uint64)
    factors = np.random.default_rng(0).integers(2**63, size=bits.shape[1], dtype=np.uint64) | 1
    hashes = (bits ^ bits >> 32) * factors
    whole, near = hashes.sum(axis=1), np.zeros(len(bits), bool)
    for columns in features:
        without = whole - hashes[:, list(columns)].sum(axis=1)
        _, kind, sizes = np.unique(without, return_inverse=True, return_counts=True)
        near |= sizes[kind] > 1
    return float(near.mean())


def _expected_twins(rows: np.ndarray) -> float:
    """Ordered pairs of equal rows, if each column were shuffled on its own."""
    ordered, indices = np.sort(rows, axis=0), np.arange(len(rows))[:, None]
    is_new = np.r_[np.ones((1, rows.shape[1]), bool), ordered[1:] != ordered[:-1]]
    equals_before = indices - np.maximum.accumulate(indices * is_new, axis=0)
    pairs = len(rows) * (len(rows) - 1)
    return pairs * float(np.prod(2 * equals_before.sum(axis=0) / max(pairs, 1)))


def rows_counted(X: np.ndarray, classes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How many separate rows each stands for. A tally is of trials, and lists no row twice."""
    ones, most = np.ones(len(X), int), min(MOST_ROWS, MOST_VALUES // X.shape[1])
    first, kind = kinds(classes)
    only_balance = np.array_equal(weights, weights[first][kind])
    if len(X) >= most or only_balance:
        return ones
    cells = tally(X, classes)[1]
    if cells.max() > 1 or not are_trials(cells):
        return ones
    if (weights % 1).any():  # percentages
        weights = weights / weights.min()
    return np.round(weights * min(1, most / weights.sum())).clip(1).astype(int)
