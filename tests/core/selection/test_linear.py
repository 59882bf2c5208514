"""The linear model beside each pair's SVMs, against scikit-learn and planted contrasts."""

import pickle
from functools import cache, partial
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import log_loss

from orangecontrib.pairsvm.core import PerPairSFSClassifier, gaussian
from orangecontrib.pairsvm.core.attribution.reasons import Comparison
from orangecontrib.pairsvm.core.coding import one_vs_all, one_vs_one
from orangecontrib.pairsvm.core.gaussian import Gaussian
from orangecontrib.pairsvm.core.selection import discriminant, strategies, tuning
from orangecontrib.pairsvm.core.selection.discriminant import RIDGES, Discriminants
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.predictor.answering import Inputs, inputs_of
from tests.helpers.data import blobs, embedding, pair_odds, spectra, table

X, y = spectra(0)
NEW_X, NEW_Y = spectra(1, rows=300)


@cache
def on_spectra(**options):
    return PerPairSFSClassifier(**options).fit(X, y)


@pytest.fixture
def half_linear(monkeypatch):
    monkeypatch.setattr(strategies, "best_share", lambda *_: 0.5)


def scores_of(fitted, ridge, Z):
    return Z @ (fitted.contrasts[ridge] @ fitted.directions[ridge]).T + fitted.offsets[ridge]


def test_with_the_least_ridge_it_is_scikit_learns_discriminant():
    Z, classes = blobs(rows=300, features=5)
    Z = Z @ np.random.default_rng(0).normal(size=(5, 5))
    code = one_vs_one(3, None)
    ours = scores_of(Discriminants.of(Z, classes, np.ones(300), code), 0, Z)
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(Z, classes).decision_function(Z)
    np.testing.assert_allclose(ours, theirs @ code.T, rtol=0.02, atol=0.02)


def test_a_side_of_several_classes_counts_as_one():
    Z, classes = blobs(rows=200, features=5, classes=4)
    ours = scores_of(Discriminants.of(Z, classes, np.ones(200), one_vs_all(4, None)), 0, Z)
    lda = LinearDiscriminantAnalysis(solver="lsqr").fit(Z, classes == 2)
    np.testing.assert_allclose(ours[:, 2], lda.decision_function(Z) + np.log(3), atol=0.01)


@pytest.mark.parametrize("features", [6, 50])
def test_either_side_of_the_table_gives_the_inverse_with_each_ridge(features):
    Z, classes = blobs(rows=30, features=features)
    weights = np.random.default_rng(0).integers(1, 4, 30)
    ours = Gaussian.of(Z, classes, 3, weights)
    Z, classes = Z.repeat(weights, axis=0), classes.repeat(weights)
    means = np.array([Z[classes == each].mean(axis=0) for each in range(3)])
    covariance = np.cov((Z - means[classes]).T, bias=True)
    for ridge, directions in zip(RIDGES, ours.directions(RIDGES), strict=True):
        expected = np.linalg.solve(covariance + ridge * np.diag(ours.scale**2), means.T).T
        np.testing.assert_allclose(directions, expected, rtol=1e-5, atol=1e-5)


def test_a_huge_table_takes_its_covariance_from_a_sample(monkeypatch):
    monkeypatch.setattr(gaussian, "MOST_WORK", 60 * 30**2)
    assert len(Gaussian.of(X, y, 3).axes) == 30


@pytest.mark.parametrize(
    "options",
    [{}, {"selection": "none"}, {"selection": "shared"}, {"coding": "ova"}, {"decoding": "dag"}],
    ids=str,
)
def test_it_finds_a_small_contrast_under_large_shared_variation(options):
    classifier = on_spectra(**options)
    assert classifier.score(NEW_X, NEW_Y) > 0.97
    assert log_loss(NEW_Y, classifier.predict_proba(NEW_X)) < 0.2
    assert on_spectra(kernel="rbf").score(NEW_X, NEW_Y) < 0.8


def test_a_split_that_tests_few_of_the_rows_gives_a_sound_slope():
    holdout = [(np.arange(60), np.arange(60, 90))]
    ours, usual = PerPairSFSClassifier(cv=holdout).fit(X, y), on_spectra()
    sizes = [np.abs(each.ensemble_.predictor.coefficients[0]).max() for each in (ours, usual)]
    assert 0.1 < sizes[0] / sizes[1] < 10


