"""The final SVM of a large pair, fitted on all of its rows, a part at a time."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..data.together import row_kinds
from ..workers import Workers
from .cross_validation import fit_sets
from .problems import FitRows, Solving
from .sums import kernel_sums

PART = 2000  # rows that join a part at once; the solver holds the whole kernel of so many
MAX_PARTS = 2000
NARROWING = 10  # of the gap, by each part
VALUES_BETWEEN_CHECKS = 10**8


class Solution(NamedTuple):
    support: np.ndarray  # rows
    coefficients: np.ndarray
    bias: float
    converged: bool


def fit_svm(
    points: np.ndarray,
    signs: np.ndarray,
    bounds: np.ndarray,
    kernel: str,
    gamma: float,
    tolerance: float,
    workers: Workers,
    work: float = 0,
    duality_gap: float = 0,
) -> Solution:
    """`points` is dimensions by rows; `bounds` is C times a row's weight.

    It stops when no row's violation is over `tolerance`, or when the objective is within the
    share `duality_gap` of its optimum. Where classes overlap, the first takes far longer.
    """
    first, kind = row_kinds(np.vstack([points, signs]).T)  # equal rows merge
    points, signs, bounds = points.take(first, axis=1), signs[first], np.bincount(kind, bounds)
    coefficients, gradient = np.zeros(len(signs)), signs.astype(float)
    scales, sums = np.ones((1, 1, len(points))), partial(_sums, kernel, gamma, workers)
    left = 1.0
    for _ in range(MAX_PARTS):
        part, bias, gap = _next_part(signs, bounds, coefficients, gradient)
        # Progress: the gap starts at 2, and narrows by a steady factor.
        before_part, left = left, min(left, np.log(max(gap / tolerance, 1)) / np.log(2 / tolerance))
        workers.advance(work * (before_part - left))
        converged = (
            gap < tolerance
            or _duality_gap(signs, bounds, coefficients, gradient, bias) < duality_gap
        )
        if converged:
            break
        # The other rows stay as they are, and shift the part's targets.
        before, some = coefficients[part], points.take(part, axis=1)
        targets = (gradient[part] + sums(some, some, before)).astype(np.float32)
        ends, every = np.array([0, len(part)]), np.ones((1, len(part)), bool)
        rows = FitRows(points, ends, part, signs[part], bounds[part], every, ~every)
        solving = Solving.of(kernel, gamma, max(tolerance / 2, gap / NARROWING), workers.stop)
        fits = fit_sets(rows, scales, solving, [1.0], start=before[None], targets=targets)
        workers.check()
        coefficients[part] = fits.coefficients[0]
        gradient -= sums(points, some, coefficients[part] - before)
    support = np.flatnonzero(coefficients)
    return Solution(first[support], coefficients[support], bias, converged)


def _duality_gap(
    signs: np.ndarray,
    bounds: np.ndarray,
    coefficients: np.ndarray,
    gradient: np.ndarray,
    bias: float,
) -> float:
    """As a share of the primal objective."""
    penalty = (coefficients * (signs - gradient)).sum() / 2
    primal = penalty + (bounds * (signs * (gradient - bias)).clip(0)).sum()
    return float(1 - ((coefficients * signs).sum() - penalty) / max(primal, 1e-300))


def _next_part(
    signs: np.ndarray, bounds: np.ndarray, coefficients: np.ndarray, gradient: np.ndarray
) -> tuple[np.ndarray, float, float]:
    """The free rows and those that most want to move, the bias, and the gap to the optimum.

    With free rows left out, each part would undo the work of the last one.
    """
    rounding = 1e-9 * bounds
    rising = np.where(coefficients < bounds * (signs > 0) - rounding, gradient, -np.inf)
    falling = np.where(coefficients > -bounds * (signs < 0) + rounding, gradient, np.inf)
    free, top, bottom = rising == falling, float(rising.max()), float(falling.min())
    part, count = free.copy(), min(PART // 2, len(signs) - 1)
    for reluctance in (-rising, falling):
        part[np.argpartition(np.where(free, np.inf, reluctance), count)[: count + 1]] = True
    return np.flatnonzero(part), (top + bottom) / 2, top - bottom


def _sums(
    kernel: str,
    gamma: float,
    workers: Workers,
    points: np.ndarray,
    vectors: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    vectors, weights = vectors.compress(weights != 0, axis=1), weights[weights != 0]
    size = max(1, VALUES_BETWEEN_CHECKS // max(vectors.size, 1))

    def part(start: int) -> np.ndarray:
        return kernel_sums(kernel, gamma, points[:, start : start + size].T, vectors, weights)

    return np.concatenate(workers.map(part, range(0, points.shape[1], size)))
