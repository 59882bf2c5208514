"""Controls that store names, not positions in a list, and a widget's window."""

from collections.abc import Callable, Sequence
from typing import Any

from AnyQt.QtCore import QSignalBlocker, Qt
from AnyQt.QtWidgets import QComboBox, QSplitter, QWidget
from Orange.widgets.widget import OWWidget

from .text import tooltip


def choice_box(
    master: Any, setting: str, labels: dict[str, str], callback: Callable[[], None]
) -> QComboBox:
    """A combo box that shows the values of `labels` and stores its keys in `setting`."""
    box = QComboBox()
    for name, label in labels.items():
        box.addItem(label, name)

    def show(name: str) -> None:
        box.setCurrentIndex(box.findData(name))

    def store() -> None:
        if box.currentData() != getattr(master, setting):
            setattr(master, setting, box.currentData())
            callback()

    show(getattr(master, setting))
    box.currentIndexChanged.connect(store)
    master.connect_control(setting, show)
    setattr(master.controls, setting, box)
    return box


class NameBox(QComboBox):
    """A choice among names that come with the input. A stored name outlasts inputs without it."""

    def __init__(
        self,
        box: QWidget,
        master: Any,
        setting: str,
        callback: Callable[[], None],
        anything: str = "",
    ) -> None:
        super().__init__(minimumContentsLength=14)
        self.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self._master, self._setting, self._anything = master, setting, anything
        self.currentIndexChanged.connect(self._store)
        self._callback = callback
        box.layout().addWidget(self)

    def offer(self, names: Sequence[str], preferred: str = "") -> None:
        with QSignalBlocker(self):
            self.clear()
            if self._anything or not names:
                self.addItem(self._anything, "")
            for name in names:
                self.addItem(name, name)
                self.setItemData(self.count() - 1, tooltip(name), Qt.ToolTipRole)
            wanted = (getattr(self._master, self._setting), preferred)
            self.setCurrentIndex(next((self.findData(n) for n in wanted if n in names), 0))
        self.setEnabled(bool(names))

    def _store(self) -> None:
        setattr(self._master, self._setting, self.currentData())
        self._callback()


def splitter(direction: Qt.Orientation, *parts: QWidget, sizes: Sequence[int] = ()) -> QSplitter:
    whole = QSplitter(direction, childrenCollapsible=False)
    for part in parts:
        whole.addWidget(part)
    if sizes:
        whole.setSizes(sizes)
    return whole


def open_large(widget: OWWidget) -> None:
    """At its size hint, unless it has a saved size. Qt would stop at two thirds of the screen."""
    if not widget.savedWidgetGeometry:
        widget.resize(widget.sizeHint().boundedTo(widget.screen().availableSize() * 0.92))
