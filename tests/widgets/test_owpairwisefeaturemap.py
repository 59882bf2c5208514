import copy
import os
import pickle
import re
import subprocess
import sys
import threading
from ast import literal_eval
from base64 import b64decode
from dataclasses import replace
from functools import cache
from html import escape
from unittest.mock import patch
from urllib.parse import quote
from xml.etree import ElementTree

import numpy as np
import pytest
from AnyQt.QtCore import QByteArray, QPoint, QSize, Qt
from AnyQt.QtGui import QColor, QImage, QPainter, QPalette, QTextDocumentFragment
from AnyQt.QtSvg import QSvgRenderer
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QGraphicsTextItem
from Orange.classification import CalibratedClassifier, MajorityLearner, NaiveBayesLearner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.evaluation import CrossValidation, CrossValidationFeature
from Orange.widgets.evaluate.owpredictions import OWPredictions
from Orange.widgets.evaluate.owtestandscore import OWTestAndScore
from Orange.widgets.visualize.owscatterplot import OWScatterPlot

from orangecontrib.pairsvm.assessment.results import read
from orangecontrib.pairsvm.core.ensemble import Ensemble
from orangecontrib.pairsvm.core.selection.stability import Stability
from orangecontrib.pairsvm.core.validation.figures import Stricter, Validation
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.panel import PanelLearner
from orangecontrib.pairsvm.widgets.common import images
from orangecontrib.pairsvm.widgets.common.style import Style, brightness
from orangecontrib.pairsvm.widgets.featuremap import on_paper
from orangecontrib.pairsvm.widgets.featuremap.pair_plots import side_colours
from orangecontrib.pairsvm.widgets.owpairwisefeaturemap import OWPairwiseFeatureMap
from scripts.headless import application, wait_until
from scripts.spectra import simulate
from tests.helpers import widget_case
from tests.helpers.data import ROOT, blobs, fitted, load, planted, table
from tests.helpers.maps import loaded, of_format_1, subjects, validated, validated_on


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
        self.feed(self.inputs.model, validated("glass"))
        self.widget.show()
        self.widget.resize(1260, 820)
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

    def headline(self):
        self.panel.headline.button.setChecked(True)
        return self.line()

    def line(self):
        return QTextDocumentFragment.fromHtml(self.panel.headline.text()).toPlainText()

    def feed(self, signal, value, *index):
        super().feed(signal, value, *index)
        self.finish(signal.widget)

    def detail(self):
        return self.panel.detail.words.toPlainText()

    def svg_words(self, svg=None):
        if svg is None:
            self.widget.graph_writers[1].write(str(self.folder / "map.svg"), self.widget.scene)
            svg = (self.folder / "map.svg").read_bytes()
        assert b"<image" not in svg
        return " ".join("".join(ElementTree.fromstring(svg).itertext()).split())

    def reported_pictures(self):
        sources = re.findall('xml;base64,(.*?)"', self.widget.report_html)
        return [self.svg_words(b64decode(source)) for source in sources]

    def reopened(self):
        stored = literal_eval(repr(self.widget.settingsHandler.pack_data(self.widget)))
        return self.create_widget(OWPairwiseFeatureMap, stored_settings=stored)

    def test_steady_unsure_and_doubtful_picks_look_different(self):
        shape, looks = self.widget.summary.weight.shape, set()
        for times in (20, 11, 3):
            self.widget.stability = Stability(*np.full((2, *shape), times / 20))
            self.widget.rescore()
            self.click(5)
            row = next(row for row, cells in enumerate(self.cells()) if cells[0].startswith("1st"))
            view = self.panel.view
            cell = view.viewport().grab(view.visualRect(view.model().index(row, 0))).toImage()
            looks.add(tuple(cell.pixel(x, y) for x in range(8) for y in range(4)))  # no text there
        assert len(looks) == 3

    def test_it_opens_on_the_hardest_pair(self):
        pairs = self.result(self.outputs.pairs)
        assert len(pairs) == 15
        assert np.diff(pairs.get_column("Separation")).min() >= 0
        hardest = str(pairs[0]["Class A"]), str(pairs[0]["Class B"])
        assert self.selected_classes() == set(hardest) == self.classes_of_rows(0)
        assert self.detail().startswith(" vs ".join(hardest))
        validation = validated("glass").validation
        assert pairs[0]["Separation"] == validation.separation[hardest].value
        assert self.headline().startswith(f"Accuracy {validation.accuracy.value:.0%} (95% interval")
        assert (
            f"Weakest class: “{min(validation.recall, key=validation.recall.get)}”,"
            in self.headline()
        )
        features = [variable.name for variable in self.result(self.outputs.features)]
        picks = validated("glass").picks[hardest]
        assert tuple(features[: len(picks)]) == picks
        assert set(features[2:]) <= set(validated("glass").subsets[hardest]) <= set(features)
        reduced = self.result(self.outputs.reduced_data)
        needed = set().union(*validated("glass").subsets.values())
        assert {variable.name for variable in reduced.domain.attributes} == needed
        assert re.search(
            f"needs ({len(needed)} of|all) 9 features.* Feature Panel", self.headline()
        )
        annotated = self.result(self.outputs.annotated_data)
        assert len(annotated) == 214
        assert annotated.get_column("Selected").sum() == pairs[0]["Rows"]

    def test_cells_show_the_order_of_picking_and_which_way(self):
        subsets = validated("glass").subsets
        glass, classes = load("glass"), validated("glass").class_names
        arrows = 0
        for title, row in zip(self.headers(Qt.Vertical), self.cells(), strict=True):
            key = tuple(title.split(" vs "))
            for name in validated("glass").picks[key][:1]:
                cell, values = row[self.headers().index(name)], glass.get_column(name)
                first, second = (values[classes.index(each) == glass.Y] for each in key)
                is_higher = np.sign(first[:, None] - second).mean() > 0
                assert cell in ("1st", "1st ▲" if is_higher else "1st ▼")
                arrows += cell != "1st"
        assert arrows > 7
        for row in self.result(self.outputs.feature_scores):
            assert row["Pairs using"] == sum(
                str(row["Feature"]) in subset for subset in subsets.values()
            )

    def column(self, title):
        grid = self.panel.view.grid
        (column,) = (each for each in (*grid.heads, *grid.columns) if each.title == title)
        return {pair.names: column.text(pair) for pair in grid.rows}

    def test_picks_stand_beside_their_own_score_whatever_scores_the_model(self):
        model = validated("glass")
        alone = {k: v.value for k, v in model.validation.picks_separation.items() if model.picks[k]}
        for results in (None, results_for("glass")):
            self.feed(self.inputs.evaluation_results, results)
            for view in ("list", "features"):
                self.panel.choose_view(view)
                shown = self.column("Picks alone")
                assert {k: float(shown[k][:4]) for k in alone} == pytest.approx(alone, abs=0.01)
                for key, text in self.column("Whole model").items():
                    whole = model.validation.separation[key].value
                    assert float(text[:4]) == pytest.approx(whole, abs=0.01)
            pairs = self.result(self.outputs.pairs)
            rows = {(str(row["Class A"]), str(row["Class B"])): row for row in pairs}
            assert {key: rows[key]["Picks alone"].value for key in alone} == alone
            pair = next(pair for pair in self.panel.view.grid.rows if pair.picks)
            assert re.search(
                f"picks alone[a-z ]*{shown[pair.names][:4]}", self.panel.view.grid.pair_tip(pair)
            )
            assert ("Own test" in self.svg_words()) == (results is not None)
        for key, row in rows.items():
            assert row["Separation in the picks' test"] == model.validation.separation[key].value
            tested = float(self.column("In results")[key][:4])
            assert tested == pytest.approx(row["Separation"].value, abs=0.01)
        self.panel.choose_view("classes")
        assert ":" not in "".join(text or "" for row in self.cells() for text in row)

    def test_picks_without_a_score_are_called_untested(self):
        model = loaded(validated("iris"))
        model.validation = replace(model.validation, picks_aucs=None)
        self.feed(self.inputs.model, model)
        assert set(self.column("Picks alone").values()) == {"untested"}
        assert "picks alone not tested" in self.svg_words()

    def test_a_stricter_test_leads_and_the_picks_score_is_doubted(self):
        model = loaded(validated("iris"))
        own = model.validation
        worse = replace(own, actual=np.random.default_rng(0).permutation(own.actual))
        model.validation = replace(own, stricter_tests=(Stricter("batch", "site", worse),))
        self.feed(self.inputs.model, model)
        assert self.line().startswith(f"Accuracy {worse.accuracy.value:.0%}")
        assert "⚠" in self.panel.headline.button.text()
        for key, text in self.column("Stricter test").items():
            assert float(text[:4]) == pytest.approx(worse.separation[key].value, abs=0.01)
        assert all(text.startswith("(") for text in self.column("Picks alone").values())
        assert "for a new 'site'" in self.svg_words()

    def test_unpicked_features_have_bars_without_details(self):
        grid, model = self.panel.view.grid, validated("glass")
        barred = {
            (pair.names, column.title)
            for pair in grid.rows
            for column in grid.columns
            if column.cell(pair).paint or column.text(pair) == "≈"
        }
        assert (
            barred
            >= {
                (key, name)
                for key, used in model.subsets.items()
                for name in {*used} - {*model.picks[key]}
            }
            != set()
        )

    def test_two_classes_get_a_ranked_chart(self):
        X = np.random.default_rng(0).normal(size=(200, 5))
        X[100:, 3] += 3
        self.panel.choose_view("list")
        self.feed(self.inputs.model, model := validated_on(table(X, np.arange(200) // 100)))
        assert self.cells()[0][:2] == ["x3", "1st ▼"]
        assert {row[0] for row in self.cells()} >= set(model.subsets["c0", "c1"])
        assert not self.panel.tabs.tabBar().isVisible()
        self.widget.controls.image_holds.setCurrentText("The map")
        assert "picks alone 0.9" in self.svg_words()
        self.click(0, 0, Qt.ControlModifier)
        assert self.selected_classes() == {"c0", "c1"}

    def test_fifteen_classes_fit_a_laptop_and_a_page(self):
        data = table(*blobs(rows=15 * 12, features=20, classes=15))
        self.feed(self.inputs.model, validated_on(data, max_features=2))
        self.widget.resize(1256, 670)  # as it opens on a screen of 1366 by 768
        QTest.qWait(20)
        view, line = self.panel.view, self.panel.view.look.line_height
        assert self.widget.height() == 670
        assert "\n" not in self.line()
        assert view.viewport().height() >= 15 * view.grid.row_height
        image = images.image_of(self.widget.scene).size() / images.DENSITY
        millimetres = min(190 / image.width(), 277 / image.height())
        assert line * millimetres > 2.8  # a line of 7-point type
        assert "of 105 rows" in self.svg_words()

    def test_copies_in_test_and_score_get_folds_and_no_winner(self):
        X, y = blobs(rows=60, shift=0.7)
        data = table(np.vstack([X] * 3), np.tile(y, 3))
        learners = [MajorityLearner(), PerPairSFSLearner(selection="none", n_jobs=1)]
        self.feed(self.inputs.model, learners[1](data))
        folded = learners[1].settled(data).with_folds()
        by_fold = CrossValidationFeature(feature=folded.domain.metas[-1], store_data=True)
        for results, is_fair in [
            (CrossValidation(k=3, store_data=True)(data, learners), False),
            (by_fold(folded, learners), True),
        ]:
            results.learner_names = [learner.name for learner in learners]
            self.feed(self.inputs.evaluation_results, results)
            assert ("Data with Folds" in self.messages(self.widget)) != is_fair
            assert self.widget.sidebar.rival_box.isVisible() == is_fair
            assert ("Lead" in self.result(self.outputs.pairs).domain) == is_fair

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
            assert self.panel.view.model().row_at(row.row()).title == "tableware vs headlamp"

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
            assert set(self.cells()[row.row()][0].split(" vs ")) == before

    def test_the_list_stays_sorted_when_it_is_laid_out_anew_and_on_paper(self):
        self.panel.choose_view("list")
        self.panel.view.sortByColumn(1, Qt.DescendingOrder)
        titles = [row[0] for row in self.cells()]
        assert titles != [pair.title for pair in self.widget.summary.hardest_first]
        self.panel.choose_view("features")
        self.panel.choose_view("list")
        self.widget.resize(1000, 700)
        self.process_events()
        assert [row[0] for row in self.cells()] == titles
        counts = [row[1] for row in self.cells()]
        assert re.search(".*".join(f" {count} " for count in counts), self.svg_words())

    def test_the_triangle_shows_picks_then_scores_then_colour(self):
        self.panel.choose_view("classes")
        view = self.panel.view
        shown = [
            view.grid_for(QSize(w, 400), Style.on_paper(view.font())) for w in (1200, 480, 200)
        ]
        assert [grid.shows for grid in shown] == ["picks", "scores", "colour"]
        score = validated("glass").validation.separation["building float", "vehicle float"].value
        first = validated("glass").picks["building float", "vehicle float"][0]
        alone = validated("glass").validation.picks_separation["building float", "vehicle float"]
        assert f": {alone.value:.2f}" in shown[0].columns[0].text(2)
        assert shown[0].columns[0].text(2).startswith(f"{score:.2f}\n{first}")
        assert [grid.columns[0].text(2) for grid in shown[1:]] == [f"{score:.2f}", ""]

    def test_details_are_behind_one_switch(self):
        detail, model = self.panel.detail, validated("glass")
        assert set(self.headers()) == set().union(*model.subsets.values())
        assert detail.curve.isVisible()
        assert "Recall" not in self.detail()
        self.widget.controls.details.click()
        assert "Recall" in self.detail()
        assert self.reopened().details

    def test_a_narrow_window_keeps_every_pick_and_the_legend_in_sight(self):
        data = table(*planted(classes=6, rows=15, noise=0)[:2])
        self.feed(self.inputs.model, model := validated_on(data, max_features=1))
        self.widget.resize(660, 560)
        QTest.qWait(20)
        assert self.headers()[-1] == "Other features"
        for title, row in zip(self.headers(Qt.Vertical), self.cells(), strict=True):
            picks = model.picks[tuple(title.split(" vs "))]
            assert len(re.findall(r"\d(?:st|nd|rd|th)", " ".join(row))) == len(picks)
        assert "Separation" in self.panel.legend.text()
        assert self.panel.legend.sizeHint().width() <= self.panel.legend.width()

    def test_narrowing(self):
        everything = self.headers()
        self.widget.controls.best_features.setValue(3)
        assert self.headers() == [*everything[:3], "Other features"]
        assert f" {everything[3]}" in "".join(row[-1] for row in self.cells())
        QTest.keyClicks(self.widget.sidebar.search_box, "mG")
        assert self.headers() == ["Mg", "Other features"]
        self.widget.sidebar.class_box.setCurrentText("headlamp")
        assert ["headlamp" in title for title in self.headers(Qt.Vertical)] == [True] * 5
        QTest.keyClicks(self.widget.sidebar.search_box, "?")
        assert self.headers() == ["Other features"]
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
        assert "for Per-Pair SFS OVO SVM in Evaluation Results, on 214 held-out" in self.headline()
        mixed_up = self.result(self.outputs.pairs).get_column("Mixed up").sum()
        assert mixed_up == np.sum(results.actual != results.predicted[1])
        mistakes, rows = map(self.result, (self.outputs.mistakes, self.outputs.selected_data))
        accuracy = self.result(self.outputs.pairs)[0]["Accuracy"].value
        assert accuracy == pytest.approx(1 - len(mistakes) / len(rows))
        titles = self.headers(Qt.Vertical)
        pair = self.result(self.outputs.pairs)[titles.index("vehicle float vs container")]
        assert pair["Mixed up"] == 0
        assert pair["Separation"] > 0.97
        pairs = self.result(self.outputs.pairs)
        assert np.nanmin(pairs.get_column("Lead")) > 0
        assert "yes" in pairs.get_column("Lead is clear")
        assert "Lead over majority" in self.svg_words()
        assert self.widget.sidebar.rival_box.isVisible()
        self.feed(self.inputs.evaluation_results, results_for("iris"))
        assert "not for the target 'type'" in self.messages(self.widget)
        assert "in cross-validation on 214 rows" in self.headline()

    def test_the_rival_is_the_most_accurate_that_worked_until_one_is_chosen(self):
        learners = [MajorityLearner(), MajorityLearner(), NaiveBayesLearner(), NaiveBayesLearner()]
        results = CrossValidation(k=3, store_data=True)(load("glass"), learners)
        results.learner_names = ["weak", "broken", self.widget.model.name, "strong"]
        results.predicted[1], results.failed[1] = results.actual, ValueError()
        self.feed(self.inputs.evaluation_results, results)
        assert self.widget.sidebar.rival_box.currentText() == "strong"
        assert "Lead over strong" in self.detail()
        assert self.reopened().compare_with == ""
        self.widget.sidebar.rival_box.setCurrentText("weak")
        other = self.reopened()
        self.feed(other.Inputs.model, validated("glass"))
        self.feed(other.Inputs.evaluation_results, results)
        assert other.summary.rival.name == "weak"

    def test_nothing_to_compare(self):
        others = copy.copy(results_for("glass"))
        others.learner_names = ["majority", "another"]
        self.feed(self.inputs.evaluation_results, others)
        assert "no learner named" in self.messages(self.widget)
        assert "in cross-validation on 214 rows" in self.headline()
        assert not self.widget.sidebar.rival_box.isVisible()
        assert "Lead" not in self.result(self.outputs.pairs).domain

    def test_a_saved_choice_of_scores_becomes_the_rival(self):
        stored = {"__version__": 2, "learner": "kNN"}
        assert (
            self.create_widget(OWPairwiseFeatureMap, stored_settings=stored).compare_with == "kNN"
        )

    def test_suspect_labels(self):
        data = load("iris").copy()
        with data.unlocked():
            data.Y[0] = 2
        self.feed(self.inputs.model, PerPairSFSLearner(selection="none", n_jobs=1)(data))
        self.process_events(lambda: self.widget.suspects is not None, timeout=60_000)
        assert data.ids[0] in self.result(self.outputs.suspect_labels).ids
        assert "flatters" in self.headline()
        self.feed(self.inputs.model, None)
        assert self.result(self.outputs.suspect_labels) is None

    def test_every_sampling_of_test_and_score(self):
        tester, data = self.create_widget(OWTestAndScore), subjects()
        self.feed(self.inputs.model, PerPairSFSLearner(selection="none", n_jobs=1)(data))
        namesake = NaiveBayesLearner()  # quick, and taken for ours
        namesake.name = self.widget.model.name
        self.feed(tester.Inputs.learner, namesake, 0)
        self.feed(tester.Inputs.train_data, data[:72])
        self.feed(tester.Inputs.test_data, data[72:])
        for sampling, words in [
            (tester.KFold, "too high"),
            (tester.FeatureFold, "held-out"),
            (tester.ShuffleSplit, "too high"),
            (tester.LeaveOneOut, "too high"),
            (tester.TestOnTrain, "learnt from 72 of these rows"),
            (tester.TestOnTest, "held-out"),
        ]:
            tester.controls.resampling.buttons[sampling].click()
            results = self.result(tester.Outputs.evaluations_results)
            self.feed(self.inputs.evaluation_results, results)
            source = self.headline()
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
        assert "which the model needs" in self.messages(self.widget)
        assert self.result(self.outputs.selected_data) is None
        self.feed(self.inputs.model, MajorityLearner()(glass))
        assert self.messages(self.widget).startswith("This model has no pairs")
        assert self.result(self.outputs.pairs) is self.result(self.outputs.features) is None
        assert self.widget.scene is None

    def test_a_loaded_model_shows_rows_once_it_gets_data(self):
        cells = self.cells()
        self.feed(self.inputs.model, pickle.loads(pickle.dumps(validated("glass"))))
        assert self.cells() == cells
        assert " against " in self.detail()
        assert self.panel.detail.no_rows.isVisible()
        assert not self.widget.sidebar.stability_button.isEnabled()
        self.feed(self.inputs.data, load("glass")[::2].to_sparse())
        assert self.panel.detail.plot.isVisible()
        assert self.selected_classes() == self.classes_of_rows(0)

    def test_a_pair_that_nothing_tells_apart_says_so_in_every_view(self):
        X = np.random.default_rng(0).normal(size=(40, 3))
        X = np.vstack([X, X + 1e-3, np.add(X, [6, 0, 0])])
        self.feed(self.inputs.model, PerPairSFSLearner(n_jobs=1)(table(X, np.arange(120) // 40)))
        assert self.detail().startswith("c0 vs c1")
        assert "Nothing counts as a pick" in self.detail()
        assert re.search(r"Merging the two .* of about (9\d|100)%", self.detail())
        self.widget.controls.image_holds.setCurrentText("The map")
        for view, words in ("features", "reads"), ("classes", "reads"), ("list", "none"):
            self.panel.choose_view(view)
            assert self.svg_words().count(words) == 1

    def test_a_second_cohort_is_scored_above_the_validation(self):
        glass, model = load("glass"), loaded(validated("glass"))
        cohort = Table.from_numpy(glass.domain, glass.X + np.eye(9)[3] * 2, glass.Y)[::3]
        self.feed(self.inputs.model, model)
        self.feed(self.inputs.data, cohort)
        right, promised = np.mean(model(cohort) == cohort.Y), model.validation.accuracy.value
        facts = f"differ.*'Al'.*72 new rows.*{right:.0%}.*expected {promised:.0%}.*Accuracy"
        assert re.search(facts, self.headline(), re.DOTALL)
        self.widget.create_report_html()
        assert "differ from the training rows" in self.widget.report_html
        self.feed(self.inputs.data, glass)
        assert self.headline().startswith("Accuracy")

    def test_new_rows_are_predicted_in_the_background_until_others_come(self):
        glass, threads, go, real = load("glass"), [], threading.Event(), Ensemble.answer
        X = glass.X + 1e-3
        X[::2, 2] = np.nan
        new = Table.from_numpy(glass.domain, np.tile(X, (10, 1)), np.tile(glass.Y, 10))

        def held(ensemble, rows):
            threads.append(threading.current_thread())
            assert threads[-1] is not threading.main_thread()
            go.wait()
            return real(ensemble, rows)

        with patch.object(Ensemble, "answer", held):
            try:
                self.send_signal(self.inputs.data, new)
                wait_until(lambda: threads and self.widget.statusMessage() == "Predicting")
                assert self.widget.processingState and "new rows" not in self.headline()
                self.click(1)
                assert self.get_output(self.outputs.selected_data)
                self.send_signal(self.inputs.data, new[:50])
            finally:
                go.set()
            self.finish(self.widget)
        assert "On 50 new rows" in self.headline()
        assert len(threads) == 2  # the first table's other batches were dropped

    def test_pairs_are_scored_in_the_background(self):
        model, results = loaded(validated("glass")), results_for("glass")
        threads, real = set(), Validation._measure

        def noted(*arguments):
            threads.add(threading.current_thread())
            return real(*arguments)

        with patch.object(Validation, "_measure", noted):
            self.feed(self.inputs.model, model)
            self.feed(self.inputs.evaluation_results, results)
        assert self.widget.summary.evaluation and self.widget.summary.rival
        assert threads and threading.main_thread() not in threads

    def test_new_rows_are_scored_though_a_check_starts_and_stops_meanwhile(self):
        glass = load("glass")
        new = Table.from_numpy(glass.domain, glass.X + 1e-3, glass.Y)
        self.send_signal(self.inputs.data, new[::3])
        for text in "Check stability", "Stop checking":
            assert self.widget.sidebar.stability_button.text() == text
            self.widget.sidebar.stability_button.click()
        self.finish(self.widget)
        assert "On 72 new rows" in self.headline() and self.widget.stability is None

    def test_a_loaded_model_knows_its_training_rows_in_predictions(self):
        model, predictions = loaded(validated("glass")), self.create_widget(OWPredictions)
        self.send_signal(predictions.Inputs.data, load("glass")[::2], widget=predictions)
        self.send_signal(predictions.Inputs.predictors, model, 1, widget=predictions)
        results = self.get_output(predictions.Outputs.evaluation_results, widget=predictions)
        self.feed(self.inputs.model, model)
        self.feed(self.inputs.evaluation_results, results)
        assert "learnt from 107 of these rows" in self.headline()

    def predictions_of(self, data, *models):
        predictions = self.create_widget(OWPredictions)
        self.feed(predictions.Inputs.data, data)
        for key, model in enumerate(models):
            self.feed(predictions.Inputs.predictors, model, key)
        return self.result(predictions.Outputs.evaluation_results)

    def test_one_test_row_that_equals_a_training_row_is_left_out(self):
        X, y = blobs(rows=300)
        model = PerPairSFSLearner(selection="none", n_jobs=1)(table(X[:98], y[:98]))
        self.feed(self.inputs.model, model)
        self.feed(self.inputs.evaluation_results, self.predictions_of(table(X[97:], y[97:]), model))
        assert "on 202 held-out rows" in self.headline()
        assert "optimistic" not in self.headline()
        assert "leave out 1 tested row " in self.messages(self.widget)

    def test_predictions_with_unusable_models_before_ours(self):
        X, y = blobs(rows=200)
        train, test = table(X[:100], y[:100]), table(X[100:], y[100:])
        learner = PerPairSFSLearner(selection="none", n_jobs=1)
        model, other_columns = learner(train), learner(table(X, y, names=list("pqrs")))
        models = MajorityLearner()(load("iris")), other_columns, learner(test), model
        self.feed(self.inputs.model, model)
        self.feed(self.inputs.evaluation_results, self.predictions_of(test, *models))
        assert "(2) in Evaluation Results, on 100 held-out rows" in self.headline()
        accuracy = self.widget.summary.validation.accuracy.value
        assert accuracy == pytest.approx(np.mean(model(test.X) == test.Y))

    def test_an_answer_that_the_test_file_lacks_stays_wrong(self):
        X, y = blobs(rows=400, shift=0.7)
        model = PerPairSFSLearner(selection="none", n_jobs=1)(table(X[:150], y[:150]))
        rows = 150 + np.flatnonzero(y[150:] < 2)
        results = self.predictions_of(table(X[rows], y[rows], classes=("c0", "c1")), model)
        self.feed(self.inputs.model, model)
        self.feed(self.inputs.evaluation_results, results)
        truly = np.mean(model(X[rows]) == y[rows])
        assert np.mean(results.predicted[0] == y[rows]) > truly + 0.05
        assert self.widget.summary.validation.accuracy.value == pytest.approx(truly)
        assert read(results)[0].validation.accuracy.value == pytest.approx(truly)

    def test_two_of_our_learners_with_one_name(self):
        tester, data = self.create_widget(OWTestAndScore), table(*blobs(rows=120))
        learners = [PerPairSFSLearner.paper(max_features=most, n_jobs=1) for most in (1, 3)]
        self.feed(self.inputs.model, model := learners[1].validated(data[:80]))
        tester.controls.resampling.buttons[tester.TestOnTest].click()
        for key, learner in enumerate(learners):
            self.feed(tester.Inputs.learner, learner, key)
        self.feed(tester.Inputs.train_data, data[:80])
        self.feed(tester.Inputs.test_data, data[80:])
        self.feed(self.inputs.evaluation_results, self.result(tester.Outputs.evaluations_results))
        assert f"{model.name} (2) in Evaluation Results" in self.headline()
        assert not self.widget.sidebar.own_box.isVisible()

        tester.controls.resampling.buttons[tester.KFold].click()  # which keeps no models
        results = self.result(tester.Outputs.evaluations_results)
        self.feed(self.inputs.evaluation_results, results)
        assert "2 learners named" in self.messages(self.widget)
        assert "in cross-validation on 80 rows" in self.headline()
        self.widget.sidebar.own_box.setCurrentText(f"{model.name} (2)")
        assert "named" not in self.messages(self.widget)
        accuracy = self.widget.summary.validation.accuracy.value
        assert accuracy == pytest.approx(np.mean(results.predicted[1] == results.actual))
        assert self.widget.summary.rival.name == model.name
        assert self.reopened().own_learner == f"{model.name} (2)"

    def test_a_model_of_format_1_says_what_it_lacks(self):
        self.widget.controls.details.click()
        self.feed(self.inputs.model, of_format_1())
        assert "without a test" in self.headline()
        assert "optimistic" in self.detail()
        assert not re.search("Separation|\N{EN DASH}", self.headline() + self.detail())
        assert "▲" not in self.panel.legend.text() + repr(self.cells())
        assert "Connect the model's data" in self.detail()
        assert "did not look for features" in self.detail()
        assert "whole model" in "".join(self.panel.detail.curve.plot.keys)
        self.feed(self.inputs.data, load("glass"))
        assert "1st ▲" in repr(self.cells())
        assert "without a test" in self.headline()

    def test_a_model_without_a_validation_gets_one_in_the_background(self):
        expected = sorted(each.value for each in validated("iris").validation.separation.values())
        self.send_signal(self.inputs.model, fitted("iris"), widget=self.widget)
        assert list(self.result(self.outputs.pairs).get_column("Separation")) == expected
        assert fitted("iris").validation is None
        self.feed(self.inputs.model, loaded(fitted("iris")))
        self.feed(self.inputs.data, load("iris"))
        assert "again in Per-Pair SFS OVO SVM" in self.headline()
        assert np.isnan(self.result(self.outputs.pairs).get_column("95% from")).all()
        self.feed(self.inputs.model, loaded(PanelLearner(max_features=1)(load("iris"))))
        assert "again in Feature Panel" in self.headline()

    def test_a_model_of_two_rows_cannot_be_tested(self):
        self.feed(self.inputs.model, validated_on(load("iris")[[0, 50]]))
        assert "too few rows to test" in self.headline()

    def test_a_calibrated_model_is_said_to_be_tested_before_calibration(self):
        model = CalibratedClassifier(validated("iris"), None)
        self.feed(self.inputs.model, model)
        assert "on 150 rows, before calibration" in self.headline()

    def test_one_feature_is_two_histograms_on_one_axis(self):
        iris = load("iris")
        self.feed(self.inputs.model, validated_on(iris[50:], max_features=1))
        plot, name = self.panel.detail.plot.plot, self.cells()[0][0]
        assert plot.getAxis("bottom").title == name
        lines = [curve.getData() for curve in plot.curves[1::2]]
        for (x, y), values in zip(lines, iris[50:].get_column(name).reshape(2, 50), strict=True):
            np.testing.assert_allclose(y[1:-1:2], 2 * np.histogram(values, x[::2])[0])
            assert y[1:-1:2].sum() == pytest.approx(100)
        assert np.minimum(lines[0][1], lines[1][1]).any()

    def test_a_report_turns_a_picture_that_is_too_large_into_pixels(self):
        with patch.object(on_paper, "PICTURE_SIZE", 100):
            self.widget.create_report_html()
        assert re.findall("data:image/(.*?);", self.widget.report_html) == ["png", "png"]

    def test_a_report_draws_no_pair_that_it_has_no_room_for(self):
        self.panel.view.selectAll()
        with (
            patch.object(on_paper, "PICTURE_SIZE", 100),
            patch.object(on_paper, "curve_plot", wraps=on_paper.curve_plot) as drawing,
        ):
            self.widget.create_report_html()
        assert drawing.call_count == 1
        assert "And 5 more" in self.widget.report_html  # ten are told of in words

    def test_renamed_columns_work_as_in_predictions(self):
        glass, detail = load("glass"), self.detail()
        lower = [variable.copy(name=variable.name.lower()) for variable in glass.domain.attributes]
        data = Table.from_numpy(Domain(lower, glass.domain.class_var), glass.X, glass.Y)
        self.feed(self.inputs.data, data)
        assert (self.messages(self.widget), self.detail()) == ("", detail)
        rows = self.result(self.outputs.selected_data)
        assert all(each in rows.domain for each in (*lower, *self.result(self.outputs.features)))
        np.testing.assert_array_equal(self.result(self.outputs.reduced_data).X, glass.X)

    def test_a_large_sql_table_is_refused_as_in_oranges_widgets(self):
        large = load("glass")
        large.approx_len = lambda: 10**8
        with patch("Orange.widgets.utils.sql.SqlTable", Table):
            self.feed(self.inputs.data, large)
        assert "Download (and sample if necessary)" in self.messages(self.widget)

    def test_a_feature_that_was_left_out_on_a_guess_is_named(self):
        model = loaded(validated("iris"))
        model.left_out = "cow_id"
        self.feed(self.inputs.model, model)
        assert "'cow_id' is not used as a feature" in self.messages(self.widget)

    def test_a_spectrum_is_drawn_along_its_axis_and_zooms(self):
        assert not self.panel.detail.kinds.isVisible()
        data = simulate()
        self.feed(self.inputs.model, validated_on(data))
        self.click(self.headers(Qt.Vertical).index("plain vs fatty"))
        plots = [self.panel.detail.plot.plot.getItem(row, 0) for row in range(3)]
        places, difference = plots[1].curves[1].getData()
        expected = data.X[data.Y == 0].mean(axis=0) - data.X[data.Y == 1].mean(axis=0)
        np.testing.assert_allclose(difference, expected[::-1])
        assert places[difference.argmin()] == 1740
        plots[0].vb.scaleBy(x=0.1)
        assert [np.ptp(plot.viewRange()[0]) for plot in plots] == pytest.approx([90] * 3, abs=2)
        assert "Difference" in self.svg_words()
        self.panel.detail.kinds.setCurrentIndex(1)
        assert "The value at 17" in self.svg_words()
        self.panel.detail.kinds.setCurrentIndex(0)
        self.feed(self.inputs.model, loaded(self.widget.model))
        kept = self.panel.detail.plot.plot.getItem(1, 0).curves[1].getData()[1]
        assert np.nanmin(kept) == pytest.approx(difference.min())

    def test_scatter_plot_shows_a_subset_of_one(self):
        self.feed(self.inputs.model, fitted("car", max_features=1))
        plot, features = self.create_widget(OWScatterPlot), self.result(self.outputs.features)
        self.feed(plot.Inputs.data, self.result(self.outputs.selected_data))
        self.feed(plot.Inputs.features, features)
        assert [plot.attr_x, plot.attr_y] == features
        assert features[1].name == "Acceptability"

    def test_other_models(self):
        self.feed(self.inputs.evaluation_results, results_for("glass"))  # spares validating each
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
        assert "set to use all features" in self.detail()
        self.feed(self.inputs.model, fitted("glass", selection="shared", subset_size="compact"))
        assert len({tuple(cell[:3] for cell in row) for row in self.cells()}) == 1
        self.feed(self.inputs.model, fitted("glass", fixed_features=("Fe",), floating=True))
        assert [row[0] for row in self.cells()] == ["kept"] * 15

    def test_stability(self):
        X, y, _ = planted(classes=3, noise=3)
        self.feed(self.inputs.model, validated_on(table(X, y), max_features=1))
        button = self.widget.sidebar.stability_button
        button.click()
        assert button.text() == "Stop checking"
        button.click()
        assert self.widget.task is self.widget.stability is None
        button.click()
        assert list(self.result(self.outputs.pairs).get_column("Stability")) == [1, 1, 1]
        assert all("1st ▲ 20/20" in row for row in self.cells())
        assert "came back" in self.panel.legend.text()
        assert "Steady" in self.detail()
        often = self.result(self.outputs.feature_scores).get_column("Picked in resamples")
        np.testing.assert_allclose(often, [1 / 3] * 3 + [0] * 3)
        self.widget.create_report_html()
        assert ">Stability</span></th>" in self.widget.report_html

        other = self.reopened()
        self.feed(other.Inputs.model, None)  # as while the learner fits
        for rows, keywords, kept in (X, {}, True), (X + 1, {}, False), (X, {"cv": 3}, False):
            model = PerPairSFSLearner(max_features=1, **keywords)(table(rows, y))
            self.feed(other.Inputs.model, model)
            assert ("Stability" in self.result(other.Outputs.pairs).domain) == kept

        old = self.widget.settingsHandler.pack_data(self.widget) | {"__version__": 1}
        del old["saved_stability"]["families"]
        other = self.create_widget(OWPairwiseFeatureMap, stored_settings=old)
        self.feed(other.Inputs.model, self.widget.model)
        assert list(self.result(other.Outputs.pairs).get_column("Stability")) == [1, 1, 1]

        self.feed(self.inputs.data, table(X, y)[y < 2])
        assert "Steady" not in self.detail()
        button.click()
        self.finish(self.widget)
        assert "no rows of 'c2'" in self.messages(self.widget)

    def test_saved_images_hold_the_map_the_pair_or_both_as_vectors(self):
        for writer in self.widget.graph_writers:
            writer.write(str(self.folder / f"map{writer.EXTENSIONS[0]}"), self.widget.scene)
        assert QImage(str(self.folder / "map.png")).height() > 3 * 15 * self.panel.view.rowHeight(0)
        pdf = (self.folder / "map.pdf").read_bytes()
        assert pdf.startswith(b"%PDF")
        assert b"/Subtype /Image" not in pdf
        for place, (pairs, panel) in enumerate([(16, True), (15, False), (1, True)]):
            self.widget.controls.image_holds.setCurrentIndex(place)
            words = self.svg_words()
            assert words.count(" vs ") == pairs
            assert ("perfect" in words) == (pairs > 1)
            assert ("Recall" in words) == panel
            assert not re.search(r"Picked|cross-validation| is ", words)

    def test_a_large_report_stays_within_what_oranges_window_shows(self):
        X, y = blobs(rows=24 * 40, features=40, classes=24)
        learner = PerPairSFSLearner.paper(max_features=1, cv=2, search_rows=10)
        model = learner(table(X, y))
        model.learner = None  # spares validating it
        self.feed(self.inputs.model, model)
        self.widget.controls.best_features.setValue(40)
        self.panel.view.selectAll()
        self.widget.create_report_html()
        html = self.widget.report_html
        assert len(quote(html)) < 10**6  # of 2 MB, for all widgets' items
        grid, *panels = self.reported_pictures()
        assert f"The first {grid.count(' vs ')} of 276 rows" in grid
        assert 1 <= len(panels) <= 3 and "And 266 more" in html
        self.widget.controls.image_holds.setCurrentText("The map, all rows")
        assert self.svg_words().count(" vs ") == 276

    def test_a_compacted_svg_is_the_same_picture(self):
        def drawn(svg):
            image = QImage(1100, 1100, QImage.Format_RGB32)
            image.fill(Qt.gray)
            with QPainter(image) as painter:
                # Not every Qt reads a list of fonts.
                plain = re.sub(rb"'(.*?)', sans-serif", rb"\1", svg)
                QSvgRenderer(QByteArray(plain)).render(painter)
            return image

        self.feed(self.inputs.model, of_format_1())
        self.feed(self.inputs.data, load("glass"))
        with pytest.MonkeyPatch.context() as patched:
            patched.setattr(images, "compacted", lambda svg: svg)
            whole = images.svg_of(self.widget.scene)
        small = images.compacted(whole)
        assert len(small) < 0.4 * len(whole)
        assert drawn(small).pixelColor(3, 3) == QColor("white")
        assert drawn(small) == drawn(whole)

    def test_the_report_has_the_pictures_and_the_methods(self):
        self.click(3, 0, Qt.ControlModifier)
        self.widget.create_report_html()
        html = self.widget.report_html
        grid, *panels = self.reported_pictures()
        assert (grid.count(" vs "), [panel.count("Recall") for panel in panels]) == (15, [1, 1])
        assert all(words in html for words in ("gamma = ", "5 folds", "Youngjoo Lee", "Caption"))

    def test_few_classes_leave_their_room_to_the_plots(self):
        font = self.widget.font()
        font.setPixelSize(12)  # without a screen, Qt 5's is far larger than a desktop's
        self.widget.setFont(font)
        self.widget.resize(1200, 736)
        heights = []
        for name in ("glass", "iris"):
            self.feed(self.inputs.model, fitted(name))
            QTest.qWait(20)
            heights.append(self.panel.detail.plot.height())
            assert self.widget.height() == 736
            assert not self.panel.detail.words.horizontalScrollBar().isVisible()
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
        axis = self.panel.detail.plot.plot.getAxis("left")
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
        assert self.detail().count("<i>c</i>") > 1
        assert all(name in self.svg_words() for name in names[:3])
        self.widget.create_report_html()
        assert "<i>c</i>" not in self.widget.report_html
        assert escape("<i>c</i>") in self.widget.report_html

    def test_a_class_has_one_colour_even_beside_a_like_one(self):
        data = table(*blobs(classes=2))
        data.domain.class_var.attributes["colors"] = {"c0": "#50a050", "c1": "#58a848"}
        self.feed(self.inputs.model, PerPairSFSLearner(n_jobs=1)(data))
        look = self.panel.view.grid.look
        colours = [QColor("#50a050"), QColor("#58a848")]
        assert side_colours(look, self.widget.selected[0]) == look.class_colours == colours

    def test_it_follows_a_dark_theme(self):
        self.widget.setPalette(QPalette(QColor("#202020")))
        self.process_events()
        for part in (self.panel.view, self.panel.detail):
            average = part.grab().toImage().scaled(1, 1, transformMode=Qt.SmoothTransformation)
            assert average.pixelColor(0, 0).lightness() < 100
        scene = self.widget.scene
        texts = [item for item in scene.items() if isinstance(item, QGraphicsTextItem)]
        assert texts[-1].defaultTextColor() == QColor("black")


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
from scripts.spectra import simulate
from scripts.headless import application, isolate
isolate(); app = application()
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QGraphicsScene
from orangecontrib.pairsvm.widgets.common.images import WRITERS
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
