"""Open Orange on the first example. With no screen, print its scores and save its map."""

import os
import subprocess
import sys
import warnings
from pathlib import Path

from .headless import example, isolate, opened

EXAMPLE = "0-zoo"
PICTURE = Path("build", "zoo-map.png")


def has_screen() -> bool:
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    offscreen = os.environ.get("QT_QPA_PLATFORM") == "offscreen"
    return not offscreen and (sys.platform != "linux" or bool(display))


def run_without_screen() -> None:
    isolate()
    warnings.simplefilter("ignore")  # Orange's notes to its own developers would bury the table
    from orangecontrib.pairsvm.widgets.common.images import png_of

    with opened(example(EXAMPLE)) as workflow:
        if errors := workflow.errors():
            sys.exit("\n".join(errors))
        table = workflow["Test and Score"].score_table
        model, header = table.model, table.view.horizontalHeader()
        shown = [
            column for column in range(model.columnCount()) if not header.isSectionHidden(column)
        ]
        rows = [[model.horizontalHeaderItem(column).text() for column in shown]]
        rows += [
            [model.item(r, column).data(0) for column in shown] for r in range(model.rowCount())
        ]
        for name, *scores in rows:
            cells = (
                f"{score:8.3f}" if isinstance(score, float) else f"{score:>8}" for score in scores
            )
            print(f"{name:24}{''.join(cells)}")
        PICTURE.parent.mkdir(exist_ok=True)
        PICTURE.write_bytes(png_of(workflow["Map: for each pair"].scene))
        print(f"The map is in {PICTURE}")


def main() -> None:
    if has_screen():
        command = [sys.executable, "-m", "Orange.canvas", "--no-welcome", str(example(EXAMPLE))]
        sys.exit(subprocess.call(command))
    run_without_screen()


if __name__ == "__main__":
    main()
