"""The ranking of several learners, against known truths."""

import numpy as np
import pytest
from Orange.classification import KNNLearner, MajorityLearner, NaiveBayesLearner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.evaluation import AUC, CrossValidation, Results, testing
from scipy.stats import norm
from sklearn import metrics

from orangecontrib.pairsvm.assessment.ranking import Ranking
from orangecontrib.pairsvm.comparison import compare, rank
from tests.helpers.maps import subjects
from tests.test_comparison import KEPT, simulated, with_table


def on_test_data(seed, size, shifts, classes=2):
    """Each learner scores a row's own class higher by its shift, amid normal noise."""
    rng, y, results = np.random.default_rng(seed), np.arange(size) % classes, Results()
    scores = np.exp([rng.normal(s * np.eye(classes)[y]) for s in shifts])
    results.domain = Domain([], DiscreteVariable("y", tuple("abcdef"[:classes])))
    results.row_indices, results.actual, results.folds = np.arange(size), y, [Ellipsis]
    results.probabilities = scores / scores.sum(axis=2, keepdims=True)
    results.predicted = scores.argmax(axis=2)
    return results


EQUALS = {
    "few rows": lambda seed: simulated(seed, 60, [0.5] * 5),
    "folds": lambda seed: simulated(seed, 300, [0.5] * 5),
    "random sampling": lambda seed: simulated(seed, 150, [0.5] * 5, "random"),
    "test data": lambda seed: on_test_data(seed, 100, [1] * 5),
}


@pytest.mark.parametrize("kind", EQUALS)
def test_of_five_equal_learners_one_is_seldom_called_behind(kind):
    tables = (rank(EQUALS[kind](seed)) for seed in range(300))
    assert np.mean([any(each.is_behind for each in ranked) for ranked in tables]) <= 0.05


@pytest.mark.parametrize("score", ["recall", "precision", "f1"])
def test_equal_learners_are_seldom_marked_in_any_class(score):
    rankings = (Ranking(on_test_data(seed, 160, [1] * 3, classes=4)) for seed in range(150))
    marked = [any(s.is_behind for c in r.classes for s in r.in_class(c, score)) for r in rankings]
    assert np.mean(marked) <= 0.05
    unequal = Ranking(on_test_data(0, 800, [0.5, 2.5], classes=4))
    assert [each.is_behind for each in unequal.in_class("a", score)] == [False, True]


def test_a_lead_over_four_others_is_found_about_as_often_as_by_compare():
    found = []
    for seed in range(100):
        results = simulated(seed, 300, [0.9, 0.4, 0.4, 0.4, 0.4])
        behind = {each.place: each.is_behind for each in rank(results)}
        found += [(behind[k], compare(results, 0, k).accuracy.low > 0) for k in range(1, 5)]
    by_rank, by_compare = np.mean(found, axis=0)
    assert by_rank >= by_compare - 0.1 > 0.6


def test_two_learners_get_the_verdict_of_compare():
    tables = [simulated(seed, 150, (0.8, 0.4)) for seed in range(60)]
    verdicts = [rank(results)[1].is_behind for results in tables]
    assert verdicts == [compare(results, 0, 1).accuracy.excludes_zero for results in tables]
    assert set(verdicts) == {True, False}


def test_the_intervals_of_auc_and_f1_hold_the_truth():
    whole = on_test_data(0, 200_000, [1.2], classes=5)
    auc = metrics.roc_auc_score(whole.actual, whole.probabilities[0], multi_class="ovr")
    f1 = metrics.f1_score(whole.actual, whole.predicted[0], average="macro")
    rankings = [Ranking(on_test_data(seed, 150, [1.2], classes=5)) for seed in range(300)]
    areas = [each.learners[0].auc for each in rankings]
    scores = [each.in_class("a", "f1")[0].figure for each in rankings]
    assert 0.92 <= np.mean([low <= auc <= high for _, low, high in areas]) < 1
    assert 0.92 <= np.mean([low <= f1 <= high for _, low, high in scores]) < 1
    two = rank(on_test_data(0, 20_000, [1]))[0].auc
    assert two.low < norm.cdf(1) < two.high


