"""Cross-validate one SVM on one binary problem: the step that tuning and search repeat."""

from typing import NamedTuple

import numpy as np

from .criteria import ACCURACY, CRITERIA, MARGIN, penalty, side_factor
from .kernels import KERNELS, Setting, compiled
from .sampling import Sample
from .solver import (
    TOLERANCE,
    bias,
    cache_buffer,
    new_cache,
    new_dual,
    optimise,
    padded,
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
def _merge_equal_rows(
    columns: np.ndarray, chosen: np.ndarray, rows: np.ndarray, signs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct points, their signs, and each row's point. Few columns leave few points."""
    count = len(rows)
    hashes = np.empty(count, np.uint32)
    for k in range(count):
        hashes[k] = signs[k] > 0
    for column in chosen:
        bits = columns[column].view(np.uint32)
        for k in range(count):
            mixed = (hashes[k] ^ bits[rows[k]]) * np.uint64(0x9E3779B97F4A7C15)
            hashes[k] = mixed >> np.uint64(32)
    table = np.full(4 * count, np.int32(-1))
    point_of, first_row = np.empty(count, np.int32), np.empty(count, np.int32)
    distinct = 0
    for k in range(count):
        slot = (np.int64(hashes[k]) * len(table)) >> 32
        twin = table[slot]
        same = twin >= 0 and signs[twin] == signs[k]
        for column in chosen:
            if not same:
                break
            same = columns[column, rows[twin]] == columns[column, rows[k]]
        if same:
            point_of[k] = point_of[twin]
        else:  # a clash in the table only leaves two equal rows apart
            table[slot], point_of[k], first_row[distinct] = k, distinct, k
            distinct += 1
    points = np.zeros((len(chosen), padded(distinct)), np.float32)
    point_signs = np.zeros(padded(distinct), np.float32)
    for k in range(distinct):
        point_signs[k] = signs[first_row[k]]
        for axis in range(len(chosen)):
            points[axis, k] = columns[chosen[axis], rows[first_row[k]]]
    return points, point_signs, point_of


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
    points, point_signs, point_of = _merge_equal_rows(columns, chosen, rows, signs)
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
