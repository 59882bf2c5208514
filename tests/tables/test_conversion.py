"""Columns of new data that bear a model's name for them, and are or are not the same thing."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.classification import NaiveBayesLearner
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
)
from Orange.data.util import SharedComputeValue
from Orange.ensembles.stack import StackedClassificationLearner
from Orange.preprocess import Continuize, Discretize, Impute
from Orange.projection import PCA
from Orange.widgets.data import oweditdomain as edit
from Orange.widgets.data.owfeatureconstructor import FeatureFunc

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.tables.matching import in_training_terms
from tests.helpers.data import blobs, fitted, load, table
from tests.helpers.tables import fit, renamed, with_all, with_values, without

TARGET = DiscreteVariable("class", values=("a", "b"))


def column(name, cells, y=None, kind=DiscreteVariable):
    """A file of one feature. Its categories are the cells that occur."""
    if kind is StringVariable:
        texts = np.array(cells, object)[:, None]
        return Table.from_numpy(Domain([], metas=[kind(name)]), texts[:, :0], metas=texts)
    variable = kind(name, sorted(set(cells) - {""})) if kind is DiscreteVariable else kind(name)
    X = np.array([[variable.to_val(cell)] for cell in cells], float)
    return Table.from_numpy(Domain([variable], None if y is None else TARGET), X, y)


def replaced(data, change):
    features = [change(variable) for variable in data.domain.attributes]
    return data.transform(Domain(features, data.domain.class_vars))


def merged(data, into):
    """As Edit Domain does."""
    mapping = [(value, into.get(value, value)) for value in data.domain[0].values]
    return replaced(data, lambda v: edit.apply_transform_var(v, [edit.CategoriesMapping(mapping)]))


def retyped(data, how):
    return replaced(data, lambda v: edit.apply_reinterpret(v, how, edit.table_column_data(data, v)))


def formula(name, expression, **sources):
    return ContinuousVariable(name, compute_value=FeatureFunc(expression, [*sources.items()]))


class Smoothed(SharedComputeValue):
    """As Orange-Spectroscopy's filters are built."""

    InheritEq = True

    def compute(self, data, shared_data):
        return shared_data


def smoothed(data, traceable):
    def mean(rows):
        return rows.transform(data.domain).X.mean(axis=1)

    return replaced(data, lambda v: v.copy(Smoothed(mean, v if traceable else None)))


def test_a_second_pca_or_discretisation_is_refused_and_its_source_is_taken():
    iris = load("iris")
    shifted = Table.from_numpy(iris.domain, iris.X + 1, iris.Y)  # the same axes, from elsewhere
    for step in (lambda data: PCA(n_components=2)(data)(data), Discretize()):
        model = pickle.loads(pickle.dumps(with_all(step(iris))))
        assert np.mean(model(iris[40:]) == iris.Y[40:]) > 0.85
        np.testing.assert_allclose(model(step(iris), 1), model(iris, 1))
        with pytest.raises(ValueError, match=r"not as in training.\nConnect the data from before"):
            model(step(iris[40:]))
        with pytest.raises(ValueError, match="not as in training"):
            model(step(shifted))


@pytest.mark.filterwarnings("ignore:.*__eq__")
@pytest.mark.parametrize("traceable", [True, False])
def test_a_filter_that_training_lacked_or_set_otherwise_is_refused(traceable):
    iris = load("iris")
    training = smoothed(iris, traceable)
    for model in (fitted("iris"), with_all(training)):
        with pytest.raises(ValueError, match="not as in training"):
            model(smoothed(iris, traceable))
    np.testing.assert_allclose(model(iris, 1), model(training, 1))


@pytest.mark.filterwarnings("ignore:.*__eq__")
def test_word_counts_are_made_anew_from_the_text_though_the_data_has_its_own():
    def counted(data):
        def count(rows):
            return np.char.count(rows.get_column("text").astype(str), "win").astype(float)

        words = [ContinuousVariable("win", compute_value=count)]
        return data.transform(Domain(words, data.domain.class_vars, data.domain.metas))

    mails = column("text", ["hello", "win now"] * 10, kind=StringVariable)
    labelled = Table.from_numpy(
        Domain([], TARGET, mails.domain.metas), mails.X, np.arange(20) % 2, mails.metas
    )
    assert with_all(counted(labelled))(counted(mails[:2])).tolist() == [0, 1]


