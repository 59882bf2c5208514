"""Models for other shares and costs, against populations whose truth is known."""

import pickle
from functools import cache

import numpy as np
import pytest
from scipy.special import softmax

from orangecontrib.pairsvm.core.validation.figures import Validation
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.data import table

NAMES, CENTRES = ["a", "b", "c"], 1.8 * np.eye(3)
TRAINING, NEW, COSTS = np.array([0.2, 0.3, 0.5]), np.array([0.75, 0.2, 0.05]), np.array([1, 2, 10])


def named(values):
    return dict(zip(NAMES, values, strict=True))


def drawn(random, rows, shares):
    y = random.choice(3, rows, p=shares)
    return CENTRES[y] + random.normal(size=(rows, 3)), y


def true_chances(X, shares):
    return softmax(np.log(shares) - np.nansum((X[:, None] - CENTRES) ** 2, axis=2) / 2, axis=1)


@cache
def trained(class_weight=None):
    data = table(*drawn(np.random.default_rng(0), 900, TRAINING), classes=NAMES)
    return PerPairSFSLearner(kernel="linear", C=1.0, class_weight=class_weight).validated(data)


@cache
def new_rows(gaps=False):
    random = np.random.default_rng(1)
    X, y = drawn(random, 3000 if gaps else 10000, NEW)
    if gaps:
        X[np.arange(len(X)), random.integers(3, size=len(X))] = np.nan
    return table(X, y, classes=NAMES)


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_probabilities_are_the_true_chances_in_the_new_population(class_weight, gaps):
    model, data = trained(class_weight), new_rows(gaps)
    truth = true_chances(data.X, NEW)
    before, after = (m(data, m.Probs) for m in (model, model.adjusted(named(NEW), named(COSTS))))
    assert np.abs(after - truth).mean() < 0.03 < 0.08 < np.abs(before - truth).mean()
    np.testing.assert_allclose(after.mean(axis=0), NEW, atol=0.025)
    for low in 0, 1 / 3, 2 / 3:
        among = (low <= after) & (after <= low + 1 / 3)
        assert abs((np.eye(3)[data.Y.astype(int)] - after)[among].mean()) < 0.04


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_the_expected_figures_are_those_of_many_new_rows(class_weight):
    model, data = trained(class_weight).adjusted(named(NEW), named(COSTS)), new_rows()
    answers, expected = model(data), model.validation
    right = answers == data.Y
    assert expected.accuracy.value == pytest.approx(right.mean(), abs=0.05)
    for k, name in enumerate(NAMES):
        assert expected.recall[name].value == pytest.approx(right[k == data.Y].mean(), abs=0.07)
        assert expected.precision[name].value == pytest.approx(right[answers == k].mean(), abs=0.1)


def figures(test):
    return np.array([test.accuracy, *test.recall.values(), *test.precision.values()])


def coverage(shares, costs):
    """Of the accuracy's, the recalls' and the precisions' intervals, over many small tests."""
    random, held = np.random.default_rng(2), []
    X, y = drawn(random, 400_000, shares)
    answers = (true_chances(X, shares) * costs).argmax(axis=1)
    among = [y >= 0, *(y == k for k in range(3)), *(answers == k for k in range(3))]
    truth = np.array([(answers == y)[rows].mean() for rows in among])
    for _ in range(400):
        X, y = drawn(random, 200, TRAINING)
        test = Validation.of(NAMES, y, true_chances(X, TRAINING))
        _, low, high = figures(test.adjusted(shares / TRAINING, shares, costs)).T
        held.append(np.where(np.isnan(low), np.nan, (low <= truth) & (truth <= high)))
    return np.nanmean(held, axis=0)


POPULATIONS = [(NEW, COSTS), (NEW, np.ones(3)), (np.array([0.97, 0.02, 0.01]), np.array([1, 5, 5]))]


@pytest.mark.parametrize(("shares", "costs"), POPULATIONS)
def test_the_intervals_of_accuracy_and_recall_hold(shares, costs):
    assert coverage(shares, costs)[:4].min() > 0.9


def test_the_intervals_of_precision_hold():
    assert min(coverage(*population)[4:].min() for population in POPULATIONS) > 0.9


def test_costs_lower_the_cost_to_near_the_least_possible():
    model, data = trained(), new_rows()

    def cost(answers):
        return (COSTS[data.Y.astype(int)] * (answers != data.Y)).mean()

    least = cost((true_chances(data.X, NEW) * COSTS).argmax(axis=1))
    with_costs = cost(model.adjusted(named(NEW), named(COSTS))(data))
    assert with_costs < 1.06 * least
    assert with_costs < 0.9 * min(cost(model(data)), cost(model.adjusted(named(NEW))(data)))


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_the_promise_holds_for_each_class(class_weight, gaps):
    data = new_rows(gaps)
    lists = trained(class_weight).adjusted(named(NEW), named(COSTS)).plausible(data, 0.9)
    for k, name in enumerate(NAMES):
        assert np.mean([name in lists[row] for row in np.flatnonzero(k == data.Y)]) > 0.85
    assert np.mean([len(each) for each in lists]) < (2.6 if gaps else 1.6)


def test_saved_or_adjusted_in_steps_it_answers_the_same_and_the_original_is_untouched():
    model, data = trained("balanced"), new_rows(gaps=True)[:200]
    original = model(data, model.Probs), figures(model.validation)
    once = model.adjusted(named(NEW), named(COSTS))
    in_steps = model.adjusted({"a": 0}, named(COSTS)).adjusted(named(NEW))
    for other in pickle.loads(pickle.dumps(once)), in_steps:
        np.testing.assert_array_equal(other(data), once(data))
        np.testing.assert_allclose(other(data, other.Probs), once(data, once.Probs), atol=1e-6)
        np.testing.assert_allclose(figures(other.validation), figures(once.validation), atol=1e-6)
        assert other.plausible(data) == once.plausible(data)
    np.testing.assert_array_equal(model(data, model.Probs), original[0])
    np.testing.assert_array_equal(figures(model.validation), original[1])


def test_classes_without_a_share_divide_the_rest_as_before():
    model = trained()
    a, b, c = model.adjusted({"c": 0.02}).shares
    assert (a + b, c, a / b) == pytest.approx((0.98, 0.02, model.shares[0] / model.shares[1]))
    np.testing.assert_allclose(model.adjusted(named(100 * NEW)).shares, NEW)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"shares": {"d": 0.1}}, "'d'"),
        ({"shares": {"a": 2}}, "0.02"),
        ({"shares": {"a": np.nan}}, "share of 'a'"),
        ({"costs": {"a": -1}}, "cost of 'a'"),
        ({"costs": named([0, 0, 0])}, "Every cost"),
    ],
)
def test_impossible_numbers_are_refused(keywords, cause):
    with pytest.raises(ValueError, match=cause):
        trained().adjusted(**keywords)


def test_at_the_tested_shares_every_figure_and_interval_stays():
    for rows in range(40, 60):  # rounding makes the weights unequal at some sizes only
        X, y = drawn(np.random.default_rng(rows), rows, TRAINING)
        test = Validation.of(NAMES, y, true_chances(X, TRAINING))
        same = test.adjusted(np.ones(3), np.bincount(y) / rows, np.ones(3))
        np.testing.assert_allclose(figures(same), figures(test), atol=1e-6)
