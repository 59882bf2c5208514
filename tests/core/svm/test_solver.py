"""The compiled solver against scikit-learn's SVC."""

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedKFold

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.core.selection import tuning
from orangecontrib.pairsvm.core.svm import final, memory, problems
from orangecontrib.pairsvm.core.svm.cross_validation import fit_sets
from orangecontrib.pairsvm.core.svm.problems import FitRows, Solving
from orangecontrib.pairsvm.core.svm.sums import kernel_sums
from orangecontrib.pairsvm.core.workers import Workers
from tests.helpers.data import KERNELS, blobs, svc_decisions, svc_out_of_fold

CV, GO_ON = StratifiedKFold(5), np.zeros(1, bool)


def problem(seed, weighted=True, rows=150, features=None):
    X, y = blobs(seed, rows, features or 1 + seed % 5, classes=2, shift=0.7)
    if seed % 2:
        X = X.round()  # many equal rows, which the solver merges
    weights = np.random.default_rng(seed).uniform(0.1, 3, rows) if weighted else np.ones(rows)
    return X.astype(np.float32), y, weights


def fit_folds(X, y, weights, kernel, gamma, costs, scales=None, tests=None, **more):
    if tests is None:
        tests = np.array([np.isin(range(len(y)), test) for _, test in CV.split(X, y)])
    points = FitRows(
        X.T.copy(),
        np.array([0, len(y)]),
        np.arange(len(y)),
        np.float32(2 * y - 1),
        weights,
        ~tests,
        tests,
    )
    scales = np.ones((1, X.shape[1])) if scales is None else scales
    return fit_sets(points, scales[None], Solving.of(kernel, gamma, 1e-3, GO_ON), costs, **more)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kernel", KERNELS)
