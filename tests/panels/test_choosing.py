from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orangecontrib.pairsvm.core.data.rows import Rows
from orangecontrib.pairsvm.panels.choosing import Limits, PanelSearch
from orangecontrib.pairsvm.panels.scorer import PanelScorer
from tests.helpers.data import blobs, fitted


def search_of(X, y, prices=None, relevance=None, forced=()):
    width, rows = X.shape[1], Rows.of(X, y, np.ones(len(y)), None)
    scorer = PanelScorer(rows, [(k,) for k in range(width)], fitted("iris").ensemble.options)
    prices, relevance = (
        np.ones(width) if each is None else np.array(each, float) for each in (prices, relevance)
    )
    return PanelSearch(scorer, relevance, prices, forced)


def shifted(seed, shifts, rows=200):
    y = np.arange(rows) % 2
    return np.random.default_rng(seed).normal(size=(rows, len(shifts))) + np.outer(y, shifts), y


@pytest.mark.parametrize("seed", range(3))
def test_each_step_takes_the_feature_that_brute_force_would(seed):
    search = search_of(*blobs(seed, features=7, shift=0.6))
    path = search.choose(Limits(4))
    for size, feature in enumerate(path):
        others = set(range(7)) - set(path[:size])
        assert feature == min(others, key=lambda each: search.scorer.loss((*path[:size], each)))


def test_a_feature_without_relevance_is_found_if_it_cancels_anothers_noise():
    X, y = shifted(0, [0] * 200)
    X[:, 0] = 2 * X[:, 199] + 2 * y + 0.3 * X[:, 0]
    assert search_of(X, y, relevance=np.arange(200) < 100).choose(Limits(2)) == (0, 199)


def test_a_curved_border_is_found():
    X, _ = shifted(0, [0] * 10)
    y = (X[:, 3] ** 2 + X[:, 7] ** 2 > 1.4).astype(int)
    assert set(search_of(X, y).choose(Limits(2))) == {3, 7}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("twins", [(10, 1), (1, 10), (5, 4.5), (0, 1), (1, 0)])
def test_of_two_near_twins_the_cheap_one_is_taken(seed, twins):
    X, y = shifted(seed, [3, 0, 0, 0, 0])
    X[:, 1] = X[:, 0] + 0.2 * X[:, 1]
    search = search_of(X, y, [*twins, 3, 3, 3])
    for limits in (Limits(1), Limits(1, budget=100)):
        assert search.choose(limits) == (np.argmin(twins),)


def test_two_cheap_features_come_before_a_dear_one_that_is_a_little_better():
    X, y = shifted(0, [2.2, 1.6, 1.6, 0])
    assert search_of(X, y).choose(Limits(1)) == (0,)
    assert set(search_of(X, y, [20, 1, 1, 1]).choose(Limits(2))) == {1, 2}


@pytest.mark.parametrize("seed", range(4))
def test_free_noise_does_not_crowd_out_a_dear_signal(seed):
    X, y = shifted(seed, [2] + [0] * 60, rows=100)
    search = search_of(X, y, [100] + [0] * 60, relevance=[1] + [0.05] * 60)
    assert search.choose(Limits(1)) == (0,)


def test_weak_features_do_not_use_up_the_money_for_a_strong_one():
    search = search_of(*shifted(0, [4, 1, 1, 1]), [100, 1, 1, 1])
    assert search.choose(Limits(4, budget=100)) == (0,)
    panels = [search.choose(each) for each in search.rising_limits(Limits(4, budget=100))]
    assert [search.cost(each) for each in panels] == [1, 2, 3, 100]


def test_a_budget_is_not_missed_by_rounding():
    search = search_of(*shifted(0, [2, 2]), [0.1, 0.2])
    assert len(search.choose(Limits(2, budget=0.3))) == 2


@settings(max_examples=25)
@given(
    st.integers(0, 99),
    st.lists(st.sampled_from([0, 0.1, 1, 2.5, 7, 40]), min_size=6, max_size=6),
    st.sampled_from([3, 10, 45, np.inf]),
    st.sampled_from([(), (2,)]),
)
def test_every_point_keeps_the_limits_and_its_own_limits_give_it_back(seed, prices, budget, forced):
    search = search_of(*blobs(seed, rows=45, features=6), prices, forced=forced)
    budget += search.cost(forced)
    points = search.rising_limits(Limits(4, budget))
    assert bool(points) == (bool(forced) or min(prices) <= budget)
    assert all(first.budget <= second.budget for first, second in combinations(points, 2))
    for limits in points:
        panel = search.choose(limits)
        assert (len(set(panel)), search.cost(panel)) == limits
        assert panel[: len(forced)] == forced
        assert limits.size <= 4
        assert limits.budget <= budget + 1e-9
