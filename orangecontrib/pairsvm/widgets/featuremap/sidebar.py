"""The map's controls."""

from typing import Any

from AnyQt.QtCore import Qt
from Orange.widgets import gui

from ...featuremap.steadiness import RESAMPLES
from ..common.controls import NameBox, choice_box

IMAGES = {
    "both": "Map and pair",
    "map": "The map",
    "pair": "The selected pair",
    "all": "The map, all rows",
}


class Sidebar:
    def __init__(self, master: Any) -> None:
        area, narrow = master.controlArea, master.narrow
        gui.checkBox(
            gui.vBox(area, True), master, "details", "Details", callback=master.redraw,
            tooltip="Give every feature a column, and say more about the selected pair.",
        )  # fmt: skip

        self._pairs_box = gui.vBox(area, "Pairs")
        self.class_box = NameBox(self._pairs_box, master, "class_filter", narrow, "All classes")
        self.class_box.setToolTip("Show only the pairs with this class.")

        self._features_box = box = gui.vBox(area, "Features")
        gui.spin(
            box, master, "best_features", 1, 9999, label="Show at most:", callback=narrow,
            alignment=Qt.AlignRight, tooltip="The hardest pairs' picks come first.",
        )  # fmt: skip
        self.search_box = gui.lineEdit(
            box, master, "search", callback=narrow, callbackOnType=True,
            placeholderText="Search...", clearButtonEnabled=True,
        )  # fmt: skip

        self._own_group = gui.vBox(area, "This Model's Learner")
        self.own_box = NameBox(self._own_group, master, "own_learner", master.rescore, "Choose...")
        self.own_box.setToolTip("Learners with one name, in the order of their links.")

        self._compare_box = gui.vBox(area, "Compare With")
        self.rival_box = NameBox(self._compare_box, master, "compare_with", master.rescore)
        self.rival_box.setToolTip(
            "For each pair's Lead. At first, the most accurate of the others."
        )

        self.stability_button = gui.button(
            gui.vBox(area, "Is It Luck?"), master, "", master.toggle_stability, autoDefault=False,
            tooltip=f"Repeat the search on {RESAMPLES} random halves of the rows, and count the "
            "picks.\nIt needs data, and a model that chose its features.",
        )  # fmt: skip

        image_box = choice_box(master, "image_holds", IMAGES, lambda: None)
        gui.vBox(area, "Save Image Holds").layout().addWidget(image_box)
        gui.rubber(area)

    def offer_namesakes(self, names: list[str]) -> str:
        """Returns the one that is chosen, if any. A single one needs no choice."""
        self.own_box.offer(names)
        self._own_group.setVisible(len(names) > 1)
        return names[0] if len(names) == 1 else self.own_box.currentData()

    def offer_rivals(self, names: list[str], best: str) -> str:
        """Returns the one that is chosen."""
        self.rival_box.offer(names, best)
        self._compare_box.setVisible(bool(names))
        return self.rival_box.currentData()

    def enable_for(self, view: str) -> None:
        self._features_box.setEnabled(view == "features")
        self._pairs_box.setEnabled(view != "classes")
