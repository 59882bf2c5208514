"""A model's answers for some rows: each one's class and rival, with the reasons and the flags."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..fitted.ensemble import CHUNK_VALUES, Ensemble
from .comparison import Comparison
from .flags import Flags, flags_of


class Reasons(NamedTuple):
    """By rows. The base, the overruling and the contributions add up to the log odds."""

    base: np.ndarray
    overruling: np.ndarray  # zero, unless the model's answer goes against the comparison's own
    contributions: np.ndarray  # by features
    together: np.ndarray  # by features, as in `Parts`
    used: np.ndarray  # by features


class Answers:
    """`X` is as `Ensemble.probabilities` takes it. Methods take a few rows, by their places."""

    def __init__(
        self, ensemble: Ensemble, X: Any, probabilities: np.ndarray, predicted: np.ndarray
    ) -> None:
        self.ensemble, self._X = ensemble, X
        self.probabilities, self.predicted = probabilities, predicted
        order = np.array(ensemble.class_order[::-1])  # among equals, the larger class
        others = np.where(order == predicted[:, None], -1, probabilities[:, order])
        self.runners_up = order[others.argmax(axis=1)]

    def batches(self, most_rows: int = 4096) -> Iterator[np.ndarray]:
        """All rows, few enough at a time for the other methods."""
        count, size = len(self.predicted), CHUNK_VALUES // len(self.ensemble.feature_of)
        size = max(1, min(size, most_rows))
        return (np.arange(start, min(start + size, count)) for start in range(0, count, size))

    def rivals(self, rows: np.ndarray, wanted: int | None) -> np.ndarray:
        """The wanted class, or else the runner-up: no class is its own rival."""
        if wanted is None:
            return self.runners_up[rows]
        return np.where(self.predicted[rows] == wanted, self.runners_up[rows], wanted)

    def values(self, rows: np.ndarray) -> np.ndarray:
        """Dense, with all columns."""
        return self.ensemble.widened(self._X[rows])

    def reasons(self, rows: np.ndarray, rivals: np.ndarray) -> Reasons:
        shape = len(rows), len(self.ensemble.features)
        base, contributions = np.zeros(len(rows)), np.zeros(shape)
        together, used, blank = np.zeros(shape, bool), np.zeros(shape, bool), base > 0
        for places, comparison, X in self._comparisons(rows, rivals):
            cells, blank[places] = np.ix_(places, comparison.features), self.ensemble.blank_rows(X)
            base[places], contributions[cells], together[cells] = comparison.parts(
                self.ensemble.inputs(X)
            )
            used[cells] = True
        contributions[blank] = 0
        # Coupling or a vote can name a class that lost to its rival. Its log odds then say so.
        own, lead = base + contributions.sum(axis=1), self._lead(rows, rivals)
        overruling = np.where((own < 0) & ~blank, lead - own, 0)
        return Reasons(np.where(blank, lead, base), overruling, contributions, together, used)

    def head_to_head(self, row: int) -> dict[int, float]:
        """The log odds of the row's class against each other class, closest first."""
        first, inputs = int(self.predicted[row]), self.ensemble.inputs(self.values(np.array([row])))
        others = [each for each in self.ensemble.class_order[::-1] if each != first]
        leads = {
            each: Comparison(self.ensemble, first, each).log_odds(inputs)[0] for each in others
        }
        return {each: leads[each] for each in sorted(others, key=leads.__getitem__)}

    def flags(self, rows: np.ndarray) -> Flags:
        shapes = (len(rows),), (len(rows), len(self.ensemble.features))
        found = Flags(*(np.zeros(shapes[kind], bool) for kind in (0, 1, 1, 0)))
        rivals = self.runners_up[rows]
        leads = self._lead(rows, rivals)
        for places, comparison, X in self._comparisons(rows, rivals):
            lead = np.minimum(leads[places], comparison.log_odds(self.ensemble.inputs(X)))
            for whole, part in zip(found, flags_of(comparison, X, lead), strict=True):
                whole[places] = part
        return found

    def _lead(self, rows: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """The log odds that follow from the model's probabilities."""
        logs = np.log(self.probabilities[rows, [self.predicted[rows], rivals]].clip(1e-300))
        return (logs[0] - logs[1]).clip(0)

    def _comparisons(
        self, rows: np.ndarray, rivals: np.ndarray
    ) -> Iterator[tuple[np.ndarray, Comparison, np.ndarray]]:
        firsts = self.predicted[rows]
        for first, second in sorted(set(zip(firsts.tolist(), rivals.tolist(), strict=True))):
            places = np.flatnonzero((firsts == first) & (rivals == second))
            yield places, Comparison(self.ensemble, first, second), self.values(rows[places])
