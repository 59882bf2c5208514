"""New tables as users really have them: the right answers, or a message that names the cause."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.preprocess import Continuize, Discretize, Impute, Normalize, ProjectPCA
from Orange.preprocess.transformation import Identity
from Orange.widgets.data.owfeatureconstructor import FeatureFunc
from sklearn.metrics import log_loss

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from tests.helpers.data import blobs, fitted, load, table
from tests.helpers.tables import (
    CODINGS,
    QUICK,
    fit,
    remade,
    renamed,
    with_all,
    with_values,
    without,
)


def answers_table(values, rows=60):
    y = np.arange(rows) % len(values)
    domain = Domain([DiscreteVariable("smokes", values)], DiscreteVariable("class", list("abc")))
    return Table.from_numpy(domain, y[:, None], y)


def test_lacking_columns_are_named_with_the_cure():
    with pytest.raises(
        ValueError, match=r"lacks 'petal length' and 'petal width'.*\n.*Edit Domain"
    ):
        fitted("iris")(without(load("iris"), "petal length", "petal width"))


def test_a_foreign_table_gets_a_short_message():
    with pytest.raises(ValueError, match=r"lacks ('.*', ){6}'.*' and \d+ more,"):
        with_all(load("wine"))(without(load("iris")))


def test_columns_that_no_pair_uses_may_be_absent_or_hold_anything():
    glass, model = load("glass"), fitted("glass", max_features=1)
    used = {name for subset in model.subsets.values() for name in subset}
    unused = [v.name for v in glass.domain.attributes if v.name not in used]
    assert unused
    wild = with_values(glass, [glass.domain.index(name) for name in unused], np.inf)
    for data in (without(glass, *unused), wild):
        np.testing.assert_allclose(model(data, 1), model(glass, 1))


def test_tools_that_probe_the_model_see_only_the_columns_it_uses():
    """Orange3-Explain samples Shapley values over `data_to_model_domain`, and passes arrays."""
    X, y = blobs(features=79, shift=0.5)
    data = table(X, y)
    model = fit(data, max_features=2, **QUICK)
    used = {name for subset in model.subsets.values() for name in subset}
    for each in (model, pickle.loads(pickle.dumps(model))):
        probed = each.data_to_model_domain(data)
        assert {variable.name for variable in probed.domain.attributes} == used
        for form in (probed, probed.X, X):
            np.testing.assert_allclose(each(form, 1), model(data, 1))


@settings(max_examples=25)
@given(st.data())
def test_names_may_differ_in_capitals_and_spacing(draws):
    iris, model = load("iris"), fitted("iris")
    cases = st.sampled_from([str.upper, str.title, str.lower])
    gaps = st.sampled_from([" ", "_", ".", "-", "", "  ", "\N{NO-BREAK SPACE}"])
    ends = st.sampled_from(["", " ", "\N{ZERO WIDTH SPACE}"])
    names = {
        v.name: draws.draw(cases)(v.name).replace(" ", draws.draw(gaps)) + draws.draw(ends)
        for v in iris.domain.attributes
    }
    np.testing.assert_allclose(model(renamed(iris, names), 1), model(iris, 1))


def test_a_name_that_could_mean_two_columns_is_refused():
    X, y = blobs(features=3)
    model = with_all(table(X, y, ["Ab", "AB", "dose"]))
    with pytest.raises(ValueError, match="'Dose' and 'DOSE' could each mean 'dose'"):
        model(table(np.c_[X, X[:, 0]], y, ["Ab", "AB", "Dose", "DOSE"]))
    with pytest.raises(ValueError, match="'ab' could mean 'Ab' or 'AB'"):
        model(table(X[:, 1:], y, ["ab", "dose"]))
    with pytest.raises(ValueError, match="lacks 'Ab'"):
        model(table(X[:, 1:], y, ["AB", "dose"]))


def test_numbers_in_names_are_not_confused():
    X, y = blobs(features=2)
    with pytest.raises(ValueError, match=r"lacks 'PM2\.5' and 't-1'"):
        with_all(table(X, y, ["PM2.5", "t-1"]))(table(X, y, ["PM25", "t1"]))


def test_categories_may_differ_in_capitals_and_spacing():
    car, model = load("car")[::7], fitted("car", max_features=2)
    typed = remade(car, lambda v: DiscreteVariable(v.name, [f"{x.upper()}. " for x in v.values]))
    np.testing.assert_allclose(model(typed, 1), model(car, 1))


def test_a_file_may_list_fewer_categories_or_in_another_order():
    model = with_all(answers_table(["a", "b", "c"]))
    for values, expected in ((["c", "b", "a"], [2, 1, 0]), (["b", "c"], [1, 2, 1])):
        assert model(without(answers_table(values, 3))).tolist() == expected


def test_categories_that_cannot_be_matched_are_refused():
    model = with_all(answers_table(["Yes", "YES", "No"]), no_guess=["spellings"])
    with pytest.raises(ValueError, match="'yes' could mean 'Yes' or 'YES'"):
        model(answers_table(["yes", "no"]))
    with pytest.raises(ValueError, match=r"'Y'.*knows.*'Yes'"):
        model(answers_table(["Y", "N"]))
    assert model(answers_table(["YES", "no"], 2)).tolist() == [1, 2]


def test_orange_may_guess_other_types_for_a_small_file(tmp_path):
    heart = Table("heart_disease")
    model, few = with_all(heart), heart[[0, 1, 3]]
    names = [variable.name for variable in heart.domain.attributes]
    lines = [names, *([str(row[name]) for name in names] for row in few)]
    (tmp_path / "new.csv").write_text("\n".join(map(",".join, lines)), encoding="utf-8")
    read = Table(str(tmp_path / "new.csv"))
    assert [name for name in names if type(read.domain[name]) is not type(heart.domain[name])]
    np.testing.assert_allclose(model(read, 1), model(few, 1))


def test_numbers_may_come_as_categories_or_text_and_codes_as_numbers():
    iris, model = load("iris")[::50], fitted("iris")
    texts = np.array([[f" {value} " for value in row] for row in iris.X], object)
    domain = Domain([], metas=[StringVariable(v.name) for v in iris.domain.attributes])
    np.testing.assert_allclose(
        model(Table.from_numpy(domain, np.zeros((3, 0)), metas=texts), 1), model(iris, 1)
    )
    texts = np.full((3, 4), "1,4", object)
    with pytest.raises(ValueError, match=r"needs numbers.*'1,4'"):
        model(Table.from_numpy(domain, np.zeros((3, 0)), metas=texts))
    codes = Table.from_numpy(Domain([ContinuousVariable("smokes")]), [[30], [10], [20]])
    assert with_all(answers_table(["10", "20", "30"]))(codes).tolist() == [2, 0, 1]


def test_renaming_in_edit_domain_is_a_cure_on_either_side():
    def through_edit_domain(data, old, new):
        edited = [
            v.copy(Identity(v), name=new) if v.name == old else v for v in data.domain.attributes
        ]
        return data.transform(Domain(edited, data.domain.class_vars))

    iris = load("iris")
    expected, other = with_all(iris)(iris, 1), renamed(iris, {"petal width": "pw"})
    cured = through_edit_domain(other, "pw", "petal width")
    np.testing.assert_allclose(with_all(iris)(cured, 1), expected)
    model = with_all(through_edit_domain(iris, "petal width", "pw"))
    for data in (iris, other):
        np.testing.assert_allclose(model(data, 1), expected)


@pytest.mark.parametrize("step", [Normalize(), Impute(), Discretize(), ProjectPCA(2)], ids=repr)
@pytest.mark.parametrize("inside", [True, False])
def test_columns_are_traced_through_preprocessing(step, inside):
    iris = load("iris")
    model = with_all(iris, preprocessors=[step]) if inside else with_all(step(iris))
    shouted = remade(iris, lambda variable: ContinuousVariable(variable.name.upper()))
    np.testing.assert_allclose(model(shouted, 1), model(iris, 1))
    with pytest.raises(ValueError, match="lacks 'petal width',"):
        model(without(iris, "petal width"))


def test_columns_are_traced_through_a_formula():
    iris = load("iris")
    length, width = iris.domain.attributes[2:]
    area = ContinuousVariable(
        "area", compute_value=FeatureFunc("a*b", [("a", length), ("b", width)])
    )
    model = with_all(iris.transform(Domain([area], iris.domain.class_var)))
    np.testing.assert_allclose(model(renamed(iris, {width.name: "Petal_Width"})), model(iris))
    with pytest.raises(ValueError, match="lacks 'petal width'"):
        model(without(iris, "petal width"))


@pytest.mark.filterwarnings("ignore:.*__eq__")
def test_a_column_that_cannot_be_traced_is_computed_or_missed():
    iris = load("iris")
    petals = Domain(iris.domain.attributes[2:])
    size = ContinuousVariable("size", compute_value=lambda d: d.transform(petals).X.sum(axis=1))
    model = with_all(iris.transform(Domain([size], iris.domain.class_var)))
    assert np.mean(model(iris) == iris.Y) > 0.9
    with pytest.raises(ValueError, match="needs 'size', which cannot be computed"):
        model(without(iris, "petal width"))


def test_data_that_was_rescaled_on_its_own_is_refused():
    iris = load("iris")
    for model in (fitted("iris"), with_all(Normalize()(iris))):
        with pytest.raises(ValueError, match="rescaled by a widget such as Preprocess"):
            model(Normalize()(iris[:100]))


def test_categories_are_matched_behind_continuize():
    car = load("car")[::7]
    model = with_all(Continuize()(car))
    typed = remade(car, lambda v: DiscreteVariable(v.name.upper(), [x.title() for x in v.values]))
    np.testing.assert_allclose(model(typed, 1), model(car, 1))


@pytest.mark.parametrize("keywords", CODINGS, ids=str)
def test_an_empty_row_gets_the_class_shares(keywords):
    glass = load("glass")
    model, shares = with_all(glass, **keywords), np.bincount(glass.Y.astype(int)) / len(glass)
    np.testing.assert_allclose(model(with_values(glass[:2], slice(None), np.nan), 1), [shares] * 2)


def test_an_empty_row_gets_the_class_shares_from_the_classifier():
    X, y = blobs(rows=100)
    classifier = PerPairSFSClassifier(**QUICK).fit(X, y)
    np.testing.assert_allclose(classifier.predict_proba([[np.nan] * 4]), [[0.34, 0.33, 0.33]])


@pytest.mark.parametrize("keywords", CODINGS[:4], ids=str)
def test_the_less_is_known_the_less_sure_the_answer(keywords):
    iris = load("iris")
    model = fit(iris[::2], **keywords)
    unknown, average = (
        log_loss(iris.Y[1::2], model(with_values(iris[1::2], [2, 3], value), 1))
        for value in (np.nan, iris.X[:, 2:].mean(axis=0))
    )
    assert unknown < 0.6 * average


def test_gaps_that_tell_the_class_keep_their_meaning():
    y = np.arange(90) % 3
    X = np.random.default_rng(0).normal(size=(90, 1)) + np.array([-9, np.nan, 9])[y, None]
    assert fit(table(X, y))(np.array([[np.nan]]), 1)[0, 1] > 0.8


def test_a_value_that_cannot_be_a_measurement_is_unknown_and_flagged():
    wine = load("wine")
    model, new = fit(wine[::2]), with_values(wine[1::2], 12, -999)
    assert np.mean(model(new) == new.Y) >= 0.85
    assert all("outside" in record.flags for record in model.explain(new))


def spectra(places, pattern="{}", rows=30):
    places, y = np.array(places), np.arange(rows) % 2
    X = np.sin(places / 40 + y[:, None] + 0.2 * np.random.default_rng(0).normal(size=(rows, 1)))
    return table(X, y, list(map(pattern.format, places)))


@pytest.mark.parametrize("pattern", ["{}.0", "{},0", "{:.3e}", " {:f}"])
def test_a_spectrums_places_may_be_written_otherwise(pattern):
    usual, other = (spectra(range(1100, 1200, 4), each) for each in ("{}", pattern))
    for training, new in ((usual, other), (other, usual)):
        model = with_all(training)
        np.testing.assert_allclose(model(new, 1), model(training, 1))
        far, as_trained = (with_values(data, slice(None), 50) for data in (new, training))
        np.testing.assert_allclose(model(far, 1), model(as_trained, 1))


@pytest.mark.parametrize(
    "places", [range(1101, 1201, 4), range(1100, 1300, 8), np.linspace(1200, 1100, 77).round(2)]
)
def test_another_grid_is_named_with_its_cure(places):
    model = with_all(spectra(range(1100, 1200, 4)))
    with pytest.raises(ValueError, match=r"another grid.*\n.*Interpolate.*Orange-Spectroscopy"):
        model(spectra(places))


def test_a_questionnaires_numbered_items_are_no_grid():
    answers = np.random.default_rng(0).integers(5, size=(40, 30))
    data = table(answers, answers[:, 6] > 2, list(map(str, range(1, 31))))
    with pytest.raises(ValueError, match="The data lacks '7'"):
        with_all(data)(without(data, "7"))


@pytest.mark.parametrize(("known", "new", "rows"), [(2, 2, 2), (3, 6, 6), (12, 3, 60)])
def test_rows_with_new_categories_are_answered_together_as_alone(known, new, rows):
    def towns(name, count, rows):
        variable = DiscreteVariable("town", [f"{name} {k}" for k in range(count)])
        X, y = blobs(rows=60)
        return table(X, y)[:rows].add_column(variable, np.arange(rows) % count)

    model, data = with_all(towns("old", known, 60)), towns("new", new, rows)
    alone = [model(data[row : row + 1], 1)[0] for row in range(rows)]
    np.testing.assert_allclose(model(data, 1), alone, atol=1e-6)
