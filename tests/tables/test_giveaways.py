"""Row numbers and ids, which are left out, and measurements that look like them."""

import numpy as np
import pytest
from Orange.evaluation import CrossValidation

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.panel import PanelLearner
from orangecontrib.pairsvm.tables.giveaways import row_numbers
from tests.helpers.data import blobs, table
from tests.helpers.tables import QUICK, fit

RANDOM = np.random.default_rng(0)
X, Y = blobs(rows=300, shift=0.6)
X, Y = X[np.argsort(Y, kind="stable")], np.sort(Y)
NUMBERS = {
    "counted": np.arange(300.0),
    "in tens": 1000 + 10.0 * np.arange(300),
    "with gaps": np.cumsum(RANDOM.integers(1, 6, 300)) + 0.0,
    "some empty": np.where(RANDOM.random(300) < 0.1, np.nan, np.arange(300)),
    "by class": 1000.0 * Y + np.arange(300) % 100,
}


def numbered(numbers, name="n", y=Y):
    return table(np.c_[X, numbers], y, ["a", "b", "c", "d", name])


@pytest.mark.parametrize("kind", NUMBERS)
def test_a_row_number_is_found_in_any_order_of_the_rows(kind):
    data = numbered(NUMBERS[kind])
    assert row_numbers(data) == row_numbers(data[RANDOM.permutation(300)]) == ("n",)


def test_ids_far_apart_are_found_by_their_order_or_their_name():
    ids = np.sort(RANDOM.choice(10**7, 300, replace=False))
    assert row_numbers(numbered(ids)) == ("n",)
    assert row_numbers(numbered(ids, "case_id")[RANDOM.permutation(300)]) == ("case_id",)


def test_the_model_is_that_of_the_table_without_it():
    data, bare = numbered(NUMBERS["with gaps"]), table(X, Y, list("abcd"))
    model = fit(data)
    assert model.guesses.row_numbers == ("n",)
    np.testing.assert_allclose(model(bare, 1), fit(bare)(bare, 1))
    assert "n" in [each.name for each in fit(data, no_guess=["row_numbers"]).features]
    assert PanelLearner(max_features=1)(data).features[0].name != "n"
    folds = CrossValidation(k=3, store_models=True)(data, [PerPairSFSLearner(**QUICK)]).models[:, 0]
    assert [each.guesses.row_numbers for each in folds] == [("n",)] * 3


@pytest.mark.parametrize("seed", range(5))
def test_a_measurement_stays(seed):
    random = np.random.default_rng(seed)
    income = np.sort(random.lognormal(10, 0.5, 300).round())
    dose = np.linspace(0, 10, 300)
    for column, y in [
        (income, np.log(income) + random.normal(0, 0.2, 300) > 10),  # the table is sorted by it
        (random.permutation(income), None),  # it decides the class outright
        (random.integers(1000, 3000, 300), None),
        (np.sort(random.normal(size=300)), None),
        (dose, dose + random.logistic(size=300) > 5),
        (np.arange(300), random.permutation(Y)),  # a row number that tells nothing
    ]:
        y = column > np.median(column) if y is None else y
        assert row_numbers(numbered(column, y=y.astype(int))) == ()
