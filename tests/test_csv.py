"""Glass and car as people save them, through Orange's own reader into the learner widget."""

import csv

import numpy as np
import pytest
from Orange.data import DiscreteVariable, Domain, Table

from orangecontrib.pairsvm.checks import domain_fault, suspicions
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.widgets.owperpairsvm import OWPerPairSVM

from . import widget_case
from .helpers import ROOT, load, table


def rows_of(name):
    header, _, _, *rows = (ROOT / "benchmarks" / "data" / f"{name}.tab").read_text().splitlines()
    return [line.split("\t") for line in [header, *rows[:: 1 if name == "glass" else 5]]]


def changed(rows, change, columns=slice(None, -1)):
    """`change(cell, row number)` applied below the header."""
    rows = [list(row) for row in rows]
    for number, row in enumerate(rows[1:]):
        row[columns] = [change(cell, number) for cell in row[columns]]
    return rows


class TestCsv(widget_case.WidgetCase):
    @pytest.fixture(autouse=True)
    def folder(self, tmp_path):
        self.file = tmp_path / "data.csv"

    def read(self, rows, encoding="utf-8", target=True, **dialect):
        with self.file.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, **dialect).writerows(rows)
        data = Table(str(self.file))
        if not target:
            return data
        chosen = data.domain[rows[0][-1]]
        features = [variable for variable in data.domain.attributes if variable != chosen]
        return data.transform(Domain(features, chosen, data.domain.metas))

    def learn(self, data):
        widget = self.create_widget(OWPerPairSVM)
        self.feed(widget.Inputs.data, data)
        return self.result(widget.Outputs.model), self.messages(widget)

    def test_harmless_forms_give_the_clean_result(self):
        for name in ("glass", "car"):
            rows = rows_of(name)
            clean_data = self.read(rows)
            clean, _ = self.learn(clean_data)
            forms = [
                (rows, {"delimiter": ";"}),
                (rows, {"delimiter": "\t", "lineterminator": "\n"}),
                (rows, {"quoting": csv.QUOTE_ALL}),
                (rows, {"encoding": "utf-8-sig"}),
                (rows, {"encoding": "utf-16"}),
                (changed(rows, lambda cell, _: f" {cell} ", slice(None)), {}),
                ([*rows, [""] * len(rows[0]), []], {}),
            ]
            for form, how in forms:
                data = self.read(form, **how)
                model, messages = self.learn(data)
                assert messages == ""
                np.testing.assert_array_equal(
                    model(data[: len(clean_data)], 1), clean(clean_data, 1)
                )

    def test_no_target(self):
        model, messages = self.learn(self.read(rows_of("car"), target=False))
        assert model is None
        assert "File or Select Columns" in messages

    def test_classes_coded_as_numbers(self):
        codes = {name: str(k) for k, name in enumerate(load("glass").domain.class_var.values, 1)}
        rows = changed(rows_of("glass"), lambda cell, _: codes[cell], slice(-1, None))
        model, messages = self.learn(self.read(rows))
        assert model is None
        assert "'type' is numeric" in messages
        assert "categorical" in messages

    def test_decimal_commas(self):
        rows = changed(rows_of("glass"), lambda cell, _: cell.replace(".", ","))
        data = self.read(rows, delimiter=";")
        with pytest.raises(ValueError, match=r"(?s)'Ba', 'Fe'.*CSV File Import.*decimal"):
            PerPairSFSLearner()(data)
        assert self.learn(data)[0] is None
        only_text = data.transform(Domain([], data.domain.class_var, data.domain.metas))
        assert "decimal separator" in self.learn(only_text)[1]

    def test_one_column_of_numbers_read_as_text(self):
        for change, cause in [
            (lambda cell, _: cell.replace(".", ","), "decimal separator"),
            (lambda cell, _: f"{float(cell) * 1000:,.1f}", "commas"),
            (lambda cell, _: f"{cell} %", "not a plain number"),
            (lambda cell, row: "n.d." if row == 50 else cell, "'n.d.'"),
            (lambda cell, row: "<0.01" if row == 50 else cell, "'<0.01'"),
        ]:
            _, messages = self.learn(self.read(changed(rows_of("glass"), change, slice(1, 2))))
            assert "'Na' were read as text" in messages
            assert cause in messages

    def test_row_numbers(self):
        header, *rows = rows_of("glass")
        for ids in (range(214), range(1000, 3140, 10), np.cumsum(np.arange(214) % 7 + 1)):
            numbered = [[number, *row] for number, row in zip(ids, rows, strict=True)]
            assert (
                "'No.' looks like a row number"
                in self.learn(self.read([["No.", *header], *numbered]))[1]
            )

    def test_labels_that_differ_in_capitals(self):
        rows = changed(
            rows_of("glass"), lambda cell, row: cell.title() if row == 3 else cell, slice(-1, None)
        )
        model, messages = self.learn(self.read(rows))
        assert "'Building Float' and 'building float'" in messages
        assert len(model.classes) == 7


@pytest.mark.parametrize("twin", ["A B", "a  b", "a\xa0b", "a_b", "a b\0", "\u200ba b"])
def test_labels_that_look_alike(twin):
    (warning,) = suspicions(table(np.eye(2), np.arange(2), classes=["a b", twin]))
    assert f"'a b' and '{twin}'" in warning


def test_a_row_number_is_suspect_only_if_it_tells_the_class():
    glass, order = load("glass"), np.random.default_rng(0).permutation(214)
    numbers = np.arange(214.0)[:, None]
    assert suspicions(table(numbers[order], glass.Y[order]))
    assert not suspicions(table(numbers, glass.Y[order]))


@pytest.mark.parametrize(
    "name", ["iris", "wine", "glass", "ecoli", "vehicle", "yeast", "car", "segmentation"]
)
def test_clean_data_gets_no_warning(name):
    assert suspicions(load(name)) == []


@pytest.mark.parametrize(
    "values",
    [
        ["1,2", "1,3", "2,3"],
        ["red, green", "blue, red", "a,b", "c,d", "e,f"],
        [str(code) for code in range(10_000, 10_040)],
        [f"{low}.5 - {low + 1}.5" for low in range(30)],
        [f"{day:02}.03.2020" for day in range(1, 30)],
        ["0.5 l", "0.75 l", "1.0 l", "1.5 l", "2.0 l"],
    ],
)
def test_fair_categories_are_not_refused(values):
    target = DiscreteVariable("class", values=("a", "b"))
    assert domain_fault(Domain([DiscreteVariable("x", values=values)], target)) is None
