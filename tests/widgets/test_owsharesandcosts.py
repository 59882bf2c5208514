import pickle

import numpy as np
import pytest
from AnyQt.QtCore import QLocale, QPointF, Qt
from AnyQt.QtTest import QTest
from Orange.classification import ThresholdClassifier, TreeLearner
from Orange.widgets.evaluate.owconfusionmatrix import OWConfusionMatrix
from Orange.widgets.evaluate.owpredictions import OWPredictions

from orangecontrib.pairsvm.core.validation.figures import Validation
from orangecontrib.pairsvm.core.validation.intervals import Figure
from orangecontrib.pairsvm.widgets.owfeaturepanel import OWFeaturePanel
from orangecontrib.pairsvm.widgets.owpairwiseexplanation import OWPairwiseExplanation
from orangecontrib.pairsvm.widgets.owpairwisefeaturemap import OWPairwiseFeatureMap
from orangecontrib.pairsvm.widgets.owsharesandcosts import OWSharesAndCosts
from orangecontrib.pairsvm.widgets.sharesandcosts.class_table import COST, SHARE
from orangecontrib.pairsvm.widgets.sharesandcosts.expectations import figure_text
from tests.helpers.data import blobs, table
from tests.helpers.panels import assays, quick
from tests.helpers.saved import from_a_newer_release
from tests.helpers.widget_case import WidgetCase

ILL = "<b>ill"


def patients(classes=(ILL, "well"), names=("u", "v")):
    is_ill = np.arange(120) < 40
    X = np.random.default_rng(0).normal(size=(120, 2)) + 1.2 * is_ill[:, None]
    y = np.where(is_ill, classes.index(ILL), classes.index("well"))
    return table(X, y, list(names), list(classes))


def test_figures_near_the_ends_keep_their_digits():
    assert figure_text(Figure(0.998, 0.9512, 1)) == "99.8% (95\N{EN DASH}100%)"
    assert figure_text(Figure(0.004, 0, 0.256)) == "0.4% (0\N{EN DASH}26%)"


