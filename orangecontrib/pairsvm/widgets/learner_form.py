"""The learner widget's controls, and the words on them."""

from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QFormLayout, QHBoxLayout, QLabel, QWidget
from Orange.widgets import gui

from .controls import CheckList, choice_box

METHOD_NOTES = {
    "recommended": "Tunes itself, and drops a feature only on clear evidence.",
    "published": "Lee and Lee's fixed recipe (2013). Usually less accurate.",
    "custom": "Starts as Recommended; change it below.",
}

# For each setting: its label, its tooltip, and the label of each stored value.
CHOICES: dict[str, tuple[str, str, dict[str, str]]] = {
    "method": (
        "Method",
        "Recommended suits most data. Custom shows every setting.",
        {"recommended": "Recommended", "published": "As published", "custom": "Custom"},
    ),
    "selection": (
        "Choose features",
        "Whether each pair of classes gets its own features. The other two are for comparison.",
        {"per_pair": "For each pair", "shared": "Once, for all pairs", "none": "No, use all"},
    ),
    "kernel": (
        "Kernel",
        "The shape of the border between classes: smooth (RBF), able to bend sharply (Laplacian) "
        "or straight (linear).",
        {"auto": "Automatic", "rbf": "RBF", "laplacian": "Laplacian", "linear": "Linear"},
    ),
    "coding": (
        "Split classes",
        "How many classes become two-sided questions. One against one is the fastest.",
        {"ovo": "One against one", "ova": "One against the rest", "ecoc": "Groups (ECOC)"},
    ),
    "decoding": (
        "Combine answers",
        "How the two-sided answers become one class. Knock-out predicts fastest, and needs "
        "one against one.",
        {"coupling": "By probability", "vote": "By vote", "dag": "By knock-out (DAG)"},
    ),
    "criterion": (
        "Judge features by",
        "Margin rewards being right and being sure, so it notices small gains. Balanced accuracy "
        "and F1 give a small class its say.",
        {
            "margin": "Margin",
            "accuracy": "Accuracy",
            "balanced_accuracy": "Balanced accuracy",
            "f1": "F1",
        },
    ),
    "subset_size": (
        "Keep",
        "Safe drops features only on clear evidence. Compact gives shorter lists, at some cost "
        "in accuracy.",
        {"safe": "A safe number", "compact": "As few as score best"},
    ),
}


