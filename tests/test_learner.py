"""The learner on users' tables."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable
from Orange.evaluation import CA, CrossValidation
from sklearn.model_selection import PredefinedSplit

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.data import assert_sound, blobs, fitted, load, table
from tests.helpers.tables import bad_tables


def fit(data, **keywords):
    return PerPairSFSLearner(n_jobs=1, **keywords)(data)


def probabilities(model, data):
    values, result = model(data, model.ValueProbs)
    assert_sound(result, values)
    return result


def test_the_learner_is_stateless_hashable_and_picklable():
    learner = PerPairSFSLearner.paper(max_features=2)
    before = pickle.dumps(learner)
    model = learner(load("iris"))
    assert pickle.dumps(learner) == before
    for twin in {copy.deepcopy(learner), pickle.loads(before), type(learner)(**learner.params)}:
        assert twin(load("iris")).subsets == model.subsets
    assert repr(PerPairSFSLearner(C=2)) == "PerPairSFSLearner(C=2)"
    with pytest.raises(TypeError, match="kernal"):
        PerPairSFSLearner(kernal="rbf")


def test_fixed_features_may_be_an_array():
    learner = PerPairSFSLearner(fixed_features=np.array(["sepal width", "sepal length"]))
    assert repr(learner).startswith("PerPairSFSLearner(fixed_features=array(['sepal width', ")
    assert {subset[:2] for subset in learner(load("iris")).subsets.values()} == {
        ("sepal width", "sepal length")
    }


def test_a_category_is_one_candidate_under_its_own_name():
    car, model = load("car"), fitted("car", max_features=2)
    assert model.features == car.domain.attributes
    assert {name for subset in model.subsets.values() for name in subset} <= {
        v.name for v in car.domain
    }
    problem = model.ensemble.pairs[0]
    assert len(model.ensemble.predictor.svms[0][0].dims) == sum(
        len(model.features[f].values) for f in problem.subset
    )


def test_fixed_features_and_class_weights_go_by_name():
    model = fit(Table("heart_disease"), fixed_features=["thal", "age"], class_weight={"1": 3})
    assert model.subsets["0", "1"][:2] == ("thal", "age")
    assert model.ensemble.class_weights.tolist() == [1, 3]
    with pytest.raises(ValueError, match="'weight' is to be always kept"):
        fit(Table("heart_disease"), fixed_features=["weight"])


def test_class_weight_with_a_wrong_name_lists_the_classes():
    iris = Table("iris")
    with pytest.raises(ValueError, match=r"'Setosa'.*'Iris-setosa', 'Iris-versicolor' and 'Iris-v"):
        fit(iris, class_weight={"Setosa": 5})
    # A fold may lack a class that is rightly named.
    model = fit(iris[50:], class_weight={"Iris-setosa": 5, "Iris-virginica": 2})
    assert model.ensemble.class_weights.tolist() == [1, 2]


def test_a_declared_class_without_rows():
    X, y = blobs()
    data = table(X, np.array([0, 2, 3])[y], classes=list("abcde"))
    model = fit(data)
    assert set(model.subsets) == {("a", "c"), ("a", "d"), ("c", "d")}
    assert not probabilities(model, data)[:, [1, 4]].any()
    assert np.mean(model(data) == data.Y) > 0.8


@pytest.mark.parametrize("rows", [1, 2])
@pytest.mark.parametrize("keywords", [{}, {"class_weight": "balanced"}, {"coding": "ova"}], ids=str)
def test_a_tiny_class_fits_and_is_marked(rows, keywords):
    X, y = blobs(classes=2, shift=3)
    X[:rows], y[:rows] = X[:rows] / 10 + 12, 2
    model = fit(table(X, y), **keywords)
    assert [min(p.rows) < 5 for p in model.ensemble.pairs] == [
        (2,) in p.sides for p in model.ensemble.pairs
    ]
    np.testing.assert_array_equal(probabilities(model, X).argmax(axis=1), y)


def test_a_single_feature_and_two_classes():
    X, y = blobs(features=1, classes=2, shift=20)
    model = fit(table(X, y))
    assert model.subsets == {("c0", "c1"): ("x0",)}
    np.testing.assert_array_equal(model(X), y)


def test_unknown_targets_are_as_if_dropped():
    X, y = blobs(shift=0.7)
    known = np.arange(90) % 7 > 0
    X[~known] = np.inf
    with_unknowns = fit(table(X, np.where(known, y, np.nan)))
    np.testing.assert_array_equal(
        with_unknowns(X[known], 1), fit(table(X[known], y[known]))(X[known], 1)
    )


@pytest.mark.parametrize("as_list", [False, True])
def test_a_splitter_keeps_its_meaning_when_rows_without_a_class_are_dropped(as_list):
    X, y = blobs(shift=0.7)
    known, folds = np.arange(90) % 7 > 0, np.random.default_rng(0).integers(3, size=90)
    cv = PredefinedSplit(folds)
    model = fit(table(X, np.where(known, y, np.nan)), cv=list(cv.split()) if as_list else cv)
    expected = fit(table(X[known], y[known]), cv=PredefinedSplit(folds[known]))
    np.testing.assert_array_equal(model(X, 1), expected(X, 1))


@pytest.mark.parametrize("selection", ["per_pair", "none"])
def test_constant_and_empty_columns_are_ignored(selection):
    X, y = blobs(shift=0.7)
    padded = table(np.c_[X, np.full(90, 0.1), np.full(90, np.nan)], y)
    model, clean = fit(padded, selection=selection), fit(table(X, y), selection=selection)
    assert model.subsets == clean.subsets
    np.testing.assert_array_equal(model(np.c_[X, X[:, :2]], 1), clean(X, 1))


def test_an_unseen_category_is_unknown():
    car = load("car")
    model = fit(car[car.X[:, 5] != 1][::3])
    unseen, unknown = car[car.X[:, 5] == 1].copy(), car[car.X[:, 5] == 1].copy()
    with unknown.unlocked():
        unknown.X[:, 5] = np.nan
    np.testing.assert_array_equal(probabilities(model, unseen), model(unknown, 1))


def test_new_data_may_list_its_columns_and_categories_in_another_order():
    car, model = load("car"), fitted("car", max_features=2)
    turned = [DiscreteVariable(v.name, values=v.values[::-1]) for v in car.domain.attributes[::-1]]
    other = car.transform(Domain(turned, car.domain.class_var))
    np.testing.assert_array_equal(model(other, 1), model(car, 1))


def test_a_sparse_table_gives_the_dense_result():
    dense = Table("heart_disease")
    np.testing.assert_allclose(fit(dense.to_sparse())(dense.to_sparse(), 1), fit(dense)(dense, 1))


def test_row_weights_reach_the_classifier():
    X, y = blobs(classes=2, shift=0.3)
    favoured = [np.mean(fit(table(X, y, W=np.where(y == c, 10.0, 1)))(X) == c) for c in (0, 1)]
    assert min(favoured) > 0.7


def test_dates_and_clashing_column_names():
    X, y = blobs(features=3)
    X[:, 0], X[:, 2] = 1.7e9 + 86400 * X[:, 0], y > 0
    variables = [
        TimeVariable("day"),
        ContinuousVariable("k=a"),
        DiscreteVariable("k", values=("a", "b")),
    ]
    data = Table.from_numpy(Domain(variables, table(X, y).domain.class_var), X, y)
    assert fit(data, selection="none").subsets["c0", "c1"] == ("day", "k=a", "k")


def test_glass_in_cross_validation_beats_the_published_recipe():
    learners = [PerPairSFSLearner(), PerPairSFSLearner.paper()]
    default, published = CA(CrossValidation(k=5)(load("glass"), learners))
    assert default > 0.72 > published > 0.5


@pytest.mark.parametrize("cause", bad_tables())
def test_bad_tables_name_their_cause(cause):
    with pytest.raises(ValueError, match=cause):
        fit(bad_tables()[cause])


def test_infinite_values_are_refused_in_prediction_too():
    with pytest.raises(ValueError, match="infinite values in 'Na'"):
        fitted("glass")(np.array([1, np.inf, *range(7)]))


@st.composite
def odd_tables(draw):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    y = np.repeat(
        *zip(*enumerate(draw(st.lists(st.integers(0, 14), min_size=1, max_size=5))), strict=True)
    )
    y, columns, variables = random.permutation(y).astype(float), [], []
    for index in range(draw(st.integers(1, 5))):
        kind = draw(st.sampled_from(["number", "number", "category", "copy", "constant"]))
        if kind == "category":
            variables.append(DiscreteVariable(f"v{index}", values=tuple("abcd")))
            column = random.integers(draw(st.integers(1, 4)), size=len(y)).astype(float)
        else:
            variables.append(ContinuousVariable(f"v{index}"))
            column = (y + random.standard_t(2, len(y))) * (kind != "constant")
            column = column * draw(st.sampled_from([1, -1e-200, 1e-8, 1e8, 1e200]))
            column = columns[-1].copy() if kind == "copy" and columns else column
            column += draw(st.sampled_from([0, 0.1, 1e12]))
        column[random.random(len(y)) < draw(st.sampled_from([0, 0, 0.3, 1]))] = np.nan
        columns.append(column)
    weights = random.choice([0, 1e-6, 1, 1e6], len(y)) if draw(st.booleans()) else None
    y[random.random(len(y)) < draw(st.sampled_from([0, 0.2]))] = np.nan
    domain = Domain(variables, DiscreteVariable("class", values=tuple("edcba")))
    data = Table.from_numpy(domain, np.column_stack(columns), y, W=weights)
    return data[np.tile(np.arange(len(y)), draw(st.integers(1, 2)))] if len(y) else data


odd_options = st.fixed_dictionaries(
    {},
    optional={
        "selection": st.sampled_from(["shared", "none"]),
        "kernel": st.sampled_from(["linear", "laplacian"]),
        "criterion": st.sampled_from(["accuracy", "balanced_accuracy", "f1"]),
        "subset_size": st.just("compact"),
        "class_weight": st.just("balanced"),
        "coding": st.sampled_from(["ova", "ecoc"]),
        "decoding": st.just("vote"),
        "floating": st.just(True),
        "fixed_features": st.just(("v0",)),
        "search_rows": st.just(6),
    },
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=150)
@given(odd_tables(), odd_options)
def test_odd_tables_give_sound_probabilities_or_a_plain_error(data, options):
    try:
        model = fit(data, **options)
    except ValueError as error:
        assert any(cause in str(error) for cause in bad_tables())
    else:
        probabilities(pickle.loads(pickle.dumps(model)), data)
