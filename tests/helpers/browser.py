"""A real Chromium for the tests of the exported page."""

import os
import shutil
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@contextmanager
def open_browser():
    """A selenium driver. Without one the test is skipped, or fails if CI_BROWSER is set."""
    chromium, chromedriver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and chromedriver and find_spec("selenium")):
        stop = pytest.fail if os.environ.get("CI_BROWSER") else pytest.skip
        stop("needs selenium, and chromium and chromedriver on PATH")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in FLAGS:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root with its sandbox
    # Given both paths, selenium downloads nothing.
    with webdriver.Chrome(options, webdriver.ChromeService(chromedriver)) as driver:
        yield driver
