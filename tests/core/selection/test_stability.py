"""Picks on resamples, counted by families of correlated features."""

import numpy as np
import pytest

from orangecontrib.pairsvm.featuremap.steadiness import families_in
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.data import blobs, table
from tests.helpers.validation import with_subjects

BAND = list(range(10, 22))


def spectra(seed, rows=80):
    """The classes differ in a band of twelve columns, which rise and fall together."""
    random, y = np.random.default_rng(seed), np.arange(rows) % 2
    X = random.normal(size=(rows, 40))
    X[:, BAND] = (2.5 * y + random.normal(size=rows))[:, None] + 0.3 * X[:, BAND]
    X[:, BAND[::2]] *= -1
    return X, y


def fit(data):
    return PerPairSFSLearner(n_jobs=1)(data)


@pytest.mark.parametrize("seed", range(3))
def test_a_band_is_steady_though_its_columns_split_the_votes(seed):
    data = table(*spectra(seed))
    model = fit(data)
    own, family = model.stability_check(data)
    pick = model.ensemble.pairs[0].picks[0]
    assert own[0, pick] < 0.8 <= family[0, pick]
    assert families_in(model, data, {0: [pick, 0]}) == {0: {pick: tuple(BAND), 0: (0,)}}
    np.testing.assert_array_equal(np.delete(own, BAND), np.delete(family, BAND))
    np.testing.assert_array_equal(model.stability(data), family)


def test_with_shuffled_labels_next_to_nothing_is_steady():
    steady = 0
    for seed in range(6):
        X, y = spectra(seed)
        data = table(X, np.random.default_rng(seed).permutation(y))
        steady += (fit(data).stability(data) >= 0.8).any()
    assert steady <= 1


def test_a_family_goes_by_the_rows_of_its_pair():
    random, y = np.random.default_rng(0), np.arange(90) % 3
    X = random.normal(size=(90, 3)) + 8 * (y == 2)[:, None]
    X[:, 0] += 3 * (y == 1)
    data = table(X, y)
    families = families_in(fit(data), data, {0: [1], 1: [1]})
    assert families == {0: {1: (1,)}, 1: {1: (0, 1, 2)}}


def test_a_handful_of_rows_makes_no_families():
    X, y = blobs(rows=6, features=200, classes=2)
    data = table(X, y)
    assert (np.abs(np.corrcoef(X.T)[0, 1:]) > 0.8).any()
    assert families_in(fit(data), data, {0: [0]}) == {0: {0: (0,)}}


@pytest.mark.parametrize("seed", range(3))
def test_a_class_may_share_its_only_group_with_a_rarer_class(seed):
    # Class 0 is the rarest, and is spread over twelve subjects. The first has all of class 2.
    subjects = np.r_[np.arange(24).repeat(3), [0] * 16]
    y = np.r_[[0, 1, 1] * 12, [1] * 36, [2] * 16]
    X = np.random.default_rng(seed).normal(size=(len(y), 3)) + 5 * np.eye(3)[y]
    data = with_subjects(table(X, y), subjects)
    model = PerPairSFSLearner(n_jobs=1, group_by="subject")(data)
    assert model.stability(data)[0, :2].sum() >= 1
