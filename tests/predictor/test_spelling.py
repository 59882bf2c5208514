"""Orange, the Python file and the page read names and categories by the same rules."""

import runpy
from itertools import product

import numpy as np
import pandas as pd
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, table_from_frame

from orangecontrib.pairsvm.export import export_page, export_python
from orangecontrib.pairsvm.exporting.web_page import SOURCES
from orangecontrib.pairsvm.predictor.spelling import meaning, plain_name, plain_spelling
from tests.exporting.test_carrying import quick
from tests.exporting.test_web_page import paste, probabilities
from tests.exporting.test_web_page_answers import ask, browser  # noqa: F401
from tests.system.test_agreement import assert_agree

PAINS = ("typical ang", "atypical ang", "non-anginal")
COLUMNS = [
    ContinuousVariable("max HR"),
    DiscreteVariable("chest pain", PAINS),
    DiscreteVariable("smokes", ("0", "1")),
    DiscreteVariable("treated", ("FALSE", "TRUE")),
]


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    X = np.c_[random.normal(150, 20, 120).round(), random.integers((3, 2, 2), size=(120, 3))]
    y = (X[:, 0] - 150) / 40 + X[:, 1:].sum(axis=1) > 2
    return Table.from_numpy(Domain(COLUMNS, DiscreteVariable("ill", ("no", "yes"))), X, y)


@pytest.fixture(scope="module")
def model(data):
    return quick()(data)


@pytest.fixture(scope="module")
def predict(model, tmp_path_factory):
    export_python(model, path := tmp_path_factory.mktemp("file") / "model.py", exact=True)
    return runpy.run_path(str(path))["predict"]


@pytest.fixture(scope="module")
def page(model, browser, tmp_path_factory):  # noqa: F811
    export_page(model, path := tmp_path_factory.mktemp("page") / "model.html", exact=True)
    browser.get(path.as_uri())
    return browser


@pytest.fixture
def frame(data):
    pains = np.array(["Typical-Ang.", "atypical_ang", "non anginal"])[data.X[:, 1].astype(int)]
    ticks = {"Smokes": data.X[:, 2] == 1, "treated ": data.X[:, 3] == 1}
    return pd.DataFrame({"max_hr": data.X[:, 0], "chest.pain": pains, **ticks})


def test_a_frame_with_other_spellings_and_true_gets_the_same_answers(model, data, predict, frame):
    assert_agree(predict(frame), model, data)
    assert_agree(predict(row for _, row in frame.iterrows()), model, data)
    in_orange = table_from_frame(frame.astype({"treated ": str}), force_nominal=True)
    assert_agree(predict(frame), model, in_orange)


def test_so_do_rows_in_the_page(model, data, page, frame):
    assert_agree(ask(page, "pairsvm.predict(rows)", frame.to_dict("records")), model, data)
    pasted = paste(page, frame.astype({"Smokes": int}).to_csv(sep="\t", index=False))
    np.testing.assert_allclose(probabilities(pasted[1:]), model(data, model.Probs), atol=1e-4)


def test_the_gaps_of_pandas_are_gaps(predict, frame):
    row = dict.fromkeys(frame.columns, pd.NA) | {"Smokes": np.True_}
    assert predict([row]) == predict([dict.fromkeys(frame.columns) | {"Smokes": "1"}])


def test_a_column_in_other_terms_is_refused_by_all(model, predict, page, frame):
    frame["Smokes"] = frame["Smokes"].map({True: "yes", False: "no"})
    for answer in (predict, lambda rows: model(table_from_frame(rows, force_nominal=True))):
        with pytest.raises(ValueError, match=r"'smokes', .* values such as"):
            answer(frame)
    assert paste(page, frame.to_csv(sep="\t", index=False)) is None
    assert predict(frame[:3]) == predict(frame[:3].assign(Smokes=None))


def test_two_columns_that_could_be_meant_are_refused(predict, frame):
    with pytest.raises(ValueError, match="could each mean 'max HR'"):
        predict(frame.assign(MAXHR=0))


@pytest.mark.parametrize("rows", [{"max HR": 1}, [[150, 0, 0, 0]], np.zeros((2, 4))])
def test_rows_without_names_are_refused_with_the_cure(predict, rows):
    with pytest.raises(ValueError, match="list of rows"):
        predict(rows)


def test_the_pages_rules_are_those_of_python(page):
    signs = [*"aAß_-., 10e²İ\u0131ςΣ尺😀", "\u00a0", "\u200b", "\t", "SS", "\ufb01", "\u1e9e", ""]
    texts = sorted({"".join(each) for each in product(signs, repeat=3)} | {"1.10", "1e3", "1000"})
    rules = (SOURCES / "spelling.js").read_text(encoding="utf-8")
    each = "[plainSpelling(t), plainName(t), categoryMeaning(t, false), categoryMeaning(t, true)]"
    found = ask(page, f"(() => {{ {rules}; return rows.map((t) => {each}); }})()", texts)
    assert [own[0] for own in found] == list(map(plain_spelling, texts))
    # Each writes a number in its own way, so what counts is which texts are the same.
    for at, rule in enumerate((plain_name, meaning, lambda text: meaning(text, True)), 1):
        first = {}
        for text, own in zip(texts, found, strict=True):
            theirs = first.setdefault(("page", own[at]), text)
            assert theirs == first.setdefault(("python", rule(text)), text), (at, text)