@pytest.mark.parametrize("name", ["dose", "log dose"])
def test_a_formula_is_never_applied_twice_or_taken_for_another(name):
    dose = np.exp(np.linspace(1, 5, 60))
    raw = column("dose", dose, dose > 20, ContinuousVariable)
    model = with_all(replaced(raw, lambda v: formula(name, "log(dose)", dose=v)))
    for data in (raw, replaced(raw, lambda v: formula(name, "log( dose )", dose=v))):
        assert np.mean(model(data) == raw.Y) > 0.95
    with pytest.raises(ValueError, match=f"'{name}' was computed"):
        model(replaced(raw, lambda v: formula(name, "log10(dose)", dose=v)))
    with pytest.raises(ValueError, match="'dose' was computed"):
        with_all(raw)(replaced(raw, lambda v: formula("dose", "log(dose)", dose=v)))


def test_a_lacking_column_may_be_supplied_by_formula_and_gaps_by_impute():
    iris, model = load("iris"), fitted("iris")
    other = renamed(iris, {"petal width": "w"})
    supplied = replaced(other, lambda v: formula("petal width", "w", w=v) if v.name == "w" else v)
    for data in (supplied, Impute()(iris)):
        np.testing.assert_allclose(model(data, 1), model(iris, 1))


HABITS, MERGE = ["never", "daily", "weekly"], {"daily": "yes", "weekly": "yes"}


@settings(max_examples=25)
@given(st.lists(st.sampled_from([*HABITS, "yes"]), min_size=1, max_size=5), st.booleans())
def test_merged_categories_may_come_before_or_after_the_merge(cells, through_edit_domain):
    model = with_all(merged(column("smokes", HABITS * 10, np.tile([0, 1, 1], 10)), MERGE))
    new = column("smokes", cells)
    new = merged(new, MERGE) if through_edit_domain else new
    assert model(new).tolist() == [cell != "never" for cell in cells]
    assert model(new, 1).max(axis=1).min() > 0.8
    features = in_training_terms(new, model.domain.attributes, model.original_domain)
    assert [str(row[0]) for row in features] == [MERGE.get(cell, cell) for cell in cells]


def test_each_table_may_be_continuized_on_its_own():
    model = with_all(Continuize()(column("site", ["b", "c"] * 10, np.arange(20) % 2)))
    assert model(Continuize()(column("site", ["c", "b", "a"]))[:2]).tolist() == [1, 0]


def test_categories_that_were_swapped_for_training_are_swapped_once():
    swap, raw = {"1": "2", "2": "1"}, column("code", ["1", "2"] * 10, np.arange(20) % 2)
    model = with_all(merged(raw, swap))
    for new in (column("code", ["1", "2"]), merged(column("code", ["1", "2", "3"]), swap)[:2]):
        assert model(new).tolist() == [0, 1]


def test_a_type_that_was_changed_for_training_may_come_either_way():
    cells = [*map(str, range(20)), "n/a"]
    model = with_all(retyped(column("age", cells, np.arange(21) > 9), edit.AsContinuous()))
    new = ["2.5", "17.5"]
    for data in (
        column("age", new, kind=ContinuousVariable),
        column("age", new),
        retyped(column("age", new), edit.AsContinuous()),
        column("age", ["2", "17", "n/a"])[:2],
    ):
        assert model(data).tolist() == [0, 1]


