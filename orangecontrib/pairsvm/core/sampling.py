"""Which rows of a binary problem the search sees, and how they fall into folds."""

from typing import Any, NamedTuple

import numpy as np


class Sample(NamedTuple):
    rows: np.ndarray
    signs: np.ndarray  # +1 on the first side, -1 on the second
    weights: np.ndarray
    trains: np.ndarray  # folds by rows
    tests: np.ndarray


class Sampler:
    """Draws all samples and folds from one shuffle, so that the order of classes has no say."""

    def __init__(
        self,
        classes: np.ndarray,
        weights: np.ndarray,
        cv: Any,
        limit: int,
        random: np.random.RandomState,
    ) -> None:
        self.classes, self.weights, self.cv, self.limit = classes, weights, cv, limit
        self.sizes = np.bincount(classes)
        shuffled = random.permutation(len(classes))
        by_class = shuffled[np.argsort(classes[shuffled], kind="stable")]
        starts = np.cumsum(self.sizes) - self.sizes
        self.turn = np.empty(len(classes), int)  # a row's place in its shuffled class
        self.turn[by_class] = np.arange(len(classes)) - starts[classes[by_class]]

    def sample(self, code: np.ndarray) -> Sample:
        """The sample of the problem that gives each class the sign in `code`; 0 leaves it out."""
        sizes = self.sizes * (code != 0)
        quotas = _quotas(sizes, self.limit)
        rows = np.flatnonzero(self.turn < quotas[self.classes])
        classes = self.classes[rows]
        # A thinned class weighs as much, against the others, as it does in all rows.
        weights = self.weights[rows] * (sizes[classes] / quotas[classes])
        weights *= quotas.sum() / sizes.sum()
        signs = code[classes].astype(np.float32)
        return Sample(rows, signs, weights, *self._folds(rows, classes))

    def _folds(self, rows: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not hasattr(self.cv, "split"):
            folds = min(self.cv, self.turn[rows].max() + 1)
            tests = self.turn[rows] % self.cv == np.arange(folds)[:, None]
            return ~tests, tests
        splits = list(self.cv.split(rows[:, None], classes))
        trains, tests = np.zeros((2, len(splits), len(rows)), bool)
        for fold, (train, test) in enumerate(splits):
            trains[fold, train] = tests[fold, test] = True
        return trains, tests


def _quotas(sizes: np.ndarray, limit: int) -> np.ndarray:
    """Rows for each class: in proportion, after each got up to half of an even share."""
    if sizes.sum() <= limit:
        return sizes
    assured = np.minimum(sizes, max(1, limit // (2 * int(np.count_nonzero(sizes)))))
    rest = sizes - assured
    return assured + rest * max(0, limit - assured.sum()) // max(1, rest.sum())
