"""The search against brute force over SVC, and on planted features."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.multiclass import OneVsOneClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.core import options as method_options
from orangecontrib.pairsvm.core.options import PLAIN, WEIGHTED
from orangecontrib.pairsvm.core.selection import strategies
from orangecontrib.pairsvm.core.selection.forward import (
    Candidate,
    Path,
    forward_search,
    longest_as_good,
    side_by_side,
)
from orangecontrib.pairsvm.core.selection.scoring import Scorer
from orangecontrib.pairsvm.predictor.answering import decide, kernel_sums
from tests.helpers.data import KERNELS, blobs, planted, scaled_rows, svc_decisions, svc_out_of_fold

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
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y)) if weighted else np.ones(len(y))
    options = {"kernel": kernel, "C": 3, "gamma": 0.4, "criterion": criterion, "cv": CV}
    classifier = PerPairSFSClassifier.paper(**options).fit(X, y, weights)
    for problem in classifier.ensemble_.problems:
        rows = np.isin(y, problem.sides)
        second = y[rows] == problem.sides[1][0]

        def score(subset, rows=rows, second=second):
            return pair_score(kernel, criterion, X[rows][:, subset], second, weights[rows])

        assert_greedy(problem.steps, score, 4, tolerance=2e-3)
        chosen = problem.steps[problem.chosen_steps - 1]
        assert chosen.score == pytest.approx(score(list(problem.subset)), abs=2e-3)


@pytest.mark.parametrize("seed", range(4))
def test_each_pick_of_the_default_search_equals_brute_force(seed):
    X, y = blobs(seed, rows=160, features=5, classes=2, shift=0.8)
    y[:30] = 0
    ensemble = PerPairSFSClassifier(cv=CV, patience=None).fit(X, y).ensemble_
    scaled, (kernel, C, g, *_) = scaled_rows(ensemble, X), ensemble.search_config
    dispersions = scaled.var(axis=0) if kernel == "rbf" else scaled.std(axis=0)
    balance, (pair,) = 80 / np.bincount(y)[y], ensemble.pairs

    def margins(subset):
        svm = kernel, C, g / dispersions[subset].sum()
        return (2 * y - 1) * svc_out_of_fold(*svm, scaled[:, subset], y, balance, CV.split(X, y))

    def score(subset):
        return -np.average(np.logaddexp(0, -2 * margins(subset)), weights=balance)

    assert_greedy(pair.steps, score, 5, tolerance=5e-3)
    chosen, last = margins(list(pair.picks)), pair.chosen_steps - 1
    hinge = np.average(np.maximum(0, 1 - chosen), weights=balance)
    assert pair.steps[last].score == pytest.approx(1 - hinge, abs=5e-3)
    assert pair.step_aucs[last] == pytest.approx(roc_auc_score(y, chosen * (2 * y - 1)), abs=5e-3)


def test_giving_up_early_on_grouped_rows_leaves_the_exact_searchs_first_picks(monkeypatch):
    def first_picks(seed):
        random, subjects = np.random.default_rng(seed), np.arange(30).repeat(8)
        X = random.normal(size=(30, 6))[subjects] + random.normal(size=(240, 6)) / 10
        X += 1.2 * (subjects % 3)[:, None]
        pairs = PerPairSFSClassifier(kernel="rbf").fit(X, subjects % 3, groups=subjects)
        return [pair.steps[0].feature for pair in pairs.ensemble_.pairs]

    quick = [first_picks(seed) for seed in range(8)]
    monkeypatch.setattr(
        method_options, "WEIGHTED", replace(WEIGHTED, give_up_standard_errors=np.inf)
    )
    assert quick == [first_picks(seed) for seed in range(8)]


def test_a_scorer_gives_the_best_candidate_and_its_loss():
    X, y = blobs(rows=80, features=4, classes=2, shift=0.8)
    X, answers, score = scale(X), [], Scorer.__call__
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Scorer, "__call__", lambda *a: answers.append(score(*a)) or answers[-1])
        PerPairSFSClassifier.paper(C=3, gamma=0.4, criterion="margin", cv=CV).fit(X, y)
    exact = [1 - pair_score("rbf", "margin", X[:, [f]], y, np.ones(80)) for f in range(4)]
    (best,) = answers[1]
    assert best.subset == (np.argmin(exact),)
    assert best.loss == pytest.approx(min(exact), abs=0.01)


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
    kept_all = [
        p for p in PerPairSFSClassifier().fit(X, y).ensemble_.problems if not p.uses_picks_alone
    ]
    assert kept_all
    for problem in kept_all:
        assert problem.picks == tuple(
            step.feature for step in problem.steps[: problem.chosen_steps]
        )
        assert problem.subset == (*problem.picks, *sorted(set(range(12)) - set(problem.picks)))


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


def on_random_scores(seed, *rules):
    calls = []

    def best_of(questions):
        ((_, subsets),) = questions
        calls.append(subsets)
        assert len(calls) < 5000
        losses = [np.random.default_rng([seed, *sorted(s)]).integers(20) / 20 for s in subsets]
        return [Candidate(subsets[np.argmin(losses)], min(losses), np.full(10, min(losses) / 10))]

    return side_by_side([forward_search(*rules)], best_of)[0]


@given(
    st.integers(0, 999),
    st.integers(1, 8),
    st.none() | st.integers(1, 3),
    st.none() | st.integers(2, 6),
    st.booleans(),
)
def test_floating_ends_on_any_scores(seed, features, patience, cap, measurably):
    candidates = range(1, features + 1)
    path = on_random_scores(
        seed, candidates, (0,), patience, cap, True, WEIGHTED if measurably else PLAIN
    )
    assert all(stop.subset[0] == 0 and len(stop.subset) <= (cap or 9) for stop in path.visited)
    assert measurably or path.visited[path.chosen].loss == min(stop.loss for stop in path.visited)
    if patience is None and not measurably:
        assert len(path.visited[-1].subset) == min(cap or 9, features + 1)


@given(st.integers(0, 999), st.integers(1, 3))
def test_the_search_stops_after_so_many_steps_without_gain(seed, patience):
    path = on_random_scores(seed, range(80), (), patience, None, False, PLAIN)
    losses = [stop.loss for stop in path.visited[1:]]
    assert len(losses) - 1 - np.argmin(losses) == patience
    assert path.chosen == 1 + np.argmin(losses)


@pytest.mark.parametrize(("together", "expected"), [(0.3, (0, 1, 2)), (0.493, (0,))])
def test_features_that_gain_nothing_alone_are_picks_only_if_each_is_needed(together, expected):
    losses = {(): 1, (0,): 0.5, (0, 1): 0.496, (0, 1, 2): together}

    def best_of(questions):
        own = [losses.get(each, 0.6) for each in questions[0][1]]
        return [Candidate(questions[0][1][np.argmin(own)], min(own), np.full(10, min(own) / 10))]

    (path,) = side_by_side([forward_search(range(3), (), 2, None, False, WEIGHTED)], best_of)
    assert path.subset == expected


def test_tuning_takes_the_setting_that_brute_force_over_svc_finds_best():
    X, y = blobs(1, rows=160, classes=2, shift=0.7)
    ensemble = PerPairSFSClassifier(selection="none", cv=CV).fit(X, y).ensemble_
    scaled, signs = scaled_rows(ensemble, X), 2 * y - 1

    def loss(kernel, C, g):
        spread = scaled.var(axis=0) if kernel == "rbf" else scaled.std(axis=0)
        values = svc_out_of_fold(
            kernel, C, g / spread.sum(), scaled, y, np.ones(160), CV.split(X, y)
        )
        return min(np.logaddexp(0, -k * signs * values).mean() for k in (1, 1.5, 2.2, 3.3, 5, 7.5))

    losses = [loss(*each) for each in product(KERNELS[:2], (1, 10, 100), (1 / 6, 0.5, 1.5))]
    assert loss(*ensemble.configs[0][:3]) == pytest.approx(min(losses), abs=0.002)
    assert np.median(losses) > min(losses) + 0.02


def test_safe_goes_as_far_as_is_not_clearly_worse():
    best, wobble = np.full(100, 0.002), np.tile([0.001, -0.001], 50)
    rows = [best + 0.004, best + 0.002, best, best + wobble + 0.00005, best + wobble + 0.0005]
    stops = [Candidate(tuple(range(size)), each.sum(), each) for size, each in enumerate(rows)]
    assert longest_as_good(Path(stops, 2)) == (0, 1, 2)


@pytest.mark.parametrize("options", [{}, {"max_features": 3}, {"selection": "shared"}], ids=str)
def test_weights_cover_the_subset_and_favour_the_planted_features(options):
    X, y, _ = planted()
    classifier = PerPairSFSClassifier(**options).fit(X, y)
    weights = classifier.feature_weights_
    np.testing.assert_allclose(weights.sum(axis=1), 1)
    for row, (pair, subset) in zip(weights, classifier.subsets_.items(), strict=True):
        assert set(np.flatnonzero(row)) == set(subset)
        assert subset[: len(classifier.picks_[pair])] == classifier.picks_[pair]
    assert weights[:, :6].sum(axis=1).min() > 0.8


def test_short_lists_predict_from_the_picks_alone():
    X, y = blobs(rows=150, features=16, shift=0.6)
    classifier = PerPairSFSClassifier(subset_size="compact").fit(X, y)
    assert classifier.subsets_ == classifier.picks_
    unpicked = np.setdiff1d(range(16), np.concatenate(list(classifier.picks_.values())))
    assert len(unpicked)
    scrambled = np.where(np.isin(range(16), unpicked), X[::-1], X)
    np.testing.assert_array_equal(classifier.predict_proba(scrambled), classifier.predict_proba(X))


def test_a_pair_that_nothing_tells_apart_has_no_picks_and_answers_its_shares():
    X, y = np.random.default_rng(1).normal(size=(120, 6)), np.repeat(range(3), [60, 20, 40])
    X[y == 2, 4] += 9
    classifier = PerPairSFSClassifier(subset_size="compact").fit(X, y)
    assert classifier.picks_ == {(0, 1): (), (0, 2): (4,), (1, 2): (4,)}
    probabilities = classifier.predict_proba(X[y < 2])
    np.testing.assert_allclose(probabilities[:, 0] / probabilities[:, 1], 3, rtol=0.05)


def test_a_twin_of_a_pick_is_its_stand_in_and_noise_is_not():
    X, y, truth = planted(classes=2, noise=4)
    twin = X[:, truth[0, 1]] + np.random.default_rng(5).normal(size=len(y)) / 20
    worse = X[:, truth[0, 1]] + 3 * np.random.default_rng(6).normal(size=len(y))
    (pair,) = PerPairSFSClassifier().fit(np.c_[X, twin, worse], y).ensemble_.pairs
    assert {pair.picks[0], *pair.stand_ins[0]} == {0, 5}


@pytest.mark.parametrize("seed", range(3))
def test_neighbouring_wavelengths_stand_in_for_each_other(seed):
    random, y = np.random.default_rng(seed), np.arange(120) % 2
    band = (5 * y + random.normal(size=120))[:, None] + random.normal(size=(120, 6)) / 4
    X = np.c_[band, random.normal(size=(120, 6))]
    (pair,) = PerPairSFSClassifier().fit(X, y).ensemble_.pairs
    assert len(pair.stand_ins[0]) >= 3
    assert max(pair.stand_ins[0]) < 6


@pytest.mark.parametrize(
    "given_alone", [{"kernel": "laplacian"}, {"C": 3}, {"gamma": 0.3}], ids=str
)
def test_what_the_user_sets_is_used_as_given(given_alone):
    ((name, value),) = given_alone.items()
    ensemble = PerPairSFSClassifier(**given_alone).fit(*blobs(shift=0.7)).ensemble_
    machines = [machine for own in ensemble.predictor.svms for machine in own]
    assert {getattr(each, name) for each in (ensemble.configs if name == "C" else machines)} == {
        value
    }
    for machine in machines if name == "gamma" else ():
        power = 1 if machine.kernel == "laplacian" else 2
        assert np.mean(machine.scales**power) == pytest.approx(1)


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_default_machines_agree_with_svc_on_weighted_features_and_balanced_sides(kernel):
    X, y = blobs(rows=150, classes=2, shift=0.6)
    y[:50] = 0
    ensemble = PerPairSFSClassifier(kernel=kernel).fit(X, y).ensemble_
    model, balance = ensemble.predictor, 75 / np.bincount(y)[y]
    scaled = model.scaling.apply(ensemble.narrowed(X))
    configs = [ensemble.search_config] if ensemble.pairs[0].uses_picks_alone else ensemble.configs
    for svm, config in zip(model.svms[0], configs, strict=True):
        rows = scaled[:, svm.dims] * svm.scales
        expected = svc_decisions(kernel, config.C, svm.gamma, rows, y == 0, balance, rows)
        found = decide(replace(model, svms=((svm,),)), 0, scaled, kernel_sums)
        np.testing.assert_allclose(found, expected, atol=0.06)


def test_more_features_may_be_kept_than_a_list_has_picks(monkeypatch):
    monkeypatch.setattr(strategies, "CLOSE", -1)  # so that no list is good enough
    monkeypatch.setattr(strategies, "FAR_AHEAD", 1000)
    random, y = np.random.default_rng(0), np.arange(200) % 2
    X = 10 * random.normal(size=(200, 1)) + random.normal(size=(200, 40))
    X[:, 20:] += 0.5 * y[:, None]  # only the linear model sees past the shared factor
    classifier = PerPairSFSClassifier(fixed_features=range(14)).fit(X, y)
    assert set(range(14)) <= set(classifier.subsets_[0, 1])
