"""Fit the sigmoid that turns a machine's decision values into probabilities."""

import numpy as np
from scipy.special import expit

from .sampling import Sample

# Slope and intercept before any evidence: 95% sure on the margin, undecided on the boundary.
# Under a weak normal prior around them, a few rows cannot give a wild sigmoid.
PRIOR = np.array([3.0, 0.0])
PRECISION = np.array([0.1, 1.0])
LEAST_SLOPE = 0.05


def calibrate(sample: Sample, decisions: np.ndarray) -> tuple[float, float]:
    """The most probable slope and intercept, given out-of-fold decision values."""
    first = sample.signs > 0
    # A fold that trained on one side only says nothing about the machine.
    informed = (sample.trains & first).any(axis=1) & (sample.trains & ~first).any(axis=1)
    folds, rows = np.nonzero(sample.tests & informed[:, None])
    targets, weights = first[rows], sample.weights[rows]
    if targets.all() or not targets.any():
        return float(PRIOR[0]), float(PRIOR[1])
    # Heavy or repeated rows are no more evidence than their effective number.
    by_row = np.bincount(rows, weights)
    weights = weights * by_row.sum() / (by_row**2).sum()
    inputs = np.column_stack([decisions[folds, rows], np.ones(len(rows))])

    def cost(line: np.ndarray) -> float:
        surprise = np.logaddexp(0, -sample.signs[rows] * (inputs @ line))
        return weights @ surprise + PRECISION @ (line - PRIOR) ** 2 / 2

    line = np.array([1.0, 0.0])
    for _ in range(50):  # Newton's method, with the step halved until it helps
        chance = expit(inputs @ line)
        gradient = inputs.T @ (weights * (chance - targets)) + PRECISION * (line - PRIOR)
        hessian = (inputs.T * (weights * chance * (1 - chance))) @ inputs + np.diag(PRECISION)
        step = np.linalg.solve(hessian, gradient)
        if line[0] - step[0] < LEAST_SLOPE:
            slope_step = line[0] - LEAST_SLOPE
            step = np.array(
                [slope_step, (gradient[1] - hessian[0, 1] * slope_step) / hessian[1, 1]]
            )
        while np.abs(step).max() > 0.5 and cost(line - step) > cost(line):
            step /= 2
        line -= step
        if np.abs(step).max() < 1e-4:
            break
    return float(line[0]), float(line[1])
