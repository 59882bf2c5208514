import pickle
from unittest.mock import patch

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from Orange.classification import TreeLearner
from Orange.data import ContinuousVariable, Domain, StringVariable, Table
from Orange.widgets.evaluate.owpredictions import OWPredictions

from orangecontrib.pairsvm.core import classifier
from orangecontrib.pairsvm.tables.phrases import percent
from orangecontrib.pairsvm.widgets.common.images import svg_of
from orangecontrib.pairsvm.widgets.featurepanel.price_list import (
    EXCLUDED,
    FORCED,
    PRICE,
    Wishes,
    WishList,
)
from orangecontrib.pairsvm.widgets.owfeaturepanel import OWFeaturePanel
from orangecontrib.pairsvm.widgets.owpairwiseexplanation import OWPairwiseExplanation
from orangecontrib.pairsvm.widgets.owpairwisefeaturemap import OWPairwiseFeatureMap
from scripts.headless import application, example, opened
from tests.helpers.data import load
from tests.helpers.panels import ASSAYS, assays, quick
from tests.helpers.widget_case import WidgetCase


def price_list(prices):
    domain = Domain([ContinuousVariable("price")], None, [StringVariable("assay")])
    return Table.from_list(domain, [[price, name] for name, price in prices.items()])


def names(variables):
    return [variable.name for variable in variables]


