"""A verdict's words, and what they claim."""

import re

import numpy as np
import pytest

from orangecontrib.pairsvm.core.validation.conformal import ConformalSets
from orangecontrib.pairsvm.core.validation.figures import Validation
from orangecontrib.pairsvm.explanation.verdict import (
    BAND_EDGES,
    LISTED,
    Case,
    verdict_grounds,
    verdict_text,
    wording_of,
)
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.predictor.portable import Wording
from tests.helpers.data import table

NAMES = ("Control", "Impaired", "Other")
WORDING = Wording(NAMES, (), (("tested",),) * 3, ("Unlisted",) * 3)


@pytest.fixture(scope="module")
def model():
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 3)) + y[:, None] * [1.5, 1.5, 0]
    return PerPairSFSLearner(n_jobs=1, selection="none", kernel="linear")(table(X, y))


def test_under_costs_one_sentence_has_the_action_the_chance_and_the_cause():
    case = Case(1, [0.84, 0.16, 0], [True, True, False], [True, True, False], "")
    assert verdict_text(case, WORDING, [1, 50, 1]) == (
        "Treat as Impaired: its chance is 16%, but missing it costs 50 times as much as "
        "missing Control (84%)"
    )


def test_a_likelier_class_that_is_not_listed_is_explained_in_its_place():
    case = Case(0, [0.977, 0.02, 0.003], [True, False, True], [True, False, True], "")
    assert verdict_text(case, WORDING, [1] * 3) == "Control (98%); Other cannot be ruled out"
    assert verdict_grounds(case, WORDING, [1] * 3) == [
        "tested",
        "Unlisted: Impaired (2%).",
        f"{LISTED}: Other (under 1%).",
    ]


def test_a_reason_is_given_once_for_all_its_classes():
    case = Case(0, [0.6, 0.1, 0.3], [True] * 3, [True] * 3, "")
    assert verdict_grounds(case, WORDING, [1] * 3)[1:] == [
        f"{LISTED}: Other (30%), Impaired (10%)."
    ]


@pytest.mark.parametrize(("share", "cost"), [(0.5, 1), (0.05, 20)])
def test_the_stated_range_holds_for_new_answers_of_an_overconfident_model(model, share, cost):
    random, shares, costs = np.random.default_rng(0), np.array([1 - share, share]), [1, cost]

    def tested(rows):
        y = np.arange(rows) % 2
        second = 1 / (1 + np.exp(-3 * random.normal(1.5 * y - 0.75)))  # the true slope is 1.5
        test = Validation.of(NAMES[:2], y, np.column_stack([1 - second, second]))
        return test.adjusted(shares, shares, np.array(costs))

    new, held = tested(200_000), []
    bands = np.digitize(np.choose(new.predicted, new.probabilities.T), BAND_EDGES)
    truth = {}
    for own, band in np.unique(np.column_stack([new.predicted, bands]), axis=0):
        alike = (new.predicted == own) & (bands == band)
        truth[own, band] = 100 * np.average(new.actual[alike] == own, weights=new.weights[alike])
    for _ in range(60):
        promise = ConformalSets(tested(200), 0.9)
        records = wording_of(NAMES[:2], model.ensemble.predictor, promise).records
        for (own, band), right in truth.items():
            if ends := re.search(r"expect (\d+)\D(\d+)%", records[own][band]):
                held.append(int(ends[1]) - 0.5 <= right <= int(ends[2]) + 0.5)
    assert len(held) > 200
    assert np.mean(held) > 0.92


@pytest.mark.parametrize(("share", "cost"), [(0.03, 1), (0.03, 30), (0.9, 1)])
def test_gaps_are_judged_in_the_population_that_the_model_is_for(model, share, cost):
    random = np.random.default_rng(1)
    y = (random.random(3000) < share).astype(int)
    X = random.normal(size=(3000, 3)) + y[:, None] * [1.5, 1.5, 0]
    adjusted = model.adjusted({"c1": share}, {"c1": cost})
    whole = adjusted.answers(table(X, y)).predicted
    partial = adjusted.answers(table(X * [1, np.nan, 1], y)).answered
    changed, flagged = partial.predicted != whole, partial.unsettled >= 0.1
    assert changed[~flagged].mean() < 0.1 < changed[flagged].mean()
    if cost == 1:
        assert partial.unsettled.mean() == pytest.approx(changed.mean(), abs=0.02)
