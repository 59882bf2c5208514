"""The exported page in Chromium, through its form and its paste box."""

from contextlib import contextmanager

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.pairsvm.explanation.explained import FLAGS
from orangecontrib.pairsvm.exporting.web_page import page_text
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.browser import open_browser

MARKUP = "</script><img src=x>$name"
NAMES = ["Mass", "Wall depth", MARKUP, "Site"]
SITES = ("north", "NA", "<b>south</b>")
CLASSES = ("=1+1", "two\tparts\nhere", "<i>plain</i>")
COPIED_CLASSES = ("'=1+1", "two parts here", "<i>plain</i>")


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    y = np.arange(120) % 3
    sites = np.where(random.random(120) < 0.7, y, random.integers(3, size=120))
    X = np.column_stack([random.normal(5, 1, (120, 3)) + 2 * np.eye(3)[y], sites]).round(2)
    columns = [*map(ContinuousVariable, NAMES[:3]), DiscreteVariable("Site", SITES)]
    return Table.from_numpy(Domain(columns, DiscreteVariable("<u>kind</u>", CLASSES)), X, y)


@pytest.fixture(scope="module")
def model(data):
    model = PerPairSFSLearner(n_jobs=1, fixed_features=NAMES).validated(data)
    model.name = "</title><img src=x>"
    return model


@contextmanager
def opened_page(model, folder):
    path = folder / "model.html"
    path.write_text(page_text(model, exact=True), encoding="utf-8")
    with open_browser() as driver:
        driver.get(path.as_uri())
        yield driver


@pytest.fixture(scope="module")
def page(model, tmp_path_factory):
    with opened_page(model, tmp_path_factory.mktemp("page")) as driver:
        yield driver


def find(page, selector):
    return page.find_element("css selector", selector)


def paste(page, lines):
    """The cells to copy back; None if the page gives none."""
    text = lines if isinstance(lines, str) else "".join("\t".join(c) + "\r\n" for c in lines)
    page.execute_script("arguments[0].focus(); arguments[0].select()", find(page, "#paste"))
    page.execute_cdp_cmd("Input.insertText", {"text": text})
    return answers_of(page)


def answers_of(page):
    page.execute_async_script(
        "const look = () => (working.hidden ? arguments[0]() : setTimeout(look, 20)); look()"
    )
    if not find(page, "#results").is_displayed():
        return None
    return [line.split("\t") for line in find(page, "#copy").get_property("value").split("\n")]


def cells_of(X):
    def cells(row):
        numbers = ["" if np.isnan(value) else f"{value:g}" for value in row[:3]]
        return [*numbers, "" if np.isnan(row[3]) else SITES[int(row[3])]]

    return [NAMES, *map(cells, X)]


def probabilities(lines):
    return np.array([[float(cell.replace(",", ".")) for cell in line[4:-1]] for line in lines])


def table_of(model, X):
    return Table.from_numpy(Domain(model.original_domain.attributes), np.array(X, float))


def expected(model, X):
    return pytest.approx(model(table_of(model, X), model.Probs), abs=1e-4)


def test_pasted_rows_get_the_models_answers(page, model, data):
    X = data.X[:30].copy()
    X[:8, 0], X[5:12, 1], X[10:14, 3], X[15, 0], X[16, 2] = np.nan, np.nan, np.nan, -999, 1e9
    answers = paste(page, cells_of(X))[1:]
    assert probabilities(answers) == expected(model, X)
    rows = table_of(model, X)
    assert [line[1] for line in answers] == [COPIED_CLASSES[int(k)] for k in model(rows)]
    flags = [", ".join(FLAGS[flag] for flag in own.flags) for own in model.explain(rows)]
    assert [line[2] for line in answers] == flags
    assert {line[3] for line in answers if FLAGS["unknown"] in line[2]} <= set(NAMES)
    assert any(line[3] for line in answers)
    assert len(page.find_elements("css selector", "#rows tr")) == len(X)


