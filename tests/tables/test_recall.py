"""Targets for a class's recall, against populations whose truth is known."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

from orangecontrib.pairsvm.core.validation.figures import Stricter, Validation
from orangecontrib.pairsvm.tables.recall import cost_for_recall
from tests.helpers.data import table
from tests.helpers.panels import quick
from tests.test_model_adjusted import NAMES, NEW, TRAINING, drawn, named, new_rows, trained


def held_out(log_odds, **more):
    chances = np.column_stack([expit(log_odds), expit(-log_odds)])
    return Validation.of(["ill", "well"], np.zeros(len(log_odds)), chances, **more)


def true_recall(test, share=0.9):
    """Of rows whose log odds are standard normal."""
    return norm.cdf(np.log(cost_for_recall(test, np.ones(2), {"ill": share})["ill"]))


@pytest.mark.parametrize("copies", [1, 5])
def test_new_subjects_meet_the_target_on_average(copies):
    """Without the rank's n + 1, or counting rows for subjects, it would be 86%."""
    random, units = np.random.default_rng(0), np.arange(20).repeat(copies)
    found = [true_recall(held_out(random.normal(size=20)[units], units=units)) for _ in range(500)]
    assert np.mean(found) == pytest.approx(19 / 21, abs=0.01)


def test_weights_restore_a_population_whose_hard_cases_were_seldom_sampled():
    random, found = np.random.default_rng(0), []
    for _ in range(200):
        odds = random.normal(size=600)
        odds = odds[(odds > 0) | (random.random(600) < 0.25)]
        found.append(true_recall(held_out(odds, weights=np.where(odds > 0, 1, 4))))
    assert 0.895 < np.mean(found) < 0.92


def test_a_stricter_test_raises_the_cost():
    odds = np.random.default_rng(0).normal(size=50)
    usual, hard = held_out(odds + 2), held_out(odds)
    both = Validation(**vars(usual) | {"stricter_tests": (Stricter("batch", "site", hard),)})
    assert true_recall(both) == true_recall(hard) > true_recall(usual)


def test_a_trained_model_finds_the_share_at_other_shares_and_costs():
    model, data = trained().adjusted(named(NEW), {"a": 3}, {"b": 0.95}), new_rows()
    assert np.mean(model(data)[data.Y == 1] == 1) == pytest.approx(0.95, abs=0.03)
    assert 0.95 <= model.validation.recall["b"].value < 0.96
    assert model.ensemble.predictor.costs[[0, 2]].tolist() == [3, 1]


@pytest.mark.parametrize(
    ("recall", "cause"),
    [
        ({"a": 0.9, "b": 0.9}, "one class only"),
        (0.9, "one class only"),
        ({"z": 0.9}, "no class 'z'"),
        ({"a": 0.999}, "takes 999 rows"),
        *(({"a": share}, "below 1") for share in (0, 1, 95, np.nan, "0.9")),
    ],
)
def test_a_bad_target_is_refused(recall, cause):
    with pytest.raises(ValueError, match=cause):
        trained().adjusted(recall=recall)


def test_a_target_needs_a_test_and_a_class_that_can_be_answered():
    untested = quick()(table(*drawn(np.random.default_rng(0), 60, TRAINING), classes=NAMES))
    with pytest.raises(ValueError, match="never tested"):
        untested.adjusted(recall={"a": 0.9})
    with pytest.raises(ValueError, match="No cost finds"):
        trained().adjusted({"a": 0}, recall={"a": 0.99})
