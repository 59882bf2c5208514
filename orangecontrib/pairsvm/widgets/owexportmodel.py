"""The Export Model widget."""

import re
from contextlib import suppress
from html import escape
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QLabel, QMessageBox
from Orange.base import Model
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.concurrent import TaskState
from Orange.widgets.utils.save import owsavebase
from Orange.widgets.widget import Input

from ..exporting import hidden, web_page
from ..exporting.carrying import COVERAGE
from ..exporting.checking import checked_page_and_python
from ..exporting.contents import Contents, contents_of
from ..exporting.notes import Notes
from ..exporting.writing import write
from ..featuremap import model_text
from ..featuremap.summary import Summary
from ..model import PerPairSFSModel
from ..tables import flattery
from ..tables.phrases import percent
from .common.background import NonBlockingMixin, progress_of
from .common.rich_text import paragraphs
from .common.text import text_message
from .exportmodel.notes_dialog import NotesDialog

PAGE, PYTHON = "Web page (*.html)", "Python file (*.py)"
KINDS = {".html": PAGE, ".htm": PAGE, ".py": PYTHON}
HIDE, EXACT = "Hide the training rows", "Export the exact model"


class Prepared(NamedTuple):
    model: PerPairSFSModel
    summary: str
    texts: dict[str, str]  # checked, by the kind of file
    contents: Contents
    notes: Notes  # those in the page's text


def prepared(
    model: Model, exact: bool, notes: Notes, earlier: PerPairSFSModel | None, state: TaskState
) -> Prepared:
    report = progress_of(state)
    exported = hidden.as_exported(model, exact, report, earlier)
    report(1, "Checking the file's answers")
    contents = contents_of(exported, exact)
    page, python = checked_page_and_python(exported, exact, contents, notes)
    summary = f"{contents.held}\n\n{accuracy_of(exported)}"
    return Prepared(exported, summary, {PAGE: page, PYTHON: python}, contents, notes)


def side_by_side(exact: PerPairSFSModel, exported: PerPairSFSModel) -> str:
    """What hiding the rows costs, as rich text; nothing unless both were tested."""
    tests = [model.validation for model in (exact, exported)]
    if exact.is_hidden or not all(test and test.tested_rows for test in tests):
        return ""
    accuracies = [flattery.leading(test).accuracy.value for test in tests if test]
    singles = [model.promise(COVERAGE).single_share for model in (exact, exported)]
    lines = [
        ["", "Exact model", "Rows hidden"],
        ["Accuracy", *map(percent, accuracies)],
        ["Verdicts with a single class", *map(percent, singles)],
    ]
    rows = (
        '<tr><td>{}</td><td align="right">{}</td><td align="right">{}</td></tr>'.format(*line)
        for line in lines
    )
    return f'<table width="100%">{"".join(rows)}</table>'


def accuracy_of(model: PerPairSFSModel) -> str:
    if accuracy := model_text.accuracy(summary := Summary(model)):
        return f"{accuracy}, as exported. {model_text.doubt(summary)}".rstrip()
    return "This model was never tested, so the file states no accuracy."


def holds_exact_model(path: Path) -> bool:
    """By the file's own word, since it may have been written before this workflow was opened."""
    with suppress(OSError):
        return path.is_file() and bool(
            re.search(rb"holds\s+the\s+exact\s+model", path.read_bytes())
        )
    return False


def stays_within(folder: str | None, *parts: str) -> bool:
    """Whether a stored path leads into `folder`, whichever system it was stored on."""
    stored = PureWindowsPath(*parts)
    if not folder or stored.anchor or ".." in stored.parts:
        return False
    return Path(folder, *parts).resolve().is_relative_to(Path(folder).resolve())


