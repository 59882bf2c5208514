"""Fit the sigmoids that turn decision values into probabilities."""

import numpy as np

from ..data.samples import Samples
from .jit import Doubles, Doubles2, Indices, Singles, compiled
from .memory import Pointer, check_shape, pointer, shifted

# Weak normal priors keep a few rows from giving a wild sigmoid. Before any evidence an SVM is 95%
# sure on its margin. A pair's slope is near the usual one, and its intercept is standard normal.
PRIOR_SLOPE, USUAL_PRECISION, OWN_PRECISION = 3.0, 0.1, 0.3
LEAST_SLOPE = 0.05
ROWS_FOR_USUAL_SLOPE = 20_000


def usual_slope(samples: Samples, values: np.ndarray) -> float:
    """The one slope that suits all pairs best. Small pairs borrow from it."""
    check_shape(values, len(samples.rows))
    step = 1 + len(values) // ROWS_FOR_USUAL_SLOPE
    rows = [each[::step].copy() for each in (values, samples.signs, _evidence(samples))]
    line = np.zeros((1, 2))
    _fit_lines(np.array([0, len(rows[0])]), *rows, PRIOR_SLOPE, USUAL_PRECISION, 1e9, line)
    return float(line[0, 0])


def calibrate(samples: Samples, values: np.ndarray, usual: float) -> np.ndarray:
    """Each pair's most probable slope and intercept, given its rows' held-out decision values."""
    check_shape(values, len(samples.rows))
    lines, weights = np.zeros((len(samples), 2)), _evidence(samples)
    _fit_lines(samples.starts, values, samples.signs, weights, usual, OWN_PRECISION, 1.0, lines)
    return lines


def _evidence(samples: Samples) -> np.ndarray:
    """Heavy or related rows are no more evidence than their effective number."""
    weights = samples.loss_weights
    by_unit = samples.by_unit(weights)
    total, squares = (np.bincount(samples.pair_of_unit, each) for each in (by_unit, by_unit**2))
    factors = samples.by_side(weights).all(axis=1) * total / np.maximum(squares, 1e-300)
    return weights * factors[samples.pair_of]


@compiled(entry=True)
def _fit_lines(
    starts: Indices,
    decisions: Singles,
    signs: Singles,
    weights: Doubles,
    prior_slope: float,
    slope_precision: float,
    intercept_precision: float,
    lines: Doubles2,
) -> None:
    prior = prior_slope, slope_precision, intercept_precision
    for pair in range(len(lines)):
        rows = pointer(starts)[pair], pointer(starts)[pair + 1]
        line = shifted(pointer(lines), 2 * pair)
        line[0], line[1] = _newton(
            pointer(decisions), pointer(signs), pointer(weights), rows, prior
        )


@compiled
def _newton(
    decisions: Pointer,
    signs: Pointer,
    weights: Pointer,
    rows: tuple[int, int],
    prior: tuple[float, float, float],
) -> tuple[float, float]:
    """Newton's method on the negative log posterior. A step that does not help is halved."""
    prior_slope, slope_precision, intercept_precision = prior
    slope, intercept, slope_step, intercept_step, lowest = prior_slope, 0.0, 0.0, 0.0, 1e300
    for _ in range(100):
        by_slope, by_intercept = (
            slope_precision * (slope - prior_slope),
            intercept_precision * intercept,
        )
        cost = (by_slope * (slope - prior_slope) + by_intercept * intercept) / 2
        slope_slope, mixed, intercept_intercept = slope_precision, 0.0, intercept_precision
        for k in range(rows[0], rows[1]):
            margin = signs[k] * (slope * decisions[k] + intercept)
            odds = np.exp(-abs(margin))
            miss = (odds if margin > 0 else 1.0) / (1 + odds)
            pull, bend = -weights[k] * signs[k] * miss, weights[k] * miss * (1 - miss)
            cost += weights[k] * (max(-margin, 0.0) + np.log(1 + odds))
            by_slope += pull * decisions[k]
            by_intercept += pull
            slope_slope += bend * decisions[k] * decisions[k]
            mixed += bend * decisions[k]
            intercept_intercept += bend
        if cost > lowest:
            slope_step, intercept_step = slope_step / 2, intercept_step / 2
            slope, intercept = slope + slope_step, intercept + intercept_step
        else:
            slope_step = (by_slope * intercept_intercept - by_intercept * mixed) / (
                slope_slope * intercept_intercept - mixed * mixed
            )
            slope_step = min(slope_step, slope - LEAST_SLOPE)
            intercept_step = (by_intercept - mixed * slope_step) / intercept_intercept
            slope, intercept, lowest = slope - slope_step, intercept - intercept_step, cost
        if abs(slope_step) + abs(intercept_step) <= 1e-3:
            break
    return slope, intercept
