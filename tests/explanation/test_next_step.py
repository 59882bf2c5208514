import re

import numpy as np
import pytest
from Orange.classification import CalibratedLearner, ThresholdClassifier
from Orange.data import Table
from Orange.preprocess import Normalize

from orangecontrib.pairsvm.explanation.hand_over import HandOver
from orangecontrib.pairsvm.featuremap.methods import methods
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.data import blobs, table
from tests.helpers.maps import loaded, summary_of, validated_on
from tests.helpers.rows import accounts, rows_of, story
from tests.helpers.tables import QUICK, with_all, with_values


def sodium():
    """Na is 11 to 13, or 14 to 15."""
    values, y = np.r_[np.linspace(11, 13, 41), np.linspace(14, 15, 41)], np.arange(82) // 41
    X = np.c_[values, np.random.default_rng(0).normal(size=82)]
    return table(X, y, ["Na", "noise"], ["container", "tableware"])


@pytest.mark.parametrize("steps", [[], [Normalize()]], ids=len)
@pytest.mark.parametrize("wrap", [lambda model: model, lambda m: ThresholdClassifier(m, 0.7)])
def test_the_turn_is_what_measuring_would_give(steps, wrap):
    data = sodium()
    model = wrap(with_all(data, preprocessors=steps))
    (account,) = accounts(model, with_values(data[:1], 0, np.nan))
    assert re.search(
        r"measure Na next.* “container” at 1[12].*“tableware” at 1[34]", story(account)
    )
    assert account.adjusted_by == "missing values"
    for value, named in account.next_step.outcomes:
        measured = with_values(data[:1], 0, float(value))
        assert data.domain.class_var.values[int(model(measured)[0])] == named


def test_a_gap_that_does_not_matter_asks_for_nothing():
    data = sodium()
    (account,) = accounts(with_all(data), with_values(data[20:21], 1, np.nan))
    assert "unlikely to change the class" in story(account)
    assert "measure" not in story(account)


def test_a_missing_category_is_tried_by_name():
    titanic = Table("titanic")
    adult = titanic[np.flatnonzero((titanic.X == [1, 0, 0]).all(axis=1))[:1]]
    (account,) = accounts(with_all(titanic[::5]), with_values(adult, 2, np.nan))
    assert re.search("measure sex.*“yes” with 'female'; “no” with 'male'", story(account))


def test_a_spectrum_differs_in_a_band():
    random, y = np.random.default_rng(0), np.arange(120) % 2
    X = random.normal(size=(120, 40)) + y[:, None]
    X[80:, 10:15] += 5
    data = table(X, y, [str(place) for place in range(1000, 1160, 4)])
    assert "band 1040 to 1056." in rows_of(with_all(data[:80]), data[80:]).new.difference


def test_rows_that_trained_a_model_or_its_calibration_are_no_test():
    data = table(*blobs(classes=2, shift=0.7))
    old, new = data[:40], data[40:]
    calibrated = CalibratedLearner(PerPairSFSLearner(n_jobs=1, **QUICK))(old)
    for model in (with_all(old), calibrated):
        assert rows_of(model, old).new.score(None) == ""
        assert rows_of(loaded(model), old).new.score(None) == ""
        score = rows_of(model, new).new.score(None)
        assert f"On {len(new)} new rows" in score
        assert ("before calibration" in score) == (model is calibrated)


def test_shares_and_costs_are_stated():
    data = table(*blobs(classes=2, shift=0.7))
    model = validated_on(data[:60], **QUICK).adjusted({"c0": 0.9, "c1": 0.1}, {"c0": 1, "c1": 20})
    for text in " ".join(HandOver(model, 0.9).about()), methods(summary_of(model)):
        assert re.search(r"90% for 'c0', 10% for 'c1'.*1 for 'c0', 20 for 'c1'.*xpected", text)
    stories = "".join(map(story, accounts(model, data[60:])))
    assert re.search(r"Treat as “c1”: .* missing it costs \d+ times as much", stories)
    assert "common in training" not in stories
