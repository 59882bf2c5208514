"""The SVMs take a far-out value as the edge of the training range. Only a code is unknown."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_wine

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.core.data.scaling import robust_scaling
from tests.helpers.data import blobs, load
from tests.helpers.saved import SAVED


def fit(X, y):
    return PerPairSFSClassifier().fit(X, y)


def beside_noise(column):
    return np.c_[column, np.random.default_rng(0).normal(size=(len(column), 3))]


def with_first(X, value):
    return np.c_[np.full(len(X), value), X[:, 1:]]


def glucose():
    random = np.random.default_rng(1)
    levels = np.r_[random.normal(90, 10, 300), random.normal(150, 20, 100).clip(max=201)]
    return beside_noise(levels.round()), np.repeat([0, 1], [300, 100])


def test_a_very_sick_patient_is_not_called_healthy():
    X, y = glucose()
    assert fit(X, y).predict_proba(with_first(X, 450))[:, 1].min() > 0.9


def test_a_word_that_comes_twice_speaks_as_one_that_comes_once():
    spam = np.arange(300) % 10 < 3
    X = beside_noise(spam)
    assert fit(X, spam).predict(with_first(X, 2)).all()


def test_later_days_belong_to_the_last_period():
    X, y = beside_noise(np.arange(200)), np.repeat(["old", "new"], [140, 60])
    assert set(fit(X, y).predict(beside_noise(np.arange(350, 400)))) == {"new"}


@settings(max_examples=25)
@given(st.integers(0, 999), st.sampled_from([1e-3, 1, 50]), st.sampled_from([-1, 1]), st.booleans())
def test_moving_a_value_further_out_takes_nothing_back(seed, unit, side, whole_numbers):
    X, y = blobs(seed, rows=60)
    X = unit * (np.exp(X).round() if whole_numbers else X)
    classifier, edge = PerPairSFSClassifier(kernel="rbf").fit(X, y), side * (side * X[:, 0]).max()
    at_the_edge = classifier.predict_proba(with_first(X, edge))
    for step in (0.5, 3, 40, 1e4, 1e30):
        further = classifier.predict_proba(with_first(X, edge + side * step * unit))
        np.testing.assert_array_equal(further, at_the_edge)


@pytest.mark.parametrize(
    ("least", "most", "codes", "measurements"),
    [
        (1, 5, [99, -99, 999, 9999, 999.9, -999.99, 999999999], [6, 9, -1, 98, 100, 1000, 1e30]),
        (100, 900, [-999, -99, 9999], [999, 99, 5000, -998]),
        (1012, 1018, [-999, 9999, 99], [999]),
        (97, 98, [999], [99, 99.9]),
        (0, 50_000, [-999, -99, 999_999], [999, 9999, 50_999, -50]),
        (-5000, 5000, [-99_999], [-999, -9999]),
    ],
)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_code_is_all_nines_and_far_out(least, most, codes, measurements, dtype):
    scaling = robust_scaling(np.linspace(least, most, 200)[:, None], np.ones(1, bool))
    codes = [code for code in codes if code < 1e7 or dtype is np.float64]
    assert scaling.unknown(np.array(codes, dtype)[:, None]).all()
    assert not scaling.unknown(np.array(measurements, dtype)[:, None]).any()


@settings(max_examples=10)
@given(st.integers(0, 999), st.sampled_from([-999, -99, 99999]), st.sampled_from([0.01, 0.1, 0.4]))
def test_codes_in_training_rows_are_as_empty_cells(seed, code, share):
    X, y = load_wine(return_X_y=True)
    gaps = np.random.default_rng(seed).random(X.shape) < share
    coded, empty = np.where(gaps, code, X), np.where(gaps, np.nan, X)
    np.testing.assert_array_equal(
        fit(coded[::2], y[::2]).predict_proba(coded), fit(empty[::2], y[::2]).predict_proba(empty)
    )
    assert not np.isnan(coded).any()


@settings(max_examples=10)
@given(st.integers(0, 999), st.sampled_from([99, 999, -999]))
def test_a_code_that_marks_a_class_stays_a_value(seed, never):
    """Days since the last visit, which tell the other two classes apart."""
    random, y = np.random.default_rng(seed), np.arange(390) % 3
    X = beside_noise(np.where(y == 2, never, 15 * y + random.integers(10, size=390)))
    classifier = fit(X[:90], y[:90])
    assert classifier.score(X[90:], y[90:]) > 0.98
    assert np.mean(classifier.predict(with_first(X, 1.5 * never)) == 2) > 0.98
    assert np.mean(classifier.predict(with_first(X, 0.9 * never)) == 2) > 0.98
    assert np.mean(classifier.predict(with_first(X, 27)) == 1) > 0.98


def test_a_saved_model_of_format_2_follows_the_same_rule():
    ensemble, X = (
        pickle.loads((SAVED / "format2-glass.pkcls").read_bytes()).ensemble,
        load("glass").X,
    )
    edge, far, code, empty = (
        ensemble.probabilities(np.where(np.arange(9) == 3, value, X))
        for value in (X[:, 3].max(), 450, 999, np.nan)
    )
    np.testing.assert_array_equal(far, edge)
    np.testing.assert_array_equal(code, empty)
    assert not np.allclose(edge, empty, atol=0.1)
