import pytest
from hypothesis import HealthCheck, settings

from scripts.headless import application, isolate

isolate()
application()

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def fail_on_errors_in_qt_callbacks(monkeypatch):
    """In Orange these would open a traceback dialog."""
    errors = []
    monkeypatch.setattr("sys.excepthook", lambda _kind, error, _trace: errors.append(error))
    yield
    if errors:
        raise errors[0]