class TestFeaturePanel(WidgetCase):
    def setUp(self):
        self.widget = self.create_widget(OWFeaturePanel)

    def connect(self, data=None, costs=None, widget=None):
        widget = widget or self.widget
        inputs = widget.Inputs
        signals = [
            (inputs.learner, quick()),
            (inputs.costs, costs),
            (inputs.data, data or assays()),
        ]
        self.send_signals(signals, widget=widget)
        self.finish(widget)

    def measured(self, widget=None):
        reduced = self.result((widget or self.widget).Outputs.reduced_data)
        return reduced and names(reduced.domain.attributes)

    def edit(self, name, column, value):
        model = self.widget.feature_list.view.model()
        role = Qt.EditRole if column == PRICE else Qt.CheckStateRole
        model.setData(model.index(ASSAYS.index(name), column), value, role)

    def type_in(self, control, words):
        control.clear()
        QTest.keyClicks(control, words)
        QTest.keyClick(control, Qt.Key_Return)

    def test_the_outputs_and_the_headline_tell_of_one_panel(self):
        self.connect()
        outputs = self.widget.Outputs
        model, panels = self.result(outputs.model), self.result(outputs.panels)
        assert len(self.measured()) == 2
        assert set(names(model.domain.attributes)) == set(self.measured())
        assert set(names(self.result(outputs.learner)(assays()).features)) == set(self.measured())
        assert panels.get_column("Features").tolist() == [1, 2, 3, 4]
        assert panels.get_column("Chosen").tolist() == [0, 1, 0, 0]
        assert percent(model.validation.balanced_accuracy.value) in self.widget.view.headline.text()

        self.feed(self.widget.Inputs.data, None)
        for output in (outputs.model, outputs.learner, outputs.reduced_data, outputs.panels):
            assert self.result(output) is None

    def test_points_are_shown_as_they_come(self):
        view = self.widget.view
        with patch.object(view, "show_curve", wraps=view.show_curve) as shown:
            self.connect()
        assert [len(call.args[1]) for call in shown.call_args_list] == [0, 1, 2, 3, 4]

    def test_a_click_and_the_arrow_keys_choose_a_panel_and_the_workflow_keeps_it(self):
        self.widget.show()
        self.connect()
        view = self.widget.view.curve_view
        QTest.qWait(20)
        QTest.mouseClick(view.viewport(), Qt.LeftButton, pos=view.position_of(3))
        assert len(self.measured()) == 4
        QTest.keyClick(view, Qt.Key_Left)
        assert len(self.result(self.widget.Outputs.model).features) == 3
        settings = self.widget.settingsHandler.pack_data(self.widget)
        reopened = self.create_widget(OWFeaturePanel, stored_settings=settings)
        self.connect(widget=reopened)
        assert self.measured(reopened) == self.measured()

    def test_a_click_outlasts_other_rows_but_not_an_unrelated_table(self):
        self.connect()
        self.widget.choose(3)
        self.feed(self.widget.Inputs.data, None)
        self.connect(assays(1))
        assert len(self.measured()) == 4
        self.connect(assays(names="wxyz"))
        assert len(self.measured()) == 2

    def test_where_costs_are_ambiguous_the_user_chooses_the_column(self):
        columns = [ContinuousVariable("Cost centre"), ContinuousVariable("Tarif")]
        rows = [[4711, price, name] for name, price in zip(ASSAYS, (30, 20, 1, 500), strict=True)]
        costs = Table.from_list(Domain(columns, None, [StringVariable("Test")]), rows)
        self.connect(costs=costs)
        assert "could each hold the prices" in self.messages(self.widget)
        assert not self.widget.column_box.isHidden()
        assert self.widget.column_combo.currentText() == ""
        QTest.keyClicks(self.widget.column_combo, "T")
        assert self.measured() == ["twin of b", "finds a"]
        assert self.widget.review.panel.cost == 31
        self.connect()
        assert self.widget.column_box.isHidden()

    def test_a_guess_about_the_table_is_shown_and_is_in_the_methods(self):
        data = assays().copy()
        with data.unlocked():
            data.X[::9, 3] = -999
        self.feed(self.widget.Inputs.data, data)
        self.finish(self.widget)
        self.widget.create_report_html()
        assert "14 cells of -999" in self.messages(self.widget)
        assert "14 cells of -999" in self.widget.report_html

    def test_without_automatic_sending_a_click_waits(self):
        self.widget.auto_commit = False
        self.connect()
        self.widget.choose(0)
        assert len(self.measured()) == 2
        assert self.widget.review.panel is self.widget.panels[0]
        self.widget.commit.now()
        assert len(self.measured()) == 1

    def test_typed_prices_a_budget_and_wishes_outlast_other_data(self):
        self.connect()
        self.edit("twin of b", PRICE, "1")
        self.finish(self.widget)
        assert "Price of the others" in self.messages(self.widget)
        assert not self.widget.Error.active  # the tutorial types prices in this order
        assert self.measured() is None
        self.type_in(self.widget.controls.other_price, "10")
        self.type_in(self.widget.controls.budget, "15")
        self.edit("finds a", EXCLUDED, Qt.Checked)
        self.edit("noise", FORCED, Qt.Checked)
        assert self.measured() == ["noise", "twin of b"]
        assert self.result(self.widget.Outputs.panels).get_column("Cost").tolist() == [10, 11]

        self.connect(load("iris"))
        assert self.messages(self.widget) == ""
        assert len(self.result(self.widget.Outputs.panels)) == 4
        settings = pickle.loads(pickle.dumps(self.widget.settingsHandler.pack_data(self.widget)))
        reopened = self.create_widget(OWFeaturePanel, stored_settings=settings)
        self.connect(widget=reopened)
        assert self.measured(reopened) == ["noise", "twin of b"]

    def test_an_edit_goes_to_all_selected_features_and_must_undoes_never(self):
        self.connect()
        self.widget.feature_list.view.selectAll()
        self.edit("noise", EXCLUDED, Qt.Checked)
        self.widget.feature_list.view.clearSelection()
        self.edit("finds b", FORCED, Qt.Checked)
        assert self.measured() == ["finds b"]

    def test_a_price_that_changes_no_panel_refits_only_the_model(self):
        self.connect(costs=price_list(dict(zip(ASSAYS, (30, 20, 1, 500), strict=True))))
        with patch.object(classifier, "train", wraps=classifier.train) as train:
            self.edit("noise", PRICE, "600")
            self.finish(self.widget)
            assert self.widget.panels[-1].cost == 651
            assert train.call_count == 1
            self.feed(self.widget.Inputs.data, assays(1))
            self.finish(self.widget)
            assert train.call_count > 20

    def test_the_list_has_room_for_long_names(self):
        self.widget.show()
        self.connect(assays(names=["fasting blood sugar over 120 mg/dl", *ASSAYS[1:]]))
        self.widget.resize(1400, 720)
        QTest.qWait(20)
        view = self.widget.feature_list.view
        assert view.columnWidth(0) >= view.sizeHintForColumn(0)
        assert view.visibleRegion().boundingRect().width() == view.width()

    def test_a_costs_table(self):
        prices = {"FINDS A": 30, "finds_b": 20, "twin of b": 0, "noise": 500, "gold": 3}
        self.connect(costs=price_list(prices))
        assert self.measured() == ["twin of b", "finds a"]
        assert "no feature matches 'gold'" in self.messages(self.widget)
        self.edit("twin of b", PRICE, "90")
        assert set(self.measured()) == {"finds b", "finds a"}
        assert "Typed prices replace those in Costs for 'twin of b'" in self.messages(self.widget)

    def test_what_cannot_be_used_gets_a_plain_message(self):
        for price, words in (
            (-2, "'noise' is negative"),
            (1e308, "'noise' is too large"),
            (np.nan, "'noise' is missing"),
        ):
            self.connect(costs=price_list(dict.fromkeys(ASSAYS, 1) | {"noise": price}))
            assert words in self.messages(self.widget)
        self.type_in(self.widget.controls.budget, "ten")
        assert "The budget must be a number from 0, not 'ten'" in self.messages(self.widget)
        self.connect(Table("housing"))
        assert "'MEDV' is numeric" in self.messages(self.widget)
        self.feed(self.widget.Inputs.learner, TreeLearner())
        assert "cannot use the learner 'tree'" in self.messages(self.widget)
        assert self.result(self.widget.Outputs.model) is None

    def test_names_stay_text_on_screen_in_the_image_and_in_the_report(self):
        marked = [f"<i>{name}</i>&amp;" for name in ASSAYS]
        self.connect(assays(names=marked, classes=[f"<u>{name}" for name in "abcd"]))
        view = self.widget.view
        assert view.headline.textFormat() == Qt.PlainText
        assert marked[0] in view.features.toPlainText()
        assert "<u>c vs <u>d" in view.classes.toPlainText()
        assert b"Balanced accuracy" in svg_of(self.widget.scene)
        self.widget.create_report_html()
        report = self.widget.report_html
        assert "&lt;i&gt;finds a" in report
        assert "cross-validation" in report
        assert "<i>" not in report
        assert "<u>" not in report

    def test_the_model_works_in_predictions_the_map_and_the_explanation(self):
        self.feed(self.widget.Inputs.data, load("iris"))
        model = pickle.loads(pickle.dumps(self.result(self.widget.Outputs.model)))
        for data in (load("iris"), self.result(self.widget.Outputs.reduced_data)):
            for kind in (OWPairwiseFeatureMap, OWPairwiseExplanation, OWPredictions):
                other = self.create_widget(kind)
                self.feed(other.Inputs.data, data)
                if kind is OWPredictions:
                    self.feed(other.Inputs.predictors, model, 1)
                else:
                    self.feed(other.Inputs.model, model)
                self.finish(other)
                told = self.messages(other)
                assert "learnt from" in told if kind is OWPairwiseExplanation else not told
                if kind is OWPairwiseFeatureMap:
                    assert other.summary.validation.accuracy == model.validation.accuracy


@pytest.mark.short
def test_the_example():
    with opened(example("6-panel")) as workflow:
        assert workflow.errors() == []
        widget = workflow["Feature Panel"]
        assert widget.curve.is_priced
        assert len(widget.review.panel.features) < 9
        assert workflow["Pairwise Feature Map"].summary.model.chosen_from == 9


def test_clearing_must_for_several_features_leaves_their_never():
    application()
    features, wishes = WishList(), Wishes({}, [], [])
    features.offer(["a", "b"], {}, wishes)

    def tick(names, column, state):
        features.view.select(names)
        model = features.view.model()
        model.setData(model.index(1, column), state, Qt.CheckStateRole)

    tick(["a", "b"], FORCED, Qt.Checked)
    tick(["b"], EXCLUDED, Qt.Checked)
    assert (wishes.forced, wishes.excluded) == (["a"], ["b"])
    tick(["a", "b"], FORCED, Qt.Unchecked)
    assert (wishes.forced, wishes.excluded) == ([], ["b"])
