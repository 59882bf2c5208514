"""Labels that differ only in how they are typed give the result of clean ones."""

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.tables.warnings import suspicions
from tests.helpers.data import table
from tests.helpers.flattering import weak


def typed(slips):
    X, y = weak(rows=200)
    random = np.random.default_rng(1)
    sex = y ^ (random.random(200) < 0.3)
    sloppy = 2 * (random.random((2, 200)) < slips)
    features = [*table(X, y).domain.attributes]
    features.append(DiscreteVariable("sex", values=("female", "male", "Female", "male.")))
    target = DiscreteVariable("state", values=("well", "ill", "Well", "ILL"))
    return Table.from_numpy(Domain(features, target), np.c_[X, sex + sloppy[0]], y + sloppy[1])


def test_the_model_and_its_score_are_those_of_the_clean_table():
    clean, sloppy = (PerPairSFSLearner(n_jobs=1).validated(typed(share)) for share in (0, 0.2))
    assert (clean.guesses.spellings, sloppy.guesses.spellings) == ((), ("sex", "state"))
    assert sloppy.class_names == ["well", "ill"]
    assert sloppy.validation.accuracy == clean.validation.accuracy
    np.testing.assert_array_equal(sloppy(typed(0.2), 1), clean(typed(0), 1))


def test_the_guess_can_be_switched_off():
    model = PerPairSFSLearner(n_jobs=1, no_guess=["spellings"])(typed(0.2))
    assert (len(model.class_names), len(model.all_columns.attributes)) == (4, 9)


def test_letters_and_genotypes_stay_apart():
    X, y = weak(rows=80)
    for classes, warnings in (["a", "A"], 1), (["Aa", "aa"], 0), (["hid", "hId"], 0):
        data = table(X, y, classes=classes)
        assert PerPairSFSLearner(n_jobs=1, selection="none")(data).class_names == classes
        assert len(suspicions(data)) == warnings
