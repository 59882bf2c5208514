"""Retake the pictures of widgets and workflows in doc/images/."""

from pathlib import Path
from typing import Any

from .headless import application, example, isolate, opened, registry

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


def main() -> None:
    isolate()
    application().setStyle("Fusion")
    with opened(example("1-glass")) as workflow:
        shoot_canvas(workflow.scheme, "workflow-glass")
        shoot(workflow["Test and Score"], "test-and-score", 820, 330)
        learner = workflow["Per-Pair SFS OVO SVM"]
        shoot(learner, "learner")
        learner.controls.method.setCurrentText("Custom")
        workflow.settle()
        shoot(learner, "learner-custom")
    with opened(example("2-confusions")) as workflow:
        shoot_canvas(workflow.scheme, "workflow-confusions")
        shoot(workflow["Confusion Matrix"], "confusion-matrix", 1040, 390)
        shown = workflow["Pairwise Feature Map"]
        shoot(shown, "map", 1200, 740)
        shown.panel.choose_view("classes")
        shoot(shown, "map-classes")


if __name__ == "__main__":
    main()
