"""The questions that a stricter test raises, and the answers that were given."""

from collections.abc import Sequence
from functools import partial

from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import QGroupBox, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from ...core.validation.figures import Validation
from ...learner import NEIGHBOURS, SYNTHETIC
from ...tables import flattery
from ...tables.phrases import quoted

MOST_ASKED = 3  # the others follow once these are answered
SUBJECTS = {NEIGHBOURS: "the order of the rows", SYNTHETIC: "rows between two others"}


class QuestionBox(QGroupBox):
    """Hidden while there is nothing to ask or to undo."""

    changed = Signal(str, object)  # a setting, and its new value

    def __init__(self) -> None:
        super().__init__("Is the Score Too Good?")
        self._content = QWidget()
        QVBoxLayout(self).addWidget(self._content)

    def show_questions(
        self, validation: Validation | None, left_out: Sequence[str], trusted: Sequence[str]
    ) -> None:
        self._content.setParent(None)
        self._content.deleteLater()
        self._content = QWidget()
        QVBoxLayout(self._content).setContentsMargins(0, 0, 0, 0)
        self.layout().addWidget(self._content)
        if validation and validation.stricter:
            self._add(flattery.figures(validation), {})
        for stricter in validation.stricter[:MOST_ASKED] if validation else ():
            concern, text, strict, lenient = flattery.question_of(stricter)
            (name,) = concern.names
            answer = ("leave_out", [*left_out, name]) if concern.drops else ("group_by", name)
            self._add(text, {strict: answer, lenient: ("trusted", [*trusted, name])}, is_bold=True)
        for setting, names, state in (
            ("leave_out", left_out, "Left out"),
            ("trusted", trusted, "Accepted"),
        ):
            if names:
                shown = (SUBJECTS.get(name) or quoted([name]) for name in names)
                self._add(f"{state}: {', '.join(shown)}.", {"Undo": (setting, [])})
        self.setVisible(self._content.layout().count() > 0)

    def _add(
        self, text: str, answers: dict[str, tuple[str, object]], is_bold: bool = False
    ) -> None:
        label, row = QLabel(text, wordWrap=True, textFormat=Qt.PlainText), QHBoxLayout()
        label.setStyleSheet("font-weight: bold" * is_bold)
        for title, change in answers.items():
            if title:
                row.addWidget(button := QPushButton(title, autoDefault=False))
                button.clicked.connect(partial(self._answer, *change))
        row.addStretch()
        self._content.layout().addWidget(label)
        self._content.layout().addLayout(row)

    def _answer(self, setting: str, value: object, *_checked: bool) -> None:
        self.changed.emit(setting, value)
