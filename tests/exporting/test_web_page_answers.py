"""The page's script, in Chromium, against the model that it was made from."""

import json
from functools import cache

import numpy as np
import pytest
from Orange.base import Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess import Normalize
from Orange.projection import PCA

from orangecontrib.pairsvm.export import export_page
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.exporting.test_carrying import rows_of
from tests.helpers.browser import open_browser

# Every JavaScript object has keys of some of these names.
CLASSES = ("__proto__", "constructor", "base64", "d")
NUMBERS = ("__proto__", "toString", "skewed", "coded", "yes or no")
KINDS = ("valueOf", "b", "c")


def sample(seed, rows, kinds=KINDS):
    random = np.random.default_rng(seed)
    y = np.resize([0, 0, 0, 1, 1, 2, 2, 3], rows)
    X = random.normal(size=(rows, 6)) + 2.5 * np.eye(4, 6)[y]
    X[:, 1] += X[:, 0] / 2
    X[:, 2] = np.exp(X[:, 2])
    X[::11, 3] = -999
    X[:, 4] = X[:, 4] + y % 2 > 0.5
    X[:, 5] = np.where(X[:, 5] > 0, y % 3, random.integers(len(kinds), size=rows))
    columns = [*map(ContinuousVariable, NUMBERS), DiscreteVariable("constructor", kinds)]
    return Table.from_numpy(Domain(columns, DiscreteVariable("class", CLASSES)), X, y)


def awkward_rows():
    """Ordinary rows, then gaps, codes and extreme values; new categories throughout."""
    data, random = sample(1, 160, (*KINDS, "new")), np.random.default_rng(2)
    with data.unlocked():
        data.X[30:110][random.random((80, 6)) < 0.35] = np.nan
        data.X[30] = np.nan
        odd = [-999, 9999, 999.9, 99, 1e30, -1e12, 1e-300, 12, -7, 40]
        data.X[np.arange(100, 160), random.integers(5, size=60)] = np.resize(odd, 60)
    return data


@cache
def trained(**keywords):
    return PerPairSFSLearner(n_jobs=1, **keywords)(sample(0, 96))


def quick(**keywords):
    return trained(selection="none", **keywords)


def preprocessed(preprocessor):
    return PerPairSFSLearner([preprocessor], n_jobs=1, selection="none")(sample(0, 96))


def with_telling_gaps():
    data = sample(0, 96)
    with data.unlocked():
        data.X[data.Y == 1, 0] = np.nan
    model = PerPairSFSLearner(n_jobs=1, selection="none")(data)
    assert model.ensemble.predictor.learnt_gaps.any()
    return model


MODELS = {
    "default": trained,
    "ova": lambda: quick(coding="ova"),
    "ecoc": lambda: quick(coding="ecoc"),
    "ecoc, vote": lambda: quick(coding="ecoc", decoding="vote"),
    "vote": lambda: quick(decoding="vote", kernel="linear"),
    "dag": lambda: quick(decoding="dag", kernel="laplacian"),
    "paper": lambda: PerPairSFSLearner.paper(n_jobs=1, max_features=2)(sample(0, 96)),
    "adjusted": lambda: trained().adjusted(
        dict(zip(CLASSES, [0.1, 0.2, 0.3, 0.4], strict=True)), {"constructor": 6}
    ),
    "telling gaps": with_telling_gaps,
    "normalized": lambda: preprocessed(Normalize()),
    "PCA": lambda: preprocessed(Projected()),
}


class Projected:
    def __call__(self, data):
        return PCA(n_components=4)(data)(data)


@pytest.fixture(scope="module")
def browser():
    with open_browser() as driver:
        yield driver


@pytest.fixture
def show(browser, tmp_path):
    """Opens a model's page, and returns the model as exported."""

    def opened(model, exact=True):
        exported = export_page(model, tmp_path / "model.html", exact)
        browser.get((tmp_path / "model.html").as_uri())
        return exported

    return opened


def ask(browser, expression, rows):
    """As JSON text, since the driver's own conversion loses the key "__proto__"."""
    script = f"const rows = JSON.parse(arguments[0]); return JSON.stringify({expression});"
    return json.loads(browser.execute_script(script, json.dumps(rows)))