class TestSharesAndCosts(WidgetCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.two, cls.four = quick().validated(patients()), quick().validated(assays())

    def setUp(self):
        QLocale.setDefault(QLocale.c())
        self.widget = self.create_widget(OWSharesAndCosts)

    def connect(self, model):
        self.feed(self.widget.Inputs.model, model)

    def enter(self, row, column, text):
        box = self.widget.table.box(row, column)
        box.selectAll()
        QTest.keyClicks(box, text)
        QTest.keyClick(box, Qt.Key_Return)

    def column(self, place):
        table = self.widget.table
        cells = (table.model().index(row, place) for row in range(len(table.grid.rows)))
        return [box.text() if (box := table.indexWidget(cell)) else cell.data() for cell in cells]

    @property
    def output(self):
        return self.result(self.widget.Outputs.model)

    def test_a_clinician_types_a_prevalence_and_a_cost(self):
        self.connect(self.two)
        assert self.column(SHARE) == ["33.3%", "66.7%"]
        self.enter(0, SHARE, "2.2")
        self.enter(0, COST, "100")
        assert (self.column(SHARE), self.column(COST)) == (["2.2%", "97.8%"], ["100", "1"])
        scripted = self.two.adjusted({ILL: 0.022}, {ILL: 100})
        np.testing.assert_array_equal(self.output(patients()), scripted(patients()))
        assert self.column(4)[0].endswith(figure_text(scripted.validation.precision[ILL]))
        alarms = round(978 * (1 - scripted.validation.recall["well"].value))
        assert f"{alarms} of the other 978" in self.widget.summary.text()
        assert self.output.name != self.two.name
        self.widget.reset_button.click()
        np.testing.assert_allclose(self.output.shares, [1 / 3, 2 / 3])
        assert self.column(COST) == ["1", "1"]

    def find(self, text):
        self.widget.recall_box.selectAll()
        QTest.keyClicks(self.widget.recall_box, text)
        QTest.keyClick(self.widget.recall_box, Qt.Key_Return)

    def test_a_share_to_find_sets_the_cost_until_a_cost_is_typed(self):
        self.connect(self.two)
        self.find("95")
        self.enter(0, SHARE, "5")
        stored = self.widget.settingsHandler.pack_data(self.widget)
        self.widget = self.create_widget(OWSharesAndCosts, stored_settings=stored)
        self.connect(self.two)
        assert self.widget.recall_box.text() == "95%"
        cost = self.two.adjusted({ILL: 0.05}, recall={ILL: 0.95}).ensemble.predictor.costs[0]
        assert self.output.ensemble.predictor.costs[0] == pytest.approx(cost)
        assert float(self.column(COST)[0]) == pytest.approx(cost, abs=1e-3)
        self.enter(0, COST, "3")
        assert (self.widget.recall, self.output.ensemble.predictor.costs[0]) == ({}, 3)

    def test_a_share_that_cannot_be_promised_sends_no_model(self):
        self.connect(self.two)
        self.find("99")
        assert "Too few" in self.messages(self.widget)
        assert self.output is None
        self.find("90")
        assert self.output.validation.recall[ILL].value == pytest.approx(37 / 40)
        assert not self.messages(self.widget)

    def test_a_click_on_the_curve_chooses_the_point(self):
        self.connect(self.two)
        self.widget.show()
        curve, points = self.widget.curve, self.widget.trade_off.points
        curve.grab()
        corner = points[np.isclose(points[:, 1], 90)][0]
        place = curve.mapFromScene(curve.plot.vb.mapViewToScene(QPointF(*corner)))
        QTest.mouseClick(curve.viewport(), Qt.LeftButton, pos=place)
        assert self.widget.recall == {ILL: 87}  # 36 of 41
        recall = self.output.validation.recall
        assert [100 - 100 * recall["well"].value, 100 * recall[ILL].value] == pytest.approx(corner)

    def test_the_positive_class_names_the_figures(self):
        self.connect(self.two)
        assert self.widget.positive_box.currentText() == ILL
        assert [text.split()[0] for text in self.column(3)] == ["Sensitivity", "Specificity"]
        self.widget.positive_box.setCurrentText("well")
        assert [text.split()[0] for text in self.column(4)] == ["Negative", "Positive"]
        self.connect(self.four)
        assert "Sensitivity" not in str([self.column(k) for k in range(5)])

    def test_typed_shares_stay_while_they_fit(self):
        self.connect(self.four)
        steps = [
            (0, "10", [10, 30, 30, 30]),
            (1, "70", [10, 70, 10, 10]),
            (2, "5", [10, 70, 5, 15]),
            (3, "20", [5, 70, 5, 20]),
            (0, "50", [50, 25, 5, 20]),
            (1, "100", [0, 100, 0, 0]),
        ]
        for row, text, expected in steps:
            self.enter(row, SHARE, text)
            assert self.column(SHARE) == [f"{share}%" for share in expected]
            assert 100 * self.output.shares == pytest.approx(expected, abs=1e-4)

    def test_settings_go_by_name_and_only_to_a_related_model(self):
        self.connect(self.two)
        self.enter(0, SHARE, "5")
        self.enter(0, COST, "20")
        stored = self.widget.settingsHandler.pack_data(self.widget)
        self.widget = self.create_widget(OWSharesAndCosts, stored_settings=stored)
        for unrelated in self.four, quick()(patients(names="pq")):
            self.connect(unrelated)
            np.testing.assert_allclose(self.output.shares, unrelated.shares)
            assert self.widget.Warning.other_model.is_shown()
        self.connect(None)
        assert self.output is None
        self.connect(quick()(patients(classes=("well", ILL))))
        assert (self.column(SHARE), self.column(COST)) == (["95%", "5%"], ["1", "20"])
        assert not self.widget.Warning.other_model.is_shown()

    def test_models_that_cannot_be_adjusted(self):
        causes = {
            "kind of model": TreeLearner()(patients()),
            "inside another": ThresholdClassifier(self.two, 0.3),
            "newer": pickle.loads(from_a_newer_release()),
        }
        for cause, model in causes.items():
            self.connect(self.two)
            assert not self.messages(self.widget)
            self.connect(model)
            assert cause in self.messages(self.widget)
            assert (self.output, self.column(0)) == (None, [])
            self.widget.send_report()

    def test_an_untested_model_is_adjusted_without_figures(self):
        self.connect(quick(class_weight="balanced")(patients()))
        self.enter(0, SHARE, "5")
        np.testing.assert_allclose(self.output.shares, [0.05, 0.95])
        assert self.column(3) == ["not tested"] * 2
        assert self.widget.Information.untested.is_shown()
        assert self.widget.Information.weighted.is_shown()

    def test_classes_that_are_never_tested_or_never_found(self):
        model, test = self.four.adjusted(), self.four.validation
        kept = test.actual != 3
        model.validation = Validation.of(test.classes, test.actual[kept], test.probabilities[kept])
        self.connect(model)
        assert self.column(3)[3] == "not tested"
        assert "'d'" in str(self.widget.Warning.untested_classes)
        self.enter(2, SHARE, "0.01")
        assert self.column(4)[2] == "never answered"
        assert "'c'" in str(self.widget.Warning.never_found)

    def test_26_classes_scroll(self):
        self.connect(quick()(table(*blobs(rows=130, classes=26))))
        self.widget.show()
        assert self.widget.height() < 600
        assert self.widget.table.verticalScrollBar().maximum() > 0
        self.enter(25, SHARE, "50")
        assert self.column(SHARE) == ["2%"] * 25 + ["50%"]

    def test_the_report_keeps_names_as_text(self):
        self.connect(self.two)
        self.enter(0, SHARE, "5")
        self.widget.report_html = ""
        self.widget.send_report()
        html = self.widget.report_html
        assert all(
            text in html for text in ("&lt;b&gt;ill", "95%", "Sensitivity", "Accuracy", "<img")
        )
        assert ILL not in html
        assert "&amp;" not in html

    def test_the_model_works_in_other_widgets(self):
        self.connect(self.two)
        self.enter(0, COST, "20")
        model, data = self.output, patients()
        assert (model(data) != self.two(data)).any()
        predictions, matrix = map(self.create_widget, (OWPredictions, OWConfusionMatrix))
        self.feed(predictions.Inputs.data, data)
        self.feed(predictions.Inputs.predictors, model, 1)
        results = self.result(predictions.Outputs.evaluation_results)
        self.feed(matrix.Inputs.evaluation_results, results)
        assert int(matrix.tablemodel.index(4, 2).data()) == (model(data) == 0).sum()
        for kind in OWPairwiseFeatureMap, OWPairwiseExplanation:
            other = self.create_widget(kind)
            self.send_signals(
                [(other.Inputs.model, model), (other.Inputs.data, data)], widget=other
            )
            self.finish(other)
            assert not list(other.Error.active)

    def test_a_second_widget_starts_where_the_first_ends(self):
        self.connect(self.two)
        self.enter(0, SHARE, "5")
        self.enter(0, COST, "20")
        first, shown = self.output, [self.column(k) for k in (SHARE, COST, 3, 4)]
        self.widget = self.create_widget(OWSharesAndCosts)
        self.connect(first)
        assert [self.column(k) for k in (SHARE, COST, 3, 4)] == shown
        assert self.output.name == first.name

    def test_a_panel_stays_a_panel(self):
        panel = self.create_widget(OWFeaturePanel)
        signals = [(panel.Inputs.learner, quick()), (panel.Inputs.data, assays())]
        self.send_signals(signals, widget=panel)
        self.connect(model := self.result(panel.Outputs.model))
        self.enter(2, COST, "10")
        assert self.output.chosen_from == model.chosen_from == 4
        assert self.output.validation.recall["c"].value > model.validation.recall["c"].value
        assert len(self.output(self.result(panel.Outputs.reduced_data))) == 120
