"""The example workflows, run by Orange's own canvas machinery."""

import shutil
from pathlib import Path

import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from Orange.canvas.config import Config
from Orange.evaluation import CA
from orangecanvas.application.examples import workflows

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from scripts.headless import example, opened, registry

MAP, LEARNER = "Pairwise Feature Map", "Per-Pair SFS OVO SVM"


def test_orange_lists_the_widgets_and_the_examples():
    assert [widget.name for widget in registry().widgets("PairSVM")] == [LEARNER, MAP]
    listed = {Path(each.abspath()).stem for each in workflows(Config())}
    assert {"1-glass", "2-confusions", "3-baselines"} <= listed


def test_glass():
    with opened(example("1-glass")) as workflow:
        assert workflow.errors() == []
        results = workflow["Confusion Matrix"].results
        accuracy = dict(zip(results.learner_names, CA(results), strict=True))
        assert len(results.actual) == 214
        assert accuracy[LEARNER] > accuracy["SVM"] > 0.6
        assert len(workflow[MAP].summary.problems) == 15


def test_a_click_in_confusion_matrix_reaches_the_map_and_scatter_plot():
    with opened(example("2-confusions")) as workflow:
        matrix, shown, plot = workflow["Confusion Matrix"], workflow[MAP], workflow["Scatter Plot"]
        matrix.show()

        def click(actual, predicted):
            view = matrix.tableview
            cell = view.visualRect(view.model().index(actual + 2, predicted + 2))
            QTest.mouseClick(view.viewport(), Qt.LeftButton, pos=cell.center())
            workflow.settle()

        click(1, 0)
        pair = "building float", "building non-float"
        assert [shown.summary.side_names(each) for each in shown.selected] == [pair]
        assert (plot.attr_x.name, plot.attr_y.name) == shown.model.subsets[pair][:2]
        assert len(plot.data) == 70 + 76
        assert "held-out" in shown.panel.source.text()
        click(3, 3)
        assert shown.Information.nothing_confused.is_shown()
        assert len(plot.data) == 70 + 76
        assert workflow.errors() == []


def test_the_three_baselines():
    with opened(example("3-baselines")) as workflow:
        slots = workflow["Test and Score"].learners.values()
        assert [slot.learner.params["selection"] for slot in slots] == [
            "per_pair",
            "shared",
            "none",
        ]
        assert all(CA(slot.results.value)[0] > 0.7 for slot in slots)


@pytest.fixture
def saved_workflow(tmp_path):
    shutil.copy(example("1-glass").with_name("glass.tab"), tmp_path)
    return Path(shutil.copy(Path(__file__).parent / "saved" / "format1.ows", tmp_path))


def test_a_workflow_of_format_1_opens_whole(saved_workflow):
    with opened(saved_workflow) as workflow:
        assert workflow.errors() == []
        expected = PerPairSFSLearner(
            kernel="laplacian", C=3.0, gamma=0.5, criterion="f1", patience=2, max_features=4,
            subset_size="compact", search_rows=100, class_weight="balanced", decoding="dag",
            floating=True, fixed_features=("Mg",),
        )  # fmt: skip
        assert workflow[LEARNER].learner.params == expected.params
        shown = workflow[MAP]
        assert [shown.summary.title(pair) for pair in shown.selected] == ["container vs headlamp"]
        assert shown.panel.view is shown.panel.views["list"]
        assert shown.class_box.currentText() == "headlamp"
        assert (shown.best_features, shown.search_box.text()) == (5, "a")