def test_cells_are_read_as_people_have_them(page, model):
    answers = paste(page, [
        [""],
        ["Note", " SITE", "wall_depth ", MARKUP, "mass"],
        ['"two\nlines,\t""quoted"""', "North ", "5,125", "4,5", "7"],
        ["", "", "", "", ""],
        ['5" pipe', "NA", "?", "n/a", "\N{MINUS SIGN}1,5E+00"],
        ["gaps", "east", "6", "", ""],
    ])  # fmt: skip
    assert [bool(line[0]) for line in answers] == [False, True, True, False, True, True]
    X = [[7, 5.125, 4.5, 0], [-1.5, np.nan, np.nan, 1], [np.nan, 6, np.nan, np.nan]]
    assert probabilities([answers[2], *answers[4:]]) == expected(model, X)
    assert "," in answers[2][4]
    assert "'east'" in find(page, "#messages").text


def test_titles_and_repeated_names_get_no_answer(page, model):
    first, second = ["5.5", "7", "4", "north"], ["7", "5", "4", "NA"]
    lines = [["Mass", "of the samples"], [""], ["", *NAMES], ["", *first], ["", *NAMES]]
    answers = paste(page, [*lines, ["", *second]])
    assert answers[2][0] == "Verdict"
    assert [at for at, line in enumerate(answers) if line[0]] == [2, 3, 5]
    assert probabilities([answers[3], answers[5]]) == expected(
        model, [[5.5, 7, 4, 0], [7, 5, 4, 1]]
    )


def test_a_case_without_values_is_answered_and_flagged(page, model):
    answers = paste(page, [["Sample", *NAMES], ["first"], ["", "?", "?", "?", "?"]])[1:]
    assert probabilities(answers) == expected(model, np.full((2, 4), np.nan))
    assert all(FLAGS["unknown"] in line[2] for line in answers)


@pytest.mark.parametrize("suffix", ["tab", "csv"])
def test_a_file_that_orange_saved_is_read(page, model, data, tmp_path, suffix):
    data[:5].save(str(path := tmp_path / f"rows.{suffix}"))
    answers = paste(page, path.read_text(encoding="utf-8"))
    assert probabilities(answers[-5:]) == expected(model, data.X[:5])
    assert sum(bool(line[0]) for line in answers) == 6


def test_semicolons_go_with_decimal_commas(page, model):
    answers = paste(page, ";".join(NAMES) + '\n5,5;7;"4,25";north')
    assert probabilities(answers[1:]) == expected(model, [[5.5, 7, 4.25, 0]])


@pytest.mark.parametrize(
    ("cell", "beside", "value"),
    [
        ("5,125", "4.5", 5125),
        ("5,125", "4,5", 5.125),
        ("5.125", "4,5", 5125),
        ("0,125", "4", 0.125),
    ],
)
def test_other_cells_settle_a_separator(page, model, cell, beside, value):
    answers = paste(page, [NAMES, [cell, beside, "5", "north"]])
    row = [value, float(beside.replace(",", ".")), 5, 0]
    assert probabilities(answers[1:]) == expected(model, [row])


@pytest.mark.parametrize(
    ("lines", "facts"),
    [
        ([NAMES, ["1,234", "5", "5", "north"]], ["Row 2", "Mass", "1234 or 1.234"]),
        ([NAMES, ["1,234", "5.5", "5,5", "north"]], ["1234 or 1.234"]),
        ([NAMES, ["5", "5 mm", "5", "north"]], ["Wall depth", "'5 mm'", "not a number"]),
        ([NAMES, ["0x10", "5", "5", "north"]], ["'0x10'"]),
        ([NAMES[1:], ["5", "5", "north"]], ["'Mass'", "empty column"]),
        ([[*NAMES, "Mass"], ["5", "5", "5", "north", "6"]], ["2 columns", "'Mass'"]),
        ([["5", "5", "5", "north"]], ["column names"]),
        ([NAMES, ["5%", "5", "5", "north"]], ["Mass", "'5%'", "per cent"]),
        ([NAMES, ["first", "5", "5", "5", "north"]], ["Row 2", "more cells"]),
        (",".join(NAMES) + "\n5,5,5,5,north", ["Row 2", "more cells"]),
        ([NAMES], ["no values"]),
    ],
)
def test_unreadable_cells_get_a_message_and_no_answer(page, lines, facts):
    assert paste(page, lines) is None
    message = find(page, "#messages .fault").text
    assert [fact for fact in facts if fact not in message] == []


