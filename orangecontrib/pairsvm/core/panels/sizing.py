"""Choose a point of the curve, and test that choice too."""

from collections.abc import Sequence

import numpy as np

from ..validation.figures import Validation
from ..validation.intervals import UNKNOWN, Z_95
from ..validation.outer import OuterFolds

Answers = Sequence[np.ndarray | None]  # each fold's held-out probabilities


def first_good_enough(curve: Sequence[Validation]) -> int:
    """The first point that is within one standard error of the best."""
    figures = [each.balanced_accuracy for each in curve]
    value, low, high = max((each for each in figures if not np.isnan(each.value)), default=UNKNOWN)
    enough = value - (high - low) / (2 * Z_95)
    return next((place for place, each in enumerate(figures) if each.value >= enough), 0)


def at_points_chosen_by_others(
    folds: OuterFolds, classes: Sequence[str], curve: Sequence[Answers]
) -> Answers:
    """Each fold's answers, at the point that the other folds' answers choose.

    A point that is chosen for being high is partly high by luck: on 50 rows of noise, by 6 points.
    """
    chosen = []
    for fold in range(len(folds)):
        others = [[*answers[:fold], None, *answers[fold + 1 :]] for answers in curve]
        point = first_good_enough([folds.validation(classes, answers) for answers in others])
        chosen.append(curve[point][fold])
    return chosen
