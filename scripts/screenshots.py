"""Retake the pictures of widgets and workflows in doc/images/.

`python -m scripts.screenshots 2-confusions` retakes only those of one example workflow.
"""

import sys
from pathlib import Path
from typing import Any

from .headless import Workflow, application, example, isolate, opened, registry

IMAGES = Path(__file__).parents[1] / "doc" / "images"


def shoot(widget: Any, name: str, *size: int) -> None:
    from AnyQt.QtTest import QTest
    from orangewidget.utils.overlay import OverlayWidget

    widget.show()
    widget.statusBar().hide()
    if size:
        widget.resize(*size)
    QTest.qWait(200)
    for hint in widget.findChildren(OverlayWidget):
        hint.hide()
    widget.grab().save(str(IMAGES / f"{name}.png"))


def shoot_canvas(scheme: Any, name: str) -> None:
    from AnyQt.QtTest import QTest
    from orangecanvas.canvas.scene import CanvasScene
    from orangewidget.io import PngFormat

    scene = CanvasScene()
    scene.set_registry(registry())
    scene.set_scheme(scheme)
    scene.clearSelection()
    QTest.qWait(500)
    PngFormat.write(str(IMAGES / f"{name}.png"), scene)
    scene.clear_scene()


def glass(workflow: Workflow) -> None:
    shoot(workflow["Test and Score"], "test-and-score", 820, 370)
    shoot(workflow["Confusion Matrix"], "confusion-matrix", 1040, 390)
    learner = workflow["Per-Pair SFS OVO SVM"]
    shoot(learner, "learner")
    learner.controls.method.setCurrentText("Custom")
    workflow.settle()
    shoot(learner, "learner-custom")


def confusions(workflow: Workflow) -> None:
    shoot(workflow["Pairwise Feature Map"], "map", 1260, 860)


def explanations(workflow: Workflow) -> None:
    shoot(workflow["Pairwise Explanation"], "explanation", 1240, 760)
    shoot(workflow["Export Model"], "export")


def panel(workflow: Workflow) -> None:
    shoot(workflow["Feature Panel"], "panel", 1240, 720)


def spectra(workflow: Workflow) -> None:
    shoot(workflow["Pairwise Feature Map"], "map-spectra", 1260, 760)


def screening(workflow: Workflow) -> None:
    shoot(workflow["Shares and Costs"], "shares", 880, 260)


WIDGETS = {
    "1-glass": glass,
    "2-confusions": confusions,
    "4-explanations": explanations,
    "6-panel": panel,
    "7-spectra": spectra,
    "8-screening": screening,
}


def main() -> None:
    isolate()
    application().setStyle("Fusion")
    everything = sorted(path.stem for path in example("1-glass").parent.glob("*.ows"))
    for name in sys.argv[1:] or everything:
        with opened(example(name)) as workflow:
            shoot_canvas(workflow.scheme, f"workflow-{name.partition('-')[2]}")
            if name in WIDGETS:
                WIDGETS[name](workflow)


if __name__ == "__main__":
    main()
