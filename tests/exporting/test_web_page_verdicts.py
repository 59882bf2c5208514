"""The page's verdicts, in Chromium, against Pairwise Explanation's."""

import re
from functools import cache

import numpy as np
import pytest

from orangecontrib.pairsvm.explanation.explained import Verdicts
from orangecontrib.pairsvm.explanation.row_outputs import explained_table
from orangecontrib.pairsvm.exporting.web_page import page_text
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.browser import open_browser
from tests.helpers.data import load
from tests.helpers.rows import rows_of, validated_glass

TYPE = """
return arguments[0].map((row) => {
  pairsvm.fields.forEach(({ name }, at) => {
    document.getElementById(`field-${at}`).value = row[name];
  });
  document.getElementById("field-0").dispatchEvent(new Event("input", { bubbles: true }));
  const texts = (kind) => [...document.querySelectorAll(`.${kind}`)].map((p) => p.textContent);
  return [texts("verdict")[0], texts("grounds").join(" "), texts("deciding").join("")];
});
"""
MODELS = {
    "plain": validated_glass,
    "adjusted": lambda: validated_glass().adjusted(
        {"headlamp": 0.02}, {"headlamp": 50, "container": 2.5}
    ),
    "weighted": lambda: PerPairSFSLearner(
        n_jobs=1, selection="none", class_weight="balanced"
    ).validated(load("glass")[::2]),
}


@cache
def new_rows():
    data = load("glass")[1::6].copy()
    with data.unlocked():
        data.X[:] = data.X.round(4)
        data.X[::3, 2:5] = np.nan
        data.X[1, 1] = 140
    return data


@pytest.fixture(scope="module")
def browser():
    with open_browser() as driver:
        yield driver


def typed(browser, model, path):
    path.write_text(page_text(model, exact=True), encoding="utf-8")
    browser.get(path.as_uri())
    names = [variable.name for variable in new_rows().domain.attributes]
    cells = [["" if np.isnan(value) else f"{value:.4f}" for value in row] for row in new_rows().X]
    return browser.execute_script(TYPE, [dict(zip(names, row, strict=True)) for row in cells])


@pytest.mark.parametrize("kind", MODELS)
def test_the_page_has_the_words_of_the_widgets_output(browser, tmp_path, kind):
    model = MODELS[kind]()
    rows = rows_of(model, new_rows())
    output = explained_table(
        rows, Verdicts(rows, model.promise()), rows.all_reasons(lambda *_: None)
    )
    expected = [[row["Verdict"].value, row["Grounds"].value] for row in output]
    shown = typed(browser, model, tmp_path / "model.html")
    assert [own[:2] for own in shown] == expected


def test_the_first_deciding_value_is_the_one_whose_loss_lowers_the_chance_most(browser, tmp_path):
    model, data, named = validated_glass(), new_rows(), 0
    for row, (*_, text) in enumerate(typed(browser, model, tmp_path / "model.html")):
        if "most by" in text:
            without = data[[row] * data.X.shape[1]].copy()
            with without.unlocked():
                np.fill_diagonal(without.X, np.nan)
            left = model(without, model.Probs)[:, int(model(data[row]))]
            assert re.search(r"by (\w+)", text)[1] == data.domain[int(left.argmin())].name
            named += 1
    assert named > 10
