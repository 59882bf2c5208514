"""The picks carry their pair, and their own score is honest."""

import pickle

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from orangecontrib.pairsvm import PanelLearner, PerPairSFSClassifier, PerPairSFSLearner
from orangecontrib.pairsvm.core.selection.picks_alone import picks_log_odds
from orangecontrib.pairsvm.tables.prepare import training_rows
from tests.helpers.data import blobs, load, table


def shifted(seed, rows, shifts, noise):
    y = np.arange(rows) % 2
    X = np.random.default_rng(seed).normal(size=(rows, len(shifts) + noise))
    return X + np.r_[shifts, np.zeros(noise)] * y[:, None], y


def validated(X, y, **keywords):
    return PerPairSFSLearner(n_jobs=1, **keywords).validated(table(X, y))


def test_features_that_each_help_a_little_are_picked():
    counts, noise = [], 0
    for seed in range(6):
        (pair,) = PerPairSFSClassifier().fit(*shifted(seed, 400, [0.7] * 5, 15)).ensemble_.pairs
        counts.append(len(pair.picks))
        noise += sum(pick >= 5 for pick in pair.picks)
    assert np.mean(counts) >= 4
    assert noise <= sum(counts) / 5


def test_one_pick_gets_its_own_score_and_not_the_models():
    validation = validated(*shifted(0, 600, [1] * 4, 0), max_features=1).validation
    assert validation.picks_separation["c0", "c1"].value == pytest.approx(
        norm.cdf(1 / np.sqrt(2)), abs=0.05
    )


def test_where_no_short_list_will_do_the_picks_score_lower():
    validation = validated(*shifted(0, 300, [0.35] * 100, 0)).validation
    assert validation.picks_separation["c0", "c1"].high < validation.separation["c0", "c1"].low


def test_a_contrast_between_columns_is_picked_by_the_linear_model():
    random, y = np.random.default_rng(0), np.arange(200) % 2
    baselines = 30 * random.normal(size=(200, 3)) @ random.normal(size=(3, 40))
    X = baselines + random.normal(size=(200, 40)) / 4
    X[:, 7] += 2 * y
    model = validated(X, y)
    assert "x7" in model.picks["c0", "c1"]
    assert model.validation.picks_separation["c0", "c1"].value > 0.95


@pytest.mark.parametrize("shifts", [[0], [1, 0.6, 0.4]])
def test_the_interval_holds_what_the_final_picks_do_on_new_rows(shifts):
    held, (new_X, new_y) = 0, shifted(99, 4000, shifts, 6)
    for seed in range(25):
        model = validated(*shifted(seed, 100, shifts, 6))
        rows, every = training_rows(model, model.original_data), np.ones((1, 4000), bool)
        (odds,) = picks_log_odds(model.ensemble, rows, new_X, every)
        _, low, high = model.validation.picks_separation["c0", "c1"]
        held += low <= roc_auc_score(new_y == 0, odds) <= high
    assert held >= 22


@pytest.mark.parametrize("keywords", [{}, {"coding": "ova"}, {"selection": "shared"}], ids=str)
def test_every_pair_has_a_figure_which_is_saved(keywords):
    X, y = blobs(rows=120, classes=4, shift=3)
    X[::9, 0], y[0] = np.nan, 4  # a class that one fold lacks
    model = validated(X, y, **keywords)
    figures = pickle.loads(pickle.dumps(model)).validation.picks_separation
    assert list(figures) == list(model.picks)
    assert sum(each.value > 0.8 for each in figures.values()) >= 3


def test_a_panel_has_them_and_a_model_without_a_search_does_not():
    iris = load("iris")
    figures = PanelLearner(max_features=2).validated(iris).validation.picks_separation
    assert min(each.value for each in figures.values()) > 0.9
    unsearched = PerPairSFSLearner(selection="none").validated(iris).validation
    assert np.isnan(list(unsearched.picks_separation.values())).all()
