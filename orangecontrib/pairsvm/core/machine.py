"""The final SVM of one binary problem: fitted on all of its rows, and kept as plain arrays."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from sklearn import config_context
from sklearn.svm import SVC

from . import solver
from .kernels import KERNELS, Setting, weighted_kernel_sums
from .merging import merge_equal_rows

# SVC knows the Laplacian kernel only as a matrix of all rows by all rows.
MOST_ROWS_FOR_MATRIX = 2000
MAX_STEPS = 2_000_000
# SVC draws a seed that it has no use for here; this spares the global generator.
_UNUSED_RANDOM = np.random.RandomState(0)


@dataclass(frozen=True)
class Machine:
    kernel: str
    C: float
    gamma: float
    columns: np.ndarray
    support_vectors: np.ndarray  # standardised; float32, columns by vectors
    coefficients: np.ndarray
    bias: float
    converged: bool

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """Decision values of standardised rows: positive for the first side."""
        rows = np.ascontiguousarray(scores[:, self.columns])
        return self.bias + weighted_kernel_sums(
            KERNELS[self.kernel], self.gamma, rows, self.support_vectors, self.coefficients
        )


def fit_machine(
    table: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    signs: np.ndarray,
    weights: np.ndarray,
    setting: Setting,
    check: Callable[[], None],
) -> Machine:
    """`table` is columns by rows. `signs` and `weights` belong to `rows`."""
    points, signs, point_of = merge_equal_rows(table, columns, rows, signs.astype(np.float32))
    weights = np.bincount(point_of, weights)
    points, signs = points[:, : len(weights)].copy(), signs[: len(weights)].astype(int)
    gamma = setting.gamma_for(len(columns))
    if not len(columns) or (setting.kernel == "laplacian" and len(signs) > MOST_ROWS_FOR_MATRIX):
        solution = _with_solver(points, signs, setting.C * weights, setting.kernel, gamma, check)
    else:
        solution = _with_svc(points, signs, setting.C * weights, setting.kernel, gamma)
    coefficients, bias, converged = solution
    support = np.flatnonzero(coefficients)
    vectors = np.ascontiguousarray(points[:, support])
    return Machine(
        setting.kernel, setting.C, gamma, columns, vectors, coefficients[support], bias, converged
    )


def _with_svc(
    points: np.ndarray, signs: np.ndarray, bounds: np.ndarray, kernel: str, gamma: float
) -> tuple[np.ndarray, float, bool]:
    rows = points.T.astype(float, order="C")
    if kernel == "laplacian":
        kernel, rows = "precomputed", cdist(rows, rows, "cityblock")
        np.exp(np.multiply(rows, -gamma, out=rows), out=rows)
    # SVC's checks take longer than a small fit, so it gets as little as possible to check.
    cost, weights = (bounds[0], None) if np.ptp(bounds) == 0 else (1.0, bounds)
    svc = SVC(
        C=cost,
        kernel=kernel,
        gamma=gamma,
        max_iter=MAX_STEPS,
        cache_size=100,
        random_state=_UNUSED_RANDOM,
    )
    with config_context(assume_finite=True, skip_parameter_validation=True):
        svc.fit(rows, signs, sample_weight=weights)
    coefficients = np.zeros(len(signs))
    coefficients[svc.support_] = svc.dual_coef_[0]
    return coefficients, float(svc.intercept_[0]), bool(svc.fit_status_ == 0)


def _with_solver(
    points: np.ndarray,
    signs: np.ndarray,
    bounds: np.ndarray,
    kernel: str,
    gamma: float,
    check: Callable[[], None],
) -> tuple[np.ndarray, float, bool]:
    cache = solver.new_cache(KERNELS[kernel], gamma, points, solver.cache_buffer())
    dual = solver.new_dual(signs.astype(np.float32))
    solver.set_bounds(cache, dual, bounds)
    steps_between_checks, converged = 2000, False
    for _ in range(0, MAX_STEPS, steps_between_checks):
        check()
        if converged := solver.optimise(cache, dual, solver.TOLERANCE, steps_between_checks):
            break
    return dual.coefficients, solver.bias(dual), converged