def test_codes_that_are_equal_as_numbers_are_different_categories():
    model = with_all(column("version", ["1.1", "2"] * 10, np.arange(20) % 2))
    new = column("version", ["1.10", "", "1.1", "2.0"])
    np.testing.assert_allclose(model(new[0], 1), model(new[1], 1))
    assert model(new[2:]).tolist() == [0, 1]
    assert model(column("version", [1.1, 2], kind=ContinuousVariable)).tolist() == [0, 1]
    model = with_all(column("version", ["1.1", "1.10"] * 10, np.arange(20) % 2))
    with pytest.raises(ValueError, match=r"could mean '1\.1' or '1\.10'"):
        model(column("version", [1.1], kind=ContinuousVariable))


@pytest.mark.parametrize("level", [0.05, 30, 5000])
@pytest.mark.parametrize("rows", [1, 60])
def test_a_row_number_is_not_taken_for_a_measurement(level, rows):
    oxide = level * np.linspace(1, 2, 40)
    model = with_all(column("NO", oxide, oxide > 1.5 * level, ContinuousVariable))
    with pytest.raises(ValueError, match=r"lacks 'NO'.*'No' looks like a row number"):
        model(column("No", range(1, rows + 1), kind=ContinuousVariable))
    assert model(column("No", oxide[[1, -2]], kind=ContinuousVariable)).tolist() == [0, 1]


def test_a_namesake_whose_values_plainly_differ_is_refused():
    glass = load("glass")
    magnesium = with_values(glass, 2, 250)
    with pytest.raises(ValueError, match=r"'mg' is around 250.*training had 0.* to 4\.49"):
        fitted("glass")(renamed(magnesium, {"Mg": "mg"}))


@settings(max_examples=25)
@given(st.integers(0, 213), st.integers(1, 30), st.floats(1, 100))
def test_respelled_columns_pass_with_any_rows_and_a_few_extreme_values(start, rows, factor):
    model, data = fitted("glass"), load("glass")[start : start + rows].copy()
    with data.unlocked():
        data.X[:3] *= factor
    lowered = renamed(data, {v.name: v.name.lower() for v in data.domain.attributes})
    np.testing.assert_allclose(model(lowered, 1), model(data, 1))


@pytest.mark.parametrize(
    ("cell", "kind"),
    [("01/07/2023", DiscreteVariable), ("1.7.23", StringVariable), (45108, ContinuousVariable)],
)
def test_dates_in_another_format_are_named(cell, kind):
    days = [f"2023-07-{day:02}" for day in range(1, 31)]
    model = with_all(column("day", days, np.arange(30) > 14, TimeVariable))
    assert model(column("day", days[::29], kind=StringVariable)).tolist() == [0, 1]
    with pytest.raises(ValueError, match=f"dates in 'day'.*'{cell}'.*\n.*format year-month-day"):
        model(column("day", [cell], kind=kind))


def test_in_stacking_a_lacking_column_reaches_the_model_as_empty_cells():
    """Orange fills it in first, so nothing tells it from a column that was not measured."""
    iris = load("iris")
    learners = [PerPairSFSLearner(n_jobs=1), NaiveBayesLearner()]
    stack = StackedClassificationLearner(learners, k=2)(iris)
    np.testing.assert_allclose(
        stack(without(iris, "petal length", "petal width"), 1),
        stack(with_values(iris, [2, 3], np.nan), 1),
    )


def test_a_table_in_training_terms_has_the_models_features_and_keeps_the_rest():
    X, y = blobs(features=3)
    X[:, 2] = 0
    model = fit(table(X, y, ["Dose", "Age", "unused"]))
    new = table(np.c_[X[:, 1::-1], y], y, ["AGE", "dose", "plant"], W=np.arange(90.0))
    result = in_training_terms(new, model.domain.attributes, model.original_domain)
    assert result.domain.attributes == model.original_domain.attributes
    np.testing.assert_array_equal(result.X, np.c_[X[:, :2], np.full(90, np.nan)])
    for kept, expected in [(result.Y, y), (result.W, new.W), (result.ids, new.ids)]:
        np.testing.assert_array_equal(kept, expected)
    np.testing.assert_array_equal(result.get_column("plant"), y)
    with pytest.raises(ValueError, match="lacks"):
        in_training_terms(without(new, "AGE", "dose"), model.domain.attributes, result.domain)
