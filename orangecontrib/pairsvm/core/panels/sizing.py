"""Choose a point of the curve, and test that choice too."""

from collections.abc import Sequence

import numpy as np

from ..validation.figures import Validation
from ..validation.outer import ENOUGH_OF_A_CLASS, OuterFolds

Answers = Sequence[np.ndarray | str | None]  # each fold's held-out probabilities, or why it failed

NEGLIGIBLE = 0.01  # of a Brier score; a tiny gain may be steady enough to beat its error


def is_clearly_better(one: Validation, other: Validation) -> bool:
    """Whether its Brier score is lower by over a standard error, paired on the same rows.

    Classes weigh the same, as in balanced accuracy, but a small one only as its rows allow.
    """
    if not one.tested_rows or not other.tested_rows:
        return one.tested_rows > 0
    gains, weights = _losses(other) - _losses(one), _weights(one)
    gain = weights @ gains
    error = np.linalg.norm(np.bincount(one.units, weights * (gains - gain)))
    return bool(gain > max(error, NEGLIGIBLE))


def gaining(curve: Sequence[Validation]) -> list[int]:
    """The first point, and each that is clearly better than the last one listed."""
    places = [0]
    for place, each in enumerate(curve):
        if is_clearly_better(each, curve[places[-1]]):
            places.append(place)
    return places


def at_points_chosen_by_others(
    folds: OuterFolds, classes: Sequence[str], curve: Sequence[Answers]
) -> Answers:
    """Each fold's answers, at the point that the other folds' answers choose.

    A point that is chosen for being high is partly high by luck: on 50 rows of noise, by 6 points.
    """
    chosen = []
    for fold in range(len(folds)):
        others = [[*answers[:fold], None, *answers[fold + 1 :]] for answers in curve]
        point = gaining([folds.validation(classes, answers) for answers in others])[-1]
        chosen.append(curve[point][fold])
    return chosen


def _losses(test: Validation) -> np.ndarray:
    return np.square(test.probabilities - np.eye(len(test.classes))[test.actual]).sum(axis=1)


def _weights(test: Validation) -> np.ndarray:
    by_class = np.minimum(list(test.class_units.values()), ENOUGH_OF_A_CLASS)[test.actual]
    weights = by_class * test.weights / np.bincount(test.actual, test.weights)[test.actual]
    return np.asarray(weights / weights.sum())
