"""Fit the sigmoid that turns a machine's decision values into probabilities."""

import numpy as np

from .kernels import compiled, compiled_in_place
from .sampling import Sample

# Before any evidence a machine is 95% sure on its margin, and its intercept is standard normal.
# Under this weak prior, a few rows cannot give a wild sigmoid.
PRIOR_SLOPE, SLOPE_PRECISION = 3.0, 0.1
LEAST_SLOPE = 0.05


def calibrate(sample: Sample, decisions: np.ndarray) -> tuple[float, float]:
    """The most probable slope and intercept, given out-of-fold decision values."""
    first = sample.signs > 0
    # A fold that trained on one side only says nothing about the machine.
    informed = (sample.trains & first).any(axis=1) & (sample.trains & ~first).any(axis=1)
    folds, rows = np.nonzero(sample.tests & informed[:, None])
    targets, weights = first[rows], sample.weights[rows]
    if targets.all() or not targets.any():
        return PRIOR_SLOPE, 0.0
    # Heavy or repeated rows are no more evidence than their effective number.
    by_row = np.bincount(rows, weights)
    weights = weights * by_row.sum() / (by_row**2).sum()
    return _newton(decisions[folds, rows], sample.signs[rows], weights)


@compiled
def _newton(decisions: np.ndarray, signs: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Newton's method, with the step halved until it helps."""
    slope, intercept = 1.0, 0.0
    for _ in range(50):
        cost = _cost(decisions, signs, weights, slope, intercept)
        by_slope, by_intercept = SLOPE_PRECISION * (slope - PRIOR_SLOPE), intercept
        slope_slope, mixed, intercept_intercept = SLOPE_PRECISION, 0.0, 1.0
        for k in range(len(signs)):
            miss = 0.5 - 0.5 * np.tanh(signs[k] * (slope * decisions[k] + intercept) / 2)
            pull, bend = -weights[k] * signs[k] * miss, weights[k] * miss * (1 - miss)
            by_slope += pull * decisions[k]
            by_intercept += pull
            slope_slope += bend * decisions[k] * decisions[k]
            mixed += bend * decisions[k]
            intercept_intercept += bend
        slope_step = (by_slope * intercept_intercept - by_intercept * mixed) / (
            slope_slope * intercept_intercept - mixed * mixed
        )
        slope_step = min(slope_step, slope - LEAST_SLOPE)
        intercept_step = (by_intercept - mixed * slope_step) / intercept_intercept
        while abs(slope_step) + abs(intercept_step) > 1e-4 and cost < _cost(
            decisions, signs, weights, slope - slope_step, intercept - intercept_step
        ):
            slope_step, intercept_step = slope_step / 2, intercept_step / 2
        slope, intercept = slope - slope_step, intercept - intercept_step
        if abs(slope_step) + abs(intercept_step) <= 1e-4:
            break
    return slope, intercept


@compiled_in_place
def _cost(
    decisions: np.ndarray, signs: np.ndarray, weights: np.ndarray, slope: float, intercept: float
) -> float:
    """The negative log posterior."""
    total = (SLOPE_PRECISION * (slope - PRIOR_SLOPE) ** 2 + intercept**2) / 2
    for k in range(len(signs)):
        margin = signs[k] * (slope * decisions[k] + intercept)
        total += weights[k] * (max(-margin, 0.0) + np.log1p(np.exp(-abs(margin))))
    return total
