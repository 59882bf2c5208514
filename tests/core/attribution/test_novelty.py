"""The profiles of the training rows, and the novelty that is measured against them."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from orangecontrib.pairsvm.core.attribution.novelty import survey
from orangecontrib.pairsvm.core.data.scaling import plain_scaling
from tests.helpers.data import blobs, fitted, load


def surveyed(X, y, groups=None):
    return survey(X, y, groups, plain_scaling(X), np.arange(X.shape[1]))


def false_alarms(X, y, groups, new):
    novelty = surveyed(X, y, groups)[1]
    return np.mean(novelty.distances(plain_scaling(X).apply(new), new < 1e9) > novelty.threshold)


def test_copies_and_subjects_do_not_make_new_rows_look_strange():
    X, y = blobs(rows=690, features=8)
    old, new, subjects = X[:90], X[90:], np.arange(90).repeat(6)
    assert false_alarms(old[subjects], y[subjects], None, new) < 0.1
    repeats = old[subjects] + 0.05 * np.random.default_rng(1).normal(size=(540, 8))
    assert false_alarms(repeats, y[subjects], subjects, new) < 0.1
    assert false_alarms(repeats, y[subjects], None, new) > 0.5


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(3, 80), st.booleans())
def test_profiles_ignore_the_order_of_columns_and_classes(seed, rows, rounded):
    X, y = blobs(seed, rows, features=6)
    X, random = X.round() if rounded else X, np.random.default_rng(seed)
    columns, classes = random.permutation(6), random.permutation(3)
    (typical, novelty), (other, permuted) = surveyed(X, y), surveyed(X[:, columns], classes[y])
    np.testing.assert_array_equal(typical.rows[:, columns], other.rows)
    np.testing.assert_array_equal(classes[typical.classes], other.classes)
    np.testing.assert_array_equal(novelty.centres[:, columns], permuted.centres)
    assert novelty.threshold == permuted.threshold


def test_profiles_stay_small_and_hold_no_row():
    X, y = blobs(rows=100_000)
    assert len(surveyed(X, y)[1].centres) <= 3 * 128
    X, y = blobs()
    typical, novelty = surveyed(X, y)
    kept = np.concatenate([typical.rows, novelty.centres * novelty.spread])
    assert np.abs(kept[:, None] - plain_scaling(X).apply(X)).max(axis=2).min() > 1e-3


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
