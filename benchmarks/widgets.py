"""Every widget through its real inputs, in one process: how long it works, and holds the window."""

import time
import warnings
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from AnyQt.QtCore import Qt, qInstallMessageHandler
from AnyQt.QtTest import QTest
from Orange.classification import KNNLearner, NaiveBayesLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.evaluation import CrossValidation, Results

from orangecontrib.pairsvm.core.spares import spares
from orangecontrib.pairsvm.widgets.common.background import Errand
from scripts.headless import application, isolate

from .common import print_machine, print_table

# Rows, features and classes.
SHAPES = {
    "usual": (500, 20, 5),
    "long": (5000, 20, 5),
    "wide": (500, 200, 5),
    "classes": (500, 20, 40),
}
TELLING, GAPS = 10, 0.1  # features that tell the class; the share of new rows' values left out


def simulated(rows: int, features: int, classes: int) -> Table:
    random, y = np.random.default_rng(0), np.arange(rows) % classes
    X = random.normal(size=(rows, features))
    X[:, :TELLING] += random.normal(size=(classes, TELLING))[y]
    target = DiscreteVariable("class", values=[f"class {k}" for k in range(classes)])
    domain = Domain([ContinuousVariable(f"x{k}") for k in range(features)], target)
    order = random.permutation(rows)
    return Table.from_numpy(domain, X[order], y[order])


class Canvas:
    """What the widgets get from those before them."""

    model: Any  # from the learner's widget

    def __init__(self, data: Table) -> None:
        self.data, X = data, data.X.copy()
        X[np.random.default_rng(0).random(X.shape) < GAPS] = np.nan
        self.new_rows = Table.from_numpy(data.domain, X, data.Y, data.metas)

    @cached_property
    def results(self) -> Results:
        learners = [self.model.learner, KNNLearner(), NaiveBayesLearner()]
        results = CrossValidation(k=3, store_data=True)(self.data, learners)
        results.learner_names = [learner.name for learner in learners]
        return results


