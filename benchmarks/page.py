"""The exported page on 1,000 rows of glass, in Chromium. Let nothing else run beside it.

Run: python -m benchmarks.page
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from Orange.data import Table

from orangecontrib.pairsvm.export import export_page
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.browser import open_browser

from .common import load, print_machine, print_table, seconds

ROWS = 1000
PREDICT = "pairsvm.predict(given)"
PASTE = """const box = document.getElementById("paste");
box.value = given;
box.dispatchEvent(new Event("input"));
while (!document.getElementById("working").hidden) await new Promise((go) => setTimeout(go, 5));
if (!document.getElementById("results").offsetHeight) throw new Error("No answers.")"""


def page_seconds(browser: Any, script: str, given: Any) -> float:
    """The median of three runs. Each is in a fresh page, as a reader's first paste is."""
    timed = f"return (async (given, start) => {{ {script}; return performance.now() - start }})"
    timed += "(arguments[0], performance.now())"
    times = []
    for _ in range(3):
        browser.refresh()
        times.append(browser.execute_script(timed, given) / 1000)
    return float(np.median(times))


def trial(browser: Any, model: Any, data: Table, empty: float) -> list[float]:
    random = np.random.default_rng(0)
    data = data[random.integers(len(data), size=ROWS)].copy()
    with data.unlocked():
        data.X[random.random(data.X.shape) < empty] = np.nan
    names = [column.name for column in data.domain.attributes]
    rows = np.where(np.isnan(data.X), None, data.X).tolist()
    lines = ["\t".join("" if x is None else str(x) for x in row) for row in [names, *rows]]
    return [
        page_seconds(browser, PREDICT, [dict(zip(names, row, strict=True)) for row in rows]),
        page_seconds(browser, PASTE, "\n".join(lines)),
        seconds(model, data),
    ]


def main() -> None:
    print_machine()
    data = load("glass")
    with TemporaryDirectory() as folder, open_browser() as browser:
        model = export_page(PerPairSFSLearner()(data), path := Path(folder, "glass.html"))
        browser.get(path.as_uri())
        print("Chromium", browser.capabilities["browserVersion"])
        rows = [
            [f"{empty:.0%}", *(f"{each:.3f}" for each in trial(browser, model, data, empty))]
            for empty in (0, 0.1)
        ]
    header = ["empty cells", "pairsvm.predict, s", "paste box, s", "the model in Orange, s"]
    print_table(f"{ROWS:,} rows of glass", header, rows)


if __name__ == "__main__":
    main()
