"""The widget's controls and views, laid out."""

from collections.abc import Callable
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QLabel, QSizePolicy, QSplitter
from Orange.widgets import gui

from ...explain.rows.hand_over import HandOver
from ..common.controls import NameBox
from ..common.text import tooltip
from .account_view import AccountView
from .row_list import RowList

Callback = Callable[[], None]


class Form:
    def __init__(
        self, widget: Any, on_coverage: Callback, on_sought: Callback, on_features: Callback
    ) -> None:
        top = gui.hBox(widget.controlArea, spacing=18)
        self._promise_box = gui.hBox(top)
        spin = gui.spin(
            self._promise_box, widget, "coverage", 50, 99, label="Find at least",
            callback=on_coverage, alignment=Qt.AlignRight, keyboardTracking=False,
            tooltip="The more you ask for, the more verdicts name several classes.",
        )  # fmt: skip
        spin.setSuffix("%")
        gui.widgetLabel(self._promise_box, "of each class")
        self.price_label = QLabel(textFormat=Qt.PlainText, wordWrap=True)
        top.layout().addWidget(self.price_label, 1)

        self.row_list, self.view = RowList(), AccountView()
        splitter = QSplitter(Qt.Horizontal, childrenCollapsible=False)
        splitter.addWidget(self.row_list)
        splitter.addWidget(self.view)
        widget.controlArea.layout().addWidget(splitter, 1)

        bottom = widget.buttonsArea
        gui.widgetLabel(bottom, "Sort by:")
        self.sought_box = NameBox(widget, "sought", on_sought, anything="(doubt)")
        self.sought_box.setToolTip("Choose a class to see its most likely rows first.")
        bottom.layout().addWidget(self.sought_box)
        self.count_label = QLabel(indent=12, wordWrap=True)
        self.count_label.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        bottom.layout().addWidget(self.count_label, 1)
        gui.spin(
            bottom, widget, "most_features", 1, 64, label="Features shown:",
            callback=on_features, alignment=Qt.AlignRight,
            tooltip="The strongest features get a bar each, and the others share one.",
        )  # fmt: skip
        gui.auto_send(bottom, widget, "auto_commit")

    def show_promise(self, hand_over: HandOver | None) -> None:
        self._promise_box.setVisible(hand_over is None or hand_over.promise is not None)
        self.price_label.setText(hand_over.price if hand_over else "")
        details = hand_over.needless_listings if hand_over else []
        title = "Of the other classes' rows, the share that lists each class"
        self.price_label.setToolTip(tooltip(title, *details) if details else "")
