"""Steps compute what Orange computes, from the columns that people have."""

from functools import cache

import numpy as np
import pytest
from Orange import preprocess
from Orange.classification import CalibratedLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable
from Orange.preprocess.score import ANOVA
from Orange.preprocess.transformation import Identity, Lookup, Normalizer
from Orange.projection import PCA

from orangecontrib.pairsvm.assessment.about import needed_variables
from orangecontrib.pairsvm.exporting.carrying import portable
from orangecontrib.pairsvm.exporting.rescaling import reads_any_units
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.predictor.portable import answer_rows, columns_of
from orangecontrib.pairsvm.tables.columns import rescaling
from tests.helpers.data import blobs, load

COLOURS = ("Red", "green", "2")


@cache
def mixed(seed=0):
    """Three numbers and a category, with some gaps."""
    X, y = blobs(0, rows=120, features=3)
    random = np.random.default_rng(seed)
    colours = np.where(random.random(len(y)) < 0.7, y, random.integers(3, size=len(y)))
    X = np.c_[(X + random.normal(0, 0.3, X.shape)) * [1, 0.01, 5] + [0, 3, 40], colours]
    X[random.random(X.shape) < 0.04] = np.nan
    columns = [*map(ContinuousVariable, "abc"), DiscreteVariable("colour", COLOURS)]
    return Table.from_numpy(Domain(columns, DiscreteVariable("kind", ("x", "y", "z"))), X, y)


def rows_of(data):
    def cell(variable, value):
        if np.isnan(value):
            return None
        return variable.values[int(value)] if variable.is_discrete else value

    columns = data.domain.attributes
    return [{v.name: cell(v, x) for v, x in zip(columns, r, strict=True)} for r in data.X.tolist()]


def quick(*preprocessors, **keywords):
    keywords = {"selection": "none", "kernel": "rbf", "C": 1, "gamma": 0.3} | keywords
    return PerPairSFSLearner(preprocessors or None, n_jobs=1, **keywords)


def components(data, normalize=False, whiten=False):
    projector = PCA(n_components=3, whiten=whiten)
    if normalize:  # as the widget does
        projector.preprocessors = [*PCA.preprocessors, preprocess.Normalize(center=False)]
    return projector(data)(data)


def merged(data):
    colour = data.domain["colour"]
    how = Lookup(colour, np.array([0, 1, np.nan]), unknown=1)
    return with_columns(data, *data.domain[:3], DiscreteVariable("tone", ("p", "q"), how))


def with_columns(data, *columns):
    return data.transform(Domain(columns, data.domain.class_var))


CARRIED = {
    "normalize": preprocess.Normalize(),
    "span": preprocess.Normalize(norm_type=preprocess.Normalize.NormalizeBySpan),
    "impute": preprocess.Impute(),
    "continuize": preprocess.Continuize(),
    "signs": preprocess.Continuize(zero_based=False),
    "choose": lambda data: preprocess.SelectBestFeatures(ANOVA(), k=2)(data[:, [0, 1, 2, 4]]),
    "pca": components,
    "normalized pca": lambda data: components(data, normalize=True),
    "whitened pca": lambda data: components(data, whiten=True),
}


def assert_same_columns(model, data):
    """In Orange's units, and in those that each predictor scales them to."""
    carried, X = portable(model), model.ensemble.narrowed(model.data_to_model_domain(data).X)
    given = columns_of(carried, rows_of(data))
    columns = [model.all_columns.attributes[each] for each in carried.predictor.columns]
    offsets, factors = np.transpose([rescaling(column) for column in columns])
    is_free = reads_any_units(model.ensemble.predictor)
    np.testing.assert_allclose(np.where(is_free, (given - offsets) * factors, given), X, atol=1e-9)
    assert np.array_equal(np.isnan(given), np.isnan(X))
    expected = model.ensemble.predictor.scaling.apply(X)
    np.testing.assert_allclose(carried.predictor.scaling.apply(given), expected, atol=1e-6)


