"""Cross-validate one SVM on one binary problem: the step that tuning and search repeat."""

from typing import NamedTuple

import numpy as np

from .criteria import ACCURACY, CRITERIA, MARGIN, penalty, side_factor
from .kernels import KERNELS, Setting, compiled
from .merging import merge_equal_rows
from .sampling import Sample
from .solver import (
    TOLERANCE,
    bias,
    cache_buffer,
    new_cache,
    new_dual,
    optimise,
    set_bounds,
)

MAX_STEPS = 100_000  # for one fold


class Validation(NamedTuple):
    loss: float
    row_losses: np.ndarray  # they add up to `loss`
    mistakes: float  # weighted share, whatever the criterion
    hinge: float
    decisions: np.ndarray  # folds by rows; a row's value counts where the fold holds it out
    converged: bool


def cross_validate(
    columns: np.ndarray,
    chosen: np.ndarray,
    sample: Sample,
    setting: Setting,
    criterion: str,
    tolerance: float = TOLERANCE,
    give_up_above: float = np.inf,
) -> Validation:
    """Score the `chosen` of `columns` (float32, columns by rows).

    Once the loss is sure to pass `give_up_above`, only an estimate of it comes back.
    """
    machine = KERNELS[setting.kernel], setting.gamma_for(len(chosen)), setting.C
    limits = tolerance, MAX_STEPS, give_up_above
    loss, *rest = _cross_validate(
        columns, chosen, *sample, *machine, CRITERIA[criterion], *limits, cache_buffer()
    )
    # Rounded, so that the order of a sum never breaks a tie.
    return Validation(round(loss, 10), *rest)


@compiled
def _cross_validate(
    columns: np.ndarray,
    chosen: np.ndarray,
    rows: np.ndarray,
    signs: np.ndarray,
    weights: np.ndarray,
    trains: np.ndarray,
    tests: np.ndarray,
    kind: int,
    gamma: float,
    cost: float,
    criterion: int,
    tolerance: float,
    max_steps: int,
    give_up_above: float,
    buffer: np.ndarray,
) -> tuple[float, np.ndarray, float, float, np.ndarray, bool]:
    folds, count = tests.shape
    points, point_signs, point_of = merge_equal_rows(columns, chosen, rows, signs)
    # One kernel serves all folds, and each starts from the solution of the one before.
    cache, dual = new_cache(kind, gamma, points, buffer), new_dual(point_signs)
    decisions, row_losses = np.zeros((folds, count), np.float32), np.zeros(count)
    totals, penalties = np.zeros(2), np.zeros(2)
    for fold in range(folds):
        for k in range(count):
            totals[int(signs[k] < 0)] += weights[k] * tests[fold, k]
    loss, mistakes, hinge, converged = 0.0, 0.0, 0.0, True
    factors, total = np.zeros(2), max(totals[0] + totals[1], 1e-12)
    for fold in range(folds):
        bounds = np.zeros(len(point_signs))
        for k in range(count):
            bounds[point_of[k]] += cost * weights[k] * trains[fold, k]
        set_bounds(cache, dual, bounds)
        converged &= optimise(cache, dual, tolerance, max_steps)
        offset = bias(dual)
        for k in range(count):
            if tests[fold, k]:
                decision = signs[k] - dual.gradient[point_of[k]] + offset
                decisions[fold, k] = decision
                mistakes += weights[k] * penalty(ACCURACY, signs[k], decision) / total
                hinge += weights[k] * penalty(MARGIN, signs[k], decision) / total
                added = weights[k] * penalty(criterion, signs[k], decision)
                row_losses[k] += added
                penalties[int(signs[k] < 0)] += added
        for side in range(2):
            factors[side] = side_factor(criterion, side, penalties, totals)
        loss = penalties[0] * factors[0] + penalties[1] * factors[1]
        if loss > give_up_above + 1e-9:
            loss *= folds / (fold + 1)
            break
    for k in range(count):
        row_losses[k] *= factors[int(signs[k] < 0)]
    return loss, row_losses, mistakes, hinge, decisions, converged
