"""The map's figures against scikit-learn's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.classification import NaiveBayesLearner
from Orange.evaluation import CrossValidation
from Orange.evaluation import TestOnTrainingData as OnTrainingData
from sklearn import metrics

from orangecontrib.pairsvm.explain import sentences
from orangecontrib.pairsvm.explain.evaluation import evaluate
from orangecontrib.pairsvm.explain.measures import Measures
from orangecontrib.pairsvm.explain.summary import Summary

from .helpers import fitted, load


def assert_as_scikit_learn(measures, actual, predicted):
    assert measures.accuracy == pytest.approx(metrics.accuracy_score(actual, predicted))
    assert measures.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(actual, predicted)
    )
    *per_side, _ = metrics.precision_recall_fscore_support(actual, predicted, zero_division=0)
    np.testing.assert_allclose([measures.precisions, measures.recalls, measures.f1s], per_side)
    np.testing.assert_allclose(
        [measures.precision, measures.recall, measures.f1], np.mean(per_side, 1)
    )


@given(
    st.lists(st.integers(0, 30), min_size=4, max_size=4).filter(lambda c: any(c[:2]) and any(c[2:]))
)
def test_measures(counts):
    measures = Measures(np.reshape(counts, (2, 2)))
    assert_as_scikit_learn(
        measures, np.repeat([0, 0, 1, 1], counts), np.repeat([0, 1, 0, 1], counts)
    )


@pytest.mark.parametrize(
    ("counts", "guessing"),
    [
        ([[70, 0], [17, 0]], True),  # 80%, and just the majority rate
        ([[67, 3], [14, 3]], True),
        ([[26, 24], [23, 27]], True),
        ([[65, 5], [5, 12]], False),
        ([[700, 200], [20, 80]], False),  # below the majority rate, but it finds the rare class
    ],
)
def test_guessing(counts, guessing):
    assert Measures(np.array(counts)).is_guessing == guessing


@pytest.mark.parametrize("coding", ["ovo", "ova"])
def test_held_out_measures_leave_out_rows_predicted_as_a_third_class(coding):
    model, results = (
        fitted("glass", coding=coding),
        CrossValidation(k=3)(load("glass"), [NaiveBayesLearner()]),
    )
    summary = Summary(model, evaluate(model, results, 0))
    for signs, measures in zip(model.ensemble.code, summary.measures, strict=True):
        actual, predicted = (
            signs[results.actual.astype(int)],
            signs[results.predicted[0].astype(int)],
        )
        counted = (actual != 0) & (predicted != 0)
        assert_as_scikit_learn(measures, -actual[counted], -predicted[counted])
        assert measures.elsewhere == np.sum((actual != 0) & (predicted == 0))
    assert "held-out" in sentences.source(summary)
    assert ("third class" in sentences.source(summary)) == (coding == "ovo")


def test_scores_on_training_rows_are_not_called_held_out():
    model = fitted("glass")
    results = OnTrainingData(store_data=True)(model.original_data, [NaiveBayesLearner()])
    assert "optimistic" in sentences.source(Summary(model, evaluate(model, results, 0)))


def test_pairs_too_small_to_judge_come_last_and_say_so():
    summary = Summary(fitted("ecoli"))
    small = [summary.too_small(pair) for pair in summary.hardest_first]
    assert small == sorted(small)
    assert "has 2 rows" in sentences.caution(summary, summary.hardest_first[-1])
    judged = [
        summary.measures[pair].balanced_accuracy
        for pair in summary.hardest_first[: small.index(True)]
    ]
    assert judged == sorted(judged)


def test_only_no_mistakes_round_to_100_percent():
    assert [sentences.percent(share) for share in (0.998, 1, np.nan)] == ["99%", "100%", "?"]
