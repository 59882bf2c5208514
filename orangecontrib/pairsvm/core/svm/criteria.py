"""The criteria that score out-of-fold decision values, each as a loss: lower is better."""

import numpy as np

from .jit import compiled
from .memory import Pointer

MARGIN, ACCURACY, BALANCED_ACCURACY, F1, LOGISTIC = range(5)
SLOPE = 2.0  # of the log odds, in LOGISTIC: a row on the margin is 88% sure
CRITERIA = {
    "margin": MARGIN,
    "accuracy": ACCURACY,
    "balanced_accuracy": BALANCED_ACCURACY,
    "f1": F1,
}


@compiled
def penalty(criterion: int, sign: float, decision: float) -> float:
    """A prediction's hinge or logistic loss or, for those that count, whether it is wrong."""
    if criterion == LOGISTIC:
        return np.log1p(np.exp(min(-SLOPE * sign * decision, 30.0)))
    if criterion == MARGIN:
        return max(0.0, 1.0 - sign * decision)
    return 1.0 if (decision > 0) != (sign > 0) else 0.0


@compiled
def side_factor(criterion: int, side: int, penalties: Pointer, totals: Pointer) -> float:
    """What a unit of penalty on `side` adds to the loss, given each side's penalty and weight.

    The loss never falls as penalties grow, so the folds done so far give a lower bound.
    """
    if criterion == BALANCED_ACCURACY:
        return 0.5 / totals[side] if totals[side] > 0 else 0.0
    if criterion == F1:
        # A side's 1 - F1 is all mistakes over (its rows + the rows predicted as it).
        shift = penalties[1] - penalties[0]
        return 0.5 / max(2 * totals[0] + shift, 1e-12) + 0.5 / max(2 * totals[1] - shift, 1e-12)
    return 1.0 / max(totals[0] + totals[1], 1e-12)


def multiclass_row_losses(
    criterion: str, actual: np.ndarray, predicted: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Each prediction's part of 1 - score, for the criteria that count, over all classes."""
    size = max(actual.max(), predicted.max()) + 1
    rows = np.bincount(actual, weights, size)
    mistakes = weights * (actual != predicted)
    if criterion == "accuracy":
        return mistakes / rows.sum()
    if criterion == "balanced_accuracy":
        return mistakes / rows[actual] / np.count_nonzero(rows)
    involved = rows + np.bincount(predicted, weights, size)
    return mistakes * (1 / involved[actual] + 1 / involved[predicted]) / np.count_nonzero(involved)
