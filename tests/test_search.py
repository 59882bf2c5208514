"""The search against brute force over SVC, and on planted features."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold, cross_val_predict
from sklearn.multiclass import OneVsOneClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.core.judges import Loss
from orangecontrib.pairsvm.core.search import Stop, choose_stop, forward_search

from .helpers import KERNELS, blobs, planted, svc_out_of_fold

CV = StratifiedKFold(4)
COUNTING = {
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "f1": lambda *labels, **weights: metrics.f1_score(*labels, average="macro", **weights),
}


def pair_score(kernel, criterion, X, y, weights):
    decisions = svc_out_of_fold(kernel, 3, 0.4, X, y, weights, CV.split(X, y))
    if criterion == "margin":
        return 1 - np.average(np.maximum(0, 1 - (2 * y - 1) * decisions), weights=weights)
    return COUNTING[criterion](y, decisions > 0, sample_weight=weights)


def assert_greedy(steps, score, features, tolerance):
    chosen = []
    for step in steps:
        scores = {f: score([*chosen, f]) for f in range(features) if f not in chosen}
        assert scores[step.feature] >= max(scores.values()) - tolerance
        chosen.append(step.feature)
    assert len(chosen) == features


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("criterion", ["margin", *COUNTING])
@pytest.mark.parametrize("kernel", KERNELS)
def test_each_pick_equals_brute_force(kernel, criterion, weighted):
    X, y = blobs(3, rows=120, features=4, shift=0.9)
    unbalanced = (y > 0) | (np.arange(120) < 70)
    X, y = scale(X[unbalanced]), y[unbalanced]
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y)) if weighted else np.ones(len(y))
    options = {"kernel": kernel, "C": 3, "gamma": 0.4, "criterion": criterion, "cv": CV}
    classifier = PerPairSFSClassifier.paper(**options).fit(X, y, weights)
    for problem in classifier.ensemble_.problems:
        rows = np.isin(y, problem.sides)
        second = y[rows] == problem.sides[1][0]

        def score(subset, rows=rows, second=second):
            return pair_score(kernel, criterion, X[rows][:, subset], second, weights[rows])

        assert_greedy(problem.steps, score, 4, tolerance=2e-3)
        assert problem.score == pytest.approx(score(list(problem.subset)), abs=2e-3)
        assert problem.all_features_score == pytest.approx(score([0, 1, 2, 3]), abs=2e-3)


@pytest.mark.parametrize("criterion", COUNTING)
def test_the_shared_search_equals_brute_force_over_the_multiclass_score(criterion):
    X, y = blobs(5, rows=130, features=4, classes=4, shift=0.9)
    X, svm = scale(X), OneVsOneClassifier(SVC(C=3, gamma=0.4, tol=1e-6))
    options = {"selection": "shared", "C": 3, "gamma": 0.4, "criterion": criterion, "cv": CV}
    classifier = PerPairSFSClassifier.paper(**options).fit(X, y)

    def score(subset):
        return COUNTING[criterion](y, cross_val_predict(svm, X[:, subset], y, cv=CV))

    assert len(set(classifier.subsets_.values())) == 1
    assert_greedy(classifier.ensemble_.problems[0].steps, score, 4, tolerance=1e-9)


def test_the_shared_search_by_margin_equals_brute_force_over_the_summed_hinge_loss():
    X, y = blobs(6, rows=120, features=4, shift=0.9)
    X, pairs = scale(X), [np.isin(y, pair) for pair in combinations(range(3), 2)]
    options = {"selection": "shared", "C": 3, "gamma": 0.4, "criterion": "margin", "cv": CV}
    steps = PerPairSFSClassifier.paper(**options).fit(X, y).ensemble_.problems[0].steps

    def score(subset):
        sides = [(X[rows][:, subset], y[rows] == y[rows].max(), np.ones(80)) for rows in pairs]
        return np.mean([pair_score("rbf", "margin", *side) for side in sides])

    assert_greedy(steps, score, 4, tolerance=2e-3)


def test_tuning_takes_the_setting_with_fewest_mistakes():
    X, y = blobs(7, rows=100, features=3, classes=2, shift=0.5)
    X = scale(X)

    def mistakes(kernel, C, gamma):
        decisions = svc_out_of_fold(kernel, C, gamma, X, y, np.ones(100), CV.split(X, y))
        return np.sum((decisions > 0) != y)

    grid = [(k, C, g / 3) for k in KERNELS[:2] for C in (1, 10, 100) for g in (0.1, 0.3, 1, 3)]
    (problem,) = PerPairSFSClassifier(selection="none", cv=CV).fit(X, y).ensemble_.problems
    chosen = mistakes(problem.machine.kernel, problem.machine.C, problem.machine.gamma)
    assert chosen == min(mistakes(*setting) for setting in grid)
    assert problem.confusion.sum() - problem.confusion.trace() == chosen


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", [PerPairSFSClassifier, PerPairSFSClassifier.paper])
def test_each_pair_picks_its_planted_feature_first(make, seed):
    X, y, truth = planted(seed)
    assert {pair: subset[0] for pair, subset in make().fit(X, y).subsets_.items()} == truth


def test_one_perfect_feature_among_noise():
    X, y = np.random.default_rng(0).normal(size=(80, 21)), np.arange(80) % 2
    X[:, 13] += 12 * y
    assert PerPairSFSClassifier().fit(X, y).subsets_[0, 1][0] == 13
    compact = PerPairSFSClassifier(criterion="accuracy", subset_size="compact")
    assert compact.fit(X, y).subsets_ == {(0, 1): (13,)}


@pytest.mark.parametrize("noise", [0, 2, 8])
def test_features_that_only_work_together_are_both_kept(noise):
    X = np.random.default_rng(noise).uniform(-1, 1, (300, 2 + noise))
    (subset,) = PerPairSFSClassifier().fit(X, X[:, -1] * X[:, -2] > 0).subsets_.values()
    assert {noise, noise + 1} <= set(subset)


@pytest.mark.parametrize("criterion", ["margin", "accuracy"])
def test_of_two_copies_the_earlier_is_picked(criterion):
    X, y, truth = planted()
    subsets = PerPairSFSClassifier(criterion=criterion).fit(np.c_[X, X], y).subsets_
    assert {pair: subset[0] for pair, subset in subsets.items()} == truth


@pytest.mark.parametrize("selection", ["per_pair", "shared"])
@pytest.mark.parametrize("floating", [False, True])
def test_fixed_features_and_the_cap_hold_for_every_subset(selection, floating):
    X, y, _ = planted()
    options = {"selection": selection, "floating": floating, "fixed_features": [9, 7]}
    for subset in PerPairSFSClassifier(max_features=4, **options).fit(X, y).subsets_.values():
        assert subset[:2] == (9, 7)
        assert 2 < len(subset) <= 4


def test_a_group_enters_whole():
    X, y, _ = planted()
    subsets = PerPairSFSClassifier.paper(feature_groups=[[8, 0]], max_features=1).fit(X, y).subsets_
    assert subsets[0, 1] == (0, 8)


def test_a_pair_that_keeps_everything_lists_picks_first_and_the_rest_in_order():
    X, y = blobs(0, rows=150, features=12, shift=0.5)
    kept_all = [p for p in PerPairSFSClassifier().fit(X, y).ensemble_.problems if p.basis == "all"]
    assert kept_all
    for problem in kept_all:
        assert problem.picks == tuple(
            step.feature for step in problem.steps[: problem.chosen_steps]
        )
        assert problem.subset == (*problem.picks, *sorted(set(range(12)) - set(problem.picks)))


def test_a_splitter_may_test_a_row_several_times():
    X, y, truth = planted()
    cv = RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0)
    subsets = PerPairSFSClassifier(cv=cv).fit(X, y).subsets_
    assert {pair: subset[0] for pair, subset in subsets.items()} == truth


def test_floating_drops_a_best_single_feature_that_the_best_pair_lacks():
    random = np.random.default_rng(0)
    y, nuisance = np.arange(300) % 2, 0.6 * random.normal(size=300)
    decoy = 2.3 * y + random.normal(size=300)
    X = np.c_[decoy, y + nuisance, nuisance + 0.02 * random.normal(size=300)]
    options = {"subset_size": "compact", "kernel": "rbf", "criterion": "accuracy"}
    assert PerPairSFSClassifier(**options).fit(X, y).subsets_[0, 1][0] == 0
    floating = PerPairSFSClassifier(floating=True, **options).fit(X, y)
    assert sorted(floating.subsets_[0, 1]) == [1, 2]
    assert [s.feature for s in floating.ensemble_.problems[0].steps if not s.added] == [0]


def random_judge(seed, calls):
    def judge(subsets):
        calls.append(subsets)
        assert len(calls) < 5000
        losses = [np.random.default_rng([seed, *sorted(s)]).integers(20) / 20 for s in subsets]
        return int(np.argmin(losses)), Loss(min(losses))

    return judge


@given(
    st.integers(0, 999),
    st.integers(1, 8),
    st.none() | st.integers(1, 3),
    st.none() | st.integers(2, 6),
)
def test_floating_ends_on_any_scores(seed, features, patience, cap):
    path = forward_search(random_judge(seed, []), range(1, features + 1), (0,), patience, cap, True)
    assert all(stop.subset[0] == 0 and len(stop.subset) <= (cap or 9) for stop in path)
    if patience is None:
        assert len(path[-1].subset) == min(cap or 9, features + 1)


@given(st.integers(0, 999), st.integers(1, 3))
def test_the_search_stops_after_so_many_steps_without_gain(seed, patience):
    path = forward_search(random_judge(seed, []), range(80), (), patience, None, False)
    losses = [stop.loss for stop in path[1:]]
    assert len(losses) - 1 - np.argmin(losses) == patience


def test_safe_goes_as_far_as_is_not_clearly_worse():
    best, wobble = np.full(100, 0.002), np.tile([0.001, -0.001], 50)
    rows = [best + 0.004, best + 0.002, best, best + wobble + 0.00005, best + wobble + 0.0005]
    path = [Stop(tuple(range(size)), each.sum(), each) for size, each in enumerate(rows)]
    assert (choose_stop(path, "compact"), choose_stop(path, "safe")) == (2, 3)
