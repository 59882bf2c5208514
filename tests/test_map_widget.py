import copy
import pickle
from ast import literal_eval
from functools import cache
from html import escape
from xml.etree import ElementTree

import numpy as np
import pytest
from AnyQt.QtCore import QPoint, Qt
from AnyQt.QtGui import QColor, QImage, QPalette
from AnyQt.QtTest import QTest
from Orange.classification import MajorityLearner
from Orange.data import Domain
from Orange.evaluation import CrossValidation
from Orange.widgets.visualize.owscatterplot import OWScatterPlot

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.widgets.owpairwisefeaturemap import OWPairwiseFeatureMap

from . import widget_case
from .helpers import blobs, fitted, load, planted, table


@cache
def results_for(name):
    learners = [MajorityLearner(), PerPairSFSLearner(n_jobs=1)]
    results = CrossValidation(k=3, store_data=True)(load(name), learners)
    results.learner_names = [learner.name for learner in learners]
    return results


class TestMap(widget_case.WidgetCase):
    @pytest.fixture(autouse=True)
    def folder(self, tmp_path):
        self.folder = tmp_path

    def setUp(self):
        self.widget = self.create_widget(OWPairwiseFeatureMap)
        self.inputs, self.outputs, self.panel = (
            self.widget.Inputs,
            self.widget.Outputs,
            self.widget.panel,
        )
        self.feed(self.inputs.model, fitted("glass"))
        self.widget.show()
        self.process_events()

    def click(self, row, column=0, keys=Qt.NoModifier):
        view = self.panel.view
        place = view.visualRect(view.model().index(row, column)).center()
        QTest.mouseClick(view.viewport(), Qt.LeftButton, keys, place)

    def cells(self):
        model = self.panel.view.model()
        return [
            [model.index(r, c).data() for c in range(model.columnCount())]
            for r in range(model.rowCount())
        ]

    def headers(self, orientation=Qt.Horizontal, role=Qt.DisplayRole):
        model = self.panel.view.model()
        count = model.columnCount() if orientation == Qt.Horizontal else model.rowCount()
        return [model.headerData(section, orientation, role) for section in range(count)]

    def selected_classes(self):
        data = self.result(self.outputs.selected_data)
        return {str(row.get_class()) for row in data} if data else set()

    def classes_of_rows(self, *rows):
        return {name for row in rows for name in self.headers(Qt.Vertical)[row].split(" vs ")}

    def detail(self):
        return self.panel.detail.text.toPlainText()

    def test_it_opens_on_the_hardest_pair(self):
        pairs = self.result(self.outputs.pairs)
        assert len(pairs) == 15
        assert list(pairs.get_column("Balanced accuracy")) == sorted(
            pairs.get_column("Balanced accuracy")
        )
        hardest = str(pairs[0]["Class A"]), str(pairs[0]["Class B"])
        assert self.selected_classes() == set(hardest) == self.classes_of_rows(0)
        assert self.detail().startswith(" vs ".join(hardest))
        assert "optimistic" in self.panel.source.text()
        features = self.result(self.outputs.features)
        assert features == [load("glass").domain[name] for name in fitted("glass").subsets[hardest]]
        annotated = self.result(self.outputs.annotated_data)
        assert len(annotated) == 214
        assert annotated.get_column("Selected").sum() == pairs[0]["Rows"]

    def test_cells_show_the_order_of_picking_and_mark_the_rest(self):
        subsets, marks = fitted("glass").subsets, set()
        for title, row in zip(self.headers(Qt.Vertical), self.cells(), strict=True):
            subset = subsets[tuple(title.split(" vs "))]
            for name, text in zip(self.headers(), row, strict=True):
                assert text in ((str(subset.index(name) + 1), "•") if name in subset else ("",))
                marks.add(text)
        assert {"1", "2", "•", ""} <= marks
        for row in self.result(self.outputs.feature_scores):
            assert row["Pairs using"] == sum(
                str(row["Feature"]) in subset for subset in subsets.values()
            )

    def test_clicks_and_keys(self):
        self.click(2)
        assert self.selected_classes() == self.classes_of_rows(2)
        self.click(9, 3, Qt.ControlModifier)
        assert self.selected_classes() == self.classes_of_rows(2, 9)
        assert self.detail().startswith(self.headers(Qt.Vertical)[9])
        self.click(3)
        self.click(5, 1, Qt.ShiftModifier)
        assert len(self.widget.selected) == 3
        QTest.keyClick(self.panel.view, Qt.Key_Down)
        assert self.selected_classes() == self.classes_of_rows(6)
        self.click(6, 0, Qt.ControlModifier)
        assert self.result(self.outputs.selected_data) is self.result(self.outputs.features) is None
        header = self.panel.view.verticalHeader()
        QTest.mouseClick(
            header.viewport(), Qt.LeftButton, pos=QPoint(20, header.sectionViewportPosition(4) + 5)
        )
        assert self.selected_classes() == self.classes_of_rows(4)

    def test_the_views_share_the_selection(self):
        self.panel.choose_view("classes")
        self.click(4, 3)
        assert self.selected_classes() == {"headlamp", "container"}
        QTest.keyClick(self.panel.view, Qt.Key_Right)
        assert self.selected_classes() == {"headlamp", "tableware"}
        QTest.keyClick(self.panel.view, Qt.Key_Up)  # there is no cell above the diagonal
        assert self.selected_classes() == {"headlamp", "tableware"}
        for name in ("features", "list"):
            self.panel.choose_view(name)
            (row,) = self.panel.view.selectionModel().selectedRows()
            assert self.headers(Qt.Vertical)[row.row()] == "tableware vs headlamp"

    def test_the_list_sorts_and_keeps_the_selection(self):
        self.panel.choose_view("list")
        header, before = self.panel.view.horizontalHeader(), self.selected_classes()
        for descending in (False, True):
            QTest.mouseClick(
                header.viewport(),
                Qt.LeftButton,
                pos=QPoint(header.sectionViewportPosition(1) + 20, 5),
            )
            rows = [int(row[1]) for row in self.cells()]
            assert rows == sorted(rows, reverse=descending)
            (row,) = self.panel.view.selectionModel().selectedRows()
            assert self.classes_of_rows(row.row()) == before

    def test_the_triangle_shows_names_then_counts_then_colour(self):
        self.feed(self.inputs.model, fitted("vowel", max_features=2))
        self.panel.choose_view("classes")
        view = self.panel.view
        shown = [
            view.sheet_for(view.size().scaled(w, 400, Qt.IgnoreAspectRatio))
            for w in (1200, 480, 200)
        ]
        assert [sheet.shows for sheet in shown] == ["names", "counts", "colour"]
        names, count, nothing = (sheet.text(5, 1) for sheet in shown)
        assert names.startswith("F")
        assert count in ("1", "2")
        assert nothing == ""

    def test_narrowing(self):
        everything = self.headers()
        self.widget.controls.best_features.setValue(3)
        assert self.headers() == [*everything[:3], "Other picks"]
        assert f": {everything[3]}" in "".join(row[-1] for row in self.cells())
        assert self.widget.shown_label.text() == "3 of 9 shown"
        QTest.keyClicks(self.widget.search_box, "mG")
        assert self.headers() == ["Mg", "Other picks"]
        self.widget.class_box.setCurrentText("headlamp")
        assert ["headlamp" in title for title in self.headers(Qt.Vertical)] == [True] * 5
        QTest.keyClicks(self.widget.search_box, "?")
        assert self.widget.shown_label.text() == "0 of 9 shown"
        assert not self.widget.grab().isNull()

    def test_the_selection_is_saved_by_class_name(self):
        self.click(7)
        chosen = self.selected_classes()
        self.feed(self.inputs.model, None)  # as while the learner refits
        stored = literal_eval(repr(self.widget.settingsHandler.pack_data(self.widget)))
        glass = load("glass")
        turned = table(glass.X, 5 - glass.Y, classes=glass.domain.class_var.values[::-1])
        other = self.create_widget(OWPairwiseFeatureMap, stored_settings=stored)
        self.feed(other.Inputs.model, PerPairSFSLearner(selection="none")(turned))
        assert {str(row.get_class()) for row in self.result(other.Outputs.selected_data)} == chosen

    def test_send_automatically_can_be_off(self):
        before = self.selected_classes()
        self.widget.controls.auto_commit.click()
        self.click(9)
        assert self.selected_classes() == before
        self.widget.commit.now()
        assert self.selected_classes() == self.classes_of_rows(9)

    def test_evaluation_results(self):
        optimistic = self.result(self.outputs.pairs).get_column("Mixed up").sum()
        results = results_for("glass")
        self.feed(self.inputs.evaluation_results, results)
        assert "held-out predictions for Per-Pair SFS OVO SVM" in self.panel.source.text()
        held_out = self.result(self.outputs.pairs).get_column("Mixed up").sum()
        assert held_out == np.sum(results.actual != results.predicted[1]) != optimistic
        self.widget.learner_box.setCurrentText("majority")
        assert "No better than guessing" in self.detail() or "Too small" in self.detail()
        self.feed(self.inputs.evaluation_results, results_for("iris"))
        assert "not for the target 'type'" in self.messages(self.widget)
        assert "optimistic" in self.panel.source.text()

    def test_wrong_inputs_get_a_message(self):
        glass = load("glass")
        self.feed(self.inputs.confused_data, glass)
        assert "Predictions box" in self.messages(self.widget)
        self.feed(self.inputs.data, load("iris"))
        assert "no categorical column 'type'" in self.messages(self.widget)
        self.feed(
            self.inputs.data, glass.transform(Domain(glass.domain[:1], glass.domain.class_var))
        )
        assert "lacks the model's feature" in self.messages(self.widget)
        assert self.result(self.outputs.selected_data) is None
        self.feed(self.inputs.model, MajorityLearner()(glass))
        assert self.messages(self.widget).startswith("This model has no pairs")
        assert self.result(self.outputs.pairs) is self.result(self.outputs.features) is None
        assert self.widget.scene is None

    def test_a_loaded_model_shows_rows_once_it_gets_data(self):
        cells = self.cells()
        self.feed(self.inputs.model, pickle.loads(pickle.dumps(fitted("glass"))))
        assert self.cells() == cells
        assert self.panel.detail.no_rows.isVisible()
        assert not self.widget.stability_button.isEnabled()
        self.feed(self.inputs.data, load("glass")[::2].to_sparse())
        assert self.panel.detail.rows.isVisible()
        assert self.selected_classes() == self.classes_of_rows(0)

    def test_scatter_plot_shows_a_subset_of_one(self):
        self.feed(self.inputs.model, fitted("car", max_features=1))
        plot, features = self.create_widget(OWScatterPlot), self.result(self.outputs.features)
        self.feed(plot.Inputs.data, self.result(self.outputs.selected_data))
        self.feed(plot.Inputs.features, features)
        assert [plot.attr_x, plot.attr_y] == features
        assert features[1].name == "Acceptability"

    def test_other_models(self):
        self.panel.choose_view("classes")
        self.feed(self.inputs.model, fitted("glass", coding="ova"))
        assert not self.panel.tabs.isTabEnabled(1)
        assert "headlamp vs rest" in self.headers(Qt.Vertical)
        assert len(self.result(self.outputs.selected_data)) == 214
        self.feed(self.inputs.model, fitted("glass", coding="ecoc", max_features=2))
        others = "building float + building non-float + vehicle float + headlamp"
        assert f"container + tableware vs {others}" in self.headers(Qt.Vertical)
        self.feed(self.inputs.model, fitted("glass", selection="none"))
        assert {text for row in self.cells() for text in row} == {"•"}
        self.feed(self.inputs.model, fitted("glass", selection="shared", subset_size="compact"))
        assert len({tuple(row) for row in self.cells()}) == 1
        self.feed(self.inputs.model, fitted("glass", fixed_features=("Fe",), floating=True))
        assert [row[0] for row in self.cells()] == ["■"] * 15
        for row in range(15):
            self.click(row)
            assert "Always kept: Fe." in self.detail()

    def test_stability(self):
        X, y, _ = planted(classes=3, noise=3)
        self.feed(self.inputs.model, PerPairSFSLearner(max_features=1)(table(X, y)))
        button = self.widget.stability_button
        button.click()
        assert button.text() == "Stop checking"
        button.click()
        assert self.widget.task is self.widget.stability is None
        button.click()
        assert list(self.result(self.outputs.pairs).get_column("Stability")) == [1, 1, 1]
        assert all("1 · 100%" in row for row in self.cells())
        assert "Steady" in self.detail()
        often = self.result(self.outputs.feature_scores).get_column("Picked in resamples")
        np.testing.assert_allclose(often, [1 / 3] * 3 + [0] * 3)
        self.widget.create_report_html()
        assert "<th>Stability</th>" in self.widget.report_html
        self.feed(self.inputs.data, table(X, y)[y < 2])
        assert "Steady" not in self.detail()
        button.click()
        self.finish(self.widget)
        assert "no rows of 'c2'" in self.messages(self.widget)

    def test_saved_images_hold_the_whole_map_and_its_legend(self):
        self.feed(self.inputs.model, fitted("vowel", max_features=2))
        for writer in self.widget.graph_writers:
            writer.write(str(self.folder / f"map{writer.EXTENSIONS[0]}"), self.widget.scene)
        svg = (self.folder / "map.svg").read_text()
        assert svg.count(">vs<") == 55
        words = "".join(ElementTree.fromstring(svg).itertext()).split()
        assert {"picking;", "optimistic."} <= set(words)
        assert QImage(str(self.folder / "map.png")).height() > 2 * self.panel.view.height()
        assert (self.folder / "map.pdf").read_bytes().startswith(b"%PDF")

    def test_axes_show_small_numbers_as_they_are(self):
        for row in range(3):
            self.click(row)
            self.widget.grab()
            assert self.panel.detail.curve.graph.getAxis("left").autoSIPrefixScale == 1

    def test_names_stay_text(self):
        names, classes = (
            ["<b>x</b>", "a &amp; b", "굴절률", "long " * 60],
            ["<i>c</i>", "유리", "{0}"],
        )
        model = copy.copy(PerPairSFSLearner(selection="none")(table(*blobs(), names, classes)))
        self.feed(self.inputs.model, model)
        assert self.headers() == names
        assert all(
            escape(n) in tip
            for n, tip in zip(names, self.headers(role=Qt.ToolTipRole), strict=True)
        )
        self.click(self.headers(Qt.Vertical).index("<i>c</i> vs 유리"))
        assert all(name in self.detail() for name in ["<i>c</i> vs 유리", *names[:3]])
        self.widget.create_report_html()
        assert "<b>x</b>" not in self.widget.report_html
        assert "<i>c</i>" not in self.widget.report_html
        assert escape("<b>x</b>") in self.widget.report_html

    def test_it_follows_a_dark_theme(self):
        self.widget.setPalette(QPalette(QColor("#202020")))
        self.process_events()
        for part in (self.panel.view, self.panel.detail):
            average = part.grab().toImage().scaled(1, 1, transformMode=Qt.SmoothTransformation)
            assert average.pixelColor(0, 0).lightness() < 100
