"""Equal rows that are copies, and those that are not: usual readings, blank rows and counts."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import Table
from sklearn.datasets import load_wine
from sklearn.model_selection import PredefinedSplit

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.core.data.rows import Rows
from orangecontrib.pairsvm.core.data.together import find_copies
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.data import blobs

FEATURES = [(column,) for column in range(4)]
seeds = st.integers(0, 999)


def fit(*rows):
    return PerPairSFSClassifier().fit(*rows)


def aggregated(X, y):
    cells, counts = np.unique(np.c_[X, y], axis=0, return_counts=True)
    return cells[:, :-1], cells[:, -1], counts


@pytest.mark.parametrize("seed", range(8))
def test_many_rows_of_zeros_do_not_spoil_the_others(seed):
    random = np.random.default_rng(seed)
    X = np.abs(random.normal(size=(1400, 4)))
    y = X[:, 0] > 0.7
    X[:200], y[:200] = 0, random.random(200) < 0.5
    classifier = fit(X[:400], y[:400])
    assert classifier.score(X[400:], y[400:]) >= 0.95
    assert classifier.predict_proba(X[:1])[0, 1] == pytest.approx(y[:200].mean(), abs=0.15)


@given(seeds, st.integers(1, 3), st.integers(25, 300), st.booleans(), st.integers(1, 3))
def test_usual_readings_stay_apart_while_copies_beside_them_merge(seed, count, size, mixed, times):
    X, y = blobs(seed)
    usual = np.repeat(np.arange(count), size)[:, None] * np.ones(4)
    theirs = np.random.default_rng(seed).integers(3 if mixed else 1, size=len(usual))
    rows = np.tile(np.r_[X, usual], (times, 1)), np.tile(np.r_[y, theirs], times)
    original = find_copies(*rows, None, FEATURES).reshape(times, -1)
    assert (original[:, :90] == np.arange(90)).all()
    assert len(np.unique(original[:, 90:])) == times * len(usual)


@given(seeds, st.integers(3, 12), st.integers(20, 300))
def test_an_oversampled_class_is_copies(seed, rare, drawn):
    X, y = blobs(seed, rows=200, classes=2)
    y[:rare] = 2
    source = np.r_[0:200, np.arange(drawn) % rare]
    np.testing.assert_array_equal(find_copies(X[source], y[source], None, FEATURES), source)


@settings(max_examples=8)
@given(seeds, st.sampled_from([0.03, 0.3, 0.6]), st.sampled_from([np.nan, -999]))
def test_blank_training_rows_change_nothing(seed, share, blank):
    X, y = load_wine(return_X_y=True)
    X = np.c_[X, np.full(len(X), 2024)]
    kept, spoilt = np.random.default_rng(seed).random(len(X)) > share, X.copy()
    spoilt[~kept, :-1] = blank
    np.testing.assert_array_equal(
        fit(spoilt, y).predict_proba(X), fit(X[kept], y[kept]).predict_proba(X)
    )


def test_blank_rows_that_mark_a_class_are_learnt():
    X, y = blobs(rows=150)
    X[(y == 2) & (np.arange(150) > 30)] = np.nan
    assert fit(X, y).predict_proba(np.full((1, 4), np.nan))[0, 2] > 0.7


def test_a_splitter_keeps_its_row_numbers_beside_blank_rows():
    X, y = blobs(shift=0.7)
    fold, kept = np.arange(90) // 30, np.arange(90) % 7 > 0
    blanked, absent = (
        PerPairSFSClassifier(cv=PredefinedSplit(fold[rows])).fit(given[rows], y[rows])
        for given, rows in ((np.where(kept[:, None], X, np.nan), slice(None)), (X, kept))
    )
    np.testing.assert_array_equal(blanked.predict_proba(X), absent.predict_proba(X))


@pytest.mark.parametrize("unit", [1, 1 / 2201, 3.7, 10**6], ids=str)
def test_titanic_as_counts_scores_as_the_full_table(unit):
    titanic = Table("titanic")
    X, y, counts = aggregated(titanic.X, titanic.Y)
    model = PerPairSFSLearner(n_jobs=1)(Table.from_numpy(titanic.domain, X, y, W=counts * unit))
    assert np.mean(model(titanic) == titanic.Y) >= 0.78


@settings(max_examples=10)
@given(seeds, st.integers(2, 5), st.integers(1, 3), st.booleans())
def test_counts_give_the_model_of_the_rows_that_they_count(seed, levels, width, by_chance):
    random = np.random.default_rng(seed)
    X = random.integers(levels, size=(300, width)).astype(float)
    y = X[:, 0] - (levels - 1) / 2 + by_chance * random.logistic(size=300) > 0
    cells, classes, counts = aggregated(X, y)
    written_out = fit(cells.repeat(counts, axis=0), classes.repeat(counts))
    counted = fit(cells, classes, counts)
    assert bool(counted.guesses_.counts) == by_chance  # without chance, the rows are no trials
    if by_chance:
        np.testing.assert_array_equal(
            *(each.predict_proba(cells) for each in (counted, written_out))
        )
    assert counted.score(X, y) > (np.bincount(y).max() / 300 - 0.02 if by_chance else 0.9)


@settings(max_examples=8)
@given(seeds, st.integers(4, 12), st.booleans())
def test_a_few_conditions_with_many_trials_each_are_learnt(seed, conditions, as_counts):
    random, kind = np.random.default_rng(seed), np.arange(conditions).repeat(40)
    X, usual = random.normal(size=(conditions, 3))[kind], kind % 2 == 0
    y = usual ^ (random.random(len(X)) < 0.15)
    assert fit(*(aggregated(X, y) if as_counts else (X, y))).score(X, usual) > 0.9


@given(seeds, st.sampled_from([0.37, 1]))
def test_weights_of_measured_rows_do_not_let_them_vouch_for_themselves(seed, unit):
    weights = unit * np.random.default_rng(seed).integers(1, 30, 90)
    rows = Rows.of(*blobs(seed), weights, None)
    assert rows.counted_out() is rows


@given(seeds, st.sampled_from([(5, 4), (2, 8), (2, 10)]))
def test_a_surveys_weights_are_no_counts(seed, shape):
    random, (levels, width) = np.random.default_rng(seed), shape
    X, y = random.integers(levels, size=(300, width)).astype(float), random.integers(2, size=300)
    rows = Rows.of(X, y, random.lognormal(7, 0.7, 300).round(), None)
    assert rows.counted_out() is rows


def test_weights_that_balance_the_classes_are_no_counts():
    X = np.indices((3, 3, 3, 3)).reshape(4, -1).T.astype(float)
    y = (X.sum(axis=1) > 6).astype(int)
    rows = Rows.of(X, y, np.where(y, 15.0, 1.0), None)
    assert rows.counted_out() is rows
