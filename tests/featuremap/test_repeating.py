"""A model without a validation gets one only if its recipe can be repeated on its own rows."""

import pickle

import numpy as np
import pytest
from Orange.preprocess import SelectBestFeatures
from sklearn.model_selection import KFold

from orangecontrib.pairsvm.featuremap.repeating import validate, why_not_repeatable
from orangecontrib.pairsvm.learner import PAPER, PerPairSFSLearner
from tests.helpers.data import blobs, load, table
from tests.helpers.saved import SAVED
from tests.helpers.validation import with_subjects

X, Y = blobs(rows=62, shift=1)
DATA = with_subjects(table(X, Y), np.arange(62) // 6 * 3 + Y)


def loaded(model):
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize(
    "keywords",
    [
        {"group_by": None, "class_weight": {"c1": 3}},
        {"random_state": 7, "class_weight": "balanced", "fixed_features": ["x2"], "cv": 3},
        PAPER | {"coding": "ova"},
    ],
)
def test_it_gets_the_validation_that_its_learner_gives(keywords):
    learner = PerPairSFSLearner(n_jobs=1, **keywords)
    expected, fresh = learner.validated(DATA).validation, learner(DATA)
    for model, data in ((fresh, None), (loaded(fresh), loaded(DATA))):
        assert why_not_repeatable(model, data) is None
        np.testing.assert_equal(vars(validate(model, data)), vars(expected))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (None, "does not hold its training rows"),
        (DATA[:50], "not the table"),
        (table(X, Y), "not the table"),  # without the subjects
        (load("iris"), "not the table"),
    ],
)
def test_other_rows_are_refused_at_once(data, reason):
    model = loaded(PerPairSFSLearner(n_jobs=1)(DATA))
    assert reason in why_not_repeatable(model, data)
    with pytest.raises(ValueError, match=reason):
        validate(model, data)


def test_a_choice_of_features_that_was_not_saved_is_not_taken_for_granted():
    model = PerPairSFSLearner(SelectBestFeatures(k=2), n_jobs=1)(DATA)
    assert validate(model, None).tested_rows == 62
    assert "cannot be repeated" in why_not_repeatable(loaded(model), DATA)
    panel = loaded(PerPairSFSLearner(n_jobs=1)(DATA))
    panel.chosen_from = 100
    assert "Feature Panel" in why_not_repeatable(panel, DATA)


def test_a_recipe_that_gives_another_model_is_refused():
    split = loaded(PerPairSFSLearner(n_jobs=1, cv=KFold(2))(table(X, Y)))
    usual = loaded(PerPairSFSLearner(n_jobs=1)(table(X, Y)))
    old = pickle.loads((SAVED / "format1-glass.pkcls").read_bytes())
    others = table(*blobs(seed=1, rows=62, shift=1))
    for model, data in ((split, table(X, Y)), (usual, others), (old, load("glass"))):
        with pytest.raises(ValueError, match="gives a different one"):
            validate(model, data)
