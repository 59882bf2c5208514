import pickle
import re
import threading
from unittest.mock import patch

import numpy as np
import pytest
from AnyQt.QtCore import QPoint, Qt
from AnyQt.QtGui import QImage
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QGraphicsTextItem
from Orange.classification import NaiveBayesLearner, ThresholdClassifier
from Orange.data import Domain, Table
from Orange.evaluation import CrossValidation
from Orange.preprocess import Discretize, Impute, Normalize, ProjectPCA
from Orange.widgets.evaluate.owconfusionmatrix import OWConfusionMatrix
from Orange.widgets.evaluate.owpredictions import OWPredictions

from orangecontrib.pairsvm.explain.rows import row_text
from orangecontrib.pairsvm.explain.rows.explained import ExplainedRows
from orangecontrib.pairsvm.widgets.explanation.picture import RIVAL
from orangecontrib.pairsvm.widgets.owpairwiseexplanation import OWPairwiseExplanation
from scripts.headless import example, opened, wait_until
from tests.helpers import widget_case
from tests.helpers.data import blobs, fitted, load, table
from tests.helpers.saved import SAVED, from_a_newer_release
from tests.helpers.tables import CODINGS, renamed, with_all, with_values, without


def account_of(model, data, row=0, rival=""):
    return ExplainedRows(model, data, lambda *_: None).account(row, rival)


def two_classes():
    """Na tells them apart: 11 to 13, or 14 to 15."""
    sodium, y = np.r_[np.linspace(11, 13, 41), np.linspace(13.875, 15.125, 41)], np.arange(82) // 41
    X = np.c_[sodium, np.random.default_rng(0).normal(size=82)]
    return table(X, y, ["Na", "noise"], ["container", "tableware"])


@pytest.mark.parametrize("steps", [[], [Normalize()], [Impute(), Normalize()]], ids=len)
def test_the_sentence_is_in_the_users_units(steps):
    data = two_classes()
    account = account_of(with_all(data, preprocessors=steps), with_values(data, 0, 12.1))
    assert re.fullmatch(
        r"Container rather than tableware \((over )?9\d%\), "
        r"mainly because Na is 12\.1, where tableware is usually 14 to 15\.",
        row_text.headline(account),
    )


def test_a_category_is_compared_by_its_shares():
    titanic = Table("titanic")
    woman = titanic[np.flatnonzero((titanic.X == [1, 0, 0]).all(axis=1))[:1]]
    yes, no = (np.mean(titanic.X[side == titanic.Y, 2] == 0) for side in (1, 0))
    sentence = row_text.headline(account_of(with_all(titanic), woman))
    assert f"sex is female, as in {yes:.0%} of yes and {no:.0%} of no" in sentence


def test_warnings_name_the_values():
    data = two_classes()
    model = with_all(data)
    outside, unknown, blank = (
        account_of(model, with_values(data, columns, value))
        for columns, value in ((0, 17), (0, np.nan), ([0, 1], np.nan))
    )
    assert "Out of range: Na is 17, where training had 11 to 15.12." in row_text.warnings(outside)
    assert "Unknown: the answer relies on Na, which" in " ".join(row_text.warnings(unknown))
    assert "(50% against 50%), only by how common" in row_text.headline(blank)


def test_a_contrast_is_claimed_only_where_the_numbers_show_it():
    glass = load("glass")
    rows, claims = ExplainedRows(fitted("glass"), glass[::4], lambda *_: None), 0
    for row in range(len(rows.data)):
        account = rows.account(row)
        pattern = r"(\w+) is ([\d.]+), where [^,]* usually ([\d.]+) to ([\d.]*\d)"
        for name, *numbers in re.findall(pattern, row_text.headline(account)):
            value, low, high = map(float, numbers)
            theirs = glass[glass.domain.class_var.to_val(account.rival) == glass.Y].get_column(name)
            assert value == pytest.approx(rows.data[row][name], rel=1e-3)
            assert not low <= value <= high
            assert [low, high] == pytest.approx(np.quantile(theirs, [0.1, 0.9]), rel=0.05)
            claims += 1
    assert claims > 10


