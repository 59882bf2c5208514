"""A category with many values costs about one column, and those that tell the class count."""

import numpy as np
import pandas as pd
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.pairsvm import PerPairSFSClassifier, PerPairSFSLearner
from orangecontrib.pairsvm.core.data.statistics import telling_values


def drawn(rows, values, telling=0, seed=0):
    """One weak number, and a category whose first `telling` values give the class."""
    random = np.random.default_rng(seed)
    y, codes = random.integers(3, size=rows), random.integers(values, size=rows)
    y = np.where(codes < telling, codes % 3, y)
    category = DiscreteVariable("town", [f"t{k}" for k in range(values)])
    domain = Domain([ContinuousVariable("x"), category], DiscreteVariable("y", tuple("abc")))
    return Table.from_numpy(domain, np.c_[y + random.normal(size=rows), codes], y)


@pytest.mark.parametrize("rows", [300, 3000])
def test_a_noise_category_is_one_column_and_is_not_kept(rows):
    model = PerPairSFSLearner()(drawn(rows, 2000))
    assert len(model.all_columns.attributes) == 2
    assert {pair.subset for pair in model.ensemble.pairs} == {(0,)}


@pytest.mark.parametrize(("values", "telling"), [(150, 6), (400, 400)])
def test_rare_values_that_tell_the_class_still_count(values, telling):
    data = drawn(4000, values, telling)
    train, test = data[:3000], data[3000:]
    test = test[test.X[:, 1] < telling]
    assert (PerPairSFSLearner()(train)(test) == test.Y).mean() > 0.9


def test_a_data_frame_is_pooled_as_a_table_is():
    data = drawn(1500, 150, telling=6)
    frame = pd.DataFrame({"x": data.X[:, 0], "town": pd.Categorical(data.X[:, 1])})
    own = PerPairSFSClassifier().fit(frame, data.Y)
    model = PerPairSFSLearner()(data)
    assert len(own.ensemble_.features[1]) == len(model.ensemble.features[1]) < 50
    assert (own.predict(frame) == model(data)).mean() > 0.97


def test_common_values_that_matter_only_with_a_number_keep_their_columns():
    data = drawn(2000, 30)
    with data.unlocked():
        data.X[:, 0] = np.random.default_rng(1).normal(size=len(data))
        data.Y[:] = (data.X[:, 0] > 0) ^ (data.X[:, 1] % 2 == 0)
    assert (PerPairSFSLearner()(data[:1500])(data[1500:]) == data.Y[1500:]).mean() > 0.85


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.6, 0.3, 0.1)])
@pytest.mark.parametrize("size", [2, 10])
def test_noise_seldom_has_a_telling_value(shares, size):
    tables = np.random.default_rng(0).multinomial(size, shares, (300, 500))
    found = np.array([telling_values(each).sum() for each in tables])
    assert found.mean() < 0.5


def test_values_that_are_all_equally_telling_are_all_kept():
    assert telling_values(np.tile([[2, 0], [0, 2]], (40, 1))).all()
