"""Figures against scikit-learn and scipy, and their intervals against a known truth."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import binomtest, norm
from sklearn import metrics

from orangecontrib.pairsvm.core.validation.figures import Validation

NAMES = ["a", "b", "c", "d"]


def answers(seed, rows=120):
    random, y = np.random.default_rng(seed), np.arange(rows) % 4
    # Rounded, for ties; and in float32, as a validation keeps them.
    scores = (random.normal(size=(rows, 4)) + 1.5 * np.eye(4)[y]).round()
    return y, softmax(scores, axis=1).astype(np.float32), random.uniform(0.5, 3, rows)


@settings(max_examples=20)
@given(st.integers(0, 999), st.booleans())
def test_figures_are_those_of_scikit_learn(seed, weighted):
    y, probabilities, weights = answers(seed)
    weights, predicted = weights if weighted else np.ones(len(y)), probabilities.argmax(axis=1)
    ours = Validation.of(NAMES, y, probabilities, weights=weights)
    by = {"y_true": y, "y_pred": predicted, "sample_weight": weights}
    precision, recall, *_ = metrics.precision_recall_fscore_support(**by)
    assert ours.accuracy.value == pytest.approx(metrics.accuracy_score(**by))
    assert ours.balanced_accuracy.value == pytest.approx(metrics.balanced_accuracy_score(**by))
    np.testing.assert_allclose([ours.recall[name].value for name in NAMES], recall)
    np.testing.assert_allclose([ours.precision[name].value for name in NAMES], precision)
    np.testing.assert_array_equal(ours.confusion, metrics.confusion_matrix(y, predicted))

    own = y < 3
    ratio = probabilities[own, 1] / probabilities[own][:, [0, 2]].sum(axis=1, dtype=float)
    area = metrics.roc_auc_score(y[own] == 1, ratio, sample_weight=weights[own])
    pair, side = ours.between([1], [0, 2]), np.array([1, 0, 1, 2])
    by = {"y_true": side[y[own]], "y_pred": side[predicted[own]], "sample_weight": weights[own]}
    assert pair.auc.value == pytest.approx(area, abs=2e-3)
    assert pair.accuracy.value == pytest.approx(metrics.accuracy_score(**by))
    assert pair.f1 == pytest.approx(metrics.f1_score(**by, labels=[0, 1], average="macro"))
    counts = metrics.confusion_matrix(by["y_true"], by["y_pred"], labels=range(3))
    np.testing.assert_array_equal(pair.counts, counts[:2])


def test_a_share_has_wilsons_interval():
    y, probabilities, _ = answers(0)
    ours = Validation.of(NAMES, y, probabilities)
    expected = binomtest(int(ours.confusion.trace()), len(y)).proportion_ci(method="wilson")
    np.testing.assert_allclose(ours.accuracy[1:], expected, atol=1e-6)


def test_testing_a_row_again_adds_no_certainty():
    y, probabilities, _ = answers(1)
    again = np.tile(np.arange(len(y)), 10)
    once = Validation.of(NAMES, y, probabilities)
    often = Validation.of(NAMES, y[again], probabilities[again], units=again)
    np.testing.assert_allclose(often.accuracy, once.accuracy)
    np.testing.assert_allclose(often.precision["b"], once.precision["b"])
    np.testing.assert_allclose(often.separation["a", "c"], once.separation["a", "c"])
    assert often.class_units == once.class_units == dict.fromkeys(NAMES, 30)


def test_a_third_class_does_not_move_separation():
    y, probabilities, _ = answers(2)
    taken = probabilities * np.float32([1 / 64, 1 / 64, 1, 1])
    before, after = (Validation.of(NAMES, y, each) for each in (probabilities, taken))
    assert after.recall["a"].value < 0.1 < before.recall["a"].value
    np.testing.assert_allclose(after.separation["a", "b"], before.separation["a", "b"], atol=0.01)


def test_what_cannot_be_told_is_unknown():
    """A model of certainties, a class of one row, one without rows, and a row of no class."""
    y, predicted = [0, 0, 1, 1, 2, -1], [0, 0, 1, -1, 0, 1]
    ours = Validation.of(NAMES, y, np.eye(4)[[0, 0, 1, 1, 0, 1]], predicted)
    assert ours.accuracy.value == 0.6
    assert ours.balanced_accuracy.value == 0.5
    assert 0 < ours.separation["a", "b"].low < ours.separation["a", "b"].value == 1
    unknown = ours.precision["c"], ours.recall["d"], ours.separation["a", "c"]
    assert np.isnan([*unknown, ours.separation["a", "d"]]).all()


@pytest.mark.parametrize(
    ("sizes", "shift", "repeats"),
    [((20, 20), 0, 1), ((20, 20), 1.5, 1), ((200, 8), 2, 1), ((15, 15), 0, 6), ((15, 15), 1.5, 6)],
    ids=["noise", "signal", "a rare class", "groups of noise", "groups"],
)
def test_intervals_hold_the_truth(sizes, shift, repeats):
    random, held, tables = np.random.default_rng(0), np.zeros(5), 300
    recall, share = norm.cdf(shift / 2), sizes[1] / sum(sizes)
    precision = share * recall / (share * recall + (1 - share) * (1 - recall))
    truth = [norm.cdf(shift / 2**0.5), recall, recall, recall, precision]
    for _ in range(tables):
        units = np.arange(sum(sizes)).repeat(random.integers(1, repeats + 1, sum(sizes)))
        y = (units >= sizes[0]).astype(int)
        scores = 0.96 * random.normal(size=sum(sizes))[units] + 0.28 * random.normal(size=len(y))
        probabilities = softmax(np.c_[0 * y, scores + shift * (y - 0.5)], axis=1)
        ours = Validation.of(NAMES[:2], y, probabilities, units=units)
        figures = ours.separation["a", "b"], ours.accuracy, ours.balanced_accuracy
        _, low, high = np.transpose([*figures, ours.recall["b"], ours.precision["b"]])
        held += (low <= truth) & (truth <= high)
    assert (held / tables >= 0.92).all()
    assert held[1] / tables < 0.995  # and not by being wide


@pytest.mark.parametrize(("subjects", "repeats"), [(40, 1), (40, 8)])
def test_cross_validated_intervals_hold_what_the_final_model_does(subjects, repeats):
    random, held, tables = np.random.default_rng(0), np.zeros(3), 400
    units = np.arange(subjects).repeat(repeats)
    y, fold, shift = units % 2, units // 2 % 5, np.eye(10)[0]

    def nearest_mean(X, y):
        first, second = X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)
        return second - first, (first + second) / 2

    for _ in range(tables):
        X = 0.96 * random.normal(size=(subjects, 10))[units] + np.outer(y, shift)
        X, scores = X + 0.28 * random.normal(size=X.shape), np.zeros(len(y))
        for tested in fold == np.arange(5)[:, None]:
            direction, middle = nearest_mean(X[~tested], y[~tested])
            scores[tested] = (X[tested] - middle) @ direction
        direction, middle = nearest_mean(X, y)
        margins = np.array([middle, shift - middle]) @ direction / np.linalg.norm(direction)
        truth = norm.cdf(margins.sum() / 2**0.5), norm.cdf(margins).mean(), norm.cdf(margins[1])
        ours = Validation.of(NAMES[:2], y, softmax(np.c_[0 * y, scores], axis=1), units=units)
        ours = ours.in_folds(5)
        _, low, high = np.transpose([ours.separation["a", "b"], ours.accuracy, ours.recall["b"]])
        held += (low <= truth) & (truth <= high)
    assert (held / tables >= 0.92).all()
