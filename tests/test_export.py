"""Run on the wheel too, where there is no browser."""

import pytest

from orangecontrib.pairsvm.export import export_page
from tests.helpers.data import fitted


@pytest.mark.short
def test_the_page_is_written_with_all_its_sources(tmp_path):
    export_page(fitted("iris"), path := tmp_path / "é.html", exact=True)
    text = path.read_text(encoding="utf-8")
    assert all(part in text for part in ("function loadModel", "@media print", "\u2019", "petal"))