def test_weighted_scores_match_scikit_learn():
    rng = np.random.default_rng(0)
    weights = rng.uniform(0.2, 3, 100)
    results = with_table(simulated(0, 100, (0.2, 0.9)), rng.normal(size=(100, 8)), weights)
    ranking, y, w = Ranking(results), results.actual, weights[results.row_indices]
    assert [each.place for each in ranking.learners] == [1, 0]
    best, predicted = ranking.learners[0], results.predicted[1]
    for name in ("accuracy", "balanced_accuracy", "recall", "precision", "f1"):
        own = getattr(best, name) if "accuracy" in name else ranking.in_class("b", name)[0].figure
        score = getattr(metrics, f"{name}_score")
        assert own.value == pytest.approx(score(y, predicted, sample_weight=w))
    area = metrics.roc_auc_score(y, results.probabilities[1, :, 1], sample_weight=w)
    assert best.auc.value == pytest.approx(area, abs=1e-3)
    assert ranking.guessing("accuracy") == pytest.approx(
        np.bincount(y.astype(int), w).max() / w.sum()
    )


def test_the_auc_of_several_classes_is_oranges():
    results = on_test_data(0, 300, [1], classes=4)
    results.actual[:120] = 0  # so that the classes differ in size and in AUC
    results.folds = None
    assert rank(results)[0].auc.value == pytest.approx(AUC(results)[0], abs=1e-4)


def test_rows_of_one_subject_count_once():
    results, who = simulated(0, 300, (0.9, 0.4)), np.empty(300, int)
    who[results.row_indices] = np.arange(300) // 30
    results = with_table(results, np.random.default_rng(0).normal(size=(300, 4)), subjects=who)
    low, high = rank(results, "who")[0].accuracy[1:]
    assert high - low > 0.3 > np.ptp(rank(simulated(0, 300, (0.9, 0.4)))[0].accuracy)


def test_flattering_tests_have_no_winner():
    learners = [KNNLearner(), NaiveBayesLearner()]
    with pytest.raises(ValueError, match="Choose Cross validation"):
        rank(testing.TestOnTrainingData(**KEPT)(Table("iris"), learners))
    with pytest.raises(ValueError, match="same 'subject'"):
        rank(CrossValidation(k=3, store_data=True)(subjects(), learners))


def test_many_split_copies_have_no_winner_but_a_stray_one_does_no_harm():
    heart, learners = Table("heart_disease"), [KNNLearner(), NaiveBayesLearner()]
    stray, doubled = (
        CrossValidation(k=5, store_data=True)(heart[np.r_[:303, :copies]], learners)
        for copies in (4, 303)
    )
    assert Ranking(stray).test.splits_units
    assert [each.is_behind for each in rank(stray)] == [False, True]
    with pytest.raises(ValueError, match="Copies of the same row"):
        rank(doubled)


def test_a_failed_learner_is_left_out():
    learners = [KNNLearner(n_neighbors=-1), MajorityLearner(), KNNLearner()]
    results = CrossValidation(k=3, store_data=True)(Table("iris"), learners)
    assert [(each.place, each.is_behind) for each in rank(results)] == [(2, False), (1, True)]
    with pytest.raises(ValueError, match="Every learner failed"):
        rank(CrossValidation(k=3, store_data=True)(Table("iris"), learners[:1]))


def test_a_learner_whose_probabilities_overflow_is_ranked_by_its_answers():
    results = on_test_data(0, 200, [2, 1])
    results.probabilities[0, ::2, 0] = np.nan
    expected = (results.predicted == results.actual).mean(axis=1)
    assert [each.accuracy.value for each in rank(results)] == pytest.approx(expected)
