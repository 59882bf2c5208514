"""The benchmarks' own arithmetic."""

import numpy as np
import pytest
from scipy import stats

from benchmarks import accuracy, common, gaps, panels, paper, peers
from tests.helpers.panels import assays


def test_t_tests():
    differences = np.random.default_rng(0).normal(0.5, 1, size=(20, 2))
    plain, corrected = paper.p_values(differences)
    reference = stats.ttest_1samp(differences.ravel(), 0)
    assert plain == pytest.approx(reference.pvalue)
    assert corrected == pytest.approx(2 * stats.t.sf(reference.statistic / np.sqrt(41), 39))


def test_without_selection_the_two_ways_agree_and_with_it_the_scored_way_flatters():
    scores = paper.repeat("wine", 0)
    assert scores["inside", "none"] == scores["scored", "none"]
    assert np.mean(scores["scored", "per_pair"]) > np.mean(scores["inside", "per_pair"])


def test_pls_da_learns_wine():
    """Not iris: with three classes in a row, regression on indicators masks the middle one."""
    assert accuracy.measure(peers.PlsDa(), common.load("wine"), 0).accuracy > 95


@pytest.mark.parametrize("learner", [name for name in accuracy.RIVALS if name != "PLS-DA"])
def test_every_rival_learns_iris(learner):
    right, f1, loss, kept = accuracy.measure(accuracy.RIVALS[learner](), common.load("iris"), 0)[:4]
    assert min(right, f1) > 90
    assert loss < 0.6  # guessing has 1.1
    assert 0 < kept <= 100


@pytest.mark.parametrize("method", panels.METHODS)
def test_every_method_of_choosing_a_panel_finds_the_planted_features(method, monkeypatch):
    monkeypatch.setattr(panels, "SIZES", (1, 3))
    one, three = panels.METHODS[method](assays(0), assays(1))
    assert (one == assays(1).Y).mean() < 0.62 < (three == assays(1).Y).mean()


def test_the_trial_of_gaps_and_batches_runs_with_its_peers():
    wine = common.load("wine")
    assert (gaps.gap_scores(wine, with_peers=True)[:, 0] > 80).all()
    clean, of_a_class, harmful = map(np.mean, gaps.batch_alarms(wine, 0))
    assert max(clean, of_a_class) < 0.1 < 0.9 < harmful
