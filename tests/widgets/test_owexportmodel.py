import pickle
import runpy
import threading
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

import numpy as np
import pytest
from Orange.classification import NaiveBayesLearner, ThresholdClassifier
from Orange.data import Table
from Orange.preprocess import Discretize

from orangecontrib.pairsvm.exporting import hidden, python_file, web_page
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.tables.phrases import percent
from orangecontrib.pairsvm.widgets.owexportmodel import PAGE, PYTHON, OWExportModel
from orangecontrib.pairsvm.widgets.owfeaturepanel import OWFeaturePanel
from tests.exporting.test_carrying import mixed, quick
from tests.helpers import widget_case
from tests.helpers.data import load
from tests.helpers.saved import from_a_newer_release
from tests.helpers.steps import STEPS


@cache
def trained():
    model = PerPairSFSLearner(n_jobs=1).validated(load("iris")[50::2])
    model.name = "Größe <b>"
    return model


@contextmanager
def held_back():
    """Preparing a model lasts as long as this context."""
    go, real = threading.Event(), hidden.as_exported

    def wait(*arguments):
        go.wait(60)
        return real(*arguments)

    with patch.object(hidden, "as_exported", wait):
        try:
            yield
        finally:
            go.set()


class TestExport(widget_case.WidgetCase):
    @pytest.fixture(autouse=True)
    def folder(self, tmp_path):
        self.folder, self.page = tmp_path, tmp_path / "model.html"

    def setUp(self):
        self.widget = self.create_widget(OWExportModel)

    def connect(self, model):
        self.feed(self.widget.Inputs.model, model)
        self.finish(self.widget)

    def send_without_waiting(self, model):
        self.widget.set_model(model)

    def choose_exact(self):
        self.widget.controls.exact.buttons[1].click()

    def save_as(self, path, kind=PAGE):
        with patch.object(self.widget, "get_save_filename", return_value=(str(path), kind)):
            self.widget.save_file_as()

    def test_other_shares_and_costs_hide_nothing_again(self):
        data = load("iris")[50::2]
        model = PerPairSFSLearner(n_jobs=1)(data)  # untested, so its copies share no folds
        first = model.class_names[0]
        edits = [model.adjusted({first: 0.2}), model.adjusted(costs={first: 9}), model]
        found = []
        with patch.object(hidden, "hidden", wraps=hidden.hidden) as hide:
            for each in edits:
                self.connect(each)
                found.append(self.widget.exported)
                assert hide.call_count == 6
            self.connect(PerPairSFSLearner(n_jobs=1)(data[1:]))
            assert hide.call_count == 12
        for each, reused in zip(edits, found, strict=True):
            each.held_out = None
            assert python_file.python_text(reused, False) == python_file.python_text(
                hidden.as_exported(each), False
            )

    def test_both_files_hold_the_model_without_its_rows(self):
        self.connect(trained())
        exported = self.widget.exported
        rows = load("iris").X
        assert not np.allclose(exported.predict(rows)[1], trained().predict(rows)[1])
        assert hidden.holds(exported, False) in self.widget.summary.text()
        assert percent(exported.validation.accuracy.value) in self.widget.summary.text()
        assert self.messages(self.widget) == ""

        self.save_as(self.page)
        assert self.page.read_text(encoding="utf-8") == web_page.page_text(exported, False)
        assert "Größe" in self.page.read_text(encoding="utf-8")
        assert self.widget.saved.text() == "Saved as model.html."
        for name, kind in (("chosen", PYTHON), ("typed.py", PAGE)):
            self.save_as(self.folder / name, kind)
            text = (self.folder / name).read_text(encoding="utf-8")
            assert text == python_file.python_text(exported, False)
        assert "predict" in runpy.run_path(str(self.folder / "typed.py"))

    def test_a_panel_needs_only_its_own_columns(self):
        panel, data = self.create_widget(OWFeaturePanel), load("iris")[:100:3]
        self.feed(panel.Inputs.data, data)
        model = self.result(panel.Outputs.model)
        self.connect(model)
        self.save_as(self.folder / "panel.py", PYTHON)
        (needed,) = model.features
        predict = runpy.run_path(str(self.folder / "panel.py"))["predict"]
        answers = predict([{needed.name: value} for value in data.get_column(needed.name)])
        assert [each["predicted"] for each in answers] == [str(row.get_class()) for row in data]

    def test_the_exact_model_is_a_choice_that_only_its_workflow_keeps(self):
        self.choose_exact()
        self.connect(trained())
        rows = load("iris").X
        np.testing.assert_allclose(
            self.widget.exported.predict(rows)[1], trained().predict(rows)[1]
        )
        assert self.widget.Warning.exact.is_shown()
        assert hidden.holds(trained(), True) in self.widget.summary.text()

        handler = self.widget.settingsHandler
        stored = handler.pack_data(self.widget)
        handler.update_defaults(self.widget)
        assert not self.create_widget(OWExportModel, reset_default_settings=False).exact
        assert self.create_widget(OWExportModel, stored_settings=stored).Warning.exact.is_shown()

    def test_an_early_save_happens_when_the_model_is_ready(self):
        with held_back():
            self.send_without_waiting(trained())
            self.save_as(self.page)
            assert not self.page.exists()
            assert "will be saved" in self.widget.saved.text()
        self.finish(self.widget)
        assert self.page.exists()

    def test_another_choice_writes_nothing_unasked(self):
        with held_back():
            self.send_without_waiting(trained())
            self.save_as(self.page)
            self.choose_exact()
        self.finish(self.widget)
        assert self.widget.exported is not None
        assert not self.page.exists()
        assert self.widget.saved.text() == "Not saved yet."

    def test_autosave_follows_a_moved_workflow(self):
        stored = {"stored_path": ".", "stored_name": "model.html", "auto_save": True, "exact": 1}
        with patch.object(OWExportModel, "workflowEnv", lambda _: {"basedir": str(self.folder)}):
            self.widget = self.create_widget(OWExportModel, stored_settings=stored)
        self.connect(trained())
        saved = self.page.read_bytes()
        self.connect(trained().adjusted(costs={"virginica": 9}))
        assert "Expected accuracy" in self.widget.summary.text()
        assert self.page.read_bytes() != saved
        self.connect(None)
        assert self.widget.exported is None
        assert self.widget.Information.empty_input.is_shown()

    def test_a_refusal_names_the_cause_and_leaves_the_file(self):
        data = Table("heart_disease")[:60]
        self.page.write_text("earlier", encoding="utf-8")
        self.widget.filename, self.widget.auto_save = str(self.page), True
        binned = PerPairSFSLearner(preprocessors=[Discretize()], n_jobs=1)(load("iris")[::3])
        for model, cause in (
            (NaiveBayesLearner()(data), "Per-Pair SFS OVO SVM"),
            (ThresholdClassifier(PerPairSFSLearner(n_jobs=1)(data), 0.3), "Calibrated"),
            (binned, "Discretize"),
            (pickle.loads(from_a_newer_release()), "newer"),
            (pickle.loads(pickle.dumps(trained())), "exact model"),
        ):
            self.connect(model)
            self.widget.save_file()
            assert cause in str(self.widget.Error.cannot_export)
            assert self.widget.Error.cannot_export.is_shown()
            assert self.page.read_text(encoding="utf-8") == "earlier"

        self.choose_exact()
        self.finish(self.widget)
        self.widget.save_file()
        assert not list(self.widget.Error.active)
        assert "<html" in self.page.read_text(encoding="utf-8")

    def test_a_folder_that_is_gone_is_an_error_until_another_is_chosen(self):
        self.choose_exact()
        with held_back():
            self.send_without_waiting(trained())
            self.save_as(self.folder / "gone" / "model.html")
        self.finish(self.widget)
        assert self.widget.Error.cannot_write.is_shown()
        self.save_as(self.page)
        assert not list(self.widget.Error.active)

    def test_the_report_keeps_a_name_as_text(self):
        self.choose_exact()
        self.connect(trained())
        self.widget.report_html = ""
        self.widget.send_report()
        assert "Größe &lt;b&gt;" in self.widget.report_html
        assert "Accuracy" in self.widget.report_html

    def reopened(self, path, name, **more):
        stored = {"stored_path": path, "stored_name": name, "auto_save": True} | more
        folder = self.folder / "workflow"
        folder.mkdir(exist_ok=True)
        with patch.object(OWExportModel, "workflowEnv", lambda _: {"basedir": str(folder)}):
            return self.create_widget(OWExportModel, stored_settings=stored)

    def test_autosave_from_someone_else_stays_in_the_workflows_folder(self):
        for path, name in (
            ("..", "x.html"),
            (".", "../x.html"),
            ("pages/../..", "x.html"),
            (".", str(self.folder / "x.html")),
            (".", "..\\x.html"),
            ("C:\\Users\\me", "x.html"),
            ("C:/Users/me", "x.html"),
            (".", "C:\\Users\\me\\x.html"),
        ):
            self.widget = self.reopened(path, name, exact=1)
            assert not self.widget.auto_save and not self.widget.controls.auto_save.isChecked()
            self.connect(trained())
            assert not [each for each in self.folder.rglob("*") if each.is_file()]
        assert self.widget.Warning.auto_save_disabled.is_shown()
        assert self.reopened("pages", "x.html").auto_save

    def test_autosave_replaces_an_exact_file_once_the_rows_are_to_be_hidden(self):
        for name in ("model.html", "model.py"):
            self.widget, path = self.reopened(".", name, exact=1), self.folder / "workflow" / name
            self.connect(trained())
            exact = path.read_bytes()
            with held_back():
                self.widget.controls.exact.buttons[0].click()
                assert f"{name} still holds an exact model" in self.widget.saved.text()
            self.finish(self.widget)
            assert (without_rows := path.read_bytes()) != exact
            assert (self.widget.saved.text(), self.messages(self.widget)) == (
                f"Saved as {name}.",
                "",
            )
            self.choose_exact()
            self.finish(self.widget)
            assert (path.read_bytes(), self.widget.saved.text()) == (without_rows, "Not saved yet.")

    def test_an_exact_file_that_cannot_be_replaced_is_named_also_after_reopening(self):
        self.widget = self.reopened(".", "model.html", exact=1)
        self.connect(trained())
        self.widget = self.reopened(".", "model.html")
        self.connect(pickle.loads(pickle.dumps(trained())))
        assert self.widget.Warning.exact_on_disk.is_shown()
        assert "model.html still holds an exact model" in self.widget.saved.text()

    def test_a_text_is_built_once_and_in_the_background(self):
        threads, real = [], web_page.page_text

        def noted(*arguments):
            threads.append(threading.current_thread())
            return real(*arguments)

        with patch.object(web_page, "page_text", noted):
            self.connect(trained())
            self.save_as(self.page)
            self.widget.save_file()
        assert self.page.exists()
        assert len(threads) == 1 and threads[0] is not threading.main_thread()

    def test_a_file_with_other_answers_is_not_written(self):
        self.widget = self.reopened(".", "model.html", exact=1)
        self.connect(quick()(STEPS["swapped"](mixed())))
        assert "'colour' is computed by Edit Domain" in self.widget.summary.text()
        assert not list((self.folder / "workflow").iterdir())
