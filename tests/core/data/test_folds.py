"""Folds, samples, groups and users' splitters."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    PredefinedSplit,
    RepeatedStratifiedKFold,
    ShuffleSplit,
)

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.core.data.folds import Folds
from orangecontrib.pairsvm.core.data.rows import Rows
from orangecontrib.pairsvm.core.selection.stability import pick_frequencies
from tests.helpers.data import blobs, planted

both_recipes = pytest.mark.parametrize("make", [PerPairSFSClassifier, PerPairSFSClassifier.paper])


def folds_of(classes, groups=None, cv=5):
    rows = Rows.of(np.zeros((len(classes), 1)), classes, np.ones(len(classes)), groups)
    return Folds(rows, cv, 0, split_each_pair=False)


def subjects(random, count=24, rows=10):
    """Two real features, and ten that only tell subjects apart."""
    subject = np.repeat(range(count), rows)
    y = subject % 3
    real = np.array([[0, 0], [1.2, 0], [0, 1.2]])[y] + random.normal(size=(len(y), 2))
    marks = random.normal(size=(count, 10))[subject] + random.normal(size=(len(y), 10)) / 5
    return np.c_[real, marks], y, subject


@given(st.lists(st.integers(1, 3000), min_size=2, max_size=5), st.integers(20, 2000))
def test_a_sample_is_bounded_keeps_rare_classes_and_their_weight(sizes, limit):
    classes = np.repeat(range(len(sizes)), sizes)
    folds = folds_of(classes)
    rows, factors = folds.sample(np.arange(len(sizes)), limit)
    assert min(limit - len(sizes), sum(sizes)) <= len(rows) <= limit
    assert (np.bincount(classes[rows]) >= np.minimum(sizes, limit // (2 * len(sizes)))).all()
    shares = np.bincount(classes[rows], factors) / factors.sum()
    np.testing.assert_allclose(shares, np.divide(sizes, sum(sizes)))
    trains, tests = folds.split_each([rows])
    assert (tests.sum(axis=0) == 1).all()
    assert not (tests & trains).any()


@given(st.lists(st.integers(1, 60), min_size=2, max_size=6), st.integers(2, 7))
def test_each_class_is_spread_evenly_over_the_folds(sizes, count):
    classes = np.repeat(range(len(sizes)), sizes)
    folds = folds_of(classes, cv=count)
    for each in range(len(sizes)):
        assert np.ptp(folds.split_each([np.flatnonzero(classes == each)])[1].sum(axis=1)) <= 1


@given(st.integers(0, 999), st.integers(2, 40), st.integers(2, 6))
def test_no_split_or_resample_parts_a_group(seed, count, cv):
    random = np.random.default_rng(seed)
    groups, classes = random.integers(count, size=120), random.permutation(120) % 3
    folds = folds_of(classes, groups, cv)
    rows = folds.sample(np.array([0, 2]), 50)[0]
    for side in (*folds.split_each([rows])[1], *folds.inner_tests(rows)):
        assert not set(groups[rows[side]]) & set(groups[rows[~side]])
    half = folds.half(5)
    assert not set(groups[half]) & set(np.delete(groups, half))
    assert set(classes[half]) == {0, 1, 2}


def test_a_resample_repeats_no_row_and_keeps_a_tiny_class():
    classes = np.repeat([0, 1], [100, 3])
    rows = folds_of(classes).half(5)
    assert len(set(rows)) == len(rows)
    assert np.bincount(classes[rows]).tolist() == [50, 3]


def test_groups_keep_the_search_from_learning_the_subjects():
    def accuracies(seed):
        random = np.random.default_rng(seed)
        (X, y, subject), new = subjects(random), subjects(random, 120)[:2]
        return [PerPairSFSClassifier().fit(X, y, groups=g).score(*new) for g in (subject, None)]

    together, apart = np.mean([accuracies(seed) for seed in range(5)], axis=0)
    assert together > 0.54  # the two real features alone allow 0.62
    assert together > apart + 0.1


def test_stability_respects_groups():
    X, y, subject = subjects(np.random.default_rng(0))
    ensemble = PerPairSFSClassifier().fit(X, y, groups=subject).ensemble_
    together, apart = (
        pick_frequencies(ensemble, X, y, np.ones(len(y)), each).own[:, 2:].sum()
        for each in (subject, None)
    )
    assert together < 0.75 * apart


def test_the_names_of_groups_have_no_say():
    X, y, subject = subjects(np.random.default_rng(0), 12, 4)
    one, other = (
        PerPairSFSClassifier().fit(X, y, groups=each).predict_proba(X)
        for each in (subject, [f"patient {99 - each}" for each in subject])
    )
    np.testing.assert_array_equal(one, other)


@both_recipes
def test_splitters_that_name_rows_work_as_in_scikit_learn(make):
    X, y = blobs(shift=0.7)
    fold = np.random.default_rng(0).integers(3, size=90)
    by_group = GroupKFold(3)
    splits = list(by_group.split(X, y, fold))
    predefined = PredefinedSplit(np.argmax([np.isin(range(90), b) for _, b in splits], axis=0))
    one, *others = (
        make(cv=cv).fit(X, y, groups=fold).predict_proba(X) for cv in (by_group, splits, predefined)
    )
    for other in others:
        np.testing.assert_array_equal(one, other)
    assert not np.allclose(one, make(cv=KFold(3)).fit(X, y, groups=fold).predict_proba(X))


@both_recipes
def test_a_splitter_keeps_its_row_numbers_when_rows_are_dropped(make):
    X, y = blobs(shift=0.7)
    fold, kept = np.random.default_rng(0).integers(-1, 3, size=90), np.arange(90) % 7 > 0
    dropped = make(cv=PredefinedSplit(fold)).fit(X, y, kept)
    absent = make(cv=PredefinedSplit(fold[kept])).fit(X[kept], y[kept])
    np.testing.assert_array_equal(dropped.predict_proba(X), absent.predict_proba(X))
    counted = dropped.ensemble_.pairs[0].confusion.sum()
    assert counted == np.sum(kept & (fold >= 0) & (y < 2))


@pytest.mark.parametrize(
    "cv",
    [
        2,
        RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0),
        ShuffleSplit(1, test_size=0.4, random_state=0),
    ],
    ids=["two folds", "rows tested twice", "one split"],
)
def test_any_folds_find_the_planted_features(cv):
    X, y, truth = planted()
    picks = PerPairSFSClassifier(cv=cv).fit(X, y).picks_
    assert {pair: each[0] for pair, each in picks.items()} == truth


@pytest.mark.parametrize(("groups", "cause"), [([1] * 90, "one group"), ([1, 2], "90 labels")])
def test_bad_groups_are_named(groups, cause):
    with pytest.raises(ValueError, match=cause):
        PerPairSFSClassifier().fit(*blobs(), groups=groups)
