from unittest.mock import patch

import pytest
from AnyQt.QtWidgets import QMessageBox
from Orange.widgets.utils.save.owsavebase import OWSaveBase

from orangecontrib.pairsvm.exporting import hidden
from orangecontrib.pairsvm.tables.phrases import percent
from orangecontrib.pairsvm.widgets.exportmodel.notes_dialog import NotesDialog
from orangecontrib.pairsvm.widgets.owexportmodel import PAGE, PYTHON, OWExportModel
from tests.helpers import widget_case
from tests.widgets.test_owexportmodel import trained


class TestNotes(widget_case.WidgetCase):
    @pytest.fixture(autouse=True)
    def folder(self, tmp_path):
        self.folder = tmp_path

    def setUp(self):
        self.widget = self.create_widget(OWExportModel)
        self.feed(self.widget.Inputs.model, trained())
        self.finish(self.widget)

    def save_as(self, name, kind=PAGE):
        typed = str(self.folder / name), kind
        with patch.object(OWSaveBase, "get_save_filename", return_value=typed):
            self.widget.save_file_as()

    def test_notes_reach_the_page_and_the_workflow_without_hiding_again(self):
        def fill_in(dialog):
            dialog.title.setText("Irises <b>")
            dialog.features.item(0, 0).setText("furlongs")
            return True

        with (
            patch.object(NotesDialog, "exec", fill_in),
            patch.object(hidden, "as_exported") as hide,
        ):
            self.widget.describe.click()
            self.save_as("model.html")
        page = (self.folder / "model.html").read_text(encoding="utf-8")
        assert "<h1>Irises &lt;b&gt;" in page and "furlongs" in page and not hide.called

        stored = self.widget.settingsHandler.pack_data(self.widget)
        self.widget = self.create_widget(OWExportModel, stored_settings=stored)
        self.feed(self.widget.Inputs.model, trained())
        self.finish(self.widget)
        self.save_as("again.html")
        assert (self.folder / "again.html").read_text(encoding="utf-8") == page

    def test_both_models_figures_stand_side_by_side(self):
        models = trained(), self.widget.exported
        figures = [model.validation.accuracy.value for model in models]
        figures += [model.promise().single_share for model in models]
        cells = self.widget.comparison.text().replace("<", ">").split(">")
        assert [cell for cell in cells if cell.endswith("%")] == list(map(percent, figures))

    def test_a_name_gets_its_ending_and_replaces_no_file_unasked(self):
        self.save_as("model 1.2")
        self.save_as("code", PYTHON)
        assert {path.name for path in self.folder.iterdir()} == {"model 1.2.html", "code.py"}
        (self.folder / "code.py").write_text("mine", encoding="utf-8")
        with patch.object(QMessageBox, "question", return_value=QMessageBox.No):
            self.save_as("code", PYTHON)
        assert (self.folder / "code.py").read_text(encoding="utf-8") == "mine"