class Trial:
    """Drives one widget, and notes the longest that anything held the GUI thread."""

    def __init__(self, name: str, patience: float) -> None:
        self.patience, self.is_cut = patience, False
        self.holds: dict[str, float] = {}
        self.first_points: float | None = None
        module = import_module(f"orangecontrib.pairsvm.widgets.{name.lower()}")
        self.widget = getattr(module, name)()
        self.widget.show()
        application().processEvents()

    @contextmanager
    def holding(self, doing: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.holds[doing] = max(self.holds.get(doing, 0), time.perf_counter() - start)

    def do(self, doing: str, action: Callable[..., Any], *arguments: Any) -> float:
        """The seconds until the widget has done all that follows, or until patience ends."""
        start = time.perf_counter()
        with self.holding(doing):
            action(*arguments)
        while True:
            with self.holding(f"after {doing}"):
                application().processEvents()
            spent = time.perf_counter() - start
            if self.first_points is None and getattr(self.widget, "panels", None):
                self.first_points = spent
            runners = self.widget, *self.widget.findChildren(Errand)
            if not any(getattr(each, "task", None) for each in runners):
                break
            if spent > self.patience:
                self.is_cut = True
                self.widget.cancel()
            time.sleep(0.005)  # lets background threads have the interpreter
        with self.holding(f"painting after {doing}"):
            self.widget.repaint()
        return spent

    def feed(self, **inputs: Any) -> float:
        def deliver() -> None:
            for name, value in inputs.items():
                getattr(self.widget, getattr(self.widget.Inputs, name).handler)(value)
            self.widget.handleNewSignals()

        return self.do(" and ".join(inputs).replace("_", " "), deliver)

    def click(self, view: Any, row: int, column: int = 0) -> None:
        place = view.visualRect(view.model().index(row, column)).center()
        self.do("a click", QTest.mouseClick, view.viewport(), Qt.LeftButton, Qt.NoModifier, place)

    def close(self) -> None:
        self.do("the report", self.widget.create_report_html)
        self.do("resizing", self.widget.resize, self.widget.size() * 1.1)
        self.widget.onDeleteWidget()
        self.widget.close()


# Each returns the seconds that the widget's inputs took.


def learner(trial: Trial, canvas: Canvas) -> float:
    trial.patience = np.inf  # all others need its model
    spent = trial.feed(data=canvas.data)
    canvas.model = trial.widget.model
    return spent


def feature_map(trial: Trial, canvas: Canvas) -> float:
    widget, results = trial.widget, canvas.results
    spent = trial.feed(model=canvas.model) + trial.feed(data=canvas.new_rows)
    spent += trial.feed(evaluation_results=results)
    for view in ("classes", "list", "features"):
        trial.do(f"the {view} view", widget.panel.choose_view, view)
        trial.click(widget.panel.view, 1)
    trial.do("Details", widget.controls.details.click)
    trial.do("a search", widget.sidebar.search_box.insert, "1")
    trial.do("a search", widget.sidebar.search_box.backspace)
    return spent


def explanation(trial: Trial, canvas: Canvas) -> float:
    widget = trial.widget
    spent = trial.feed(model=canvas.model, data=canvas.new_rows)
    trial.click(widget.row_list, 1)
    trial.do("another rival", widget.view.rival_stepped.emit, 1)
    trial.do("sorting", widget.row_list.sortByColumn, 1, widget.row_list.model().sortOrder())
    trial.do("selecting all", widget.row_list.selectAll)
    return spent


def panel(trial: Trial, canvas: Canvas) -> float:
    spent = trial.feed(data=canvas.data)
    if trial.widget.panels:
        trial.do("a click", trial.widget.choose, 0)
    return spent


def shares(trial: Trial, canvas: Canvas) -> float:
    spent = trial.feed(model=canvas.model)
    trial.do("a share", trial.widget.table.box(0, 1).setValue, 1)
    trial.do("a cost", trial.widget.table.box(0, 2).setValue, 5)
    return spent


def export(trial: Trial, canvas: Canvas) -> float:
    return trial.feed(model=canvas.model)


def compare(trial: Trial, canvas: Canvas) -> float:
    spent = trial.feed(evaluation_results=canvas.results)
    trial.click(trial.widget.table, 1)
    trial.do("the Classes tab", trial.widget.tabs.setCurrentIndex, 1)
    trial.click(trial.widget.tiles, 1)
    return spent


def curve(trial: Trial, canvas: Canvas) -> float:
    return trial.feed(data=canvas.data)


WIDGETS = {
    "learner": ("OWPerPairSVM", learner),
    "map": ("OWPairwiseFeatureMap", feature_map),
    "explanation": ("OWPairwiseExplanation", explanation),
    "shares": ("OWSharesAndCosts", shares),
    "export": ("OWExportModel", export),
    "compare": ("OWCompareLearners", compare),
    "curve": ("OWLearningCurve", curve),
    "panel": ("OWFeaturePanel", panel),
}


def measure(data: Table, keys: list[str], patience: float) -> Iterator[list[str]]:
    canvas, fit = Canvas(data), 0.0
    for key in dict.fromkeys(["learner", *keys]):
        name, drive = WIDGETS[key]
        spent = drive(trial := Trial(name, patience), canvas)
        trial.close()
        fit, over, first = fit or spent, "over " * trial.is_cut, trial.first_points
        doing, hold = max(trial.holds.items(), key=lambda each: each[1])
        errors = "".join(f" (failed: {error})" for error in trial.widget.Error.active)
        yield [
            trial.widget.name + errors,
            f"{over}{spent:.2f}",
            f"{over}{spent / fit:.2f}",
            "" if first is None else f"{first / fit:.2f}",
            f"{hold:.2f}",
            doing,
        ]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="more tables")
    parser.add_argument("--only-widgets", nargs="+", choices=WIDGETS, default=list(WIDGETS))
    parser.add_argument("--only-tables", nargs="*", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--patience", type=float, default=60, help="seconds until work is cut off")
    options = parser.parse_args()
    isolate()
    application()
    warnings.simplefilter("ignore")
    qInstallMessageHandler(lambda *_: None)  # Qt's remarks would split the tables
    print_machine()
    # Compiling, importing and starting are paid once, and by no table in particular.
    for starting in spares.start():
        starting.join()
    list(measure(simulated(60, TELLING, 3), options.only_widgets, 1))
    tables = {name: simulated(*SHAPES[name]) for name in options.only_tables}
    tables |= {file.name: Table(str(file)) for file in options.files}
    for name, data in tables.items():
        shape = f"{len(data):,} rows, {len(data.domain.attributes):,} features"
        print_table(
            f"{name}: {shape}, {len(data.domain.class_var.values)} classes",
            ["widget", "seconds", "fits", "first points, in fits", "longest hold, s", "by"],
            measure(data, options.only_widgets, options.patience),
        )


if __name__ == "__main__":
    main()
