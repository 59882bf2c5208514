"""The classifier as scikit-learn and its users see it."""

import subprocess
import sys
from unittest import SkipTest

import numpy as np
import pytest
from pandas import DataFrame
from scipy.sparse import csr_array
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.predictor.answering import decide, kernel_sums
from tests.helpers.data import KERNELS, assert_sound, blobs, load, planted, svc_decisions

VARIANTS = [
    {},
    {"selection": "shared"},
    {"selection": "none"},
    {"decoding": "vote"},
    {"decoding": "dag"},
    {"coding": "ova"},
    {"coding": "ova", "decoding": "vote"},
    {"coding": "ecoc"},
    {"floating": True},
]
each_variant = pytest.mark.parametrize("variant", VARIANTS, ids=str)


@parametrize_with_checks([PerPairSFSClassifier(), PerPairSFSClassifier.paper()])
def test_estimator_checks(estimator, check):
    if "sample_weight_equivalence" in check.func.__name__:
        # The stated limit: repeated rows fall into other inner folds than a weighted one.
        with pytest.raises(AssertionError, match="not equivalent"):
            check(estimator)
        return
    try:
        check(estimator)
    except SkipTest as reason:
        pytest.skip(str(reason))


def test_a_weight_gives_nearly_the_answers_of_repeated_rows():
    (X, y), counts = blobs(rows=300), np.arange(300) % 7 % 3
    weighted = PerPairSFSClassifier.paper(selection="none").fit(X, y, counts)
    repeated = PerPairSFSClassifier.paper(selection="none").fit(
        X.repeat(counts, 0), y.repeat(counts)
    )
    assert np.mean(weighted.predict(X) == repeated.predict(X)) > 0.97


def test_pipeline_and_grid_search():
    pipeline = make_pipeline(StandardScaler(), PerPairSFSClassifier())
    search = GridSearchCV(pipeline, {"perpairsfsclassifier__max_features": [1, 4]}, cv=3)
    search.fit(*blobs(shift=1, features=6))
    assert search.best_params_ == {"perpairsfsclassifier__max_features": 4}


def test_named_columns_give_named_subsets():
    X, y, truth = planted(classes=3, noise=2)
    frame = DataFrame(X, columns=list("abcde"))
    classifier = PerPairSFSClassifier(max_features=1).fit(frame, y)
    assert list(classifier.feature_names_in_) == list("abcde")
    assert classifier.named_subsets_ == {pair: ("abc"[each],) for pair, each in truth.items()}
    assert not hasattr(classifier.fit(X, y), "named_subsets_")


def test_a_misspelt_class_weight_lists_the_classes():
    X, y = blobs()
    with pytest.raises(ValueError, match=r"'Setosa'.*\['Iris-setosa', 'b', 'c'\]"):
        PerPairSFSClassifier(class_weight={"Setosa": 5}).fit(
            X, np.array(["Iris-setosa", "b", "c"])[y]
        )


def test_core_imports_neither_orange_nor_qt():
    code = "import sys, orangecontrib.pairsvm.core; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numba" in modules
    assert not [name for name in modules if name.startswith(("Orange", "AnyQt", "PyQt"))]


def test_the_paper_without_selection_predicts_as_one_vs_one_svc():
    X, y = load("glass").X, load("glass").Y
    ours = PerPairSFSClassifier.paper(selection="none").fit(X, y).predict(X)
    theirs = OneVsOneClassifier(SVC(C=10, gamma=0.01)).fit(scale(X), y).predict(scale(X))
    np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_final_svm_honours_row_and_class_weights_and_sees_all_rows(kernel):
    X, y = blobs(rows=200, classes=2, shift=0.5)
    y[:60] = 0
    weights = np.random.default_rng(0).uniform(0.2, 3, 200)
    options = {
        "kernel": kernel,
        "C": 2,
        "gamma": 0.3,
        "class_weight": "balanced",
        "search_rows": 40,
    }
    ensemble = PerPairSFSClassifier(**options).fit(X, y, weights).ensemble_
    (problem,), totals = ensemble.problems, np.bincount(y, weights)
    kept = scale(X)[:, problem.subset]
    expected = svc_decisions(
        kernel, 2, 0.3, kept, y == 0, weights * totals.mean() / totals[y], kept
    )
    np.testing.assert_allclose(
        decide(
            ensemble.predictor,
            0,
            ensemble.predictor.scaling.apply(ensemble.narrowed(X)),
            kernel_sums,
        ),
        expected,
        atol=0.02,
    )
    assert problem.searched_rows <= 40


def test_row_weights_steer_the_search():
    X, y = np.random.default_rng(0).normal(size=(200, 2)), np.arange(200) % 2
    early = np.arange(200) < 100
    X += 5 * y[:, None] * np.c_[early, ~early]
    for heavy, feature in ((early, 0), (~early, 1)):
        classifier = PerPairSFSClassifier(max_features=1).fit(X, y, np.where(heavy, 20, 1))
        assert classifier.subsets_[0, 1] == (feature,)


