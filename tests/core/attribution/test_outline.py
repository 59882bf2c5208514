"""The profiles of the training rows, and the novelty that is measured against them."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.core.attribution.profiling import survey
from orangecontrib.pairsvm.core.data.scaling import plain_scaling
from orangecontrib.pairsvm.predictor.doubts import novelty_scores
from tests.helpers.data import blobs, fitted, load
from tests.helpers.saved import SAVED, as_plain


def surveyed(X, y, groups=None):
    return survey(X, y, groups, plain_scaling(X))


def flagged(X, y, new, groups=None):
    scores = surveyed(X, y, groups)[1].scores(plain_scaling(X).apply(new))
    return np.mean(scores > 1)


def spectra(seed, heights):
    """Smooth variation of every row drowns a peak, whose height tells the kinds apart."""
    random, axis = np.random.default_rng(seed), np.linspace(0, 1, 120)
    baselines = random.normal(size=(len(heights), 6)) @ np.cos(np.outer(range(6), 3 * axis))
    peak = np.exp(-(((axis - 0.5) / 0.05) ** 2))
    return baselines + np.outer(heights, peak) + 0.1 * random.normal(size=baselines.shape)


@pytest.mark.parametrize(("rows", "features"), [(60, 4), (900, 4), (300, 30), (60, 300)])
def test_about_one_new_row_in_twenty_is_flagged(rows, features):
    tables = (blobs(seed, rows + 300, features) for seed in range(12))
    assert 0.01 < np.mean([flagged(X[:rows], y[:rows], X[rows:]) for X, y in tables]) < 0.065


def test_a_kind_between_two_known_ones_is_caught_under_shared_variation():
    y = np.arange(200) % 2
    X = spectra(0, 2 * y)
    assert flagged(X, y, spectra(1, 2 * y)) < 0.1
    assert flagged(X, y, spectra(2, np.ones(200))) > 0.9


@pytest.mark.parametrize("share", [0.1, 0.6])
def test_gaps_neither_make_a_row_strange_nor_hide_a_stranger(share):
    y = np.arange(200) % 2
    gaps = np.where(np.random.default_rng(0).random((200, 120)) < share, np.nan, 0)

    def flagged_by_model(X, new):
        ensemble = PerPairSFSClassifier(selection="none").fit(X, y).ensemble_
        return np.mean(
            novelty_scores(ensemble.predictor, ensemble.limits, ensemble.narrowed(new)) > 1
        )

    assert flagged_by_model(spectra(0, 2 * y), spectra(1, 2 * y) + gaps) < 0.1
    assert flagged_by_model(spectra(0, 2 * y), spectra(2, np.full(200, 5)) + gaps) > 0.9
    assert flagged_by_model(spectra(0, 2 * y) + gaps, spectra(1, 2 * y) + gaps[::-1]) < 0.1


def test_copies_and_subjects_do_not_make_new_rows_look_strange():
    X, y = blobs(rows=690, features=8)
    old, new, subjects = X[:90], X[90:], np.arange(90).repeat(6)
    assert flagged(old[subjects], y[subjects], new) < 0.1
    repeats = old[subjects] + 0.05 * np.random.default_rng(1).normal(size=(540, 8))
    assert flagged(repeats, y[subjects], new, subjects) < 0.1
    assert flagged(repeats, y[subjects], new) > 0.3


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(3, 120), st.sampled_from([1, 6, 50]), st.booleans())
def test_profiles_ignore_the_order_of_columns_and_classes(seed, rows, width, rounded):
    X, y = blobs(seed, rows, width)
    X, random = X.round() if rounded else X, np.random.default_rng(seed)
    columns, classes = random.permutation(width), random.permutation(3)
    one, two = (
        PerPairSFSClassifier(selection="none", kernel="rbf", C=1).fit(*rows).ensemble_
        for rows in ((X, y), (X[:, columns], classes[y]))
    )
    typical, novelty, other, permuted = one.typical, one.novelty, two.typical, two.novelty
    np.testing.assert_array_equal(typical.rows, other.rows)
    width = len(one.predictor.columns)
    np.testing.assert_array_equal(classes[typical.classes], other.classes)
    assert (novelty is None) == (permuted is None)
    if novelty:
        new = random.normal(size=(20, width))
        scores = permuted.scores(new)
        np.testing.assert_allclose(novelty.scores(new), scores, rtol=1e-3, atol=1e-3)


def test_typical_rows_are_the_quarters_of_a_class():
    corners = np.array([[0, 0], [0, 10], [20, 0], [20, 10]]).repeat(10, axis=0)
    X = np.r_[corners, corners + 1] + np.random.default_rng(0).normal(0, 0.1, (80, 2))
    typical = surveyed(X, np.arange(80) // 40)[0]
    found, expected = (
        typical.rows[typical.classes == 0],
        plain_scaling(X).apply(corners[::10] * 1.0),
    )
    assert np.abs(found[:, None] - expected).max(axis=2).min(axis=0).max() < 0.05
    np.testing.assert_allclose(typical.shares, 0.25)


def test_profiles_stay_small_and_hold_no_row():
    X, y = blobs(rows=100_000)
    assert len(surveyed(X, y)[1].centres) <= 3 * 256
    X, y = blobs(rows=300, features=1000)
    assert len(pickle.dumps(surveyed(X, y))) < X.nbytes / 10
    X, y = blobs()
    typical, novelty = surveyed(X, y)
    along = novelty.centres @ np.linalg.inv(novelty.whitener)
    centres = along @ novelty.axes * novelty.spread + novelty.origin
    kept = np.concatenate([typical.rows, centres])
    assert np.abs(kept[:, None] - plain_scaling(X).apply(X)).max(axis=2).min() > 0.01


def test_a_model_of_format_2_measures_as_it_did():
    old = as_plain((SAVED / "format2-glass.pkcls").read_bytes())["ensemble"]["profiles"][
        "territory"
    ]
    ensemble, X = (
        pickle.loads((SAVED / "format2-glass.pkcls").read_bytes()).ensemble,
        load("glass").X,
    )
    rows = ensemble.predictor.scaling.apply(X := ensemble.narrowed(X)) / old["spread"]
    nearest = np.square(rows[:, None] - old["centres"]).mean(axis=2).min(axis=1)
    np.testing.assert_allclose(
        novelty_scores(ensemble.predictor, ensemble.limits, X), nearest / old["reach"], atol=1e-3
    )


def test_profiles_hold_nothing_of_unused_columns():
    ensemble = fitted("glass", max_features=1).ensemble
    profiles, read = ensemble.profiles, ensemble.read_columns
    assert len(read) < 9
    assert ensemble.typical.rows.shape[1] == ensemble.novelty.centres.shape[1] == len(read)
    for part in (profiles.quantiles, profiles.means, profiles.lowest, profiles.highest):
        assert np.isnan(np.delete(part, read, axis=-1)).all()
    glass = load("glass")
    np.testing.assert_allclose(profiles.highest[read], glass.X.max(axis=0)[read])
    medians = np.median(glass.X[glass.Y == 0], axis=0)
    np.testing.assert_allclose(profiles.quantiles[0, 2, read], medians[read])
