"""`learner.validated`: the whole recipe, tested from outside."""

import pickle

import numpy as np
import pytest
from Orange.data import Table
from Orange.preprocess import SelectBestFeatures
from Orange.preprocess.score import ANOVA
from sklearn.model_selection import KFold, LeaveOneOut, PredefinedSplit, TimeSeriesSplit

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.tables.testing import counted_out, outer_folds
from tests.helpers.data import blobs, fitted, load, table
from tests.helpers.validation import with_subjects


def learner(*preprocessors, **keywords):
    return PerPairSFSLearner(list(preprocessors) or None, n_jobs=1, **keywords)


def quick(*preprocessors, **keywords):
    return learner(*preprocessors, selection="none", kernel="rbf", C=1, gamma=0.2, **keywords)


def noise(seed, rows=40, columns=10):
    return np.random.default_rng(seed).normal(size=(rows, columns)), np.arange(rows) % 2


def test_it_is_the_usual_model_with_the_answers_of_models_that_never_saw_the_rows():
    iris, reports = load("iris"), []
    model = learner().validated(iris, lambda *report: reports.append(report))
    np.testing.assert_allclose(model(iris, 1), fitted("iris")(iris, 1))
    assert fitted("iris").validation is None
    folds = outer_folds(iris, None, seed=model.ensemble.options.seed)
    by_hand = np.concatenate([learner()(iris[train])(iris[test], 1) for train, test in folds])
    np.testing.assert_allclose(model.validation.probabilities, by_hand, atol=1e-6)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(150))
    shares, messages = zip(*reports, strict=True)
    assert list(shares) == sorted(shares)
    assert reports[-1] == (1, "Testing the picks alone")
    assert "Preparing the data" in messages


@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_the_callback_cancels(error):
    def cancel(_share, message):
        if message == "Validating: fold 2 of 5":
            raise error

    with pytest.raises(error):
        quick().validated(load("iris"), cancel)


@pytest.mark.parametrize("copies", [1, 5])
def test_noise_seldom_looks_better_than_chance(copies):
    lucky = 0
    for seed in range(12):
        X, y = (each.repeat(copies, axis=0) for each in noise(seed))
        validation = learner().validated(table(X, y)).validation
        lucky += max(validation.separation["c0", "c1"].low, validation.accuracy.low) > 0.5
        assert validation.class_units == {"c0": 20, "c1": 20}
    assert lucky <= 2


def test_a_preprocessor_chooses_inside_the_folds():
    data, choose = table(*noise(0, 50, 400)), SelectBestFeatures(ANOVA(), k=8)
    assert quick().validated(choose(data)).validation.accuracy.low > 0.6
    assert quick(choose).validated(data).validation.accuracy.low < 0.5


def test_subjects_stay_together_and_count_once():
    subjects, (X, y) = np.arange(30).repeat(6), noise(0, 30)
    data = with_subjects(table(X[subjects] + 0.05 * noise(1, 180)[0], y[subjects]), subjects)
    together, apart = (quick(group_by=by).validated(data).validation for by in ("auto", None))
    assert together.accuracy.low < 0.5 < 0.9 < apart.accuracy.low
    assert together.class_units == {"c0": 15, "c1": 15}


