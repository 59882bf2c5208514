"""The difference between two learners, against known truths."""

import pickle

import numpy as np
import pytest
from Orange.classification import MajorityLearner, NaiveBayesLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.evaluation import CrossValidation, LeaveOneOut, Results, ShuffleSplit, testing
from Orange.regression import MeanLearner
from scipy.stats import norm
from sklearn.metrics import recall_score, roc_auc_score

from orangecontrib.pairsvm.assessment.results import read
from orangecontrib.pairsvm.comparison import compare
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.tables.order import NEIGHBOURS

TARGET = DiscreteVariable("y", ("a", "b"))
KEPT = {"store_data": True, "store_models": True}


def nearest_mean(X, y, train, test):
    near = [((X[test] - X[train][y[train] == k].mean(axis=0)) ** 2).sum(axis=1) for k in (0, 1)]
    return 1 / (1 + np.exp((near[1] - near[0]) / 2))


def simulated(seed, size, shifts=(0.5, 0.5), sampling="folds"):
    """Each learner sees its own four features, so with equal shifts neither is better."""
    rng, y = np.random.default_rng(seed), np.arange(size) % 2
    order = rng.permutation(size)
    tests = np.array_split(order, 5)
    if sampling == "random":
        tests = [rng.permutation(size)[: size // 3] for _ in range(10)]
    elif sampling == "one out":
        tests = np.array_split(order, size)
    results = Results()
    results.domain, results.row_indices = Domain([], TARGET), np.concatenate(tests)
    results.folds = [slice(k * len(t), (k + 1) * len(t)) for k, t in enumerate(tests)]
    views = [rng.normal(size=(size, 4)) + shift * y[:, None] for shift in shifts]
    splits = [(np.delete(np.arange(size), test), test) for test in tests]
    p = np.array([np.concatenate([nearest_mean(X, y, *s) for s in splits]) for X in views])
    results.actual, results.probabilities = y[results.row_indices], np.stack([1 - p, p], axis=2)
    results.predicted = results.probabilities.argmax(axis=2)
    return results


def is_clear(figure):
    return figure.low > 0 or figure.high < 0


@pytest.mark.parametrize(
    ("size", "sampling"),
    [(60, "folds"), (300, "folds"), (60, "random"), (300, "random"), (60, "one out")],
)
def test_equal_learners_are_seldom_told_apart(size, sampling):
    found = [compare(simulated(seed, size, sampling=sampling), 0, 1) for seed in range(300)]
    figures = [(c.accuracy, c.recall["a"], c.separation["a", "b"]) for c in found]
    rates = np.mean([[is_clear(each) for each in three] for three in figures], axis=0)
    assert rates.max() <= 0.06


def test_on_test_data_the_interval_holds_the_true_difference_of_the_two_models():
    """With the true class means, a model's accuracy is known: the normal curve at its shift."""
    shifts, held = (0.6, 0.3), []
    for seed in range(400):
        rng, y, results = np.random.default_rng(seed), np.arange(100) % 2, Results()
        odds = [
            s * (rng.normal(size=(100, 4)) + s * (y[:, None] - 0.5)).sum(axis=1) for s in shifts
        ]
        p = 1 / (1 + np.exp(-np.array(odds)))
        results.domain, results.row_indices, results.actual = Domain([], TARGET), np.arange(100), y
        results.folds, results.probabilities = [Ellipsis], np.stack([1 - p, p], axis=2)
        results.predicted = results.probabilities.argmax(axis=2)
        found = compare(results, 0, 1).accuracy
        held.append(found.low <= norm.cdf(shifts[0]) - norm.cdf(shifts[1]) <= found.high)
    assert np.mean(held) >= 0.92


def test_subjects_with_many_similar_rows_raise_no_more_false_alarms():
    rates = []
    for seed in range(200):
        rng, who = np.random.default_rng(seed), np.arange(200) % 40
        y, tests = who % 2, [np.flatnonzero(who // 8 == fold) for fold in range(5)]
        results = Results()
        results.domain, results.row_indices = Domain([], TARGET), np.concatenate(tests)
        results.folds = [slice(40 * fold, 40 * fold + 40) for fold in range(5)]
        views = rng.normal(size=(2, 40, 4))[:, who] + rng.normal(y[:, None] / 2, 0.3, (2, 200, 4))
        splits = [(np.delete(np.arange(200), test), test) for test in tests]
        p = np.array([np.concatenate([nearest_mean(X, y, *s) for s in splits]) for X in views])
        results.actual, results.probabilities = y[results.row_indices], np.stack([1 - p, p], axis=2)
        results.predicted = results.probabilities.argmax(axis=2)
        by_rows = compare(results, 0, 1)
        by_subjects = compare(with_table(results, views[0], subjects=who), 0, 1, "who")
        rates.append([is_clear(by_rows.accuracy), is_clear(by_subjects.accuracy)])
    ungrouped, grouped = np.mean(rates, axis=0)
    assert grouped <= 0.06 < ungrouped


def test_a_lead_of_twenty_points_is_found():
    found = [compare(simulated(seed, 300, (0.98, 0.36)), 0, 1).accuracy for seed in range(200)]
    assert np.mean([each.value for each in found]) == pytest.approx(0.2, abs=0.01)
    assert np.mean([each.low > 0 for each in found]) >= 0.8


def with_table(results, X, weights=None, subjects=None):
    y = np.arange(len(X)) % 2
    metas = [] if subjects is None else [StringVariable("who")]
    domain = Domain([ContinuousVariable(f"x{k}") for k in range(X.shape[1])], TARGET, metas)
    names = None if subjects is None else subjects.astype(str).astype(object)[:, None]
    results.data = Table.from_numpy(domain, X, y, names, weights)
    return results


def test_weighted_differences_match_scikit_learn():
    rng = np.random.default_rng(0)
    weights = rng.uniform(0.2, 3, 100)
    results = with_table(simulated(0, 100), rng.normal(size=(100, 8)), weights)
    found, y, w = compare(results, 0, 1), results.actual, weights[results.row_indices]
    areas = [roc_auc_score(y, p[:, 1], sample_weight=w) for p in results.probabilities]
    recalls = [recall_score(y, p, sample_weight=w) for p in results.predicted]
    assert found.separation["b", "a"].value == pytest.approx(areas[0] - areas[1], abs=1e-3)
    assert found.recall["b"].value == pytest.approx(recalls[0] - recalls[1])


@pytest.mark.parametrize("kind", ["repeats", "copies", "subjects"])
def test_more_of_the_same_rows_does_not_narrow_the_interval(kind):
    results, rng = simulated(0, 60), np.random.default_rng(0)
    once, thrice = compare(results, 0, 1), np.tile(np.arange(60), 3)
    results.actual, results.row_indices = results.actual[thrice], results.row_indices[thrice]
    results.predicted = results.predicted[:, thrice]
    results.probabilities = results.probabilities[:, thrice]
    if kind != "repeats":
        results.row_indices += np.repeat([0, 60, 120], 60)
        X = rng.normal(size=(180, 8))
        with_table(
            results,
            X[thrice] if kind == "copies" else X,
            subjects=None if kind == "copies" else thrice,
        )
    found = compare(results, 0, 1, "who" if kind == "subjects" else None)
    assert found.rows == 60
    assert found.accuracy == pytest.approx(once.accuracy)
    assert found.separation["a", "b"] == pytest.approx(once.separation["a", "b"])


@pytest.mark.parametrize(
    "sampling", [CrossValidation, ShuffleSplit, LeaveOneOut, testing.TestOnTestData]
)
def test_oranges_samplings(sampling):
    iris, learners = Table("iris"), [NaiveBayesLearner(), MajorityLearner(), NaiveBayesLearner()]
    other = {"test_data": iris[1::3]} if sampling is testing.TestOnTestData else {}
    results = sampling(**KEPT)(data=iris[::3], learners=learners, **other)
    lead, same = compare(results, 0, 1), compare(results, 0, 2)
    assert lead.accuracy.low > 0
    assert lead.clear_classes and lead.clear_pairs
    assert same.accuracy.value == 0
    assert same.clear_classes == same.clear_pairs == ()


def test_cross_validation_by_feature():
    iris, site = Table("iris"), DiscreteVariable("site", tuple("pqrst"))
    data = iris.add_column(site, np.arange(150) % 5, to_metas=True)
    sampling = testing.CrossValidationFeature(feature=site, **KEPT)
    lead = compare(sampling(data, [NaiveBayesLearner(), MajorityLearner()]), 0, 1)
    assert lead.accuracy.low > 0


def test_a_few_test_rows_that_repeat_training_rows_are_left_out():
    iris, learners = Table("iris"), [PerPairSFSLearner(), MajorityLearner()]
    new = iris[1:100:2]
    again = Table.from_numpy(iris.domain, iris.X[:6:2], iris.Y[:6:2])  # with ids of their own
    clean, mixed = (
        compare(testing.TestOnTestData(**KEPT)(iris[:100:2], test, learners), 0, 1)
        for test in (new, Table.concatenate([new, again]))
    )
    assert mixed.rows == clean.rows
    assert mixed.accuracy == pytest.approx(clean.accuracy)


def test_a_loaded_model_is_not_compared_on_its_training_rows():
    iris = Table("iris")
    loaded = pickle.loads(pickle.dumps(PerPairSFSLearner()(iris[::2])))
    results = testing.TestOnTestData(**KEPT)(
        data=iris[1::2], test_data=iris[::2], learners=[MajorityLearner()] * 2
    )
    compare(results, 0, 1)
    results.models[0, 0] = loaded
    with pytest.raises(ValueError, match="learnt from"):
        compare(results, 0, 1)


def test_results_that_cannot_be_compared_say_why():
    iris, learners = Table("iris"), [NaiveBayesLearner(), MajorityLearner()]
    with pytest.raises(ValueError, match="learnt from"):
        compare(testing.TestOnTrainingData(**KEPT)(iris, learners), 0, 1)
    with pytest.raises(ValueError, match="a number"):
        compare(CrossValidation(k=2, **KEPT)(Table("housing"), [MeanLearner()] * 2), 0, 1)
    with pytest.raises(ValueError, match="No rows"):
        compare(Results(), 0, 1)
    results = simulated(0, 60)
    results.failed = [False, RuntimeError()]
    with pytest.raises(ValueError, match=r"Learner 2.*failed"):
        compare(results, 0, 1)


def test_any_learners_are_read_with_their_rows_and_their_failures():
    iris = Table("iris")[50:]
    results = CrossValidation(k=3, **KEPT)(iris, [MeanLearner(), NaiveBayesLearner()])
    (bayes,) = read(results).values()
    with pytest.raises(ValueError, match="'Learner 1' failed"):
        read(results, [0, 1])
    assert bayes.validation.actual.tolist() == iris.Y[bayes.indices].tolist()
    right = np.mean(results.predicted[1] == results.actual)
    assert bayes.validation.accuracy.value == pytest.approx(right)
    assert read(results, group_by=NEIGHBOURS)[1].group_by == NEIGHBOURS


def test_no_class_or_pair_is_named_just_because_there_are_many():
    named, rng = [], np.random.default_rng(0)
    for _ in range(100):
        results = Results()
        results.domain = Domain([], DiscreteVariable("y", tuple("abcdef")))
        results.row_indices, results.actual = np.arange(300), np.arange(300) % 6
        odds = np.exp(rng.normal(size=(2, 300, 6)) + np.eye(6)[results.actual])
        results.probabilities = odds / odds.sum(axis=2, keepdims=True)
        results.predicted = odds.argmax(axis=2)
        found = compare(results, 0, 1)
        named.append([bool(found.clear_classes), bool(found.clear_pairs)])
    assert np.mean(named, axis=0).max() <= 0.1


def test_two_copies_of_ours_do_not_differ():
    results = CrossValidation(k=2, **KEPT)(
        Table("iris")[::3], [PerPairSFSLearner(), PerPairSFSLearner()]
    )
    found = compare(results, 0, 1)
    assert found.accuracy.value == 0
    assert found.clear_classes == found.clear_pairs == ()
