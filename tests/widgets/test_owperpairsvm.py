import pickle
import threading
import time
from ast import literal_eval
from functools import partial
from unittest.mock import patch

import numpy as np
from AnyQt import sip
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QTextDocument
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QAbstractSpinBox, QCheckBox, QComboBox
from Orange.data import Table
from Orange.preprocess import Normalize
from Orange.widgets.tests import base
from orangewidget.workflow.widgetsscheme import user_message_from_state

from orangecontrib.pairsvm.core.svm import problems
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.widgets import owperpairsvm
from orangecontrib.pairsvm.widgets.common.background import Cancelled, progress_of
from orangecontrib.pairsvm.widgets.learner.settings import CHOICES
from orangecontrib.pairsvm.widgets.owperpairsvm import OWPerPairSVM
from scripts.headless import wait_until
from tests.helpers import widget_case
from tests.helpers.data import blobs, load, table
from tests.helpers.tables import bad_tables, with_column


class TestLearnerWidget(widget_case.WidgetCase, base.WidgetLearnerTestMixin):
    def setUp(self):
        self.widget = self.create_widget(OWPerPairSVM, stored_settings={"auto_apply": False})
        self.init()
        box = self.widget.controls.selection
        self.parameters = [base.ParameterMapping("selection", box, ["per_pair", "shared", "none"])]

    def choose(self, **names):
        for setting, name in names.items():
            box = getattr(self.widget.controls, setting)
            box.setCurrentIndex(box.findData(name))

    def tick(self, name):
        view = self.widget.form.fixed.view
        view.setCurrentIndex(view.model().index(view.grid.rows.index(name), 0))
        QTest.keyClick(view, Qt.Key_Space)

    def params(self):
        self.click_apply()
        return self.result(self.widget.Outputs.learner).params

    def test_the_methods(self):
        assert self.params() == PerPairSFSLearner().params
        assert not self.widget.form.custom.isVisibleTo(self.widget)
        self.choose(method="custom")
        assert self.params() == PerPairSFSLearner().params
        assert self.widget.form.custom.isVisibleTo(self.widget)
        self.choose(method="short")
        assert self.params() == PerPairSFSLearner(subset_size="compact").params
        self.choose(kernel="linear", method="published", selection="shared")
        assert self.params() == PerPairSFSLearner.paper(selection="shared").params

    def test_every_custom_control_reaches_the_learner_and_is_saved_by_name(self):
        widget, controls = self.widget, self.widget.controls
        self.feed(widget.Inputs.data, load("iris"))
        names = {"kernel": "rbf", "coding": "ecoc", "decoding": "vote", "criterion": "f1"}
        self.choose(method="custom", subset_size="compact", **names)
        for name in ("limit_features", "balance_classes", "set_cost", "set_gamma"):
            getattr(controls, name).click()
        controls.stop_early.click()
        controls.floating.click()
        for name, value in {
            "max_features": 3,
            "cost": 2.5,
            "gamma": 0.25,
            "search_rows": 500,
        }.items():
            getattr(controls, name).setValue(value)
        self.tick("sepal width")
        expected = PerPairSFSLearner(
            **names, subset_size="compact", max_features=3, class_weight="balanced", C=2.5,
            gamma=0.25, patience=None, floating=True, search_rows=500,
            fixed_features=("sepal width",),
        ).params  # fmt: skip
        assert self.params() == expected
        assert all(
            s[0] == "sepal width" for s in self.result(widget.Outputs.model).subsets.values()
        )

        stored = literal_eval(repr(widget.settingsHandler.pack_data(widget)))
        assert stored["__version__"] == 2
        assert names.items() <= stored.items()
        assert (
            self.create_widget(OWPerPairSVM, stored_settings=stored).create_learner().params
            == expected
        )

    def test_a_control_counts_exactly_when_it_can_be_used(self):
        widget, random = self.widget, np.random.default_rng(0)
        values = {name: [*labels] for name, (_, _, labels) in CHOICES.items()}
        values |= {
            "decoding": ["coupling", "vote"],
            "fixed_features": [[], ["a"]],
            "group_by": ["auto", ""],
        }
        for name, control in widget.form.controls.items():
            values.setdefault(name, [False, True] if isinstance(control, QCheckBox) else [60, 70])
        assert set(values) == set(OWPerPairSVM.settingsHandler.provider.settings) - {
            "auto_apply", "learner_name", "savedWidgetGeometry", "controlAreaVisible", "no_guess",
            "leave_out", "trusted",
        }  # fmt: skip

        def params_with(**settings):
            vars(widget).update(settings)
            return widget.create_learner().params

        for _ in range(80):
            state = {name: each[random.integers(len(each))] for name, each in values.items()}
            params_with(**state)
            widget.form.refresh()
            for name in values.keys() - {"method", "accept_misread"}:
                control = widget.form.controls[name]
                first, second = (params_with(**state | {name: each}) for each in values[name][:2])
                assert (first != second) == (control.isEnabled() and control.isVisibleTo(widget))

    def test_the_form_says_when_the_search_is_plain(self):
        self.choose(method="custom", kernel="rbf")
        for switch, is_plain in (("set_cost", False), ("set_gamma", True)):
            getattr(self.widget.controls, switch).click()
            assert ("plain forward selection" in self.widget.form.method_note.text()) == is_plain

    def test_settings_of_version_1_keep_their_meaning(self):
        def opened_with(**stored):
            return self.create_widget(OWPerPairSVM, stored_settings=stored | {"__version__": 1})

        for stored, expected in [
            ({"method": "recommended", "patience": 3}, PerPairSFSLearner()),
            ({"method": "published", "patience": 3}, PerPairSFSLearner.paper()),
            ({"method": "custom", "patience": 3}, PerPairSFSLearner(patience=3)),
            (
                {"method": "custom", "subset_size": "compact"},
                PerPairSFSLearner(patience=3, subset_size="compact"),
            ),
            ({"limit_features": True, "max_features": 2}, PerPairSFSLearner(max_features=2)),
        ]:
            assert opened_with(**stored).create_learner().params == expected.params
        untouched = opened_with(method="recommended", patience=3)
        untouched.method = "custom"
        assert untouched.create_learner().params == PerPairSFSLearner().params

    def test_always_keep_is_searched_and_lists_what_is_ticked(self):
        X, y = blobs(rows=6, features=3000)
        self.choose(method="custom")
        self.widget.set_data(table(X, y))
        features = self.widget.form.fixed
        QTest.keyClicks(features.search, "X299")
        assert features.view.grid.rows == ["x299", *(f"x299{k}" for k in range(10))]
        self.tick("x2995")
        features.search.setText("x1234")
        assert features.view.grid.rows == ["x2995", "x1234"]
        self.tick("x1234")
        self.tick("x2995")
        assert self.widget.create_learner().params["fixed_features"] == ("x1234",)

    def rename(self, name):
        self.widget.name_line_edit.setText(name)
        self.widget.name_line_edit.editingFinished.emit()

    def test_a_new_name_and_new_settings_both_go_out(self):
        self.feed(self.widget.Inputs.data, load("iris"))
        for name, selection, order in (("one", "none", 1), ("two", "shared", -1)):
            before = self.result(self.widget.Outputs.learner)
            for change in [partial(self.rename, name), partial(self.choose, selection=selection)][
                ::order
            ]:
                change()
            assert before.name != name  # until Apply
            assert self.params()["selection"] == selection
            model = self.result(self.widget.Outputs.model)
            assert model.name == self.result(self.widget.Outputs.learner).name == name
            assert model.ensemble.options.selection == selection
        self.rename("three")
        self.click_apply()
        assert self.result(self.widget.Outputs.model) is model
        assert model.name == "three"

    def test_knock_out_is_offered_for_one_against_one_only(self):
        self.choose(method="custom", decoding="dag", coding="ova")
        box = self.widget.controls.decoding
        assert not box.model().item(box.findData("dag")).isEnabled()
        assert box.currentData() == self.params()["decoding"] == "coupling"

    def test_every_control_has_a_tooltip(self):
        controls = self.widget.controlArea.findChildren((QComboBox, QCheckBox, QAbstractSpinBox))
        assert len(controls) > 15
        assert [control for control in controls if not control.toolTip()] == []

    def test_bad_tables_get_a_plain_message_and_clear_the_model(self):
        self.choose(method="published", selection="none")
        self.click_apply()
        for cause, data in bad_tables().items():
            self.feed(self.widget.Inputs.data, load("iris"))
            assert self.result(self.widget.Outputs.model) is not None
            assert self.messages(self.widget) == ""
            self.feed(self.widget.Inputs.data, data)
            assert self.result(self.widget.Outputs.model) is None
            assert cause in self.messages(self.widget)
        self.feed(self.widget.Inputs.data, None)
        assert self.messages(self.widget) == ""

    def test_a_preprocessor_adds_to_our_own(self):
        self.feed(self.widget.Inputs.preprocessor, Normalize())
        self.feed(self.widget.Inputs.data, Table("heart_disease"))
        model = self.result(self.widget.Outputs.model)
        assert model.features == Table("heart_disease").domain.attributes
        assert self.messages(self.widget) == ""
        assert b"Orange.data.table" not in pickle.dumps(model)

    def test_sampling_and_the_step_limit_are_announced(self):
        self.choose(method="custom")
        self.widget.controls.search_rows.setValue(60)
        self.click_apply()
        with patch.object(problems, "MAX_STEPS", 2):
            self.feed(self.widget.Inputs.data, load("iris"))
            self.finish(self.widget)
        assert "sample of 60 rows" in self.messages(self.widget)
        assert "step limit for 3 of 3 pairs" in self.messages(self.widget)

    def test_the_model_is_validated_and_the_learners_own_fits_are_not(self):
        iris = load("iris")
        self.feed(self.widget.Inputs.data, iris)
        model, plain = self.result(self.widget.Outputs.model), self.widget.learner(iris)
        assert model.validation.confusion.sum() == 150
        assert 0.9 < model.validation.accuracy.value < 1
        assert plain.validation is None
        np.testing.assert_array_equal(model(iris, 1), plain(iris, 1))

    def test_validating_shows_its_progress_and_can_be_dropped(self):
        def unplug():
            wait_until(lambda: "Validating" in self.widget.form.status.text())
            assert 0 < self.widget.progressBarValue < 100
            self.feed(self.widget.Inputs.data, None)

        self.interrupted_by(unplug, at="Validating: fold 3")
        assert self.result(self.widget.Outputs.model) is None

    def interrupted_by(self, action, at=""):
        """Do `action` while a fit is held `at` a report; it must then stop unfinished."""
        started, resume = threading.Event(), threading.Event()

        def held(state, share, message):
            if message.startswith(at):
                started.set()
                assert resume.wait(60)
            progress_of(state)(share, message)

        with patch.object(owperpairsvm, "progress_of", lambda state: partial(held, state)):
            self.feed(self.widget.Inputs.data, load("glass"))
            future = self.widget.task.future
            wait_until(started.is_set)
            action()
            assert not future.done()  # so the action did not wait for it
            resume.set()
            wait_until(future.done)
        assert isinstance(future.exception(), Cancelled)

    def test_unplugging_drops_the_fit(self):
        self.interrupted_by(lambda: self.feed(self.widget.Inputs.data, None))
        assert self.result(self.widget.Outputs.model) is None

    def test_new_data_drops_the_fit(self):
        self.interrupted_by(lambda: self.feed(self.widget.Inputs.data, load("iris")))
        assert len(self.result(self.widget.Outputs.model).subsets) == 3

    def test_a_changed_setting_drops_the_fit(self):
        self.interrupted_by(lambda: self.choose(selection="none"))
        assert self.result(self.widget.Outputs.model) is None

    def test_deleting_the_widget_drops_the_fit(self):
        self.interrupted_by(self.widget.onDeleteWidget)

    def test_widgets_may_be_destroyed_at_any_moment_of_a_fit(self):
        for turn in range(30):
            widget = OWPerPairSVM()
            self.process_events()
            widget.set_data(load("glass"))
            widget.handleNewSignals()
            future = widget.task.future
            time.sleep(turn / 5000)
            widget.onDeleteWidget()
            sip.delete(widget)
            wait_until(future.done)
            assert future.cancelled() or isinstance(future.exception(), Cancelled | None)

    def test_a_guess_is_shown_in_one_box_and_undone_there(self):
        widget, (X, y) = self.widget, blobs()
        box = widget.form.guess_box
        self.feed(widget.Inputs.data, table(X, y))
        self.finish(widget)
        assert box.isHidden()
        assert not self.messages(widget)
        self.feed(widget.Inputs.data, table(np.where(np.eye(90, 4), -999, X), y))
        for shown, guessed in (("-999", True), ("Switched off", False), ("-999", True)):
            assert bool(self.result(widget.Outputs.model).guesses.codes) == guessed
            assert shown in box.texts["codes"].text()
            assert ("untick Codes" in self.messages(widget)) == guessed
            box.checks["codes"].click()
            self.click_apply()

    def test_names_stay_text_in_messages_and_the_report(self):
        letters = np.resize(["a", "A", "유리", "b"], 90)
        data = with_column(table(*blobs()), "<b>x</b>", letters, "category", meta=False)
        self.feed(self.widget.Inputs.data, data)
        warning = self.widget.Warning.suspicious_data
        assert "In '<b>x</b>', 'A' and 'a'" in str(warning)
        on_canvas = QTextDocument()
        on_canvas.setHtml(user_message_from_state(self.widget.Warning).contents)
        assert on_canvas.toPlainText() == str(warning)
        self.widget.name_line_edit.setText("<i>mine</i>")
        self.widget.create_report_html()
        assert "&lt;i&gt;mine" in self.widget.report_html