@pytest.mark.parametrize("step", [*CARRIED.values(), merged], ids=[*CARRIED, "lookup"])
def test_a_learners_preprocessor_is_carried_over(step):
    model = quick(step)(mixed())
    assert [f.name for f in portable(model).fields] == [v.name for v in needed_variables(model)]
    assert_same_columns(model, mixed(1))


@pytest.mark.parametrize("step", CARRIED)
def test_after_a_widget_that_preprocessed_the_table_the_raw_columns_are_asked_for(step):
    assert_same_columns(quick()(CARRIED[step](mixed())), mixed(1))


def test_a_model_that_knows_codes_by_their_value_gets_the_rescaled_values():
    model, data = PerPairSFSLearner([CARRIED["span"]], n_jobs=1)(mixed()), mixed(1)
    expected = model.ensemble.narrowed(model.data_to_model_domain(data).X)
    np.testing.assert_allclose(columns_of(portable(model), rows_of(data)), expected, atol=1e-9)


def test_a_renamed_column_is_asked_for_by_its_new_name():
    data = mixed()
    renamed = ContinuousVariable("age", compute_value=Identity(data.domain["c"]))
    model = quick()(with_columns(data, data.domain["a"], renamed))
    assert [field.name for field in portable(model).fields] == ["a", "age"]


@pytest.mark.parametrize("steps", [(), (preprocess.Normalize(),)])
def test_ranges_are_in_the_users_units_and_rounded_outwards(steps):
    data = mixed()
    *numbers, colour = portable(quick(*steps)(data)).fields
    assert colour == ("colour", COLOURS, None, None, ())
    for field, column in zip(numbers, data.X.T[:3], strict=True):
        low, high = np.nanmin(column), np.nanmax(column)
        assert 0 < low - field.low < (high - low) / 100
        assert 0 < field.high - high < (high - low) / 100


class Curved(Normalizer):
    def transform(self, c):
        return np.tanh(c)


def curved(data):
    how = Curved(data.domain[0], 0, 1)
    return with_columns(data, ContinuousVariable("a", compute_value=how), data.domain[2])


@pytest.mark.parametrize("is_upstream", [False, True])
@pytest.mark.parametrize(
    "step, name", [(preprocess.Discretize(), "Discretize"), (curved, "Curved")]
)
def test_any_other_step_is_refused_by_name(step, name, is_upstream):
    model = quick()(step(mixed())) if is_upstream else quick(step)(mixed())
    with pytest.raises(ValueError, match=f"computed by {name},"):
        portable(model)


def test_a_wrapper_is_refused():
    wrapped = CalibratedLearner(quick())(load("iris"))
    with pytest.raises(ValueError, match="Calibrated Learner"):
        portable(wrapped)


def test_a_date_is_refused():
    data = mixed()
    domain = Domain([TimeVariable("born"), *data.domain[1:4]], data.domain.class_var)
    with pytest.raises(ValueError, match="'born', but dates"):
        portable(quick()(Table.from_numpy(domain, data.X, data.Y)))


@pytest.fixture(scope="module")
def answer():
    carried, row = portable(quick()(mixed())), {"a": 0, "b": 3, "c": 40, "colour": "Red"}
    return lambda without=None, **cells: answer_rows(
        carried, [{name: cell for name, cell in (row | cells).items() if name != without}]
    )


def test_cells_are_read_as_people_have_them(answer):
    assert answer(colour=" rED ", c="40.0", extra="x") == answer() != answer(colour=None)
    assert answer(colour="blue") == answer(colour=None) == answer(colour=np.nan)
    assert answer(colour=2.0) == answer(colour="2") != answer(colour=None)
    assert answer(a="") == answer(a=None) != answer()


@pytest.mark.parametrize("cells", [{"c": "4,5"}, {"c": np.inf}, {"c": [1]}, {"without": "c"}])
def test_a_bad_row_is_refused_with_the_columns_name(answer, cells):
    with pytest.raises(ValueError, match="'c'"):
        answer(**cells)
