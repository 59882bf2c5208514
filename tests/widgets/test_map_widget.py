import copy
import os
import pickle
import re
import subprocess
import sys
from ast import literal_eval
from base64 import b64decode
from functools import cache
from html import escape
from urllib.parse import quote
from xml.etree import ElementTree

import numpy as np
import pytest
from AnyQt.QtCore import QByteArray, QPoint, QSize, Qt
from AnyQt.QtGui import QColor, QImage, QPainter, QPalette
from AnyQt.QtSvg import QSvgRenderer
from AnyQt.QtTest import QTest
from Orange.classification import MajorityLearner, NaiveBayesLearner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.evaluation import CrossValidation
from Orange.widgets.evaluate.owtestandscore import OWTestAndScore
from Orange.widgets.visualize.owscatterplot import OWScatterPlot

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.widgets.common import export
from orangecontrib.pairsvm.widgets.common.style import BLUE, ORANGE, Style, brightness
from orangecontrib.pairsvm.widgets.owpairwisefeaturemap import OWPairwiseFeatureMap
from scripts.headless import application
from tests.helpers import widget_case
from tests.helpers.data import ROOT, blobs, fitted, load, planted, table
from tests.helpers.maps import of_format_1, subjects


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
        return self.panel.detail.words.toPlainText()

    def svg_words(self, svg=None):
        if svg is None:
            self.widget.graph_writers[1].write(str(self.folder / "map.svg"), self.widget.scene)
            svg = (self.folder / "map.svg").read_bytes()
        assert b"<image" not in svg
        return " ".join("".join(ElementTree.fromstring(svg).itertext()).split())

    def reopened(self):
        stored = literal_eval(repr(self.widget.settingsHandler.pack_data(self.widget)))
        return self.create_widget(OWPairwiseFeatureMap, stored_settings=stored)

    def test_it_opens_on_the_hardest_pair(self):
        pairs = self.result(self.outputs.pairs)
        assert len(pairs) == 15
        assert np.diff(pairs.get_column("Balanced accuracy")).min() > -1e-12
        hardest = str(pairs[0]["Class A"]), str(pairs[0]["Class B"])
        assert self.selected_classes() == set(hardest) == self.classes_of_rows(0)
        assert self.detail().startswith(" vs ".join(hardest))
        assert "held-out" in self.panel.source.text()
        features = [variable.name for variable in self.result(self.outputs.features)]
        picks = fitted("glass").picks[hardest]
        assert tuple(features[: len(picks)]) == picks
        assert set(features[2:]) <= set(fitted("glass").subsets[hardest]) <= set(features)
        reduced = self.result(self.outputs.reduced_data)
        needed = set().union(*fitted("glass").picks.values())
        assert {variable.name for variable in reduced.domain.attributes} == needed
        assert re.search(f"measure ({len(needed)} of|all) 9 features", self.panel.how_few.text())
        annotated = self.result(self.outputs.annotated_data)
        assert len(annotated) == 214
        assert annotated.get_column("Selected").sum() == pairs[0]["Rows"]

    def test_cells_show_the_order_of_picking_and_which_way(self):
        subsets = fitted("glass").subsets
        row = self.cells()[self.headers(Qt.Vertical).index("building non-float vs headlamp")]
        assert row[self.headers().index("Ba")] == "1st ▼"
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
            view.sheet_for(QSize(w, 400), Style.on_paper(view.font())) for w in (1200, 480, 200)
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
        assert f" {everything[3]}" in "".join(row[-1] for row in self.cells())
        assert self.widget.sidebar.shown_label.text() == "3 of 9 shown"
        QTest.keyClicks(self.widget.sidebar.search_box, "mG")
        assert self.headers() == ["Mg", "Other picks"]
        self.widget.sidebar.class_box.setCurrentText("headlamp")
        assert ["headlamp" in title for title in self.headers(Qt.Vertical)] == [True] * 5
        QTest.keyClicks(self.widget.sidebar.search_box, "?")
        assert self.widget.sidebar.shown_label.text() == "0 of 9 shown"
        assert not self.widget.grab().isNull()

    def test_the_selection_is_saved_by_class_name(self):
        self.click(7)
        chosen = self.selected_classes()
        self.feed(self.inputs.model, None)  # as while the learner refits
        glass = load("glass")
        turned = table(glass.X, 5 - glass.Y, classes=glass.domain.class_var.values[::-1])
        other = self.reopened()
        self.feed(other.Inputs.model, PerPairSFSLearner(selection="none")(turned))
        assert {str(row.get_class()) for row in self.result(other.Outputs.selected_data)} == chosen

    def test_send_automatically_can_be_off(self):
        before = self.selected_classes()
        self.widget.controls.auto_commit.click()
        self.click(9)
        assert self.selected_classes() == before
        self.widget.commit.now()
        assert self.selected_classes() == self.classes_of_rows(9)

    def test_a_click_sends_only_what_it_changes(self):
        pairs = self.result(self.outputs.pairs)
        self.click(4)
        assert self.result(self.outputs.pairs) is pairs

    def test_evaluation_results(self):
        assert self.result(self.outputs.mistakes) is None
        results = results_for("glass")
        self.feed(self.inputs.evaluation_results, results)
        assert "Per-Pair SFS OVO SVM on held-out rows" in self.panel.source.text()
        mixed_up = self.result(self.outputs.pairs).get_column("Mixed up").sum()
        assert mixed_up == np.sum(results.actual != results.predicted[1])
        mistakes, rows = map(self.result, (self.outputs.mistakes, self.outputs.selected_data))
        assert f"got {len(rows) - len(mistakes)} of {len(rows)} rows right" in self.detail()
        self.widget.sidebar.learner_box.setCurrentText("majority")
        assert "majority never predicts" in self.detail()
        self.feed(self.inputs.evaluation_results, results_for("iris"))
        assert "not for the target 'type'" in self.messages(self.widget)
        assert "model's own cross-validation" in self.panel.source.text()

    def test_every_sampling_of_test_and_score(self):
        tester, data = self.create_widget(OWTestAndScore), subjects()
        self.feed(self.inputs.model, PerPairSFSLearner(selection="none", n_jobs=1)(data))
        self.feed(tester.Inputs.learner, NaiveBayesLearner(), 0)
        self.feed(tester.Inputs.train_data, data[:72])
        self.feed(tester.Inputs.test_data, data[72:])
        for sampling, words in [
            (tester.KFold, "too high"),
            (tester.FeatureFold, "held-out"),
            (tester.ShuffleSplit, "summed over 10 repeats"),
            (tester.LeaveOneOut, "too high"),
            (tester.TestOnTrain, "own training rows"),
            (tester.TestOnTest, "held-out"),
        ]:
            tester.controls.resampling.buttons[sampling].click()
            results = self.result(tester.Outputs.evaluations_results)
            self.feed(self.inputs.evaluation_results, results)
            source = self.panel.source.text()
            assert words in source
            assert ("held-out" in source) == (words == "held-out")
            assert ("Data with Folds" in self.messages(self.widget)) == ("too high" in source)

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
        assert " against " in self.detail()
        assert self.panel.detail.no_rows.isVisible()
        assert not self.widget.sidebar.stability_button.isEnabled()
        self.feed(self.inputs.data, load("glass")[::2].to_sparse())
        assert self.panel.detail.rows.isVisible()
        assert self.selected_classes() == self.classes_of_rows(0)

    def test_a_pair_that_nothing_tells_apart_says_so_in_every_view(self):
        X = np.random.default_rng(0).normal(size=(40, 3))
        X = np.vstack([X, X + 1e-3, np.add(X, [6, 0, 0])])
        self.feed(self.inputs.model, PerPairSFSLearner(n_jobs=1)(table(X, np.arange(120) // 40)))
        assert self.detail().startswith("c0 vs c1")
        assert "No picks: no feature was found to tell them apart." in self.detail()
        assert "1 pair has no picks" in self.panel.how_few.text()
        self.widget.controls.image_holds.setCurrentText("The map")
        for view, words in ("features", "no picks"), ("classes", "no picks"), ("list", "none"):
            self.panel.choose_view(view)
            assert self.svg_words().replace("has no picks", "").count(words) == 1

    def test_a_model_of_format_1_says_what_it_lacks(self):
        self.feed(self.inputs.model, of_format_1())
        assert "optimistic" in self.panel.source.text()
        assert "▲" not in self.panel.legend.text() + repr(self.cells())
        assert "Connect the model's data" in self.detail()
        assert "did not look for features that could stand in" in self.detail()
        assert "all features" in "".join(self.panel.detail.curve.plot.keys)
        self.feed(self.inputs.data, load("glass"))
        assert "1st ▲" in repr(self.cells())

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
        assert {text for row in self.cells() for text in row} == {""}
        assert "set to use all features" in self.panel.how_few.text()
        self.feed(self.inputs.model, fitted("glass", selection="shared", subset_size="compact"))
        assert len({tuple(cell[:3] for cell in row) for row in self.cells()}) == 1
        self.feed(self.inputs.model, fitted("glass", fixed_features=("Fe",), floating=True))
        assert [row[0] for row in self.cells()] == ["■"] * 15
        for row in range(15):
            self.click(row)
            assert "Always kept: Fe." in self.detail()

    def test_stability(self):
        X, y, _ = planted(classes=3, noise=3)
        self.feed(self.inputs.model, PerPairSFSLearner(max_features=1)(table(X, y)))
        button = self.widget.sidebar.stability_button
        button.click()
        assert button.text() == "Stop checking"
        button.click()
        assert self.widget.task is self.widget.stability is None
        button.click()
        assert list(self.result(self.outputs.pairs).get_column("Stability")) == [1, 1, 1]
        assert all("1st ▲ 20/20" in row for row in self.cells())
        assert "picked in 16 of 20 resamples" in self.panel.legend.text()
        assert "Steady" in self.detail()
        often = self.result(self.outputs.feature_scores).get_column("Picked in resamples")
        np.testing.assert_allclose(often, [1 / 3] * 3 + [0] * 3)
        self.widget.create_report_html()
        assert ">Stability</th>" in self.widget.report_html

        other = self.reopened()
        self.feed(other.Inputs.model, None)  # as while the learner fits
        for rows, keywords, kept in (X, {}, True), (X + 1, {}, False), (X, {"cv": 3}, False):
            model = PerPairSFSLearner(max_features=1, **keywords)(table(rows, y))
            self.feed(other.Inputs.model, model)
            assert ("Stability" in self.result(other.Outputs.pairs).domain) == kept

        self.feed(self.inputs.data, table(X, y)[y < 2])
        assert "Steady" not in self.detail()
        button.click()
        self.finish(self.widget)
        assert "no rows of 'c2'" in self.messages(self.widget)

    def test_saved_images_hold_the_map_the_pair_or_both_as_vectors(self):
        self.feed(self.inputs.model, fitted("vowel", max_features=2))
        for writer in self.widget.graph_writers:
            writer.write(str(self.folder / f"map{writer.EXTENSIONS[0]}"), self.widget.scene)
        assert QImage(str(self.folder / "map.png")).height() > 6 * self.panel.view.height()
        pdf = (self.folder / "map.pdf").read_bytes()
        assert pdf.startswith(b"%PDF")
        assert b"/Subtype /Image" not in pdf
        for place, (pairs, panel) in enumerate([(56, True), (55, False), (1, True)]):
            self.widget.controls.image_holds.setCurrentIndex(place)
            words = self.svg_words()
            assert words.count(" vs ") == pairs
            assert ("more gain" in words) == (pairs > 1)
            assert (
                ("Search score" in words) == ("Recall" in words) == ("SVM fitted" in words) == panel
            )
            assert "held-out" in words

    def test_a_large_report_stays_within_what_oranges_window_shows(self):
        X, y = blobs(rows=24 * 40, features=40, classes=24)
        learner = PerPairSFSLearner.paper(max_features=1, cv=2, search_rows=10)
        self.feed(self.inputs.model, learner(table(X, y)))
        self.widget.controls.best_features.setValue(40)
        self.panel.view.selectAll()
        self.widget.create_report_html()
        html = self.widget.report_html
        assert len(quote(html)) < 10**6  # of 2 MB, for all widgets' items
        grid, panels = (self.svg_words(b64decode(s)) for s in re.findall('xml;base64,(.*?)"', html))
        assert f"The first {grid.count(' vs ')} of 276 rows" in grid
        assert f"And {276 - panels.count('Search score')} more" in html
        assert self.svg_words().count(" vs ") == 276 + 1

    def test_a_compacted_svg_is_the_same_picture(self):
        def drawn(svg):
            image = QImage(1100, 1100, QImage.Format_RGB32)
            image.fill(Qt.gray)
            with QPainter(image) as painter:
                # Not every Qt reads a list of fonts.
                plain = re.sub(rb"'(.*?)', sans-serif", rb"\1", svg)
                QSvgRenderer(QByteArray(plain)).render(painter)
            return image

        self.feed(self.inputs.model, of_format_1())  # its curve has dashes
        self.feed(self.inputs.data, load("glass"))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(export, "compacted", lambda svg: svg)
            whole = export.svg_of(self.widget.scene)
        small = export.compacted(whole)
        assert len(small) < 0.4 * len(whole)
        assert drawn(small).pixelColor(3, 3) == QColor("white")
        assert drawn(small) == drawn(whole)

    def test_the_report_has_the_pictures_and_the_methods(self):
        self.click(3, 0, Qt.ControlModifier)
        self.widget.create_report_html()
        html = self.widget.report_html
        grid, panels = (self.svg_words(b64decode(s)) for s in re.findall('xml;base64,(.*?)"', html))
        assert (grid.count(" vs "), panels.count("Search score")) == (15, 2)
        assert all(words in html for words in ("gamma = ", "5 folds", "Youngjoo Lee"))

    def test_few_classes_leave_their_room_to_the_plots(self):
        font = self.widget.font()
        font.setPixelSize(12)  # without a screen, Qt 5's is far larger than a desktop's
        self.widget.setFont(font)
        self.widget.resize(1200, 736)
        heights = []
        for name in ("glass", "iris"):
            self.feed(self.inputs.model, fitted(name))
            QTest.qWait(20)
            heights.append(self.panel.detail.rows.height())
            assert self.widget.height() == 736
            assert not self.panel.detail.tables.horizontalScrollBar().isVisible()
        assert heights[1] > 1.4 * heights[0]
        assert not self.panel.view.verticalScrollBar().isVisible()

    def test_plots_give_long_labels_as_tips(self):
        heart = Table("heart_disease")
        pain = heart.domain["chest pain"]
        long = type(pain)(
            "chest pain " * 9, values=[f"{v} {'and so on ' * 9}" for v in pain.values]
        )
        data = Table.from_numpy(Domain([long], heart.domain.class_var), heart.X[:, [2]], heart.Y)
        self.feed(self.inputs.model, PerPairSFSLearner(n_jobs=1)(data))
        axis = self.panel.detail.rows.plot.getAxis("bottom")
        assert "…" in axis.label.toPlainText()
        assert long.name in axis.toolTip()
        assert long.values[0] in axis.toolTip()

    def test_a_saved_image_shortens_no_name_of_ordinary_length(self):
        heart = Table("heart_disease")
        values = [f"{v} according to the physician" for v in heart.domain["chest pain"].values]
        pain = DiscreteVariable("chest pain at the first visit", values=values)
        classes = "no narrowing of any coronary artery", "narrowing of at least one artery"
        domain = Domain([pain], DiscreteVariable("class", values=classes))
        data = Table.from_numpy(domain, heart.X[:, [2]], heart.Y)
        self.feed(self.inputs.model, PerPairSFSLearner(n_jobs=1)(data))
        for view in self.panel.views:
            self.panel.choose_view(view)
            words = self.svg_words().replace("- ", "-")
            assert all(name in words for name in (*values, *classes))
            assert "…" not in words

    def test_names_stay_text(self):
        names, classes = (
            ["<b>x</b>", "a &amp; b", "굴절률", "long " * 60],
            ["<i>c</i>", "유리", "{0}"],
        )
        model = copy.copy(PerPairSFSLearner(selection="none")(table(*blobs(), names, classes)))
        self.feed(self.inputs.model, model)
        assert sorted(self.headers()) == sorted(names)
        assert all(
            escape(n) in tip
            for n, tip in zip(self.headers(), self.headers(role=Qt.ToolTipRole), strict=True)
        )
        self.click(self.headers(Qt.Vertical).index("<i>c</i> vs 유리"))
        assert "<i>c</i> vs 유리" in self.detail()
        assert "<i>c</i>" in self.panel.detail.tables.toPlainText()
        assert all(name in self.svg_words() for name in names[:3])
        self.widget.create_report_html()
        assert "<i>c</i>" not in self.widget.report_html
        assert escape("<i>c</i>") in self.widget.report_html

    def test_a_plot_parts_two_classes_of_like_colours(self):
        data = table(*blobs(classes=2))
        data.domain.class_var.attributes["colors"] = {"c0": "#50a050", "c1": "#58a848"}
        self.feed(self.inputs.model, PerPairSFSLearner(n_jobs=1)(data))
        first, second = self.panel.view.sheet.look.side_colours(self.widget.selected[0])
        assert first == QColor("#50a050")
        assert second in (BLUE, ORANGE)

    def test_it_follows_a_dark_theme(self):
        self.widget.setPalette(QPalette(QColor("#202020")))
        self.process_events()
        for part in (self.panel.view, self.panel.detail):
            average = part.grab().toImage().scaled(1, 1, transformMode=Qt.SmoothTransformation)
            assert average.pixelColor(0, 0).lightness() < 100
        scene = self.widget.scene
        assert scene.items()[0].defaultTextColor() == QColor("black")


@pytest.mark.parametrize("window", ["white", "#202020"])
@pytest.mark.parametrize("colour", ["yellow", "white", "black", "navy", "#ed462f"])
def test_class_colours_stand_out(window, colour):
    style = Style(QPalette(QColor(window)), application().font())
    assert abs(brightness(style.visible(QColor(colour))) - brightness(style.base)) > 0.35


def test_names_break_between_their_words():
    style = Style.on_paper(application().font())
    assert style.wrapped("leaf-spot  of_1e-05 -2", 0, 9) == ["leaf-", "spot", "of_1e-05", "-2"]
    assert style.wrapped("a b c", 0, 2) == ["a", "b c"]
    assert style.wrapped("leaf-spot size", 999, 3) == ["leaf-spot size"]


EXPORT = """
from scripts.headless import application, isolate
isolate(); app = application()
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QGraphicsScene
from orangecontrib.pairsvm.widgets.common.export import WRITERS
scene = QGraphicsScene()
scene.addText("\\uad74\\uc808\\ub960")
scene.addRect(280, 180, 20, 20, brush=QColor("red"))
for writer in WRITERS:
    writer.write("image" + writer.EXTENSIONS[0], scene)
"""


def test_images_are_whole_under_a_narrow_locale_on_a_dense_screen(tmp_path):
    narrow = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    environment = os.environ | narrow | {"QT_SCALE_FACTOR": "2", "PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, "-c", EXPORT], cwd=tmp_path, env=environment, check=True)
    assert "굴절률" in "".join(ElementTree.parse(tmp_path / "image.svg").getroot().itertext())
    image = QImage(str(tmp_path / "image.png"))
    assert image.pixelColor(image.width() - 66, image.height() - 66) == QColor("red")
    assert image.pixelColor(image.width() - 9, image.height() - 9) == QColor("white")