def test_rows_in_other_units_get_the_warning(page, data):
    paste(page, cells_of(data.X[:60]))
    assert "promise" not in find(page, "#messages").text
    paste(page, cells_of(data.X[:60] * [1, 10, 1, 1]))
    warning = find(page, "#messages .warning").text
    assert "Wall depth" in warning and "promise does not hold" in warning


def test_the_form_answers_as_one_types(page, model):
    def check(row):
        chances = model(table_of(model, [row]), model.Probs)[0]
        widths = page.execute_script(
            "return [...document.querySelectorAll('.bar')].map(b => parseFloat(b.style.width))"
        )
        assert widths == pytest.approx(100 * np.sort(chances[chances >= 0.005])[::-1], abs=0.01)
        verdict = find(page, ".verdict").get_property("textContent")
        assert verdict.startswith(f"“{CLASSES[chances.argmax()]}”")

    mass = find(page, "#field-0")
    mass.send_keys("5,5")
    check([5.5, np.nan, np.nan, np.nan])
    assert "Measure next" in find(page, "#answer").text
    mass.send_keys("\t7.125\t4\tnorth")  # by keyboard alone
    check([5.5, 7.125, 4, 0])
    mass.send_keys("kg")
    assert "Mass" in find(page, "#answer .fault").text
    assert not page.find_elements("css selector", ".verdict")


def test_the_form_shows_the_training_range(page, data):
    low, high = map(float, find(page, "#range-0").text.split(" to "))
    assert low <= data.X[:, 0].min() < low + 1 and high - 1 < data.X[:, 0].max() <= high
    assert "Training range" in find(page, "#ranges").text


def test_names_stay_text(page, model, data):
    answers = paste(page, cells_of(data.X[:9]))
    assert {len(line) for line in answers} == {5 + len(CLASSES)} and len(answers) == 10
    assert not any(cell.startswith("=") for line in answers for cell in line)
    assert not page.find_elements("css selector", "img, b, i, u")
    assert model.name in page.title
    assert find(page, "label[for=field-2]").text == MARKUP
    assert CLASSES[2] in find(page, "#sheet table").text


@contextmanager
def other_page(page, tmp_path, data):
    model = PerPairSFSLearner(n_jobs=1, selection="none")(data)
    (path := tmp_path / "other.html").write_text(page_text(model, exact=True), encoding="utf-8")
    page.get(path.as_uri())
    try:
        yield
    finally:
        page.back()


def test_a_spreadsheet_cannot_turn_a_name_into_a_value(page, tmp_path):
    changed = ["007", "1-2", "1/2", "1e5", "1.10", "10%", "SEPT2", "3 pm", "12345678901234567"]
    kept = ["1", "-1", "stage 2", "T2", "May"]
    names = [*changed, *kept, "2.5"]
    y = np.repeat(np.arange(len(names)), 4)
    domain = Domain([ContinuousVariable("x")], DiscreteVariable("class", names))
    data = Table.from_numpy(domain, (y + np.resize([-0.1, 0, 0.05, 0.1], len(y)))[:, None], y)
    with other_page(page, tmp_path, data):
        for mark, last in ((".", "2.5"), (",", "'2.5")):  # with commas, it is the 2nd of May
            answers = paste(page, [["x"], *([f"{x}{mark}0"] for x in range(len(names)))])[1:]
            assert [line[1] for line in answers] == [*(f"'{n}" for n in changed), *kept, last]
            assert probabilities(answers).sum(axis=1) == pytest.approx(1, abs=1e-3)


def test_a_category_may_be_named_as_its_column(page, tmp_path):
    domain = Domain([DiscreteVariable("c", ("c", "d"))], DiscreteVariable("class", ("a", "b")))
    y = np.arange(20) % 2
    with other_page(page, tmp_path, Table.from_numpy(domain, y[:, None], y)):
        assert [line[1] for line in paste(page, "c\nd\nc\nd")] == ["Predicted", "b", "a", "b"]


def test_it_fits_a_phone(page, data):
    paste(page, cells_of(data.X[:9]))
    phone = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    width = page.execute_script("return document.documentElement.scrollWidth")
    page.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert width == 360


def test_it_asks_for_nothing_and_logs_no_error(page):
    policy = find(page, "meta[http-equiv]").get_attribute("content")
    assert "default-src 'none'" in policy and "unsafe" not in policy
    assert page.execute_script("return performance.getEntriesByType('resource')") == []
    assert page.get_log("browser") == []
