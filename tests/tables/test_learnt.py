"""Which rows and subjects a model learnt from, where the truth is known by construction."""

import numpy as np
import pytest
from Orange.classification import NaiveBayesLearner
from Orange.data import Domain, StringVariable, Table
from Orange.evaluation import testing

from orangecontrib.pairsvm.assessment.new_rows import NewRows
from orangecontrib.pairsvm.assessment.results import read
from orangecontrib.pairsvm.exporting.hidden import as_exported
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.panel import PanelLearner
from orangecontrib.pairsvm.tables.labels import class_indices
from orangecontrib.pairsvm.tables.learnt import learnt_rows
from tests.helpers.data import blobs, table
from tests.helpers.maps import loaded

QUICK = PerPairSFSLearner(selection="none", n_jobs=1)


def reopened(data):
    """With new ids, as from a second File widget."""
    return Table.from_numpy(data.domain, data.X, data.Y, data.metas)


def split(data, seed, tested=300):
    order = np.random.default_rng(seed).permutation(len(data))
    return data[order[tested:]], data[order[:tested]]


def coarse(rows, features, seed=0):
    random = np.random.default_rng(seed)
    X = random.integers(3, size=(rows, features)).astype(float)
    return table(X, X[:, 0] + X[:, 1] + random.normal(0, 0.5, rows) > 2)


@pytest.mark.parametrize("seed", range(6))
def test_all_new_rows_of_titanic_are_tested(seed):
    train, test = split(Table("titanic"), seed)
    model = QUICK(train)
    for each in (model, loaded(model)):
        for rows in (test, reopened(test)):
            assert each.tested_on(rows).tested_rows == 300
        assert each.learnt_from(reopened(train)).all()
    assert model.learnt_from(train[:5]).all()
    assert not learnt_rows(NaiveBayesLearner()(train), test).any()


def test_a_panel_knows_its_rows_by_the_columns_that_it_does_not_read():
    train, test = split(coarse(500, 24), 0)
    model = PanelLearner(QUICK, 2)(train)
    mixed = reopened(Table.concatenate([test, train[:7]]))
    for each in (model, loaded(model)):
        assert np.flatnonzero(each.learnt_from(mixed)).tolist() == list(range(300, 307))
        needed = test.transform(Domain(model.original_domain.attributes, test.domain.class_var))
        assert each.tested_on(needed).tested_rows == 300


def test_where_many_rows_repeat_by_nature_a_file_is_still_known_again():
    data = coarse(700, 6)
    train, test = split(data, 0)
    model = loaded(QUICK(train))
    assert not model.learnt_from(test).any()
    assert model.learnt_from(train[:150]).all()
    assert model.learnt_from(data).sum() == len(train)


def test_an_experiment_that_is_run_again_is_new():
    conditions = np.arange(200)[:, None] % 10.0
    first, second = (
        table(conditions, np.random.default_rng(seed).random(200) < conditions[:, 0] / 10)
        for seed in (0, 1)
    )
    assert not QUICK(first).learnt_from(second).any()


def test_a_copy_of_an_oversampled_row_is_not_new():
    X, y = blobs()
    model = QUICK(table(X[:60].repeat(3, axis=0), y[:60].repeat(3)))
    assert loaded(model).learnt_from(table(X[50:], y[50:])).tolist() == [True] * 10 + [False] * 30


def test_a_row_without_a_class_was_not_learnt_from():
    X, y = blobs()
    data = table(X, np.where(np.arange(90) < 80, y, np.nan))
    assert QUICK(data).learnt_from(data).tolist() == [True] * 80 + [False] * 10


def test_the_model_that_an_export_returns_can_be_tested():
    data = table(*blobs())
    assert as_exported(QUICK(data[:60])).tested_on(reopened(data)).tested_rows == 30


def test_a_model_that_hides_its_rows_saves_no_hashes_of_them():
    saved = loaded(as_exported(QUICK(data := table(*blobs()))))
    with pytest.raises(ValueError, match="no record of its training rows"):
        saved.tested_on(data)


def mice(numbers, repeats):
    mouse, repeat = (each.ravel() for each in np.meshgrid(numbers, repeats))
    X = np.random.default_rng(0).normal(size=(60, 6))[mouse]
    X += np.random.default_rng(repeats[0]).normal(0, 0.1, X.shape)
    ids = [f"m{m}_{r}" for m, r in zip(mouse, repeat, strict=True)]
    return table(X, mouse % 2).add_column(StringVariable("file"), ids, to_metas=True)


def test_ids_are_read_by_the_rule_that_training_found():
    train, again, others = mice(range(30), range(4)), mice(range(30), [4]), mice(range(30, 60), [4])
    model = QUICK(train)
    assert not model.answers(again).unseen.any()
    with pytest.raises(ValueError, match="new to the model"):
        model.tested_on(again)
    assert model.tested_on(others).tested_rows == 30
    on_test = testing.TestOnTestData(store_data=True, store_models=True)
    for learner in (QUICK, NaiveBayesLearner()):
        assert read(on_test(train, again, [learner]))[0].splits_units
        (fair,) = read(on_test(train, others, [learner])).values()
        assert not (fair.splits_units or fair.seen)


def test_a_loaded_model_has_the_rule_but_not_the_subjects():
    model = loaded(QUICK(mice(range(30), range(4))))
    few_twice = Table.concatenate([mice(range(30, 60), [4]), mice([30, 31], [5])])
    assert sum(model.tested_on(few_twice).class_units.values()) == 30
    assert "same 'file'" in NewRows(model.answers(few_twice)).score(None)


def test_a_label_that_is_typed_otherwise_counts_unless_it_could_be_two_classes():
    X, y = blobs()
    model = QUICK(table(X, y, classes=("Ill", "Well", "Other")))
    assert class_indices(
        model.class_names, ("ill ", "Well", "new"), [0, 1, 2, np.nan]
    ).tolist() == [0, 1, -1, -1]
    model = QUICK(table(X, y, classes=("A", "B", "C")))
    assert model.classes_in(table(X, y, classes=("c", "b.", " a"))).tolist() == (2 - y).tolist()
    assert class_indices(("Aa", "aa"), ("aa", "AA"), [0, 1]).tolist() == [1, -1]
