"""The promise of plausible classes, against new rows of a known kind."""

import numpy as np
import pytest
from scipy.special import softmax

from orangecontrib.pairsvm.core.validation.conformal import ConformalSets
from orangecontrib.pairsvm.core.validation.figures import Validation
from orangecontrib.pairsvm.predictor.answering import Answered

NAMES = ["common", "rare", "tiny"]


def answers(random, sizes, repeats=1):
    """Of a model that favours the common class. A subject's rows get nearly the same."""
    units = np.arange(sum(sizes)).repeat(random.integers(1, repeats + 1, sum(sizes)))
    y = np.repeat(range(3), sizes)[units]
    scores = random.normal(size=(sum(sizes), 3))[units] + 0.2 * random.normal(size=(len(y), 3))
    return Validation.of(NAMES, y, softmax(scores + 2 * np.eye(3)[y] - [0, 2, 2], 1), units=units)


def plausible(promise, new):
    own = new.probabilities
    return Answered(own, own, new.predicted, own, 0 * new.predicted).plausible(promise.thresholds)


@pytest.mark.parametrize(("rare", "repeats"), [(9, 1), (30, 1), (14, 8)])
@pytest.mark.parametrize("coverage", [0.8, 0.9])
def test_a_rare_class_is_listed_as_often_as_promised(coverage, rare, repeats):
    random, found = np.random.default_rng(0), []
    new = answers(random, (1, 5000, 1), repeats)
    assert new.recall["rare"].value < 0.6
    for _ in range(300):
        promise = ConformalSets(answers(random, (100, rare, 3), repeats), coverage)
        if "rare" not in promise.unpromised:
            found.append(plausible(promise, new)[:, 1].mean())
    assert len(found) > 250
    assert coverage - 0.015 <= np.mean(found) < coverage + 0.07


@pytest.mark.parametrize(("rows", "place"), [(9, 1), (18, 1), (19, 2), (29, 3), (100, 10)])
def test_the_threshold_is_the_conformal_one(rows, place):
    validation = answers(np.random.default_rng(0), (50, rows, 8))
    promise, own = (
        ConformalSets(validation, 0.9),
        validation.probabilities[validation.actual == 1, 1],
    )
    assert promise.thresholds[1] == np.sort(own)[place - 1]
    assert (promise.unpromised, promise.fewest_units) == (("tiny",), 9)


def test_the_price_is_that_on_new_rows():
    random = np.random.default_rng(0)
    promise, new = (
        ConformalSets(answers(random, (4000, 1000, 4)), 0.9),
        answers(random, (4000, 1000, 4)),
    )
    listed = plausible(promise, new)
    needless = [listed[new.actual != place, place].mean() for place in range(3)]
    assert promise.single_share == pytest.approx(np.mean(listed.sum(axis=1) == 1), abs=0.03)
    np.testing.assert_allclose(promise.needless_shares, needless, atol=0.04)
    np.testing.assert_array_equal(listed[:, 2], new.predicted == 2)


@pytest.mark.parametrize("coverage", [0, 1, 90, np.nan, "0.9"])
def test_a_coverage_is_a_share(coverage):
    with pytest.raises(ValueError, match="between 0 and 1"):
        ConformalSets(answers(np.random.default_rng(0), (5, 5, 5)), coverage)
