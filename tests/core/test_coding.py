"""Codes, decoding, calibration and stability."""

from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit

from orangecontrib.pairsvm.core import PerPairSFSClassifier, coding
from orangecontrib.pairsvm.core.data.samples import Samples
from orangecontrib.pairsvm.core.selection.stability import pick_frequencies
from orangecontrib.pairsvm.core.svm.calibration import calibrate
from orangecontrib.pairsvm.predictor import answering, decoding
from tests.helpers.data import assert_sound, blobs, planted

seeds, class_counts = st.integers(0, 10**6), st.integers(2, 7)


@pytest.mark.parametrize("classes", [2, 3, 4, 6, 7, 11, 26])
def test_error_correcting_codes(classes):
    code = coding.error_correcting(classes, np.random.RandomState(0))
    exhaustive = classes <= 6
    assert len(code) == (2 ** (classes - 1) - 1 if exhaustive else np.ceil(10 * np.log2(classes)))
    assert (np.abs(code.sum(axis=1)) < classes).all()
    assert len({tuple(split * split[0]) for split in code}) == len(code)
    least = min(np.sum(a != b) for a, b in combinations(code.T, 2))
    assert least == 2 ** (classes - 2) if exhaustive else least >= len(code) / 3
    np.testing.assert_array_equal(code, coding.error_correcting(classes, np.random.RandomState(0)))


def test_one_vs_all_finds_each_class_its_feature():
    y = np.repeat(range(3), 50)
    X = np.random.default_rng(0).normal(size=(150, 6)) + 5 * np.eye(6)[y + 2]
    subsets = PerPairSFSClassifier(coding="ova").fit(X, np.array(list("abc"))[y]).subsets_
    firsts = {key: subset[0] for key, subset in subsets.items()}
    assert firsts == {("a", ("b", "c")): 2, ("b", ("a", "c")): 3, ("c", ("a", "b")): 4}


@given(seeds, class_counts)
def test_consistent_odds_give_back_their_probabilities(seed, classes):
    truth = np.random.default_rng(seed).dirichlet([3] * classes, size=5)
    code = coding.one_vs_one(classes, None)
    log_odds = np.log(truth) @ code.T
    np.testing.assert_allclose(decoding.couple(code, log_odds), truth, atol=1e-8)
    by_dag = decoding.knock_out(
        code, range(classes), 5, lambda problem, rows: log_odds[rows, problem]
    )
    np.testing.assert_allclose(by_dag, truth, atol=1e-8)


@given(seeds, class_counts, st.sampled_from([0.0, 1.0, 1000.0]))
def test_the_dag_agrees_with_plain_elimination(seed, classes, size):
    code, pairs = coding.one_vs_one(classes, None), list(combinations(range(classes), 2))
    log_odds = size * np.random.default_rng(seed).normal(size=(8, len(code)))
    result = decoding.knock_out(
        code, range(classes), 8, lambda problem, rows: log_odds[rows, problem]
    )
    winners = [0] * 8
    for challenger in range(1, classes):
        beaten = [log_odds[row, pairs.index((w, challenger))] < 0 for row, w in enumerate(winners)]
        winners = np.where(beaten, challenger, winners)
    assert_sound(result, winners)


@given(seeds, st.integers(3, 8))
def test_likelihood_names_the_most_likely_code_word(seed, classes):
    code = (
        coding.error_correcting(min(classes, 6), None)
        if classes < 7
        else coding.one_vs_all(classes, None)
    )
    log_odds = 3 * np.random.default_rng(seed).normal(size=(8, len(code)))
    likelihoods = expit(log_odds[:, :, None] * code).prod(axis=1)
    assert_sound(decoding.likelihood(code, log_odds), likelihoods.argmax(axis=1))


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_in_a_cycle_confidence_decides(order):
    a, b, c = order
    lead = np.zeros((3, 3))
    lead[a, b], lead[b, c], lead[c, a] = 2, 0.5, 0.4
    outputs = (lead - lead.T)[np.triu_indices(3, 1)][None]
    code = coding.one_vs_one(3, None)
    assert decoding.vote(code, outputs)[0] == decoding.couple(code, outputs).argmax() == a


def test_the_dag_asks_one_machine_fewer_than_there_are_classes(monkeypatch):
    X, y = blobs(classes=6)
    classifier, asked, decide = PerPairSFSClassifier(decoding="dag").fit(X, y), [], answering.decide
    monkeypatch.setattr(answering, "decide", lambda *a: asked.append(len(a[2])) or decide(*a))
    classifier.predict(X)
    assert sum(asked) == 5 * len(X)


@pytest.mark.parametrize("slope", [-2, 0.5, 4])
def test_the_sigmoid_is_the_best_one_with_a_positive_slope(slope):
    random = np.random.default_rng(0)
    decisions = random.normal(size=500)
    second = (random.random(500) > expit(slope * decisions + 0.7)).astype(int)
    ones, tests = np.ones(500), np.arange(500) % 5 == np.arange(6)[:, None]
    rows = np.array([0, 500]), np.arange(500), np.float32(1 - 2 * second), ones, ones
    sample = Samples(*rows, ~tests, tests, tests, None)

    def cost(line):
        surprise = np.logaddexp(0, -sample.signs * (line[0] * decisions + line[1])).sum()
        return surprise + (0.3 * (line[0] - 2) ** 2 + line[1] ** 2) / 2

    best = minimize(cost, [1, 0], bounds=[(0.05, None), (None, None)]).x
    np.testing.assert_allclose(calibrate(sample, np.float32(decisions), 2.0)[0], best, atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_planted_features_are_steady_and_noise_is_not(seed):
    X, y, truth = planted(seed, classes=3, rows=80, noise=12)
    ensemble = PerPairSFSClassifier().fit(X, y).ensemble_
    often = pick_frequencies(ensemble, X, y, np.ones(len(y))).own
    assert often[range(3), list(truth.values())].min() >= 0.95
    assert often[:, 3:].mean() < 0.15
    assert often[:, 3:].max() < 0.8
