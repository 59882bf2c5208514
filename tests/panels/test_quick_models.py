"""The closed forms, against leaving rows out by brute force."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge as Reference
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from orangecontrib.pairsvm.core.data.rows import Rows
from orangecontrib.pairsvm.panels.quick_models import KERNEL_RIDGE, KernelRidge, QuickDiscriminant
from tests.helpers.data import blobs

GROUPS = [None, np.arange(60) % 27, np.arange(60) // 7]


def rows_of(X, y, groups=None):
    return Rows.of(X.astype(np.float32), y, np.ones(len(y)), groups)


def left_out(model, X, y, groups, **how):
    groups = np.arange(len(X)) if groups is None else groups
    return cross_val_predict(model, X, y, groups=groups, cv=LeaveOneGroupOut(), **how)


@pytest.mark.parametrize("groups", GROUPS, ids=["rows", "within classes", "across classes"])
def test_kernel_ridge_answers_as_if_refitted_without_the_group(groups):
    X, y = blobs(rows=60)
    reference = Reference(alpha=KERNEL_RIDGE, kernel="rbf", gamma=1 / (2 * X.var(axis=0).sum()))
    expected = left_out(reference, X, np.eye(3)[y] - 1 / 3, groups) + 1 / 3
    scores = KernelRidge(rows_of(X, y, groups)).scores(np.arange(4)[None])[0]
    np.testing.assert_allclose(scores.T, expected, atol=1e-4)


def test_the_discriminant_follows_scikit_learns_left_out_log_odds():
    X, y = blobs(rows=120, shift=0.7)
    X[:, 1] += X[:, 0]
    expected = left_out(LinearDiscriminantAnalysis(), X, y, None, method="decision_function")
    scores = QuickDiscriminant(rows_of(X, y)).scores(np.arange(4)[None])[0]
    assert np.corrcoef(scores[0] - scores[1], expected[:, 0] - expected[:, 1])[0, 1] > 0.98


@pytest.mark.parametrize("model", [QuickDiscriminant, KernelRidge])
def test_recognising_a_subject_earns_nothing(model):
    random, subjects = np.random.default_rng(0), np.arange(96) // 8
    X = random.normal(size=(12, 20))[subjects] + 0.1 * random.normal(size=(96, 20))
    by_row, by_subject = (
        model(rows_of(X, subjects % 2, groups)).losses(np.arange(20)[None])[0]
        for groups in (None, subjects)
    )
    assert by_row < 0.4 < 0.6 < by_subject  # guessing has 0.69


@pytest.mark.parametrize("model", [QuickDiscriminant, KernelRidge])
def test_panels_scored_together_lose_what_they_lose_alone(model):
    scored, panels = (
        model(rows_of(*blobs(), np.arange(90) // 2)),
        np.array([[0, 1], [3, 2], [1, 3]]),
    )
    alone = [scored.losses(panel[None])[0] for panel in panels]
    np.testing.assert_allclose(scored.losses(panels), alone, rtol=1e-5)


def test_separations_are_the_pairs_areas_under_the_curve():
    X, y = blobs(rows=62, shift=0.5)
    model = QuickDiscriminant(rows_of(X, y))
    scores, areas = model.scores(np.arange(4)[None])[0], model.aucs(np.arange(4))
    for first, second in ((0, 1), (2, 0), (1, 2)):
        rows = np.isin(y, [first, second])
        expected = roc_auc_score(y[rows] == first, (scores[first] - scores[second])[rows])
        assert areas[first, second] == pytest.approx(expected)