class LearnerForm:
    """Builds the controls into the widget, and keeps those that do not apply disabled."""

    def __init__(self, widget: Any) -> None:
        self.widget = widget
        self.method_note = QLabel()
        method = self._form(widget.controlArea, "Method")
        method.addRow(self._choice("method"))
        method.addRow(self.method_note)

        basics = self._form(widget.controlArea, "Features and Classes")
        self._add_choice(basics, "selection")
        self.cap = self._add_number(
            basics, "Use at most", "limit_features", "max_features", (1, 9999),
            "The most features that one pair may use.", suffix=" features",
        )  # fmt: skip
        self._add_check(
            basics, "balance_classes", "Give small classes equal weight",
            "Finds more rows of rare classes, usually at some cost in overall accuracy.",
        )  # fmt: skip

        self.custom = gui.hBox(widget.controlArea)
        self._add_svm_box(self.custom)
        self.search_box = self._add_search_box(self.custom)
        self.refresh()

    def _add_svm_box(self, parent: QWidget) -> None:
        form = self._form(parent, "SVM")
        self._add_choice(form, "kernel")
        self._add_number(
            form, "Set cost (C)", "set_cost", "cost", (0.001, 100000.0),
            "Higher follows the training rows more closely. Unticked, it is tuned for you.",
        )  # fmt: skip
        self.gamma = self._add_number(
            form, "Set gamma", "set_gamma", "gamma", (0.0001, 1000.0),
            "Higher lets the border bend more. Unticked, it is tuned for you.",
        )  # fmt: skip
        self._add_choice(form, "coding")
        self._add_choice(form, "decoding")
        self._add_number(
            form, "Tune and search on", None, "search_rows", (50, 1000000),
            "Larger pairs are sampled, to save time. The final SVM learns from all rows.",
            suffix=" rows",
        )  # fmt: skip

    def _add_search_box(self, parent: QWidget) -> QWidget:
        form = self._form(parent, "Search")
        self._add_choice(form, "criterion")
        self._add_choice(form, "subset_size")
        self._add_number(
            form, "Stop after", "stop_early", "patience", (1, 99),
            "Stop when so many added features in a row bring no gain. Unticked, all are tried.",
            suffix=" steps without gain",
        )  # fmt: skip
        self._add_check(
            form, "floating", "Drop earlier picks if that helps (floating)",
            "Slower, but it can undo a pick that later ones have made useless.",
        )  # fmt: skip
        self.fixed_label, self.fixed = QLabel(), CheckList()
        self.fixed.setToolTip("Every pair uses the ticked features, whatever the search finds.")
        self.fixed.setFixedHeight(5 * self.fixed.fontMetrics().lineSpacing() + 12)
        self.fixed.ticked.connect(self._fix_features)
        form.addRow(self.fixed_label)
        form.addRow(self.fixed)
        self.offer_features([])
        return form.parentWidget()

    def offer_features(self, names: list[str]) -> None:
        self.fixed.offer(names, self.widget.fixed_features)
        self.fixed_label.setText(
            "Always keep:" if names else "Always keep (connect Data to choose):"
        )

    def refresh(self) -> None:
        widget = self.widget
        if widget.coding != "ovo" and widget.decoding == "dag":
            widget.decoding = "coupling"
        decoding = widget.controls.decoding
        decoding.model().item(decoding.findData("dag")).setEnabled(widget.coding == "ovo")
        self.method_note.setText(METHOD_NOTES[widget.method])
        self.custom.setVisible(widget.method == "custom")
        for part in (self.search_box, *self.cap):
            part.setEnabled(widget.selection != "none")
        for part in self.gamma:
            part.setEnabled(widget.kernel != "linear")

    def _changed(self) -> None:
        self.refresh()
        self.widget.settings_changed()

    def _fix_features(self, names: list[str]) -> None:
        self.widget.fixed_features = names
        self._changed()

    @staticmethod
    def _form(parent: QWidget, title: str) -> QFormLayout:
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        gui.widgetBox(parent, title, orientation=form)
        return form

    def _choice(self, setting: str) -> QWidget:
        _, tip, labels = CHOICES[setting]
        box = choice_box(self.widget, setting, labels, self._changed)
        box.setToolTip(f"<qt>{tip}")
        return box

    def _add_choice(self, form: QFormLayout, setting: str) -> None:
        form.addRow(f"{CHOICES[setting][0]}:", self._choice(setting))

    def _add_check(self, form: QFormLayout, setting: str, label: str, tip: str) -> None:
        form.addRow(
            gui.checkBox(None, self.widget, setting, label, callback=self._changed, tooltip=tip)
        )

    def _add_number(
        self,
        form: QFormLayout,
        label: str,
        switch: str | None,
        setting: str,
        limits: tuple[float, float],
        tip: str,
        suffix: str = "",
    ) -> tuple[QWidget, QWidget]:
        """A spin box, behind a check box if there is a `switch`."""
        widget, kind = self.widget, type(limits[0])
        step = {"step": 0.01 if setting == "gamma" else 1, "decimals": 4} if kind is float else {}
        spin = gui.spin(
            None, widget, setting, *limits, spinType=kind, callback=self._changed, tooltip=tip,
            alignment=Qt.AlignRight, suffix=suffix, keyboardTracking=False, **step,
        )  # fmt: skip
        # In a holder of its own, so that the check box and `refresh` can each disable it.
        holder = QWidget()
        QHBoxLayout(holder).addWidget(spin)
        holder.layout().setContentsMargins(0, 0, 0, 0)
        title = QLabel(f"{label}:")
        if switch:
            title = gui.checkBox(
                None, widget, switch, f"{label}:", callback=self._changed, tooltip=tip
            )
            title.toggled.connect(spin.setEnabled)
            spin.setEnabled(title.isChecked())
        form.addRow(title, holder)
        return title, holder


def described(keywords: dict[str, Any]) -> list[tuple[str, str]]:
    """The learner's keywords in the form's words, for the report."""
    chosen = [
        (label, names[keywords[key]])
        for key, (label, _, names) in CHOICES.items()
        if key in keywords
    ]
    patience = keywords["patience"]
    return [
        *chosen,
        ("Cost (C)", str(keywords["C"]).replace("auto", "Automatic")),
        ("Gamma", str(keywords["gamma"]).replace("auto", "Automatic")),
        ("Most features for a pair", str(keywords["max_features"] or "No limit")),
        ("Stop after", f"{patience} steps without gain" if patience else "The last feature"),
        ("Floating search", "Yes" if keywords["floating"] else "No"),
        ("Always keep", ", ".join(keywords["fixed_features"]) or "None"),
        ("Small classes get equal weight", "Yes" if keywords["class_weight"] else "No"),
        ("Tune and search on", f"At most {keywords['search_rows']:,} rows for a pair"),
    ]