def test_held_out_values_agree_with_svc(kernel, weighted, seed):
    X, y, weights = problem(seed, weighted)
    C, gamma = [0.5, 10.0, 3.0][seed % 3], [0.1, 1.0][seed // 3]
    ours = fit_folds(X, y, weights, kernel, gamma, [C])
    expected = svc_out_of_fold(kernel, C, gamma, X, y, weights, CV.split(X, y))
    np.testing.assert_allclose(ours.values[0, 0], expected, atol=0.02)
    assert ours.converged


@pytest.mark.parametrize("features", [3, 40])
@pytest.mark.parametrize("kernel", ["rbf", "laplacian"])
def test_a_whole_grid_with_each_folds_own_weights_agrees_with_svc(kernel, features):
    X, y, weights = problem(2, features=features)
    scales = np.random.default_rng(0).choice([0, 0.5, 1], (5, features), p=[0.1, 0.5, 0.4])
    least, costs = 0.2 / features, [1, 10, 100]
    ours = fit_folds(X, y, weights, kernel, least, costs, scales, gammas=3).values
    for step, place in np.ndindex(3, 3):
        for own, (a, b) in zip(scales, CV.split(X, y), strict=True):
            svm = kernel, costs[place], least * 3**step
            expected = svc_decisions(*svm, X[a] * own, y[a], weights[a], X[b] * own)
            np.testing.assert_allclose(ours[step, place, b], expected, atol=0.03)


@pytest.mark.parametrize("kernel", KERNELS)
def test_gradients_are_those_of_svcs_decision_function(kernel):
    X, y, weights = problem(2, rows=50)
    fits = fit_folds(
        X, y, weights, kernel, 0.3, [10], tests=np.zeros((1, 50), bool), gradients=True
    )
    vectors = X[fits.coefficients[0] != 0].astype(float)
    rises = [
        [svc_decisions(kernel, 10, 0.3, X, y, weights, vectors + s * step) for s in (1, -1)]
        for step in 1e-4 * np.eye(3)
    ]
    expected = np.square(np.diff(rises, axis=1)).sum(axis=(1, 2))
    ours = fits.gradients[0, 0] / fits.gradients.sum()
    np.testing.assert_allclose(ours, expected / expected.sum(), atol=0.01)


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_cache_too_small_for_the_kernel_changes_nothing(kernel, monkeypatch):
    arguments = *problem(2, rows=300), kernel, 0.5, [10]
    roomy = fit_folds(*arguments)
    monkeypatch.setattr(memory, "CACHE_BYTES", 40 * 320)
    np.testing.assert_array_equal(fit_folds(*arguments).values, roomy.values)


def test_a_fold_trained_on_one_side_answers_that_side():
    X, y = np.arange(10, dtype=np.float32)[:, None], np.array([1] + [0] * 9)
    fits = fit_folds(X, y, np.ones(10), "rbf", 1.0, [10], tests=np.arange(10)[None] < 2)
    assert fits.values[0, 0, 0] == pytest.approx(-1)


@pytest.mark.parametrize("kernel", ["rbf", "laplacian"])
def test_the_polynomial_exponential_is_exact_to_float32(kernel):
    x = np.linspace(0, 6, 4001, dtype=np.float32)[:, None]
    ours = kernel_sums(kernel, 1.0, x, np.zeros((1, 1), np.float32), np.ones(1))
    exact = np.exp(-(x[:, 0].astype(float) ** (2 if kernel == "rbf" else 1)))
    np.testing.assert_allclose(ours, exact, rtol=1e-5, atol=1e-9)


@pytest.mark.parametrize("seed", [3, 4])
@pytest.mark.parametrize("kernel", KERNELS)
def test_a_large_svm_that_is_solved_in_parts_agrees_with_svc(kernel, seed, monkeypatch):
    X, y, weights = problem(seed, rows=600)
    monkeypatch.setattr(final, "PART", 100)
    support, coefficients, bias, converged = final.fit_svm(
        X.T.copy(), np.float32(2 * y - 1), 3 * weights, kernel, 0.3, 1e-3, Workers(2)
    )
    new_X = X + np.float32(0.1)
    ours = bias + kernel_sums(kernel, 0.3, new_X, X[support].T, coefficients)
    np.testing.assert_allclose(ours, svc_decisions(kernel, 3, 0.3, X, y, weights, new_X), atol=0.01)
    assert converged


@pytest.mark.parametrize("seed", [3, 4])
def test_a_large_svm_that_stops_early_is_within_its_duality_gap_of_the_best(seed, monkeypatch):
    X, y, weights = problem(seed, rows=600)
    signs, bounds = np.float32(2 * y - 1), 100 * weights
    monkeypatch.setattr(final, "PART", 100)

    def objective(gap):
        support, coefficients, bias, converged = final.fit_svm(
            X.T.copy(), signs, bounds, "rbf", 0.05, 1e-3, Workers(1), duality_gap=gap
        )
        assert converged
        sums = kernel_sums("rbf", 0.05, X, X[support].T, coefficients)
        return coefficients @ sums[support] / 2 + bounds @ (1 - signs * (sums + bias)).clip(0)

    best = objective(0)
    assert 1.0001 * best < objective(0.05) < best / 0.95


@pytest.mark.parametrize("make", [PerPairSFSClassifier, PerPairSFSClassifier.paper])
def test_a_solve_that_hits_its_cap_is_reported(make, monkeypatch):
    monkeypatch.setattr(problems, "MAX_STEPS", 3)
    with pytest.warns(ConvergenceWarning, match="step limit"):
        classifier = make().fit(*blobs(shift=0.3))
    assert not classifier.ensemble_.pairs[0].converged


def test_a_cap_that_only_tuning_hits_is_reported(monkeypatch):
    choose = tuning.complementary
    monkeypatch.setattr(problems, "MAX_STEPS", 3)
    monkeypatch.setattr(
        tuning, "complementary", lambda *given: monkeypatch.undo() or choose(*given)
    )
    with pytest.warns(ConvergenceWarning, match="step limit"):
        PerPairSFSClassifier().fit(*blobs(shift=0.3))
