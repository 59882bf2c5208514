"""Turn classes into binary problems.

A code has a row for each problem and a column for each class: +1 and -1 are the two sides,
and 0 leaves the class out.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from ..predictor.decoding import distances

MOST_CLASSES_FOR_EXHAUSTIVE_CODE = 6
RANDOM_CODES_TRIED = 200


def one_vs_one(classes: int, _random: np.random.RandomState) -> np.ndarray:
    single = np.eye(classes, dtype=int)
    return np.array([single[a] - single[b] for a, b in combinations(range(classes), 2)])


def one_vs_all(classes: int, _random: np.random.RandomState) -> np.ndarray:
    code = 2 * np.eye(classes, dtype=int) - 1
    return code[:1] if classes == 2 else code


def error_correcting(classes: int, random: np.random.RandomState) -> np.ndarray:
    """Every split of the classes in two or, past six classes, about 10 log2(K) of them."""
    if classes <= MOST_CLASSES_FOR_EXHAUSTIVE_CODE:
        numbers = np.arange(1, 2 ** (classes - 1))[:, None]
        splits = {_split(bits) for bits in (numbers >> np.arange(classes)) & 1}
    else:
        tries = (_random_splits(classes, random) for _ in range(RANDOM_CODES_TRIED))
        splits = max(tries, key=lambda splits: _least_distance(_as_code(splits, classes)))
    return _as_code(splits, classes)


def _split(bits: np.ndarray) -> tuple[int, ...]:
    """A split by its smaller side, so that it and its complement are one and the same."""
    sides = [tuple(np.flatnonzero(bits == bit).tolist()) for bit in (0, 1)]
    return min(sides, key=lambda side: (len(side), side))


def _random_splits(classes: int, random: np.random.RandomState) -> set[tuple[int, ...]]:
    splits: set[tuple[int, ...]] = set()
    while len(splits) < np.ceil(10 * np.log2(classes)):
        if split := _split(random.randint(2, size=classes)):
            splits.add(split)
    return splits


def _as_code(splits: set[tuple[int, ...]], classes: int) -> np.ndarray:
    code = np.full((len(splits), classes), -1)
    for problem, side in enumerate(sorted(splits, key=lambda side: (len(side), side))):
        code[problem, list(side)] = 1
    return code


def _least_distance(code: np.ndarray) -> tuple[int, int]:
    """The least distance between two classes' code words; then, how few pairs are that close."""
    apart = distances(code)
    return apart.min(), -int((apart == apart.min()).sum())


CODINGS: dict[str, Callable[[int, np.random.RandomState], np.ndarray]] = {
    "ovo": one_vs_one,
    "ova": one_vs_all,
    "ecoc": error_correcting,
}


def neutral(code: np.ndarray, class_order: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """The code's lines, turned and sorted by `class_order`, and each line's index among them.

    Training on these makes the model independent of how the classes are named or listed.
    """
    lines = code[:, list(class_order)]
    turns = np.take_along_axis(lines, (lines != 0).argmax(axis=1)[:, None], axis=1)
    order = np.lexsort((lines * turns).T)
    return (code * turns)[order], np.argsort(order)