def test_two_reasons_of_one_kind_share_their_remark():
    rows = ExplainedRows(fitted("glass"), load("glass"), lambda *_: None)
    sentences = [row_text.headline(rows.account(row)) for row in range(0, 140, 2)]
    assert any(", both more typical of" in sentence for sentence in sentences)
    assert all(sentence.count("more typical of") < 2 for sentence in sentences)


def test_the_example_workflow():
    with opened(example("4-explanations")) as workflow:
        assert workflow.errors() == []
        shown = workflow["Pairwise Explanation"]
        assert len(shown.rows.data) == 64
        assert shown.account.flags
        assert workflow["Data Table"].input.table is shown.explained


class TestExplanation(widget_case.WidgetCase):
    @pytest.fixture(autouse=True)
    def folder(self, tmp_path):
        self.folder = tmp_path

    def setUp(self):
        self.widget = self.create_widget(OWPairwiseExplanation)
        self.model, self.data = fitted("glass"), load("glass")[::5]

    def connect(self, model, data):
        self.feed(self.widget.Inputs.model, model)
        self.feed(self.widget.Inputs.data, data)
        return self.result(self.widget.Outputs.explained_data)

    def text(self):
        items = self.widget.view.scene().items(Qt.AscendingOrder)
        return "\n".join(i.toPlainText() for i in items if isinstance(i, QGraphicsTextItem))

    def listed(self, title):
        rows = self.widget.row_list.model()
        titles = [rows.headerData(k, Qt.Horizontal) for k in range(rows.columnCount())]
        return [rows.index(row, titles.index(title)).data() for row in range(rows.rowCount())]

    def click_row(self, place, keys=Qt.NoModifier):
        view = self.widget.row_list
        self.widget.show()
        cell = view.visualRect(view.model().index(place, 0))
        QTest.mouseClick(view.viewport(), Qt.LeftButton, keys, cell.center())
        return int(self.listed("Row")[place]) - 1

    def click_class(self, name):
        view = self.widget.view
        (item,) = [item for item in view.scene().items() if item.data(RIVAL) == name]
        view.ensureVisible(item)
        place = view.mapFromScene(item.boundingRect().center())
        QTest.mouseClick(view.viewport(), Qt.LeftButton, pos=place)

    def test_the_output_agrees_with_the_script(self):
        explained = self.connect(self.model, self.data)
        np.testing.assert_array_equal(explained.ids, self.data.ids)
        np.testing.assert_array_equal(explained.X, self.data.X)
        flags = {"Unusual": "unlike", "Out of range": "outside", "Close call": "close"}
        for row, record in zip(explained, self.model.explain(self.data), strict=True):
            assert (row["Predicted"], row["Rival"]) == (record.predicted, record.rival)
            assert row["Probability"] == record.probability
            best = max(record.contributions, key=record.contributions.get)
            assert str(row["Main reasons"]).startswith(f"{best} is ")
            assert (row["Flagged"] == "Yes") == bool(record.flags)
            assert all((row[n] == "Yes") == (kind in record.flags) for n, kind in flags.items())

    def test_doubtful_rows_come_first_and_the_first_is_explained(self):
        self.connect(self.model, without(self.data))
        flagged = list(map(bool, self.listed("Flags")))
        assert flagged == sorted(flagged, reverse=True) != sorted(flagged)
        assert f"Row {self.listed('Row')[0]}\n" in self.text()
        assert (
            f"rather than {self.listed('Rival')[0]} ({self.listed('Probability')[0]}" in self.text()
        )
        assert len(self.result(self.widget.Outputs.selected_data)) == 1

    def test_a_tall_picture_opens_at_its_sentence(self):
        self.connect(self.model, self.data)
        self.widget.resize(900, 400)
        self.widget.show()
        self.process_events()
        bar = self.widget.view.verticalScrollBar()
        assert bar.value() == bar.minimum() < bar.maximum()

    def test_clicks_choose_the_rows_and_the_rival(self):
        self.connect(self.model, self.data)
        rows = [self.click_row(7), self.click_row(3, Qt.ControlModifier)]
        selected = self.result(self.widget.Outputs.selected_data)
        np.testing.assert_array_equal(selected.ids, self.data.ids[sorted(rows)])
        assert f"Row {rows[1] + 1} (actually {self.data[rows[1]].get_class()})" in self.text()
        standings = [standing.name for standing in self.widget.account.standings]
        assert len(standings) == 5
        self.click_class(standings[-1])
        (record,) = self.model.explain(self.data[rows[1]], standings[-1])
        assert f"rather than {standings[-1]}" in self.text()
        assert self.widget.account.log_odds == pytest.approx(record.log_odds)
        QTest.keyClick(self.widget.view, Qt.Key_Up)
        assert self.widget.account.rival == standings[-2]
        self.click_row(0)
        assert self.widget.account.rival == self.listed("Rival")[0]

    def test_sorting_keeps_the_selection(self):
        self.connect(self.model, self.data)
        row = self.click_row(4)
        for _ in ("ascending", "descending"):
            header = self.widget.row_list.horizontalHeader()
            QTest.mouseClick(header.viewport(), Qt.LeftButton, pos=QPoint(9, 9))
        assert self.listed("Row")[:2] == ["43", "42"]
        assert self.widget.row_list.selected_rows() == self.widget.selected == [row]

    def test_the_selection_is_saved_for_the_same_rows_only(self):
        self.connect(self.model, self.data)
        rows = [self.click_row(9), self.click_row(2, Qt.ControlModifier)]
        self.click_class(rival := self.widget.account.standings[2].name)
        saved = self.widget.settingsHandler.pack_data(self.widget)
        self.widget = self.create_widget(OWPairwiseExplanation, stored_settings=saved)
        assert self.connect(None, self.data) is None  # as while the learner fits
        self.connect(self.model, self.data)
        assert (self.widget.row_list.selected_rows(), self.widget.account.rival) == (rows, rival)
        self.connect(self.model, self.data[::-1])
        assert self.widget.selected == [int(self.listed("Row")[0]) - 1]

    def test_the_selected_row_shows_before_the_rest_is_done(self):
        go_on, reason_texts = threading.Event(), ExplainedRows.reason_texts

        def held_back(*arguments):
            go_on.wait(60)
            return reason_texts(*arguments)

        with patch.object(ExplainedRows, "reason_texts", held_back):
            self.feed(self.widget.Inputs.model, self.model)
            self.feed(self.widget.Inputs.data, self.data)
            wait_until(lambda: self.widget.account, 60)
            row = self.click_row(5)
            assert f"Row {row + 1} " in self.text()
            assert self.widget.isInvalidated()
            go_on.set()
            assert self.result(self.widget.Outputs.selected_data).ids == [self.data.ids[row]]

    def test_wrong_inputs_name_the_cause_and_clear_the_outputs(self):
        for model, data, cause in [
            (NaiveBayesLearner()(self.data), self.data, "Per-Pair SFS OVO SVM"),
            (pickle.loads(from_a_newer_release()), self.data, "Update the add-on"),
            (self.model, without(self.data, "Mg"), "lacks 'Mg'"),
            (self.model, self.data[:0], ""),
            (self.model, None, ""),
        ]:
            assert self.connect(self.model, self.data[:2])
            assert not self.messages(self.widget)
            assert self.connect(model, data) is None
            assert cause in self.messages(self.widget)
            assert self.result(self.widget.Outputs.selected_data) is self.widget.scene is None
            assert "rather than" not in self.text()

    def test_every_kind_of_model_and_table_is_drawn(self):
        heart, iris = Table("heart_disease"), load("iris")
        X, y = blobs(features=80)
        cases = [(with_all(self.data, **keywords), self.data) for keywords in CODINGS]
        cases += [(with_all(iris, preprocessors=[p]), iris) for p in (Discretize(), ProjectPCA(2))]
        cases += [
            (with_all(heart), with_values(heart, [2, 3], np.nan)),
            (with_all(table(X, y)), table(X, y)),
            (fitted("iris"), iris.to_sparse()),
            (fitted("iris"), renamed(iris, {"petal width": "Petal.Width"})),
        ]
        for model, data in cases:
            explained = self.connect(model, data[:4])
            assert "rather than" in self.text()
            assert "nan" not in self.text() + "".join(explained.get_column("Main reasons"))
            assert not self.widget.grab().isNull()

    def test_a_model_of_format_1_is_explained_without_ranges(self):
        self.connect(pickle.loads((SAVED / "format1-glass.pkcls").read_bytes()), self.data)
        self.click_row(20)
        assert "because" in self.text()
        assert "usually" not in self.text()
        assert "Train it again" in self.messages(self.widget)

    def test_a_wrapped_model_is_explained_as_it_answers(self):
        X, y = blobs(classes=2, shift=0.5)
        data = table(X, y)
        wrapped = ThresholdClassifier(with_all(data), 0.9)
        np.testing.assert_array_equal(
            self.connect(wrapped, data).get_column("Predicted"), wrapped(data)
        )
        row = np.flatnonzero(wrapped(data) != wrapped.base_model(data))[0]
        assert "threshold" in row_text.headline(self.widget.rows.account(row))

    def test_a_selection_from_predictions(self):
        predictions = self.create_widget(OWPredictions)
        self.feed(predictions.Inputs.data, self.data)
        self.feed(predictions.Inputs.predictors, self.model, 0)
        predictions.dataview.selectRow(3)
        explained = self.connect(self.model, self.result(predictions.Outputs.selected_predictions))
        assert explained.ids == [self.data.ids[3]]
        assert explained[0]["Predicted"] == str(explained[0][self.model.name])

    def test_predictions_shows_why_a_table_does_not_fit(self):
        predictions = self.create_widget(OWPredictions)
        self.feed(predictions.Inputs.data, without(self.data, "Mg"))
        self.feed(predictions.Inputs.predictors, self.model, 0)
        assert "lacks 'Mg'" in self.messages(predictions)

    def test_a_selection_from_confusion_matrix_says_whose_predictions_it_has(self):
        matrix, iris = self.create_widget(OWConfusionMatrix), load("iris")
        results = CrossValidation(k=3, store_data=True)(iris, [NaiveBayesLearner()])
        self.feed(matrix.Inputs.evaluation_results, results)
        matrix.select_wrong()
        wrong = self.result(matrix.Outputs.selected_data)
        explained = self.connect(fitted("iris"), wrong)
        count = np.sum(explained.get_column("Predicted") != wrong.metas[:, 0])
        assert f"gives {count} rows another class" in self.messages(self.widget)

    def test_its_own_output_can_be_explained_again(self):
        again = self.connect(self.model, self.connect(self.model, self.data[:3]))
        np.testing.assert_array_equal(again.get_column("Rival (1)"), again.get_column("Rival"))

    def test_save_image_and_report_keep_users_text_as_text(self):
        X, y = blobs()
        data = table(X, y, ["<b>x", "a&b", "유리", "d"], ["<i>one", "two & a half", "three"])
        self.connect(with_all(data), data.transform(Domain(data.domain.attributes))[y == 0])
        assert "<i>one rather than" in self.text()
        for writer in self.widget.graph_writers:
            writer.write(str(self.folder / f"image{writer.EXTENSIONS[0]}"), self.widget.scene)
        assert QImage(str(self.folder / "image.png")).width() > 700
        assert "유리 = " in (self.folder / "image.svg").read_text(encoding="utf-8")
        self.widget.create_report_html()
        assert "&lt;i&gt;one" in self.widget.report_html
        assert "<i>" not in self.widget.report_html
        assert "<img" in self.widget.report_html
