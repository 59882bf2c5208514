"""The learner widget's controls."""

from collections.abc import Sequence
from typing import Any

from AnyQt.QtCore import QSignalBlocker, Qt
from AnyQt.QtWidgets import QComboBox, QFormLayout, QLabel, QSizePolicy, QWidget
from Orange.widgets import gui

from ..common.controls import choice_box
from .questions import QuestionBox
from .settings import CHOICES, GROUPINGS, SWITCHES, idle_settings, method_note
from .tick_lists import FeatureList, GuessBox


class LearnerForm:
    """Builds the controls into the widget, and keeps those that do not apply disabled."""

    def __init__(self, widget: Any) -> None:
        self.widget = widget
        self.controls: dict[str, QWidget] = {}  # by setting
        self.method_note = QLabel(wordWrap=True, alignment=Qt.AlignTop)
        self.method_note.setFixedHeight(2 * self.method_note.fontMetrics().lineSpacing() + 2)
        method = self._form(widget.controlArea, "Method")
        method.addRow(self._choice("method"))
        method.addRow(self.method_note)

        basics = self._form(widget.controlArea, "Features and Classes")
        self._add_choice(basics, "selection")
        self._add_number(
            basics, "Use at most", "max_features", (1, 9999),
            "A limit for each pair. Pairs differ, so the whole model may use more.",
            suffix=" features for each pair",
        )  # fmt: skip
        basics.addRow(self._check(
            "balance_classes", "Give small classes equal weight",
            "Finds more rows of rare classes, usually at some cost in overall accuracy.",
        ))  # fmt: skip

        self._add_data_box(widget.controlArea)

        self.question_box = QuestionBox()
        self.question_box.changed.connect(self._answer)
        widget.controlArea.layout().addWidget(self.question_box)
        self.question_box.show_questions(None, widget.leave_out, widget.trusted)
        self.guess_box = GuessBox()
        self.guess_box.switched.connect(lambda off: self._set("no_guess", off))
        widget.controlArea.layout().addWidget(self.guess_box)
        self.guess_box.show_points([], widget.no_guess)
        self.custom = gui.hBox(widget.controlArea)
        self._add_svm_box(self.custom)
        self._add_search_box(self.custom)
        self.status = QLabel(textFormat=Qt.PlainText)
        self.status.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
        widget.controlArea.layout().addWidget(self.status)
        widget.statusMessageChanged.connect(self.status.setText)
        self.refresh()

    def _add_data_box(self, parent: QWidget) -> None:
        form = self._form(parent, "Data")
        box = self.controls["group_by"] = self.widget.controls.group_by = QComboBox(
            minimumContentsLength=18,
            sizeAdjustPolicy=QComboBox.AdjustToMinimumContentsLengthWithIcon,
            toolTip="<qt>The column that names each row's patient, animal or sample. "
            "Rows with the same name are never split between learning and checking. "
            "Ids such as m7_1 and m7_2 count as one name. With Nothing, equal rows are no copies.",
        )
        box.currentIndexChanged.connect(lambda: self._set("group_by", box.currentData()))
        form.addRow("Keep together:", box)
        self.offer_groups([])
        form.addRow(self._check(
            "accept_misread", "Accept a table that looks misread",
            "Learn even where numbers seem to have been read as categories, or a header as a row.",
        ))  # fmt: skip

    def _add_svm_box(self, parent: QWidget) -> None:
        form = self._form(parent, "SVM")
        self._add_choice(form, "kernel")
        self._add_number(
            form, "Set cost (C)", "cost", (0.001, 100000.0),
            "Higher follows the training rows more closely. Unticked, it is tuned for you.",
        )  # fmt: skip
        self._add_number(
            form, "Set gamma", "gamma", (0.0001, 1000.0),
            "Higher lets the border bend more. Unticked, it is tuned for you.",
        )  # fmt: skip
        self._add_choice(form, "coding")
        self._add_choice(form, "decoding")
        self._add_number(
            form, "Tune and search on", "search_rows", (50, 1000000),
            "Larger pairs are sampled, to save time. The final SVM learns from all rows.",
            suffix=" rows",
        )  # fmt: skip

    def _add_search_box(self, parent: QWidget) -> None:
        form = self._form(parent, "Search")
        self._add_choice(form, "criterion")
        self._add_choice(form, "subset_size")
        self._add_number(
            form, "Stop after", "patience", (1, 99),
            "Stop when so many added features in a row bring no gain. Unticked, all are tried.",
            suffix=" steps without gain",
        )  # fmt: skip
        form.addRow(self._check(
            "floating", "Drop earlier picks if that helps (floating)",
            "Slower, but it can undo a pick that later ones have made useless.",
        ))  # fmt: skip
        self.fixed_label, self.fixed = QLabel(), FeatureList()
        self.controls["fixed_features"] = self.fixed
        self.fixed.setToolTip("Every pair uses the ticked features, whatever the search finds.")
        self.fixed.changed.connect(lambda names: self._set("fixed_features", names))
        form.addRow(self.fixed_label)
        form.addRow(self.fixed)
        self.offer_features([])

    def offer_features(self, names: Sequence[str]) -> None:
        self.fixed.offer(names, self.widget.fixed_features)
        self.fixed_label.setText(
            "Always keep:" if names else "Always keep (connect Data to choose):"
        )

    def offer_groups(self, names: Sequence[str]) -> None:
        """The chosen name is always listed, since it counts even where this table lacks it."""
        box, chosen, self._groups = self.controls["group_by"], self.widget.group_by, names
        with QSignalBlocker(box):
            box.clear()
            for name in dict.fromkeys([*GROUPINGS, *names, chosen]):
                box.addItem(GROUPINGS.get(name, name), name)
            box.setCurrentIndex(box.findData(chosen))

    def show_found_group(self, name: str | None) -> None:
        self.controls["group_by"].setItemText(0, f"Automatic: {name}" if name else "Automatic")

    def refresh(self) -> None:
        widget = self.widget
        if widget.coding != "ovo" and widget.decoding == "dag":
            widget.decoding = "coupling"
        decoding = widget.controls.decoding
        decoding.model().item(decoding.findData("dag")).setEnabled(widget.coding == "ovo")
        self.method_note.setText(method_note(widget))
        self.custom.setVisible(widget.method == "custom")
        self.controls["accept_misread"].setVisible(widget.accept_misread or widget.looks_misread)
        idle = idle_settings(widget)
        for setting, control in self.controls.items():
            control.setEnabled(setting not in idle)

    def _changed(self) -> None:
        self.refresh()
        self.widget.settings_changed()

    def _set(self, setting: str, value: Any) -> None:
        setattr(self.widget, setting, value)
        self._changed()

    def _answer(self, setting: str, value: Any) -> None:
        widget = self.widget
        setattr(widget, setting, value)
        self.offer_groups(self._groups)
        self.question_box.show_questions(None, widget.leave_out, widget.trusted)
        self._changed()

    @staticmethod
    def _form(parent: QWidget, title: str) -> QFormLayout:
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        gui.widgetBox(parent, title, orientation=form)
        return form

    def _choice(self, setting: str) -> QWidget:
        _, tip, labels = CHOICES[setting]
        box = self.controls[setting] = choice_box(self.widget, setting, labels, self._changed)
        box.setToolTip(f"<qt>{tip}")
        return box

    def _add_choice(self, form: QFormLayout, setting: str) -> None:
        form.addRow(f"{CHOICES[setting][0]}:", self._choice(setting))

    def _check(self, setting: str, label: str, tip: str) -> QWidget:
        self.controls[setting] = gui.checkBox(
            None, self.widget, setting, label, callback=self._changed, tooltip=tip
        )
        return self.controls[setting]

    def _add_number(
        self,
        form: QFormLayout,
        label: str,
        setting: str,
        limits: tuple[float, float],
        tip: str,
        suffix: str = "",
    ) -> None:
        """A spin box, behind a check box if the setting has a switch."""
        widget, kind, switch = self.widget, type(limits[0]), SWITCHES.get(setting)
        step = {"step": 0.01 if setting == "gamma" else 1, "decimals": 4} if kind is float else {}
        spin = self.controls[setting] = gui.spin(
            None, widget, setting, *limits, spinType=kind, callback=self._changed, tooltip=tip,
            alignment=Qt.AlignRight, suffix=suffix, keyboardTracking=False, **step,
        )  # fmt: skip
        form.addRow(self._check(switch, f"{label}:", tip) if switch else f"{label}:", spin)