def assert_same_answers(browser, model):
    data = awkward_rows()
    answers = ask(browser, "pairsvm.predict(rows)", rows_of(data))
    values, probabilities = model(data, Model.ValueProbs)
    found = [[answer["probabilities"][name] for name in CLASSES] for answer in answers]
    np.testing.assert_allclose(found, probabilities, atol=1e-4, rtol=0)
    predicted = [CLASSES[int(value)] for value in values]
    assert [answer["predicted"] for answer in answers] == predicted
    listed = model.plausible(data) if model.validation else [[name] for name in predicted]
    assert [set(answer["plausible"]) for answer in answers] == list(map(set, listed))
    for answer in answers:
        chances = [answer["probabilities"][name] for name in answer["plausible"]]
        assert chances == sorted(chances, reverse=True)
    flags = [set(record.flags) for record in model.explain(data)]
    assert [set(answer["flags"]) for answer in answers] == flags
    return set().union(*flags)


@pytest.mark.parametrize("kind", MODELS)
def test_the_page_answers_as_the_model(browser, show, kind):
    flags = assert_same_answers(browser, show(MODELS[kind]()))
    if kind == "adjusted":
        assert flags == {"unlike", "outside", "unknown", "close", "favoured"}


def test_the_page_answers_as_the_model_without_its_rows(browser, show):
    assert_same_answers(browser, show(trained(), exact=False))


def test_next_to_measure(browser, show):
    model, data = show(quick(coding="ova")), awkward_rows()[20:110]
    found = ask(browser, "rows.map((row) => pairsvm.nextToMeasure(row))", rows_of(data))
    ensemble = model.ensemble
    rows = ensemble.narrowed(model.data_to_model_domain(data).X)
    turns = map(ensemble.next_to_measure, rows)
    assert found == [turn and model.features[turn.feature].name for turn in turns]
    assert {None, "constructor", "__proto__"} <= set(found)


def test_check_batch(browser, show):
    model, usual = show(quick(coding="ova")), sample(3, 450)
    batches = [usual, usual[:0], usual[usual.Y == 1], usual[[4] * 50], awkward_rows()]
    for shift in (0.3, 0.6, 1, 1.5, 2.5, 6):
        for size in (3, 30, 450):
            batches.append(moved := usual[:size].copy())
            with moved.unlocked():
                moved.X[:, :2] += [shift, -shift]
                moved.X[::4, 2] = np.nan
    found = ask(browser, "rows.map((own) => pairsvm.checkBatch(own))", list(map(rows_of, batches)))
    expected = [tuple(model.check_batch(batch)) for batch in batches]
    assert [(own["differs"], tuple(own["features"])) for own in found] == expected
    assert not found[0]["differs"] and found[-1]["differs"]


@pytest.mark.parametrize(("kind", "names"), [("PCA", []), ("normalized", ["toString"])])
def test_only_the_forms_columns_are_named(browser, show, kind, names):
    show(MODELS[kind]())
    rows = [row | {"toString": row["toString"] + 12} for row in rows_of(sample(3, 60))]
    assert ask(browser, "pairsvm.checkBatch(rows)", rows) == {"differs": True, "features": names}


def test_bad_rows_are_refused_by_their_column(browser, show):
    show(quick(coding="ova"))
    (row,) = rows_of(sample(1, 8)[1:2])
    rows = [row | {"skewed": "much"}]
    rows += [{key: row[key] for key in row if key != name} for name in ("constructor", "__proto__")]
    attempt = "try { pairsvm.predict([row]); } catch (error) { return error.message; }"
    messages = ask(browser, f"rows.map((row) => {{ {attempt} }})", rows)
    for name, message in zip(("skewed", "constructor", "__proto__"), messages, strict=True):
        assert name in message


def test_a_category_may_have_other_capitals(browser, show):
    show(quick(coding="ova"))
    rows = [dict.fromkeys(NUMBERS) | {"constructor": kind} for kind in ("b", " B", "other")]
    exact, capital, new = ask(browser, "pairsvm.predict(rows)", rows)
    assert exact == capital != new
