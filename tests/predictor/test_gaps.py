"""Gaps against a known truth: classes that are Gaussian, with correlated columns."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import Table
from scipy.special import softmax
from scipy.stats import multivariate_normal

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.predictor.description import Spread
from orangecontrib.pairsvm.predictor.gaps import completed, completions, conditioned
from tests.helpers.data import fitted, load, table

MEANS = np.array([[0, 0, 0, 0], [4, 0, 1, 0], [-4, 1, 0, 0.0]])
COVARIANCE, SHARES = 0.5 * np.eye(4) + 0.5, np.array([0.6, 0.32, 0.08])


def drawn(seed, rows):
    random = np.random.default_rng(seed)
    y = random.choice(3, rows, p=SHARES)
    return MEANS[y] + random.multivariate_normal(np.zeros(4), COVARIANCE, rows), y


@cache
def trained(**keywords):
    return PerPairSFSLearner(n_jobs=1, **keywords).validated(table(*drawn(0, 700)))


def without(X, columns):
    return np.where(np.isin(range(X.shape[1]), columns), np.nan, X)


@pytest.mark.parametrize("noise", [1e-6, 0.3])
@pytest.mark.parametrize("axes", [0, 3, 9])
def test_conditioning_is_the_textbook_one_with_any_number_of_gaps(axes, noise):
    random = np.random.default_rng(0)
    Z, points, loadings = (random.normal(size=(count, 9)) for count in (30, 2, axes))
    unknown = random.permuted(np.arange(9) < np.arange(30)[:, None] % 10, axis=1)
    covariance = loadings.T @ loadings + noise * np.eye(9)
    distances, likeliest = [], []
    for row, gaps in zip(Z, unknown, strict=True):
        apart = (row - points).T[~gaps]
        solved = np.linalg.solve(covariance[np.ix_(~gaps, ~gaps)], apart)
        distances.append((apart * solved).sum(axis=0))
        likeliest.extend(points.T[gaps] + covariance[np.ix_(gaps, ~gaps)] @ solved)
    found = conditioned(Spread(points, None, loadings, noise, None, None), Z, unknown, points)
    np.testing.assert_allclose(found[0], distances, rtol=1e-5, atol=1e-5)
    np.testing.assert_allclose(found[1], likeliest, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("gaps", [[0], [1, 3], [0, 1, 2]], ids=str)
def test_chances_are_those_given_the_known_columns(gaps, class_weight):
    (X, y), known = drawn(1, 600), np.setdiff1d(range(4), gaps)
    given_each = [multivariate_normal(m[known], COVARIANCE[np.ix_(known, known)]) for m in MEANS]
    truth = softmax(np.log(SHARES) + np.transpose([g.logpdf(X[:, known]) for g in given_each]), 1)
    chances = trained(class_weight=class_weight).answers(table(without(X, gaps), y)).chances
    assert np.abs(chances - truth).mean() < 0.035


def test_the_promise_holds_without_the_heaviest_feature_also_for_a_rare_class():
    X, y = drawn(2, 3000)
    listed = trained().plausible(table(without(X, [0]), y))
    found = np.array([f"c{own}" in names for own, names in zip(y, listed, strict=True)])
    assert min(found[y == each].mean() for each in range(3)) >= 0.87


@settings(max_examples=10)
@given(st.integers(0, 999))
def test_a_rows_answer_does_not_depend_on_the_other_rows(seed):
    X = drawn(seed, 12)[0]
    X[np.random.default_rng(seed).random(X.shape) < 0.4] = np.nan
    alone = [trained()(row[None], 1)[0] for row in X]
    np.testing.assert_allclose(trained()(X, 1), alone, atol=1e-6)


def test_categories_are_drawn_whole():
    model, car = fitted("car"), load("car")[::50]
    rows = Table.from_numpy(car.domain, without(car.X, [0, 5]), car.Y)
    predictor = model.ensemble.predictor
    X = model.ensemble.narrowed(model.data_to_model_domain(rows).X)
    own = completed(X, *completions(predictor, X)[:2])
    assert set(np.unique(own)) == {0, 1}
    assert all((own[..., predictor.features == f].sum(axis=2) == 1).all() for f in range(6))


def test_gaps_that_carry_meaning_keep_it():
    def tested_if_ill(seed):
        random, y = np.random.default_rng(seed), np.arange(300) % 2
        X = random.normal(size=(300, 3))
        X[random.random(300) < np.where(y, 0.05, 0.95), 0] = np.nan
        X[:, 0] = np.sign(X[:, 0]) + X[:, 0]  # so that no value is near the mean
        return X, y

    X, y = tested_if_ill(1)
    assert np.mean(PerPairSFSLearner()(table(*tested_if_ill(0)))(X) == y) > 0.9


def test_gaps_at_random_in_training_make_no_answer_too_sure():
    (X, y), (new, actual) = drawn(3, 600), drawn(4, 2000)
    for each in (X, new):
        each[np.random.default_rng(len(each)).random(each.shape) < 0.25] = np.nan
    probabilities = PerPairSFSLearner()(table(X, y))(new, 1)
    right = np.mean(probabilities.argmax(axis=1) == actual)
    assert right > 0.86
    assert right - 0.07 < probabilities.max(axis=1).mean() < right + 0.01


def test_the_feature_to_measure_next_is_the_one_that_decides():
    ensemble = trained().ensemble
    row, whole = ensemble.narrowed(np.array([[np.nan, 0.3, 0.5, np.nan], [1, 1, 1, 1]]))
    turn = ensemble.next_to_measure(row)
    assert turn.feature == 0
    assert turn.probabilities.argmax(axis=1)[[0, -1]].tolist() == [2, 1]
    assert ensemble.next_to_measure(whole) is None