def test_a_given_kernel_and_the_published_recipe_get_none():
    assert on_spectra(kernel="rbf").ensemble_.linear is None
    assert PerPairSFSClassifier.paper(max_features=1).fit(X, y).ensemble_.linear is None


def test_where_the_border_is_curved_it_stays_out():
    points = np.random.default_rng(0).normal(size=(300, 4))
    classifier = PerPairSFSClassifier().fit(points, points[:, 0] * points[:, 1] > 0)
    assert classifier.ensemble_.linear is None


@pytest.mark.parametrize("options", [{}, {"max_features": 4}, {"subset_size": "compact"}], ids=str)
def test_a_pair_reads_its_subset_and_nothing_else(options, half_linear):
    points, classes = blobs(2, rows=150, features=12, shift=0.6)
    ensemble = PerPairSFSClassifier(**options).fit(points, classes).ensemble_
    assert ensemble.linear is not None
    points[::7, ::5] = np.nan

    log_odds = partial(pair_odds, ensemble)

    for index, pair in enumerate(ensemble.pairs):
        moved = [log_odds(index, points + step) != log_odds(index, points) for step in np.eye(12)]
        assert set(np.flatnonzero(np.any(moved, axis=1))) == set(pair.subset)
        assert len(pair.subset) <= options.get("max_features", 12)
        assert sum(pair.weights) == pytest.approx(1)


def test_the_weights_lie_on_the_band_that_differs():
    weights = on_spectra().feature_weights_[0]
    assert weights[10:35].sum() > 0.7


def test_copies_and_groups_do_not_vouch_for_each_other():
    thrice = PerPairSFSClassifier().fit(X.repeat(3, axis=0), y.repeat(3))
    np.testing.assert_allclose(
        thrice.predict_proba(NEW_X), on_spectra().predict_proba(NEW_X), 0, 0.01
    )
    random, subjects = np.random.default_rng(0), np.arange(40).repeat(4)
    noise = random.normal(size=(40, 80))[subjects] + random.normal(size=(160, 80)) / 10
    grouped = PerPairSFSClassifier().fit(noise, subjects % 2, groups=subjects)
    assert grouped.predict_proba(random.normal(size=(200, 80))).max(axis=1).mean() < 0.75


def test_rows_of_little_weight_count_for_little():
    wrong, weights = np.r_[y, (y[:30] + 1) % 3], np.r_[np.ones(len(y)), np.full(30, 1e-4)]
    classifier = PerPairSFSClassifier().fit(np.r_[X, NEW_X[:30]], wrong, weights)
    assert classifier.score(NEW_X[30:], NEW_Y[30:]) > 0.95


@pytest.mark.parametrize("gap", [np.nan, -999])
def test_gaps_are_filled_from_the_rest_of_the_row(gap):
    def gapped(rows):
        return np.where(np.random.default_rng(0).random(rows.shape) < 0.03, gap, rows)

    assert on_spectra().score(gapped(NEW_X), NEW_Y) > 0.95
    assert PerPairSFSClassifier().fit(gapped(X), y).score(gapped(NEW_X), NEW_Y) > 0.93


def test_one_wild_value_in_training_does_little():
    wild = X.copy()
    wild[5, 18] = 1e7
    assert PerPairSFSClassifier().fit(wild, y).score(NEW_X, NEW_Y) > 0.95


def test_a_spectrum_that_is_higher_than_any_in_training_keeps_its_shape():
    assert on_spectra().score(NEW_X + 4, NEW_Y) > 0.95


@settings(max_examples=20)
@given(st.integers(0, 59), st.integers(0, 89), st.floats(1, 1e300))
def test_a_lone_wild_value_is_followed_no_further_than_eight_widths(column, row, beyond):
    rows = X[[row, row]]
    rows[:, column] = X[:, column].max() + 8 * np.ptp(X[:, column]) + np.array([0, beyond * np.pi])
    np.testing.assert_allclose(*on_spectra().predict_proba(rows), atol=1e-6)