def test_rows_without_weight_are_as_if_dropped_and_the_scale_of_weights_is_free():
    X, y = blobs(classes=4, shift=0.8)
    kept = (y < 3) & (np.arange(90) > 9)
    weighted = PerPairSFSClassifier().fit(X, y, kept / 1024).predict_proba(X)
    np.testing.assert_allclose(
        weighted, PerPairSFSClassifier().fit(X[kept], y[kept]).predict_proba(X)
    )


def test_balanced_classes_find_more_of_the_rare_one():
    random = np.random.default_rng(0)
    y = (np.arange(1300) % 10 == 0).astype(int)
    X = random.normal(size=(1300, 2)) + y[:, None]
    plain, balanced = (
        PerPairSFSClassifier(class_weight=weights)
        .fit(X[:400], y[:400])
        .predict(X[400:][y[400:] == 1])
        for weights in (None, "balanced")
    )
    assert balanced.mean() > plain.mean() + 0.25


@each_variant
def test_probabilities_are_graded_and_agree_with_the_prediction(variant):
    X, y = blobs(rows=400, classes=4, shift=0.8)
    classifier = PerPairSFSClassifier(**variant).fit(X[:160], y[:160])
    probabilities, predicted = classifier.predict_proba(X[160:]), classifier.predict(X[160:])
    assert_sound(probabilities, predicted)
    assert len(np.unique(probabilities.max(axis=1).round(3))) > 100
    accuracy = np.mean(predicted == y[160:])
    assert accuracy > 0.5
    assert probabilities.max(axis=1).mean() == pytest.approx(accuracy, abs=0.12)
    alone = np.vstack([classifier.predict_proba(row[None]) for row in X[160:170]])
    np.testing.assert_allclose(alone, probabilities[:10], atol=1e-12)


@each_variant
def test_three_separable_rows_a_class(variant):
    y = np.repeat(range(3), 3)
    X = 10 * np.eye(3)[y] + np.random.default_rng(0).normal(size=(9, 3)) / 5
    assert PerPairSFSClassifier(**variant).fit(X, y).predict_proba(X)[range(9), y].min() > 0.5


@each_variant
def test_results_never_depend_on_threads_or_on_the_order_and_scale_of_columns(variant):
    X, y = blobs(rows=120, features=6, classes=4, shift=0.7)
    order = np.array([3, 0, 5, 1, 4, 2])
    other_X = X[:, order] * [1000, 1, 1, 0.001, 1, 1] + [0, 273, 0, 0, 0, 0]
    one = PerPairSFSClassifier(n_jobs=1, **variant).fit(X, y)
    other = PerPairSFSClassifier(n_jobs=3, **variant).fit(other_X, y)
    for a, b in zip(one.ensemble_.problems, other.ensemble_.problems, strict=True):
        assert list(a.picks) == order[list(b.picks)].tolist()
        assert set(a.subset) == set(order[list(b.subset)])
    np.testing.assert_allclose(one.predict_proba(X), other.predict_proba(other_X), atol=1e-6)


def test_results_depend_on_the_seed():
    X, y = blobs(shift=0.5)
    first, again, other = (
        PerPairSFSClassifier(random_state=seed).fit(X, y).predict_proba(X) for seed in (1, 1, 2)
    )
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize("decoding", ["coupling", "vote", "dag"])
def test_the_order_of_classes_has_no_say(decoding):
    X, y = blobs(rows=120, classes=4, shift=0.8)
    renamed = np.array([2, 0, 3, 1])
    one, other = (PerPairSFSClassifier(decoding=decoding).fit(X, each) for each in (y, renamed[y]))
    np.testing.assert_allclose(one.predict_proba(X), other.predict_proba(X)[:, renamed], atol=1e-8)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kernel": "poly"}, "kernel"),
        ({"C": 0}, "C must"),
        ({"gamma": "scale"}, "gamma"),
        ({"gamma": 1e39}, "gamma must"),
        ({"C": 1e39}, "C must"),
        ({"patience": 0}, "patience"),
        ({"max_features": 0.5}, "max_features"),
        ({"cv": 1}, "cv"),
        ({"search_rows": None}, "search_rows"),
        ({"class_weight": "equal"}, "class_weight"),
        ({"coding": "ova", "decoding": "dag"}, "needs coding"),
        ({"fixed_features": [4]}, "fixed_features"),
        ({"fixed_features": [0, 1], "max_features": 1}, "always kept"),
        ({"selection": "none", "max_features": 2}, "keeps all"),
        ({"feature_groups": [[0, 1], [1, 2]]}, "feature_groups"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        PerPairSFSClassifier(**options).fit(*blobs())


def test_limits():
    with pytest.raises(ValueError, match="limit is 100"):
        PerPairSFSClassifier().fit(*blobs(rows=303, classes=101))
    with pytest.raises(ValueError, match="limit is 2 GiB"):
        PerPairSFSClassifier().fit(csr_array((30_000, 10_000)), np.arange(30_000) % 2)
