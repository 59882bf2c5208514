"""Untidy, large and turned tables in the page's paste box, in Chromium."""

import csv
import time

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.exporting.test_web_page import answers_of, find, opened_page, other_page, paste

HEAD = ["Id", "Na", "Cells", "Note"]
LOW, HIGH = ["10", "1400"], ["14", "3400"]


def two_classes(names):
    y = np.arange(60) % 2
    X = np.random.default_rng(0).normal([10, 1400], [0.5, 150], (60, 2)) + np.outer(y, [4, 2000])
    target = DiscreteVariable("kind", ("low", "1-2"))
    return Table.from_numpy(Domain([*map(ContinuousVariable, names)], target), X, y)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    model = PerPairSFSLearner(n_jobs=1, selection="none")(two_classes(HEAD[1:3]))
    with opened_page(model, tmp_path_factory.mktemp("page")) as driver:
        yield driver


def predicted(page, lines):
    return [line[1] for line in paste(page, lines)[1:]]


def said(page):
    return find(page, "#messages").text


@pytest.mark.parametrize("at", [0, 3])
@pytest.mark.parametrize(
    "notes",
    [
        ('"', '"', '"'),
        ('"', "", '"'),
        ('"', '5"', ""),
        ('"open', 'shut"', ""),
        ('""""', '""""', '"5"" pipe"'),
        ('"two\nlines"', '"', '"\nlate"'),
    ],
)
def test_quotation_marks_move_no_answer(page, notes, at):
    rows = [["a", *values, "b"] for values in (LOW, HIGH, LOW)]
    for row, note in zip(rows, notes, strict=True):
        row[at] = note
    assert predicted(page, [HEAD, *rows]) == ["low", "'1-2", "low"]


@pytest.mark.parametrize(
    "rows",
    [
        'Zoë\t10.4567\t1,400\ttwo lines\n"\t14\t3,400.40\t"\n"\t10\t1.40E+03\t5" pipe\n',
        'a b\t10\t1400\tsay "hi" then\n007\t14\t3400\t"quoted"\n'
        "'=1+1\t10.3333333333333\t1400\t'tis\n",
        "de\t10,5\t1.400\t\nfr\t14,5\t3\xa0400\t\nde\t10,5\t1.400\t\n",
        '"open\t10\t1400\t\nshut"\t14\t3400\t\n"open\t10\t1400\tshut"\n',
    ],
)
def test_cells_as_libreoffice_copies_them(page, rows):
    """Calc 7.4 gives the shown values, adds no quotes, and makes spaces of breaks and tabs."""
    answers = paste(page, "\t".join(HEAD) + "\n" + rows)[1:]
    assert [line[1] for line in answers] == ["low", "'1-2", "low"]
    assert not any("missing" in line[2] for line in answers)


def test_libreoffices_errors_and_accounting_formats_are_named(page):
    text = "Id\tNa\tCells\nerr\t#DIV/0!\t#N/A\nneg\t(10)\t$1,400\nch\t14\t3'400\n"
    assert predicted(page, text) == ["", "", "'1-2"]
    assert all(cell in said(page) for cell in ("#DIV/0!", "(10)", "$1,400"))


def test_unreadable_rows_are_named_and_the_others_answered(page):
    rows = [["<0.01", "1400"], LOW, ["<0.01", "1400"], ["10.5", "1.400"], ["10"], HIGH]
    lines = [HEAD[:3], *(["a", *row] for row in rows)]
    assert predicted(page, lines) == ["", "low", "", "", "", "'1-2"]
    for fact in ("Rows 2, 4, column 'Na'", "1.4 or 1400", "Row 6, fewer cells"):
        assert fact in said(page)
    assert paste(page, [HEAD[1:3], ["10", "1.400"]]) is None
    assert predicted(page, [HEAD[1:3], ["10.125", "1400"]]) == ["low"]


@pytest.mark.parametrize("total", [["Total", "1", "2"], ["Mean", *LOW], ["", "34", "6200"]])
def test_totals_and_footnotes_are_left_blank(page, total):
    cases = [["Max", *LOW], ["average", *HIGH], ["average", *LOW]]
    lines = [HEAD[:3], *cases, total, ["* measured twice", "", ""]]
    assert predicted(page, lines) == ["low", "'1-2", "low", "", ""]
    assert "row 5" in said(page) and "row 6" in said(page)


@pytest.mark.parametrize(("cell", "fact"), [("1.4", "other units"), ("-", "No row has a value")])
def test_a_columns_warning_goes_with_the_answers(page, cell, fact):
    assert paste(page, [["Na (%)", "Cells"], LOW])[1][-1] == ""
    assert "'Na (%)' as 'Na'" in said(page)
    warning = paste(page, [HEAD[1:3], ["10", cell]])[1][-1]
    assert fact in warning and "'Cells'" in warning and fact in said(page)


def test_a_spectrum_is_a_row_or_a_column(page, tmp_path):
    with other_page(page, tmp_path, two_classes(["1100", "1102"])):
        for text in ("14\t3400", "14\n3400\n", "nm,value\n1098,1\n1102,3400\n1100.0,14"):
            assert predicted(page, text) == ["'1-2"]
        assert paste(page, "14\n3400\n5") is None


def test_many_rows_are_answered_in_slices_that_can_be_dropped(page):
    rows = [f"s{at}\t{'x' if at == 4990 else 10}\t1400" for at in range(5000)]
    start = "paste.value = arguments[0]; paste.dispatchEvent(new Event('input'));"
    text = "\n".join(["Id\tNa\tCells", *rows])
    assert page.execute_script(start + "return !working.hidden && results.hidden", text)
    assert len(answers_of(page)) == 5001
    find(page, "#doubtful").click()
    assert find(page, "#rows").text.split()[:2] == ["4992", "s4990"]
    find(page, "#doubtful").click()
    page.execute_script(start + "document.getElementById('clear-rows').click()", text)
    assert answers_of(page) is None and not said(page)


def test_copied_names_are_formatted_as_text(page):
    paste(page, [HEAD[1:3], HIGH])
    page.execute_script(
        "document.oncopy = (e) => window.got = e.clipboardData.getData('text/html')"
    )
    find(page, "#copy-all").click()
    assert '@">1-2</td>' in page.execute_script("return got")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_csv_file_is_opened_and_saved(page, tmp_path, encoding):
    text = 'Id;Na;Cells\n"Zoë; ""Z""";10,5;1.400\n=1+1;14;3400\n'
    (source := tmp_path / "rows.csv").write_text(text, encoding=encoding)
    find(page, "#clear-rows").click()
    find(page, "#file").send_keys(str(source))
    wait_for(lambda: answers_of(page))
    allowed = {"behavior": "allow", "downloadPath": str(tmp_path)}
    page.execute_cdp_cmd("Browser.setDownloadBehavior", allowed)
    find(page, "#save").click()
    saved = tmp_path / "answers.csv"
    wait_for(lambda: saved.exists() and saved.stat().st_size)
    rows = csv.DictReader(saved.read_text(encoding="utf-8-sig").splitlines(), delimiter=";")
    assert [(r["ID"], r["Predicted"]) for r in rows] == [('Zoë; "Z"', "low"), ("'=1+1", "'1-2")]
    assert page.get_log("browser") == []


def wait_for(condition):
    for _ in range(200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("The page did not finish.")
