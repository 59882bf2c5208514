"""Tests never touch the user's own Orange settings."""

import os
import sys
from pathlib import Path

import pytest
from AnyQt.QtCore import QSettings
from Orange.misc import environ
from orangewidget.settings import widget_settings_dir


@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_settings_and_caches_are_in_a_scratch_folder(platform, monkeypatch):
    environ.data_dir()  # sysconfig must have seen the true platform
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        for name in [name for name in os.environ if name.startswith("XDG_")] * (
            platform != "linux"
        ):
            patch.delenv(name)
        places = [QSettings().fileName(), widget_settings_dir()]
        if os.name == "posix" or platform == "win32":
            places += [environ.data_dir(), environ.cache_dir()]
    assert all(any(part.startswith("pairsvm-") for part in Path(place).parts) for place in places)


def test_orange_stays_off_the_network():
    settings = QSettings(QSettings.defaultFormat(), QSettings.UserScope, "biolab.si", "Orange")
    assert not settings.value("startup/check-updates", True, type=bool)