def test_rows_without_a_subject_may_be_copies():
    X, y = blobs(rows=60)
    rows = np.r_[0:60, 40:60]
    data = with_subjects(table(X[rows], y[rows]), np.r_[np.arange(40) // 2, 100:140])
    units = outer_folds(data, "subject").units
    np.testing.assert_array_equal(units[60:], units[40:60])
    assert len(set(units)) == 40


def test_a_large_table_is_tested_in_part_and_a_rare_class_holds_its_truth():
    def draw(seed, rows):
        random = np.random.default_rng(seed)
        y = (random.random(rows) < 0.02).astype(int)
        return table(random.normal(size=(rows, 3)) + y[:, None] * [2.5, 1, 0], y)

    model, new = quick().validated(draw(0, 12_000)), draw(1, 30_000)
    validation, named = model.validation, model(new) == 1
    assert (validation.folds, validation.planned_folds) == (1, 5)
    assert (validation.tested_rows, validation.table_rows) == (2400, 12_000)
    assert validation.precision["c1"].low < new.Y[named].mean() < validation.precision["c1"].high
    assert validation.recall["c1"].low < named[new.Y == 1].mean() < validation.recall["c1"].high


def test_testing_goes_on_until_the_rarest_class_has_enough_rows():
    X, y = noise(0, 6000, 2)
    y[:75] = 2
    assert len(outer_folds(table(X, y), None)) == 3


@pytest.mark.parametrize("coding", ["ovo", "ova", "ecoc"])
def test_separation_is_keyed_like_subsets(coding):
    X, y = blobs(classes=4, shift=4)
    model = quick(coding=coding).validated(table(X, y + (y > 0), classes=list("abcde")))
    assert list(model.validation.separation) == list(model.subsets)
    assert list(model.validation.recall) == list("acde")
    assert min(each.value for each in model.validation.separation.values()) > 0.9


@pytest.mark.parametrize(("rows", "tested"), [([0, 50], 0), ([0, 1, 50], 2), ([0, 1, 50, 100], 4)])
def test_tiny_classes_are_tested_where_a_fold_can_be_fitted(rows, tested):
    validation = learner().validated(load("iris")[rows]).validation
    assert validation.tested_rows == tested
    assert np.isnan(list(validation.separation.values())).all()


def test_sparse_rows_and_rows_that_do_not_count_change_nothing():
    X, y = blobs()
    expected = quick().validated(table(X, y)).validation
    extra = table(
        np.r_[X[:10], X], np.r_[[np.nan] * 5, y[:5], y], W=np.r_[[1] * 5, [0] * 5, [1] * 90]
    )
    for data in (extra, table(X, y).to_sparse()):
        validation = quick().validated(data).validation
        np.testing.assert_allclose(validation.probabilities, expected.probabilities, atol=1e-6)
        assert validation.accuracy == expected.accuracy


def test_row_weights_weigh_the_figures_and_add_no_certainty():
    X, y = blobs(shift=0.7)
    validation = quick().validated(table(X, y, W=np.where(y == 0, 1000.5, 0.5))).validation
    np.testing.assert_allclose(validation.accuracy, validation.recall["c0"], atol=0.01)


def test_weights_that_count_people_are_tested_as_those_people():
    titanic = Table("titanic")
    _, first, counts = np.unique(np.c_[titanic.X, titanic.Y], True, False, True, axis=0)
    counted = Table.from_numpy(titanic.domain, titanic.X[first], titanic.Y[first], W=counts * 1.0)
    assert len(counted_out(counted, None)) == len(titanic)
    accuracy = learner().validated(counted).validation.accuracy
    assert 0.72 < accuracy.low < 0.785 < accuracy.high < 0.83


@pytest.mark.parametrize(
    "cv",
    [
        KFold(3),
        TimeSeriesSplit(3),
        PredefinedSplit(np.arange(90) // 45),
        [(range(60), range(60, 90))],
    ],
)
def test_a_users_splits_are_the_folds(cv):
    X, y = blobs()
    splits = cv if isinstance(cv, list) else list(cv.split(X))
    for ours, theirs in zip(outer_folds(table(X, y), None, cv), splits, strict=True):
        np.testing.assert_equal(tuple(ours), tuple(map(np.array, theirs)))
    validation = learner(cv=cv).validated(table(X, y)).validation
    assert validation.tested_rows == sum(len(test) for _, test in splits)


@pytest.mark.parametrize("cv", [LeaveOneOut(), KFold(4, shuffle=True, random_state=0), 3])
def test_no_splitter_parts_copies_or_costs_many_fits(cv):
    X, y = (each.repeat(3, axis=0) for each in blobs())
    folds = outer_folds(table(X, y), None, cv)
    assert len(folds) <= 5
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(270))
    assert not any(set(train // 3) & set(test // 3) for train, test in folds)


def test_a_saved_model_keeps_its_figures_and_its_promise_but_no_values():
    wine = load("wine")
    model = quick().validated(wine)
    loaded = pickle.loads(pickle.dumps(model))
    np.testing.assert_equal(vars(loaded.validation), vars(model.validation))
    assert loaded.validation.separation == model.validation.separation
    assert loaded.plausible(wine, 0.98) == model.plausible(wine, 0.98)
    kept = model.__getstate__()["validation"].values()
    assert sum(each.size for each in kept if isinstance(each, np.ndarray)) == len(wine) * (3 + 4)


def test_plausible_classes_find_a_rare_class_that_is_seldom_predicted():
    def draw(seed, rows):
        y = (np.arange(rows) % 10 == 0).astype(int)
        return table(np.random.default_rng(seed).normal(size=(rows, 3)) + y[:, None] * 0.6, y)

    new, found = draw(99, 2000), []
    for seed in range(6):
        model = learner().validated(draw(seed, 400))
        listed = model.plausible(new)
        found.append(np.mean(["c1" in each for each in listed[::10]]))
    assert np.mean(model(new)[::10]) < 0.3
    assert 0.86 <= np.mean(found) < 0.98
    assert [each[0] for each in listed] == [f"c{value:.0f}" for value in model(new)]
    assert model.plausible(new[3]) == listed[3:4]
    assert model.plausible(new[:0]) == []
    blank = Table.from_numpy(new.domain, new.X[:1] * np.nan, new.Y[:1])
    assert model.plausible(blank, 0.5) == [("c0", "c1")]


def test_a_model_without_a_validation_promises_nothing():
    with pytest.raises(ValueError, match=r"never tested.*\nTrain it again"):
        fitted("iris").plausible(Table("iris"))


def test_drawing_the_folds_leaves_a_random_state_to_the_model():
    data = load("iris")
    plain, tested = (PerPairSFSLearner(random_state=np.random.RandomState(0)) for _ in range(2))
    np.testing.assert_array_equal(plain(data)(data, 1), tested.validated(data)(data, 1))


@pytest.mark.parametrize("cv", [None, 2.5, "5"])
def test_a_wrong_cv_is_named_before_folds_are_drawn(cv):
    with pytest.raises(ValueError, match="cv must be a splitter or a whole number"):
        PerPairSFSLearner(cv=cv).validated(load("iris"))
