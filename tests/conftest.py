import ctypes
import sys

import pytest
from hypothesis import HealthCheck, settings

from orangecontrib.pairsvm.core import spares
from scripts.headless import application, isolate

isolate()
application()
spares.MOST_SPARES = 0  # what a test patches would not reach them; test_at_once.py has its own

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


if sys.platform == "win32" and hasattr(ctypes.cdll.ntdll, "wine_get_version"):
    from orangewidget.report.owreport import OWReport

    OWReport.__init__ = lambda _: pytest.skip("QtWebEngine does not start under Wine 8.")


@pytest.fixture(autouse=True)
def fail_on_errors_in_qt_callbacks(monkeypatch):
    """In Orange these would open a traceback dialog."""
    errors = []
    monkeypatch.setattr("sys.excepthook", lambda _kind, error, _trace: errors.append(error))
    yield
    if errors:
        raise errors[0]


@pytest.fixture(autouse=True)
def forget_last_used_settings():
    """Orange starts a new widget with the settings of the last one."""
    from Orange.widgets.tests.base import WidgetTest
    from orangewidget.widget import OWBaseWidget

    yield
    for kind in subclasses(OWBaseWidget):
        if kind.__module__.startswith("orangecontrib.pairsvm") and kind.name:
            WidgetTest.reset_default_settings(kind)


def subclasses(kind):
    return [each for child in kind.__subclasses__() for each in (child, *subclasses(child))]
