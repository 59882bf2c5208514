"""Put similar rows in small groups, whose means stand in for them."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from ..data.rows import Rows
from ..data.statistics import group_means

FEWEST = 3  # different rows, of different subjects, in a mean
SAME = 1e-4  # in standard deviations: a mean this near to a row is that row
GROUPED_AT_ONCE = 600  # rows; grouping takes the square of their number


def grouped(rows: Rows, weights: np.ndarray) -> list[np.ndarray]:
    """Class by class. No row is in two: means that overlap could be solved for their rows."""
    X, subjects, found = rows.X.astype(float), rows.units(copies=False), []
    points = X * np.sqrt(weights)
    for each in rows.class_order:
        for part in _parts(points, subjects, np.flatnonzero(rows.classes == each)):
            groups = [part[group] for group in _groups(points[part], subjects[part])]
            found += _unlike_any_row(X, groups)
    return found


def means_of(X: np.ndarray, groups: list[np.ndarray]) -> np.ndarray:
    labels = np.arange(len(groups)).repeat([len(group) for group in groups])
    return group_means(X[np.concatenate(groups)], labels).astype(X.dtype)


def are_enough(subjects: np.ndarray) -> bool:
    """Whether rows of these subjects hide each other."""
    return len(np.unique(subjects)) >= FEWEST


def shared_highest(X: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """In each column, the highest value that enough subjects reach."""
    highest = np.full((max(subjects.max() + 1, FEWEST), X.shape[1]), -np.inf)
    np.fmax.at(highest, subjects, X)
    return np.partition(highest, -FEWEST, axis=0)[-FEWEST]


def _parts(points: np.ndarray, subjects: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    if len(rows) > GROUPED_AT_ONCE and points.size:
        widest = points[rows, points[rows].var(axis=0).argmax()]
        halves = np.array_split(rows[widest.argsort(kind="stable")], 2)
        if all(are_enough(subjects[half]) for half in halves):
            for half in halves:
                yield from _parts(points, subjects, half)
            return
    yield rows


def _groups(points: np.ndarray, subjects: np.ndarray) -> list[np.ndarray]:
    """The farthest row and its nearest of other subjects make a group, again and again."""
    squares, total = np.square(points).sum(axis=1) / 2, points.sum(axis=0)
    is_left, groups = np.ones(len(points), bool), list[list[int]]()
    while count := len(points) - FEWEST * len(groups):
        # Half a squared distance, without the term that all rows share.
        farthest = np.where(is_left, squares - points @ (total / count), -np.inf).argmax()
        distances = np.where(is_left, squares - points @ points[farthest], np.inf)
        if not (group := _nearest(distances, subjects)):
            break
        groups.append(group)
        is_left[group] = False
        total -= points[group].sum(axis=0)
    left = np.flatnonzero(is_left)
    if not groups:
        return [left]
    joins = cdist(points[left], points[groups].mean(axis=1)).argmin(axis=1)
    return [np.concatenate([group, left[joins == index]]) for index, group in enumerate(groups)]


def _nearest(distances: np.ndarray, subjects: np.ndarray) -> list[int]:
    """Enough rows, each of another subject; or none."""
    found = []
    for _ in range(FEWEST):
        found.append(int(distances.argmin()))
        if distances[found[-1]] == np.inf:
            return []
        distances[subjects == subjects[found[-1]]] = np.inf
    return found


def _unlike_any_row(X: np.ndarray, groups: list[np.ndarray]) -> list[np.ndarray]:
    """The mean of 1, 2 and 3 is a row again, so such a group joins its nearest."""
    means, index = list(means_of(X, groups)), 0
    while index < len(groups) > 1:
        alike = X[np.abs(X[:, 0] - means[index][0]) < SAME]
        if not (np.abs(alike - means[index]) < SAME).all(axis=1).any():
            index += 1
            continue
        group, mean = groups.pop(index), means.pop(index)
        nearest = int(cdist([mean], means).argmin())
        groups[nearest] = np.r_[groups[nearest], group]
        means[nearest], index = X[groups[nearest]].mean(axis=0), min(index, nearest)
    return groups
