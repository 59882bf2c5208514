import pickle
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
from Orange.preprocess import Discretize, ProjectPCA
from Orange.widgets.evaluate.owconfusionmatrix import OWConfusionMatrix
from Orange.widgets.evaluate.owpredictions import OWPredictions

from orangecontrib.pairsvm.explanation.explained import FLAGS, ExplainedRows
from orangecontrib.pairsvm.widgets.explanation.row_picture import RIVAL
from orangecontrib.pairsvm.widgets.owpairwiseexplanation import OWPairwiseExplanation
from scripts.headless import example, opened, wait_until
from tests.helpers import widget_case
from tests.helpers.data import blobs, fitted, load, table
from tests.helpers.rows import validated_glass
from tests.helpers.saved import SAVED, from_a_newer_release
from tests.helpers.tables import CODINGS, renamed, with_all, with_values, without


@pytest.mark.short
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
        self.model, self.data = validated_glass(), load("glass")[1::2][np.arange(43) * 5 // 2]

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
            assert float(row["Probability"]) == pytest.approx(record.probability)
            best = max(record.contributions, key=record.contributions.get)
            assert str(row["Main reasons"]).startswith(f"{best} is ")
            assert (row["Flagged"] == "Yes") == bool(record.flags)
            assert all((row[n] == "Yes") == (kind in record.flags) for n, kind in flags.items())

    def test_the_control_sets_the_verdicts_and_their_price(self):
        self.connect(self.model, self.data)
        row, prices, several = self.click_row(6), [], []
        for coverage in (60, 90):
            self.widget.controls.coverage.setValue(coverage)
            explained = self.result(self.widget.Outputs.explained_data)
            lists = self.model.plausible(self.data, coverage / 100)
            shown = dict(zip(self.listed("Row"), self.listed("Verdict"), strict=True))
            for place, (own, names) in enumerate(zip(explained, lists, strict=True)):
                assert own["Plausible classes"] == "; ".join(names)
                assert own["Verdict"] == shown[str(place + 1)]
                assert own["Verdict"].value.startswith(f"“{names[0]}” (")
                assert ("(unusual)" in own["Verdict"].value) == (own["Unusual"] == "Yes")
                if len(names) == 2:
                    assert own["Verdict"].value.endswith(f"; “{names[1]}” cannot be ruled out")
            prices.append(self.widget.form.price_label.text())
            several.append(sum(len(names) > 1 for names in lists))
            assert self.widget.row_list.selected == [row]
        assert prices[0] != prices[1]
        assert several[0] < several[1]

    def test_a_new_selection_does_not_send_the_whole_table_again(self):
        explained = self.connect(self.model, self.data)
        self.click_row(3)
        assert self.result(self.widget.Outputs.explained_data) is explained

    def test_contributions_are_numbers_for_other_widgets(self):
        self.connect(self.model, self.data)
        sent = self.result(self.widget.Outputs.contributions)
        np.testing.assert_array_equal(sent.ids, self.data.ids)
        np.testing.assert_array_equal(sent.Y, self.data.Y)
        for row, record in zip(sent, self.model.explain(self.data), strict=True):
            assert (row["Predicted"], row["Rival"]) == (record.predicted, record.rival)
            own = {variable.name: row[variable].value for variable in sent.domain.attributes}
            assert dict.fromkeys(record.contributions, 0) | own == pytest.approx(
                record.contributions, abs=1e-4
            )

    def test_the_list_is_sorted_by_any_class(self):
        self.connect(self.model, self.data)
        self.widget.form.sought_box.setCurrentText("vehicle float")
        chances = self.model(self.data, 1)[:, self.data.domain.class_var.to_val("vehicle float")]
        expected = [str(row + 1) for row in np.argsort(-chances)]
        assert self.listed("Row") == expected
        assert self.listed("Chance of\nvehicle float")[0] == f"{chances.max():.0%}"
        saved = self.widget.settingsHandler.pack_data(self.widget)
        self.widget = self.create_widget(OWPairwiseExplanation, stored_settings=saved)
        self.connect(self.model, self.data)
        assert self.listed("Row") == expected
        self.connect(fitted("iris"), load("iris")[:3])
        assert self.widget.row_list.grid.columns[-2].title == "Verdict"

    def test_the_list_gives_no_chance_that_the_verdict_withholds(self):
        self.connect(self.model, Table.concatenate([self.data, with_values(self.data[:9], 2, 5.1)]))
        row = self.click_row(5)
        self.widget.form.sought_box.setCurrentText("headlamp")
        assert self.widget.row_list.selected == [row]
        verdicts = self.listed("Verdict")
        assert any("(out of range)" in verdict for verdict in verdicts)
        assert ["%" in v for v in verdicts] == list(map(bool, self.listed("Chance of\nheadlamp")))
        self.widget.form.sought_box.setCurrentIndex(0)
        has_chance = ["%" in verdict for verdict in self.listed("Verdict")]
        assert has_chance == sorted(has_chance)

    def test_flags_are_never_cut_short(self):
        spoilt = with_values(with_values(self.data, 1, 40), [2, 3, 6], np.nan)
        self.connect(with_all(load("glass")[::2]), spoilt)
        view = self.widget.row_list
        self.widget.show()
        for width in (1240, 900, 100):
            self.widget.resize(width, 500)
            self.process_events()
            most = np.argmax([flags.count("\n") for flags in self.listed("Flags")])
            last = view.model().index(most, view.model().columnCount() - 1)
            view.scrollTo(last, view.PositionAtTop)
            cell, needed = view.visualRect(last), view.fontMetrics().size(0, last.data())
            assert len(set(last.data().split("\n")) & set(FLAGS.values())) > 1
            assert view.viewport().rect().contains(cell)
            assert cell.width() > needed.width() + 4
            assert cell.height() > needed.height()

    def test_new_rows_with_classes_are_scored_beside_the_promise(self):
        glass, label = load("glass"), self.widget.form.batch_label
        new = glass[1::2][~self.model.learnt_from(glass[1::2])]
        self.connect(self.model, glass)
        listed = self.model.plausible(new)
        found = np.mean([str(row.get_class()) in own for row, own in zip(new, listed, strict=True)])
        assert f"On {len(new)} new rows" in label.text()
        assert f"right for {np.mean(self.model(new) == new.Y):.0%}" in label.text()
        assert f"expected {self.model.validation.accuracy.value:.0%}" in label.text()
        assert f"not ruled out for {found:.0%}" in label.text()

    def test_a_row_with_a_gap_says_what_to_measure(self):
        iris = Table("iris")
        self.connect(with_all(iris[::2]), with_values(iris[133:134], [2, 3], np.nan))
        assert "measure petal" in self.text()
        assert "The answer would be “Iris-versicolor” at" in self.text()

    def test_a_late_account_of_a_row_with_gaps_does_not_replace_the_next_rows(self):
        iris = Table("iris")
        self.connect(
            with_all(iris[::2]),
            Table.concatenate([with_values(iris[133:134], [2, 3], np.nan), iris[1:2]]),
        )
        for order in ([1, 0], [0, 1]):
            for row in order:
                self.widget.row_list.items_selected.emit([row])
            self.finish(self.widget)
            QTest.qWait(200)
            assert self.text().startswith(f"Row {row + 1}")
            assert ("measure petal" in self.text().lower()) == (row == 0)

    def test_a_batch_that_differs_is_said_to_at_the_top(self):
        label = self.widget.form.batch_label
        self.connect(self.model, with_values(self.data, 3, self.data.X[:, 3] * 17))
        assert "differ from the training rows, most in &#x27;Al&#x27;" in label.text()
        self.widget.create_report_html()
        assert "differ from the training rows" in self.widget.report_html
        self.connect(self.model, load("glass")[::2])
        assert label.isHidden()
        self.connect(self.model, self.data)
        assert "differ" not in label.text()
        assert not self.messages(self.widget)

    def test_it_says_which_rows_the_model_learnt_from(self):
        glass, model = load("glass"), pickle.loads(pickle.dumps(self.model))
        self.connect(model, glass[:40:2])
        self.widget.create_report_html()
        for text in (self.messages(self.widget), self.widget.report_html):
            assert "learnt from these rows" in text
        assert "learnt from this row" in self.text()
        self.connect(model, glass[:10])
        assert "learnt from 5 of these rows" in self.messages(self.widget)
        self.connect(model, glass[1:10:2])
        assert "learnt" not in self.messages(self.widget) + self.text()

    def test_a_model_alone_gives_its_hand_over_sheet(self):
        self.connect(pickle.loads(pickle.dumps(self.model)), None)
        self.widget.controls.coverage.setValue(80)
        self.widget.create_report_html()
        sodium = load("glass").get_column("Na")[::2]
        for text in (self.text(), self.widget.report_html):
            assert "at least 80% of each class" in text
            assert f"{sodium.min():g} to {sodium.max():g}" in text
            assert text.count("Named as the answer") == 2

    @patch("Orange.widgets.utils.sql.SqlTable", Table)
    def test_a_large_sql_table_is_refused_as_in_oranges_widgets(self):
        with patch.object(Table, "approx_len", lambda _: 10**9, create=True):
            assert self.connect(self.model, self.data) is None
        assert "Download (and sample if necessary)" in self.messages(self.widget)
        self.connect(self.model, None)
        assert not self.messages(self.widget)

    def test_doubtful_rows_come_first_and_the_first_is_explained(self):
        self.connect(self.model, without(self.data))
        doubts = zip(self.listed("Flags"), self.listed("Verdict"), strict=True)
        flagged = [bool(flags) or "%" not in verdict for flags, verdict in doubts]
        assert flagged == sorted(flagged, reverse=True) != sorted(flagged)
        assert f"Row {self.listed('Row')[0]}\n" in self.text()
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
        standings = [standing.name for standing in self.widget.account.others]
        assert len(standings) == 5
        self.click_class(standings[-1])
        (record,) = self.model.explain(self.data[rows[1]], standings[-1])
        assert f"rather than “{standings[-1]}”" in self.text()
        assert self.widget.account.from_features == pytest.approx(
            sum(record.contributions.values())
        )
        QTest.keyClick(self.widget.view, Qt.Key_Up)
        assert self.widget.account.rival == standings[-2]
        self.click_row(0)
        assert self.widget.account.rival == self.widget.account.others[0].name

    def test_sorting_keeps_the_selection(self):
        self.connect(self.model, self.data)
        row = self.click_row(4)
        for _ in ("ascending", "descending"):
            header = self.widget.row_list.horizontalHeader()
            QTest.mouseClick(header.viewport(), Qt.LeftButton, pos=QPoint(9, 9))
        assert self.listed("Row")[:2] == ["43", "42"]
        assert self.widget.row_list.selected == self.widget.selected == [row]

    def test_the_selection_is_saved_for_the_same_rows_only(self):
        self.connect(self.model, self.data)
        rows = [self.click_row(9), self.click_row(2, Qt.ControlModifier)]
        self.click_class(rival := self.widget.account.others[2].name)
        saved = self.widget.settingsHandler.pack_data(self.widget)
        self.widget = self.create_widget(OWPairwiseExplanation, stored_settings=saved)
        assert self.connect(None, self.data) is None  # as while the learner fits
        self.connect(self.model, self.data)
        assert (self.widget.row_list.selected, self.widget.account.rival) == (rows, rival)
        self.connect(self.model, self.data[::-1])
        assert self.widget.selected == [int(self.listed("Row")[0]) - 1]

    def test_the_selected_row_shows_before_the_rest_is_done(self):
        go_on, all_reasons = threading.Event(), ExplainedRows.all_reasons

        def held_back(*arguments):
            go_on.wait(60)
            return all_reasons(*arguments)

        with patch.object(ExplainedRows, "all_reasons", held_back):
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
            assert self.result(self.widget.Outputs.contributions) is None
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
            assert len(self.result(self.widget.Outputs.contributions)) == 4
            assert "nan" not in self.text() + "".join(explained.get_column("Main reasons"))
            assert not self.widget.grab().isNull()

    def test_a_model_of_format_1_is_explained_without_ranges(self):
        self.connect(pickle.loads((SAVED / "format1-glass.pkcls").read_bytes()), self.data)
        self.click_row(20)
        assert "because" in self.text()
        assert "usually" not in self.text()
        assert "For a promise, train it again" in self.widget.form.price_label.text()
        assert not self.widget.controls.coverage.isVisible()
        named = {verdict.rpartition(" (")[0].strip("“”") for verdict in self.listed("Verdict")}
        assert named <= set(self.data.domain.class_var.values)
        assert not any("ruled out" in verdict for verdict in self.listed("Verdict"))

    def test_a_wrapped_model_is_explained_as_it_answers(self):
        X, y = blobs(classes=2, shift=0.5)
        data = table(X, y)
        wrapped = ThresholdClassifier(with_all(data), 0.9)
        np.testing.assert_array_equal(
            self.connect(wrapped, data).get_column("Predicted"), wrapped(data)
        )
        against = self.widget.explained.get_column("Against the odds")
        np.testing.assert_array_equal(against, wrapped(data) != wrapped.base_model(data))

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
        assert "“<i>one” rather than" in self.text()
        for writer in self.widget.graph_writers:
            writer.write(str(self.folder / f"image{writer.EXTENSIONS[0]}"), self.widget.scene)
        assert QImage(str(self.folder / "image.png")).width() > 700
        assert "유리 = " in (self.folder / "image.svg").read_text(encoding="utf-8")
        self.widget.create_report_html()
        assert "&lt;i&gt;one" in self.widget.report_html
        assert "<i>" not in self.widget.report_html
        assert "<img" in self.widget.report_html
