"""The flags of `model.explain`, and the chances that they go by."""

import numpy as np
import pytest
from scipy.special import softmax

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.data import blobs, table
from tests.helpers.tables import fit, with_all, with_values


def flagged(model, data, kind):
    return np.mean([kind in record.flags for record in model.explain(data)])


def test_a_class_left_out_of_training_is_unlike_the_rest():
    X, y = blobs(rows=1200, classes=4, features=5, shift=4)
    model, new = with_all(table(X, y)[:600][y[:600] < 3]), table(X, y)[600:]
    assert flagged(model, new[new.Y == 3], "unlike") > 0.9
    assert 0.01 < flagged(model, new[new.Y < 3], "unlike") < 0.08


def test_only_values_that_matter_are_out_of_range():
    X, y = blobs(features=30, shift=0)
    X[:, 0] += 8 * y
    data = table(X, y)
    model = PerPairSFSLearner.paper(n_jobs=1, max_features=1)(data)
    assert [record.flags for record in model.explain(with_values(data[:3], 0, 8))] == [()] * 3
    past = X[:, 0].max() + 0.6 * np.ptp(X[:, 0])
    assert flagged(model, with_values(data[:9], 0, past), "outside") == 1
    assert flagged(model, with_values(data[:9], 5, past), "outside") == 0
    assert flagged(with_all(data), with_values(data[:9], 5, 50), "outside") == 1


def test_a_gap_is_flagged_only_where_it_could_change_the_answer():
    X, y = blobs(rows=200, classes=2, features=5, shift=0)
    X[:, :4] += 4 * y[:, None]  # any three of these outvote the fourth
    data = table(X, y)
    model = with_all(data)
    assert flagged(model, with_values(data[:40], 4, np.nan), "unknown") == 0
    assert flagged(model, with_values(data[:40], 0, np.nan), "unknown") < 0.1
    assert flagged(model, with_values(data[:40], range(4), np.nan), "unknown") > 0.9
    assert flagged(model, with_values(data[:4], range(5), np.nan), "unknown") == 1


def test_a_gap_that_marks_a_class_is_no_cause_for_doubt():
    X, y = blobs(rows=200, classes=2, features=3, shift=0)
    X[y == 0] = 3 * np.sign(X[y == 0])
    X[y == 1, :2] = np.nan  # these tests are not made on that class
    data = table(X, y)
    assert flagged(with_all(data), data[y == 1][:30], "unknown") == 0


@pytest.mark.parametrize("in_training", [False, True])
def test_rows_flagged_for_gaps_are_wrong_more_often(in_training):
    X, y = blobs(rows=1200, classes=2, features=8, shift=0)
    X += 1.1 * y[:, None]
    start = 0 if in_training else 300
    X[start:][np.random.default_rng(1).random(X[start:].shape) < 0.3] = np.nan
    data = table(X, y)
    answers = with_all(data[:300]).answers(data[300:])
    has_flag, wrong = (
        answers.flags(np.arange(900)).unknown.any(axis=1),
        answers.predicted != y[300:],
    )
    assert has_flag.mean() < 0.5 < np.isnan(X[300:]).any(axis=1).mean()
    assert wrong[has_flag].mean() > 2 * wrong[~has_flag].mean()


def test_a_code_that_training_often_had_is_a_gap_like_any_other():
    X, y = blobs(rows=200, classes=2, features=3, shift=0)
    X += 3 * y[:, None]
    X[::5, 0] = -999
    data = table(X, y)
    model = fit(data, kernel="rbf", selection="none")
    coded, empty = (model.explain(with_values(data[:30], 0, gap)) for gap in (-999, np.nan))
    assert [record.flags for record in coded] == [record.flags for record in empty]
    assert flagged(model, with_values(data[:30], 1, -999), "outside") == 1


def test_one_wild_value_among_hundreds_that_hardly_count_is_no_cause_for_doubt():
    data = table(*blobs(features=300))
    assert flagged(with_all(data), with_values(data[:2], 5, 50), "outside") == 0
    assert flagged(with_all(data), with_values(data[:2], range(9), 50), "outside") == 1


def test_a_close_call_is_less_than_two_to_one():
    X, y = blobs(classes=2, shift=0.5)
    records = with_all(table(X, y)).explain(table(X, y))
    close = ["close" in record.flags for record in records]
    assert close == [record.probability < 2 / 3 for record in records]
    assert 0 < np.mean(close) < 1


def test_a_class_that_is_less_likely_than_all_others_together_is_a_close_call():
    model = with_all(table(*blobs(classes=6)))
    row = table(*blobs(classes=6))[:1]
    answers = model.answers(row)
    for chance, is_close in ((0.36, True), (0.55, False)):
        spread_thin = np.where(np.arange(6) == answers.predicted[0], chance, (1 - chance) / 5)
        answers = model.answers(row)
        answers.answered = answers.own._replace(probabilities=spread_thin[None])
        assert answers.flags(np.arange(1)).close.tolist() == [is_close]


@pytest.mark.parametrize("classes", [2, 3])
def test_chances_are_true_under_class_weights(classes):
    random = np.random.default_rng(0)
    shares = np.r_[0.06, np.full(classes - 1, 0.94 / (classes - 1))]
    y, centres = random.choice(classes, 4000, p=shares), 1.2 * np.eye(classes)
    X = centres[y] + random.normal(size=(len(y), classes))
    truth = softmax(np.log(np.bincount(y[:1000])) + X @ centres, axis=1)[1000:]
    data = table(X, y)
    model = fit(data[:1000], class_weight="balanced", selection="none")
    answers = model.answers(data[1000:])
    named = answers.predicted == 0
    assert answers.probabilities[named, 0].mean() > truth[named, 0].mean() + 0.3
    assert answers.chances[named, 0].mean() == pytest.approx(truth[named, 0].mean(), abs=0.04)
    for record in model.explain(data[1000:][named][:20]):
        assert {"favoured", "close"} & set(record.flags) or record.chance > 0.5
        assert "favoured" in record.flags or record.chance > 1 / classes
    blank = model.answers(with_values(data[:1], range(classes), np.nan))
    np.testing.assert_allclose(blank.chances[0], np.bincount(y[:1000]) / 1000)