def test_rows_of_wildly_different_sizes_are_learnt_from_alike(monkeypatch):
    def sized(rows):
        return (rows + 5) * np.exp(np.random.default_rng(0).normal(0, 2, (len(rows), 1)))

    def accuracy():
        return PerPairSFSClassifier().fit(sized(many[0]), many[1]).score(sized(NEW_X), NEW_Y)

    many = spectra(2, rows=240)
    robust = accuracy()
    monkeypatch.setattr(discriminant, "HEAVY_TAILS", np.inf)
    assert robust > accuracy() + 0.03


def test_the_order_of_columns_and_classes_and_the_threads_change_nothing():
    order = np.random.default_rng(0).permutation(X.shape[1])
    other = PerPairSFSClassifier(n_jobs=2).fit(X[:, order], 2 - y)
    expected = on_spectra().predict_proba(NEW_X)
    np.testing.assert_allclose(other.predict_proba(NEW_X[:, order])[:, ::-1], expected, atol=1e-9)


def test_a_costly_table_is_spared_the_tuning_only_where_the_linear_model_is_far_ahead(monkeypatch):
    monkeypatch.setattr(tuning, "COSTLY", 0)
    spared = PerPairSFSClassifier().fit(X, y)
    assert len(spared.ensemble_.configs) == 1
    assert spared.score(NEW_X, NEW_Y) > 0.97
    assert len(PerPairSFSClassifier().fit(*blobs(shift=0.7)).ensemble_.configs) == 3


@pytest.mark.parametrize("kernel", ["auto", "rbf"])
def test_a_saved_model_is_at_most_twice_its_table_and_answers_alike(kernel):
    data = table(*embedding(rows=400, columns=100, classes=5))
    model = PerPairSFSLearner(kernel=kernel)(data)
    saved = pickle.dumps(model)
    assert len(saved) < 2 * data.X.nbytes
    np.testing.assert_allclose(pickle.loads(saved)(data, 1), model(data, 1), atol=1e-12)


@pytest.mark.parametrize("coding", ["ovo", "ova"])
def test_contributions_are_shapley_values_by_brute_force(coding, half_linear):
    points, classes = blobs(2, rows=150, features=3, shift=0.9)
    points[:, 2] = np.where(classes == 1, 2, 1) * points[:, 2]
    model = PerPairSFSLearner(coding=coding)(data := table(points, classes))
    ensemble, (record,) = model.ensemble, model.explain(data[:1])
    assert ensemble.linear.share == 0.5
    first, second = (model.class_names.index(each) for each in (record.predicted, record.rival))
    comparison, own = (
        Comparison(ensemble, first, second),
        inputs_of(ensemble.predictor, ensemble.narrowed(points[:1])),
    )
    typical, columns = ensemble.typical, ensemble.predictor.columns
    chosen = np.isin(typical.classes, [first, second])
    means = ensemble.linear.class_means[typical.classes[chosen]]

    def worth(features):
        switched = np.isin(columns, features)
        scaled = np.where(switched, own.scaled, typical.rows[chosen])
        z_scores = np.where(switched, own.z_scores, means)
        mixed = Inputs(scaled, z_scores)
        return comparison.log_odds(mixed) @ typical.shares[chosen] / 2

    expected = np.zeros(3)
    for order in permutations(range(3)):
        expected[list(order)] += np.diff([worth(order[:size]) for size in range(4)]) / 6
    np.testing.assert_allclose([record.contributions[f"x{k}"] for k in range(3)], expected, 0, 1e-4)


def test_with_gaps_and_great_sureness_they_still_add_up_to_the_models_odds():
    two = y < 2
    model = PerPairSFSLearner()(table(X[two], y[two]))
    rows = NEW_X[NEW_Y < 2][:40].copy()
    rows[::2, 15:18] = np.nan
    data = table(rows, np.arange(40) % 2)
    logs = np.log(np.sort(model(data, 1), axis=1))
    sums = [each.base + sum(each.contributions.values()) for each in model.explain(data)]
    np.testing.assert_allclose(sums, logs[:, 1] - logs[:, 0], atol=1e-4)
