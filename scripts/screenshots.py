"""Retake the pictures of widgets, workflows and the exported page in doc/images/.

`python -m scripts.screenshots 2-confusions` retakes only those of one example workflow.
"""

import sys
import time
from base64 import b64decode
from pathlib import Path
from tempfile import TemporaryDirectory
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


def shoot_page(model: Any, data: Any) -> None:
    """One case with two gaps, and a few pasted rows."""
    from orangecontrib.pairsvm.export import export_page
    from tests.exporting.test_web_page import answers_of
    from tests.helpers.browser import open_browser

    columns = data.domain.attributes
    lines = [[column.name for column in columns]]
    lines += [[str(row[column]) for column in columns] for row in data[::45]]
    with TemporaryDirectory() as folder, open_browser() as browser:
        export_page(model, path := Path(folder, "glass.html"))
        browser.get(path.as_uri())
        for label in browser.find_elements("css selector", "#fields label"):
            if label.text not in ("Mg", "Ca"):
                field = browser.find_element("id", label.get_attribute("for"))
                field.send_keys(str(data[3][label.text]))
        browser.find_element("id", "paste").click()
        browser.execute_cdp_cmd("Input.insertText", {"text": "\n".join(map("\t".join, lines))})
        answers_of(browser)
        screen = {"width": 1040, "height": 3000, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.execute_script("document.activeElement.blur(); paste.scrollTop = 0; scroll(0, 0)")
        time.sleep(0.5)  # for the new size to be drawn
        height = browser.find_element("id", "legend").location["y"]
        clip = {"x": 0, "y": 0, "width": screen["width"], "height": height, "scale": 1}
        picture = browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip})
    (IMAGES / "page.png").write_bytes(b64decode(picture["data"]))


def zoo(workflow: Workflow) -> None:
    shoot(workflow["Map: for each pair"], "map-zoo", 1260, 860)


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
    shoot_page(workflow["Pairwise Explanation"].model, workflow["File"].data)


def panel(workflow: Workflow) -> None:
    shoot(workflow["Feature Panel"], "panel", 1240, 720)


def spectra(workflow: Workflow) -> None:
    shoot(workflow["Pairwise Feature Map"], "map-spectra", 1260, 760)


def screening(workflow: Workflow) -> None:
    shoot(workflow["Shares and Costs"], "shares", 980, 440)


def comparison(workflow: Workflow) -> None:
    shoot(workflow["Compare Learners"], "compare", 860, 560)
    shoot(workflow["Learning Curve"], "curve", 860, 720)


WIDGETS = {
    "0-zoo": zoo,
    "1-glass": glass,
    "2-confusions": confusions,
    "4-explanations": explanations,
    "6-panel": panel,
    "7-spectra": spectra,
    "8-screening": screening,
    "9-comparison": comparison,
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
