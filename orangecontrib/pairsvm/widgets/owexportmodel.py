"""The Export Model widget."""

from html import escape
from pathlib import Path

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QLabel
from Orange.base import Model
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.concurrent import TaskState
from Orange.widgets.utils.save import owsavebase
from Orange.widgets.widget import Input

from ..export import write
from ..exporting import hidden, python_file, web_page
from ..featuremap import model_text
from ..featuremap.summary import Summary
from ..model import PerPairSFSModel
from .common.background import NonBlockingMixin, progress_of
from .common.text import text_message

PAGE, PYTHON = "Web page (*.html)", "Python file (*.py)"
HIDE, EXACT = "Hide the training rows", "Export the exact model"


def prepared(model: Model, exact: bool, state: TaskState) -> tuple[PerPairSFSModel, str]:
    exported = hidden.as_exported(model, exact, progress_of(state))
    return exported, f"{hidden.holds(exported, exact)}\n\n{accuracy_of(exported)}"


def accuracy_of(model: PerPairSFSModel) -> str:
    if accuracy := model_text.accuracy(Summary(model)):
        return f"{accuracy}, as exported."
    return "This model was never tested, so the file states no accuracy."


class OWExportModel(NonBlockingMixin, owsavebase.OWSaveBase):
    name = "Export Model"
    description = "Save a model as a web page or a Python file that works without Orange."
    icon = "icons/ExportModel.svg"
    priority = 60
    keywords = "svm, save, share, deploy, publish, html, web page, calculator, python"

    class Inputs:
        model = Input("Model", Model)

    class Error(owsavebase.OWSaveBase.Error):
        cannot_export = text_message("{}")
        cannot_write = text_message(
            "The file could not be written: {}.\nPress 'Save as ...' and choose another folder."
        )

    class Warning(owsavebase.OWSaveBase.Warning):
        exact = text_message(
            "Training rows can be read back from the exact model.\n"
            f"Unless all who get the file may see them, choose '{HIDE}'."
        )

    settings_version = 1
    filters = (PAGE, PYTHON)
    exact = Setting(0, schema_only=True)  # a new widget must never start by giving rows away

    def __init__(self) -> None:
        NonBlockingMixin.__init__(self)
        owsavebase.OWSaveBase.__init__(self, start_row=3)
        self.exported: PerPairSFSModel | None = None
        self._save_when_ready = False

        choice = gui.radioButtons(None, self, "exact", (HIDE, EXACT), callback=self._prepare)
        self.summary = QLabel(wordWrap=True, textFormat=Qt.PlainText, alignment=Qt.AlignTop)
        self.summary.setFixedWidth(66 * self.fontMetrics().averageCharWidth())
        self.saved = QLabel(wordWrap=True, textFormat=Qt.PlainText)
        for row, part in enumerate((choice, self.summary, self.saved)):
            self.grid.addWidget(part, row, 0, 1, 2)
        self.grid.setVerticalSpacing(12)
        self.controls.auto_save.setText("Autosave when receiving a new model")
        self.watch_canvas()
        self._prepare()

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.data = model
        self._prepare()
        self.on_new_input()

    def _prepare(self) -> None:
        """A save that still waits was meant for another model or choice, and is dropped."""
        self.cancel()
        self.exported, self._save_when_ready = None, False
        self.Error.cannot_export.clear()
        self.update_messages()
        self.saved.setText("Not saved yet.")
        if self.data is None:
            self.summary.setText(
                "Connect a Model from Per-Pair SFS OVO SVM, Feature Panel or Shares and Costs."
            )
        else:
            self.summary.setText("Preparing the model and testing it...")
            self.start(prepared, self.data, bool(self.exact))

    def update_messages(self) -> None:
        super().update_messages()
        self.Warning.exact(shown=bool(self.exact))

    def on_done(self, result: tuple[PerPairSFSModel, str]) -> None:
        self.exported, summary = result
        self.summary.setText(summary)
        if self._save_when_ready:
            self.do_save()

    def on_exception(self, ex: Exception) -> None:
        no_memory = "There is not enough memory.\nTrain on fewer rows or features."
        self.Error.cannot_export(no_memory if isinstance(ex, MemoryError) else ex)
        self.summary.setText(str(self.Error.cannot_export))
        self.saved.setText("Nothing was saved.")

    def do_save(self) -> None:
        self.Error.cannot_write.clear()
        self._save_when_ready = self.task is not None
        if self._save_when_ready:
            self.saved.setText(f"{self.stored_name} will be saved when the model is ready.")
        if self.exported is None:
            return
        path = Path(self.filename)
        # On Linux, the dialog lets a typed ending differ from the chosen kind of file.
        kind = {".html": PAGE, ".py": PYTHON}.get(path.suffix.lower(), self.filter)
        text_of = python_file.python_text if kind == PYTHON else web_page.page_text
        try:
            write(self.exported, path, bool(self.exact), text_of)
        except OSError as fault:
            self.Error.cannot_write(fault.strerror)
            self.saved.setText("Nothing was saved.")
        except (ValueError, MemoryError) as fault:
            self.on_exception(fault)
        else:
            self.saved.setText(f"Saved as {self.stored_name}.")

    def send_report(self) -> None:
        if self.exported is not None:
            self.report_items([("Model", escape(self.exported.name))])
            for text in (*self.summary.text().split("\n\n"), self.saved.text()):
                self.report_raw(f"<p>{escape(text)}</p>")
