"""What the page says about itself, and its form on a phone and in print."""

import re
from datetime import date
from functools import cache

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from sklearn.metrics import precision_score

from orangecontrib.pairsvm.explanation.hand_over import HandOver
from orangecontrib.pairsvm.export import export_page
from orangecontrib.pairsvm.exporting.web_page import page_text
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.tables.phrases import percent
from tests.helpers.browser import open_browser

MARKUP = "</script><img src=x>$name"


@cache
def clinic():
    y = np.arange(90) % 3
    X = np.random.default_rng(0).normal(size=(90, 14)) + 2 * np.eye(3, 14)[y]
    X[:, 0] += 140
    columns = [ContinuousVariable(name) for name in ["Na", *"abcdefghijklm"]]
    columns[0].attributes = {"UNITS": "mmol/l", "Description": "Sodium"}
    columns[1].attributes = {"unit": "kg", "description": "private"}
    data = Table.from_numpy(Domain(columns, DiscreteVariable("state", ("A", "B", "C"))), X, y)
    return PerPairSFSLearner(n_jobs=1, selection="none").validated(data)


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "model.html"
    texts = dict.fromkeys(("title", "purpose", "contact"), MARKUP)
    texts |= {"meanings": dict.fromkeys("ABC", MARKUP), "descriptions": {"a": "", "b": MARKUP}}
    export_page(clinic(), path, exact=True, units={"b": MARKUP}, **texts)
    with open_browser() as driver:
        yield driver, path


@pytest.fixture
def find(opened):
    opened[0].get(opened[1].as_uri())
    return lambda selector: opened[0].find_element("css selector", selector)


def test_the_authors_words_are_shown_as_text(opened, find):
    find("#field-0").send_keys("140")
    assert find("header").text.count(MARKUP) == 3 and MARKUP in find(".meaning").text
    labels = [find(f"label[for=field-{k}]").text for k in range(3)]
    assert labels == ["Na (mmol/l)\nSodium", "a (kg)", f"b ({MARKUP})\n{MARKUP}"]
    assert "private" not in opened[1].read_text(encoding="utf-8")
    assert not opened[0].find_elements("css selector", "img")


def test_the_fingerprint_follows_the_model_and_not_its_description(find):
    def fingerprint(model):
        return re.search(r'"fingerprint">(\w+)', page_text(model, True))[1]

    other = fingerprint(clinic().adjusted(costs={"A": 2}))
    assert find("#fingerprint").text == fingerprint(clinic()) != other
    made = date.fromisoformat(re.search(r"made on (\S+)", find("header").text)[1])
    assert (date.today() - made).days in (0, 1)


def test_predictive_values_are_at_the_stated_shares():
    shares = {"A": 0.05, "B": 0.15, "C": 0.8}
    model = clinic().adjusted(shares=shares)
    actual, predicted = model.validation.actual, model.validation.predicted
    weights = np.array(list(shares.values()))[actual]  # the classes are equally large
    for k, (name, share, *cells) in enumerate(HandOver(model, 0.9).predictive_table()[1:]):
        assert share == percent(shares[name])
        for cell, side in zip(cells, (True, False), strict=True):
            own = precision_score(
                actual == k, predicted == k, pos_label=side, sample_weight=weights
            )
            assert cell.startswith(percent(own))


def test_a_slipped_decimal_point_is_marked_at_its_field(find):
    low, high = find("#range-0").text.split(" to ")
    for text, is_marked in (
        ("14.0", True),
        ("140", False),
        ("1400", True),
        (low, False),
        (high, False),
    ):
        find("#field-0").clear()
        find("#field-0").send_keys(text)
        assert find("#mark-0").is_displayed() == is_marked
        assert ("range: Na" in find("#answer").text) == is_marked


def test_a_case_that_gets_no_chance_has_none_below_its_verdict(find):
    find("#field-0").send_keys("14.0")
    text = find("#answer").text
    assert "range: Na" in text and "%" not in text and "out of range:" not in text


def test_on_a_phone_the_answer_stays_in_sight(opened, find):
    phone = {"width": 360, "height": 400, "deviceScaleFactor": 1, "mobile": True}
    opened[0].execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    find("#field-8").send_keys("1")
    box = opened[0].execute_script("return arguments[0].getBoundingClientRect()", find("#brief"))
    brief = find("#brief").text
    opened[0].execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert 0 <= box["top"] < box["bottom"] < 400 and brief.endswith(find(".verdict").text)
    assert [find(f"#field-{k}").get_property("inputMode") for k in (0, 1)] == ["decimal", ""]


def test_the_print_of_a_folded_form_shows_the_case(opened, find):
    find("#case-name").send_keys("Sample 17")
    find("#field-0").send_keys("141")
    find("summary").click()
    opened[0].print_page()
    opened[0].execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    text, bar = find("body").text, find(".bar").value_of_css_property("border-top-width")
    opened[0].execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    facts = ["Sample 17", "Printed", "Na (mmol/l) 141", find("#fingerprint").text]
    assert [fact for fact in facts if fact not in text] == [] and bar != "0px"


def test_without_scripts_it_says_what_to_do(opened, find):
    assert "web browser" not in find("header").text
    opened[0].execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    opened[0].refresh()
    opened[0].execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
    assert "Open this file in a web browser" in find("noscript p").get_property("textContent")


def test_one_click_after_typing_unfolds_the_grounds(find):
    find("#field-0").send_keys("140")
    assert "Not ruled out" not in find("#answer").text
    find("#answer summary").click()
    assert "Not ruled out" in find("#answer").text
