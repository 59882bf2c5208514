"""The compiled solver against scikit-learn's SVC."""

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedKFold

from orangecontrib.pairsvm.core import PerPairSFSClassifier, machine, solver, validation
from orangecontrib.pairsvm.core.kernels import KERNELS as KINDS
from orangecontrib.pairsvm.core.kernels import Setting, weighted_kernel_sums
from orangecontrib.pairsvm.core.sampling import Sampler

from .helpers import KERNELS, blobs, svc_decisions, svc_out_of_fold


def problem(seed, weighted, rows=150):
    X, y = blobs(seed, rows, features=1 + seed % 5, classes=2, shift=0.7)
    if seed % 2:
        X = X.round()  # many equal rows, which the solver merges
    weights = np.random.default_rng(seed).uniform(0.1, 3, rows) if weighted else np.ones(rows)
    return X.astype(np.float32), y, weights


def validate(X, y, weights, setting, cv, criterion="margin", **options):
    sample = Sampler(y, weights, cv, 10**6, np.random.RandomState(0)).sample(np.array([-1, 1]))
    columns, chosen = np.ascontiguousarray(X.T), np.arange(X.shape[1])
    return validation.cross_validate(columns, chosen, sample, setting, criterion, **options)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kernel", KERNELS)
def test_out_of_fold_decisions_agree_with_svc(kernel, weighted, seed):
    X, y, weights = problem(seed, weighted)
    C, gamma, cv = [0.5, 10.0, 3.0][seed % 3], [0.1, 1.0][seed // 3], StratifiedKFold(5)
    ours = validate(X, y, weights, Setting(kernel, C, gamma, False), cv)
    expected = svc_out_of_fold(kernel, C, gamma, X, y, weights, cv.split(X, y))
    np.testing.assert_allclose(ours.decisions.sum(axis=0), expected, atol=0.02)
    hinge = np.average(np.maximum(0, 1 - (2 * y - 1) * expected), weights=weights)
    assert ours.loss == pytest.approx(hinge, abs=2e-3)
    assert ours.row_losses.sum() == pytest.approx(ours.loss)
    assert ours.converged


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_cache_too_small_for_the_kernel_changes_nothing(kernel, monkeypatch):
    arguments = *problem(2, True, rows=300), Setting(kernel, 10.0, 0.5, False), 5
    roomy = validate(*arguments)
    monkeypatch.setattr(validation, "cache_buffer", lambda: np.empty(10 * 304, np.float32))
    np.testing.assert_array_equal(validate(*arguments).decisions, roomy.decisions)


def test_giving_up_happens_only_above_the_limit():
    arguments = *problem(2, False), Setting("rbf", 10.0, 0.5, False), 5
    whole = validate(*arguments)
    assert validate(*arguments, give_up_above=whole.loss).loss == whole.loss
    early = validate(*arguments, give_up_above=whole.loss / 10)
    assert early.loss > whole.loss / 10
    assert not early.decisions[-1].any()


def test_a_fold_trained_on_one_side_answers_that_side():
    X, y = np.arange(10, dtype=np.float32)[:, None], np.array([1] + [0] * 9)
    result = validate(X, y, np.ones(10), Setting("rbf", 10.0, 1.0, False), 5)
    assert result.decisions[0, 0] == pytest.approx(-1)
    assert result.loss < 1


@pytest.mark.parametrize("kernel", ["rbf", "laplacian"])
def test_the_polynomial_exponential_is_exact_to_float32(kernel):
    x = np.linspace(0, 6, 4001, dtype=np.float32)[:, None]
    ours = weighted_kernel_sums(KINDS[kernel], 1.0, x, np.zeros((1, 1), np.float32), np.ones(1))
    exact = np.exp(-(x[:, 0].astype(float) ** (2 if kernel == "rbf" else 1)))
    np.testing.assert_allclose(ours, exact, rtol=1e-5, atol=1e-9)


def test_a_large_laplacian_machine_agrees_with_svc_without_its_matrix(monkeypatch):
    X, y, weights = problem(4, True, rows=500)
    monkeypatch.setattr(machine, "MOST_ROWS_FOR_MATRIX", 100)
    monkeypatch.delattr(machine, "cdist")
    monkeypatch.setattr(solver, "cache_buffer", lambda: np.empty(50 * 500, np.float32))
    setting, points = Setting("laplacian", 10.0, 0.3, False), np.ascontiguousarray(X.T)
    columns, rows = np.arange(5), np.arange(500)
    ours = machine.fit_machine(points, columns, rows, 2 * y - 1, weights, setting, lambda: None)
    expected = svc_decisions("laplacian", 10, 0.3, X, y, weights, X + 0.1)
    np.testing.assert_allclose(ours.decide(X + np.float32(0.1)), expected, atol=0.01)


@pytest.mark.parametrize("module", [validation, machine])
def test_a_solve_that_hits_its_cap_is_reported(module, monkeypatch):
    monkeypatch.setattr(module, "MAX_STEPS", 3)
    with pytest.warns(ConvergenceWarning, match="step limit"):
        classifier = PerPairSFSClassifier(kernel="rbf").fit(*blobs(shift=0.3))
    assert not classifier.ensemble_.problems[0].converged
