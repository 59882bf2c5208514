"""Run Orange without a screen, a network or the user's settings: for tests, demo and pictures."""

import atexit
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

OFFLINE = """[startup]
check-updates=false
[notifications]
check-notifications=false
[reporting]
send-statistics=false
"""


def isolate() -> None:
    """Call before anything imports Qt."""
    home = Path(tempfile.mkdtemp(prefix="pairsvm-"))
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    # Orange finds its data and cache folders by these: on Linux, on macOS and on Windows.
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "HOME", "APPDATA"):
        os.environ[name] = str(home)
    # Compiled code outlives the scratch home, or every run would compile anew.
    os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parents[1] / "build" / "compiled"))
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("QT_QUICK_BACKEND", "software")  # reports would ask for OpenGL
    if windows := os.environ.get("WINDIR"):  # without a screen, Qt finds no fonts there
        os.environ.setdefault("QT_QPA_FONTDIR", str(Path(windows, "Fonts")))
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        os.environ["QTWEBENGINE_DISABLE_SANDBOX"] = "1"  # Chromium's does not start as root
    _keep_settings_in(home)


def _keep_settings_in(home: Path) -> None:
    """On Windows and macOS, Qt asks the system for its folders, and ignores the environment."""
    from AnyQt.QtCore import QSettings, QStandardPaths
    from orangewidget.settings import set_widget_settings_dir_components

    QStandardPaths.setTestModeEnabled(True)
    QSettings.setDefaultFormat(QSettings.IniFormat)  # not the registry, nor a property list
    QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, str(home))
    set_widget_settings_dir_components(str(home), "")
    (home / "biolab.si").mkdir()
    (home / "biolab.si" / "Orange.ini").write_text(OFFLINE, encoding="utf-8")


@cache
def application() -> Any:
    from AnyQt import QtWebEngineWidgets  # noqa: F401  # it must come before the application
    from AnyQt.QtGui import QFont
    from AnyQt.QtWidgets import QApplication

    app = QApplication.instance() or QApplication(["pairsvm"])
    app.setFont(QFont("DejaVu Sans", 9))  # without a screen, Windows would take any font at all
    return app


@cache
def registry() -> Any:
    """The widgets that Orange discovers."""
    from Orange.canvas.config import Config
    from orangecanvas import config
    from orangecanvas.registry import WidgetRegistry

    application()
    config.set_default(Config())
    found = WidgetRegistry()
    Config.widget_discovery(found).run(Config.widgets_entry_points())
    return found


def wait_until(condition: Callable[[], Any], seconds: float = 300) -> None:
    from AnyQt.QtTest import QTest

    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        QTest.qWait(1)
        time.sleep(0.01)  # lets background threads have the interpreter


class Workflow:
    """A workflow in Orange's canvas machinery; `workflow[title]` is a widget."""

    def __init__(self, path: Path) -> None:
        from Orange.canvas.config import Config
        from orangecanvas.scheme.readwrite import PickleFallback

        widgets = registry()
        self.scheme = Config.workflow_constructor()
        self.scheme.set_runtime_env("basedir", str(path.parent))
        with path.open("rb") as file:
            # As the canvas does, before it would ask whether to trust the file.
            self.scheme.load_from(file, widgets, pickle_fallback=PickleFallback.RESTRICTED)
        self.widgets = {node.title: self.scheme.widget_for_node(node) for node in self.scheme.nodes}
        self.settle()

    def __getitem__(self, title: str) -> Any:
        return self.widgets[title]

    def settle(self) -> None:
        """Wait until no widget works and no signal is under way, several times in a row."""
        from orangecontrib.pairsvm.widgets.common.background import Errand

        calm = 0

        def settled() -> bool:
            nonlocal calm
            busy = any(w.isInvalidated() or w.processingState for w in self.widgets.values())
            helpers = (each for w in self.widgets.values() for each in w.findChildren(Errand))
            busy = busy or any(each.task for each in helpers)
            calm = 0 if busy or self.scheme.signal_manager.has_pending() else calm + 1
            return calm > 15

        wait_until(settled)

    def errors(self) -> list[str]:
        return [
            f"{title}: {m}" for title, widget in self.widgets.items() for m in widget.Error.active
        ]


@contextmanager
def opened(path: Path) -> Iterator[Workflow]:
    from AnyQt.QtCore import QEvent

    workflow = Workflow(path)
    try:
        yield workflow
    finally:
        workflow.scheme.clear()
        application().sendEvent(workflow.scheme, QEvent(QEvent.Close))
        application().processEvents()


def example(name: str) -> Path:
    from orangecontrib.pairsvm import tutorials

    return Path(tutorials.__file__).parent / f"{name}.ows"