class OWExportModel(NonBlockingMixin, owsavebase.OWSaveBase):
    name = "Export Model"
    description = "Save a model as a web page or a Python file that works without Orange."
    icon = "icons/ExportModel.svg"
    priority = 60
    keywords = "svm, save, share, deploy, publish, html, web page, calculator, python"

    class Inputs:
        model = Input("Model", Model)

    class Error(owsavebase.OWSaveBase.Error):
        cannot_export = text_message()
        cannot_write = text_message(
            "The file could not be written: {}.\nPress 'Save as ...' and choose another folder."
        )

    class Warning(owsavebase.OWSaveBase.Warning):
        exact = text_message(
            "Training rows can be read back from the exact model.\n"
            f"Unless all who get the file may see them, choose '{HIDE}'."
        )
        exact_on_disk = text_message(
            "{} still holds an exact model, from which training rows can be read back.\n"
            "Save again before you share it."
        )

    settings_version = 1
    filters = (PAGE, PYTHON)
    exact = Setting(0, schema_only=True)  # a new widget must never start by giving rows away
    notes = Setting({}, schema_only=True)  # the fields of Notes

    def __init__(self) -> None:
        NonBlockingMixin.__init__(self)
        owsavebase.OWSaveBase.__init__(self, start_row=5)
        self.exported: PerPairSFSModel | None = None
        self._ready: Prepared | None = None
        self._last_hidden: PerPairSFSModel | None = None
        self._save_when_ready = False
        if not stays_within(self.workflowEnv().get("basedir"), self.stored_path, self.stored_name):
            self._disable_auto_save_and_warn()

        choice = gui.radioButtons(None, self, "exact", (HIDE, EXACT), callback=self._choose)
        self.summary = QLabel(wordWrap=True, textFormat=Qt.PlainText, alignment=Qt.AlignTop)
        self.summary.setFixedWidth(66 * self.fontMetrics().averageCharWidth())
        self.saved = QLabel(wordWrap=True, textFormat=Qt.PlainText)
        self.comparison = QLabel(textFormat=Qt.RichText)
        self.describe = gui.button(
            None, self, "Describe the page ...", self._describe, autoDefault=False
        )
        parts = (choice, self.summary, self.comparison, self.describe, self.saved)
        for row, part in enumerate(parts):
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

    def _choose(self) -> None:
        self._prepare()
        self._autosave()

    def _describe(self) -> None:
        assert self.exported is not None
        dialog = NotesDialog(self, Notes(**self.notes), self.exported)
        if dialog.exec():
            self.notes = dialog.notes()._asdict()
            self._show_saved("Not saved yet.")
            self._autosave()
        dialog.deleteLater()

    def _autosave(self) -> None:
        # A look at the exact model must not put its rows in a file that others may already have.
        if self.auto_save and self.filename and not self.exact:
            self.save_file()

    def _prepare(self) -> None:
        """A save that still waits was meant for another model or choice, and is dropped."""
        self.cancel()
        self.exported, self._ready, self._save_when_ready = None, None, False
        self.describe.setEnabled(False)
        self.comparison.clear()
        self.comparison.hide()
        self.Error.cannot_export.clear()
        self._show_saved("Not saved yet.")
        if self.data is None:
            self._last_hidden = None
            self.summary.setText(
                "Connect a Model from Per-Pair SFS OVO SVM, Feature Panel or Shares and Costs."
            )
        else:
            self.summary.setText("Preparing the model and testing it...")
            self.start(
                prepared, self.data, bool(self.exact), Notes(**self.notes), self._last_hidden
            )

    def update_messages(self) -> None:
        super().update_messages()
        self.Warning.exact(shown=bool(self.exact))
        is_exposed = not self.exact and holds_exact_model(Path(self.filename))
        self.Warning.exact_on_disk(self.stored_name, shown=is_exposed)

    def _show_saved(self, text: str) -> None:
        self.update_messages()
        warning = self.Warning.exact_on_disk
        self.saved.setText(f"{text} {warning}" if warning.is_shown() else text)

    def on_done(self, result: Prepared) -> None:
        self.exported, self._ready = result.model, result
        self.describe.setEnabled(True)
        if self.data is not None and not self.exact:
            self._last_hidden = result.model
            self.comparison.setText(side_by_side(self.data, result.model))
        self.comparison.setVisible(bool(self.comparison.text()))
        self.summary.setText(result.summary)
        if self._save_when_ready:
            self.do_save()

    def on_exception(self, ex: Exception) -> None:
        no_memory = "There is not enough memory.\nTrain on fewer rows or features."
        self.Error.cannot_export(no_memory if isinstance(ex, MemoryError) else ex)
        self.summary.setText(str(self.Error.cannot_export))
        self._show_saved("Nothing was saved.")

    def get_save_filename(self) -> tuple[str, str]:
        """On Linux, the dialog adds no ending to a typed name."""
        name, kind = super().get_save_filename()
        if not name or Path(name).suffix.lower() in KINDS:
            return name, kind
        path = Path(name + self._extension_from_filter(kind))
        if path.exists():
            question = "With its ending, that file exists already. Replace it?"
            if QMessageBox.question(self, path.name, question) != QMessageBox.Yes:
                return "", ""
        return str(path), kind

    def _text(self, kind: str) -> str:
        """Other notes change no number, so the model is neither hidden nor checked again."""
        ready, notes = self._ready, Notes(**self.notes)
        assert ready is not None
        if kind == PAGE and notes != ready.notes:
            return web_page.page_text(ready.model, bool(self.exact), ready.contents, notes)
        return ready.texts[kind]

    def do_save(self) -> None:
        self.Error.cannot_write.clear()
        self._save_when_ready = self.task is not None
        if self._save_when_ready:
            self._show_saved(f"{self.stored_name} will be saved when the model is ready.")
        if self.exported is None:
            return
        path = Path(self.filename)
        # On Linux, the dialog lets a typed ending differ from the chosen kind of file.
        kind = KINDS.get(path.suffix.lower(), self.filter)
        try:
            write(self._text(PYTHON if kind == PYTHON else PAGE), path)
        except OSError as fault:
            self.Error.cannot_write(fault.strerror)
            self._show_saved("Nothing was saved.")
        except MemoryError as fault:
            self.on_exception(fault)
        else:
            self._show_saved(f"Saved as {self.stored_name}.")

    def send_report(self) -> None:
        if self.exported is not None:
            self.report_items([("Model", escape(self.exported.name))])
            self.report_raw(paragraphs(*self.summary.text().split("\n\n"), self.saved.text()))
            self.report_raw(self.comparison.text())
