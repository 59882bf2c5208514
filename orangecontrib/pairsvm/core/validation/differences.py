"""How far one learner is ahead of another, from their answers for the same rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.special import stdtrit

from .figures import Validation
from .intervals import UNKNOWN, Figure, effective_units, placements

Key = TypeVar("Key")
Pair = tuple[str, str]
FALSE_ALARMS = 0.05
RESAMPLED_VARIANCE = 2  # rows that share training folds err together


class ByPair(dict[Pair, Figure]):
    """Lists each pair once, and finds it in either order."""

    def __missing__(self, pair: Pair) -> Figure:
        if pair[::-1] not in self:
            raise KeyError(pair)
        return self[pair[::-1]]


@dataclass(frozen=True)
class Comparison:
    """The first learner's figures less the second's, each with its own 95% interval.

    Attributes
    ----------
    accuracy : Figure
    recall, separation : dict of Figure
        By class name; and the AUC by two names, in either order.
    clear_classes, clear_pairs : tuple
        Those whose difference is clear after allowing for their number, the largest first.
    rows : int
        How many independent rows or subjects were compared.
    """

    accuracy: Figure
    recall: dict[str, Figure]
    separation: ByPair
    clear_classes: tuple[str, ...]
    clear_pairs: tuple[Pair, ...]
    rows: int


class Difference(NamedTuple):
    value: float
    variance: float
    freedom: float  # its degrees of freedom; 0 where the rows are too few to tell anything

    def figure(self, looked_at: int = 1) -> Figure:
        if not self.freedom:
            return UNKNOWN
        margin = float(stdtrit(self.freedom, 1 - FALSE_ALARMS / 2 / looked_at) * self.variance**0.5)
        return Figure(self.value, max(-1.0, self.value - margin), min(1.0, self.value + margin))


UNTOLD = Difference(0, 0, 0)


def mean_gain(
    answers: Validation,
    resampled: bool,
    *samples: tuple[np.ndarray, np.ndarray],
    most_units: float = np.inf,
) -> Difference:
    """Each sample is rows and their gains; all have one mean, and their errors add up."""
    errors, floor, freedom = np.zeros(answers.units.max() + 1), 0.0, np.inf
    for rows, gain in samples:
        weights, units = answers.weights[rows], answers.units[rows]
        if len(np.unique(units)) < 2:
            return UNTOLD
        count = max(2.0, min(most_units, effective_units(weights, units)))
        mean = float(np.average(gain, weights=weights))
        shares = weights / weights.sum() * np.sqrt(count / (count - 1))
        errors += np.bincount(units, shares * (gain - mean), len(errors))
        # Few rows may agree by luck, so allow for one more that is won or lost.
        floor, freedom = max(floor, 1 / count**2), min(freedom, count - 1)
    inflation = RESAMPLED_VARIANCE if resampled else 1
    return Difference(mean, inflation * float(errors @ errors) + floor, freedom)


def compare_answers(first: Validation, second: Validation, resampled: bool) -> Comparison:
    """Both hold the same rows. `resampled`: the tested rows were also other rows' training."""
    names, actual = first.classes, first.actual
    gains = (first.predicted == actual).astype(float) - (second.predicted == actual)
    difference = partial(mean_gain, first, resampled)
    members = [np.flatnonzero(actual == k) for k in range(len(names))]

    def separation(a: int, b: int) -> Difference:
        if not (len(members[a]) and len(members[b])):
            return UNTOLD
        rows = np.concatenate([members[a], members[b]])
        gain = _placements(first, rows, a, b) - _placements(second, rows, a, b)
        of_a, of_b = np.split(gain, [len(members[a])])
        return difference((members[a], of_a), (members[b], of_b))

    recalls = {
        name: difference((rows, gains[rows])) for name, rows in zip(names, members, strict=True)
    }
    pairs = {(names[a], names[b]): separation(a, b) for a, b in combinations(range(len(names)), 2)}
    return Comparison(
        accuracy=difference((np.arange(len(gains)), gains)).figure(),
        recall={name: each.figure() for name, each in recalls.items()},
        separation=ByPair({pair: each.figure() for pair, each in pairs.items()}),
        clear_classes=_clear(recalls),
        clear_pairs=_clear(pairs),
        rows=len(np.unique(first.units)),
    )


def _placements(answers: Validation, rows: np.ndarray, a: int, b: int) -> np.ndarray:
    odds = answers.log_odds(((a,), (b,)), rows)
    return placements(odds, answers.actual[rows] == a, answers.weights[rows])


def _clear(differences: Mapping[Key, Difference]) -> tuple[Key, ...]:
    """By Bonferroni's correction."""
    told = {key: each for key, each in differences.items() if each.freedom}
    figures = {key: each.figure(looked_at=len(told)) for key, each in told.items()}
    clear = [key for key, figure in figures.items() if figure.excludes_zero]
    return tuple(sorted(clear, key=lambda key: -abs(figures[key].value)))
