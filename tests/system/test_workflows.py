"""The example workflows, run by Orange's own canvas machinery."""

import platform
import re
import shutil
from io import BytesIO
from pathlib import Path
from unittest.mock import patch
from xml.etree import ElementTree

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from Orange.canvas.config import Config
from Orange.data import Domain, Table
from Orange.evaluation import CA, CrossValidation
from orangecanvas.application.examples import workflows
from orangecanvas.scheme import Scheme
from orangecanvas.scheme.readwrite import PickleFallback

from orangecontrib.pairsvm.assessment import outlook
from orangecontrib.pairsvm.core import classifier
from orangecontrib.pairsvm.featuremap.steadiness import RESAMPLES, STEADY, times
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.widgets.owexportmodel import OWExportModel
from orangecontrib.pairsvm.widgets.owpairwisefeaturemap import OWPairwiseFeatureMap
from orangecontrib.pairsvm.widgets.owperpairsvm import OWPerPairSVM
from scripts import demo
from scripts.headless import example, opened, registry, wait_until
from scripts.spectra import simulate
from tests.helpers.data import ROOT, load
from tests.helpers.rows import accounts, story

MAP, LEARNER = "Pairwise Feature Map", "Per-Pair SFS OVO SVM"
EXAMPLES = sorted(example("1-glass").parent.glob("*.ows"))


def assert_tutorial_says(*phrases):
    """After a change of the recipe, put the missing phrases there, and run `make screenshots`."""
    if platform.machine() not in ("x86_64", "AMD64"):
        pytest.skip("Other processors round otherwise, which can change a row's answer.")
    page = (ROOT / "doc" / "tutorial.md").read_text(encoding="utf-8")
    words = " ".join(page.replace("\n> ", "\n").split())
    assert [phrase for phrase in phrases if phrase not in words] == []


def accuracies(test_and_score):
    """The column CA, as the widget shows it."""
    model = test_and_score.score_table.model
    headings = [model.headerData(column, Qt.Horizontal) for column in range(model.columnCount())]
    return {
        model.index(row, 0).data(): round(model.index(row, headings.index("CA")).data(), 3)
        for row in range(model.rowCount())
    }


def test_orange_lists_the_widgets_and_the_examples():
    names = [widget.name for widget in registry().widgets("PairSVM")]
    later = ["Pairwise Explanation", "Feature Panel", "Shares and Costs", "Export Model"]
    assert names == [LEARNER, MAP, *later, "Compare Learners", "Learning Curve"]
    listed = [Path(each.abspath()) for each in workflows(Config())]
    ours = [path.stem for path in listed if path.parent.parent.name == "pairsvm"]
    assert ours == [path.stem for path in EXAMPLES]
    assert ours[0] == demo.EXAMPLE


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_examples_keep_their_links_in_another_language_and_fit_a_small_screen(path):
    tree = ElementTree.parse(path).getroot()
    links = list(tree.iter("link"))
    names = [(link.get("source_channel"), link.get("sink_channel")) for link in links]
    for link in links:
        link.attrib.update(source_channel="Podatki", sink_channel="Podatki")
    scheme = Scheme()
    translated = BytesIO(ElementTree.tostring(tree))
    scheme.load_from(translated, registry(), pickle_fallback=PickleFallback.RESTRICTED)
    assert [(link.source_channel.name, link.sink_channel.name) for link in scheme.links] == names
    assert all(0 <= x <= 640 and 0 <= y <= 400 for x, y in (node.position for node in scheme.nodes))


def test_the_zoo_teaches_a_feature_for_each_pair():
    with opened(example("0-zoo")) as workflow:
        assert workflow.errors() == []
        assert [title for title, each in workflow.widgets.items() if any(each.Warning.active)] == []
        shared, own = workflow["Once for all pairs"], workflow["For each pair"]
        assert own.learner.params == PerPairSFSLearner(max_features=1).params
        assert shared.learner.params == own.learner.params | {"selection": "shared"}

        ((for_all,),) = set(shared.model.subsets.values())
        assert {len(subset) for subset in own.model.subsets.values()} == {1}
        assert len(set(own.model.subsets.values())) > 3
        (poor,), (good,) = (
            workflow[f"Map: {w}"].selected for w in ("once for all", "for each pair")
        )
        assert poor.title == good.title
        assert poor.auc.value < 0.8 < 0.95 < good.auc.value

        zoo, accuracy = workflow["Zoo"].data, accuracies(workflow["Test and Score"])
        assert_tutorial_says(
            f"reads {len(zoo)} animals",
            f"from {len(zoo.domain.attributes)} *features*",
            f"one feature, {for_all}, which does poorly on *{poor.title}*.",
            f"That pair now reads {own.model.picks[good.names][0]},",
            "about 0.7 once for all pairs, and about 0.9 for each pair",
        )
        assert accuracy == pytest.approx(
            {"Once for all pairs": 0.7, "For each pair": 0.9}, abs=0.05
        )


@pytest.mark.parametrize("seed", range(4))
def test_the_gain_on_the_zoo_holds_for_other_folds_and_orders_of_the_columns(seed):
    zoo = Table("zoo")
    order = np.random.default_rng(seed).permutation(len(zoo.domain.attributes))
    zoo = zoo.transform(Domain([zoo.domain.attributes[k] for k in order], zoo.domain.class_var))
    own = PerPairSFSLearner(max_features=1)
    measured = len(set(own(zoo).subsets.values()))
    shared = [PerPairSFSLearner(max_features=n, selection="shared") for n in (1, measured)]
    for_each, for_all, as_many = CA(CrossValidation(k=3, random_state=seed)(zoo, [own, *shared]))
    assert for_each > for_all + 0.12
    assert abs(for_each - as_many) < 0.06


@pytest.mark.short
def test_glass():
    with opened(example("1-glass")) as workflow:
        assert workflow.errors() == []
        accuracy = accuracies(workflow["Test and Score"])
        assert accuracy == pytest.approx({LEARNER: 0.8, "SVM": 0.7}, abs=0.05)
        assert len(workflow[MAP].summary.pairs) == 15

        matrix = workflow["Confusion Matrix"]
        matrix.selected_learner = [matrix.learners.index(LEARNER)]

        def cell(actual, predicted):
            return int(matrix.tablemodel.index(actual + 2, predicted + 2).data())

        building, vehicle, total = 0, 2, 6
        real = cell(vehicle, total)
        assert cell(vehicle, vehicle) / real < accuracy[LEARNER]  # accuracy hides this class
        assert_tutorial_says(
            f"We have {cell(total, total)} samples",
            "about 80% of the samples, and Orange's SVM for about 70%.",
            f"the row of *vehicle float* has {real} samples",
            f"{cell(building, total)} samples of *building float* and only {real} of",
        )


def test_the_tutorial_reads_the_map_as_it_is():
    with opened(example("2-confusions")) as workflow:
        shown = workflow[MAP]

        pairs = {pair.title: pair for pair in shown.summary.pairs}
        hard = pairs["building float vs vehicle float"]
        assert hard.picks_auc.value < hard.own_auc.value
        shown.panel.select_pairs([pairs["building non-float vs headlamp"]])
        assert_tutorial_says(
            re.search("Ba is .*", shown.panel.detail.words.toPlainText())[0],
            f"on {RESAMPLES} random halves",
            f"{times(STEADY)}/{RESAMPLES} or more",
        )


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
        assert [each.names for each in shown.selected] == [pair]
        assert (plot.attr_x.name, plot.attr_y.name) == shown.model.picks[pair][:2]
        assert 0 < len(plot.subset_data) == 70 + 76 - shown.selected[0].figures.counts.trace()
        assert plot.get_subset_mask().sum() == len(plot.subset_data)
        assert len(plot.data) == 70 + 76
        assert "held-out" in shown.panel.headline.text()
        click(3, 3)
        assert shown.Information.nothing_confused.is_shown()
        assert len(plot.data) == 70 + 76
        assert workflow.errors() == []


def test_selection_helps_where_the_example_says_so():
    with opened(example("3-baselines")) as workflow:
        assert workflow.errors() == []
        clean, noisy = (accuracies(workflow[t]) for t in ("Scores on glass", "Scores with noise"))
        names = ["For each pair", "Once for all pairs", "All features"]
        selections = [workflow[name].learner.params["selection"] for name in names]
        assert selections == ["per_pair", "shared", "none"]
        assert abs(clean["For each pair"] - clean["All features"]) < 0.04
        assert noisy["For each pair"] > noisy["All features"] + 0.08
        glass, with_noise = (workflow[t].data for t in ("Glass", "Glass with 20 noise columns"))
        noise = np.random.default_rng(0).normal(size=(214, 20))
        np.testing.assert_allclose(with_noise.X, np.hstack([glass.X, noise.round(2)]))


def test_one_lead_is_real_the_other_may_be_luck_and_more_rows_would_help():
    with opened(example("9-comparison")) as workflow:
        assert workflow.errors() == []
        ranked = workflow["Compare Learners"].ranking.learners
        assert {each.name: each.accuracy.value for each in ranked} == pytest.approx(
            accuracies(workflow["Test and Score"]), abs=0.001
        )
        assert [each.name for each in ranked if each.is_behind] == ["Logistic Regression"]
        (curve,) = workflow["Learning Curve"].found.curves
        assert (curve.name, outlook.verdict(curve)) == (LEARNER, outlook.LIKELY)
        assert_tutorial_says(
            "Logistic Regression is clearly less accurate, while ours and Random Forest cannot",
            "more are likely to help",
        )


def test_the_tutorial_explains_rows_and_then_exports(tmp_path):
    with opened(example("4-explanations")) as workflow:
        export, data = workflow["Export Model"], workflow["Pairwise Explanation"].rows.data
        assert (export.filename, export.auto_save, export.exact) == ("", False, 0)
        export.filename = str(tmp_path / "glass.html")
        export.save_file()
        assert workflow.errors() == []
        assert "headlamp" in (tmp_path / "glass.html").read_text(encoding="utf-8")

        told = [story(each).splitlines() for each in accounts(export.data, data)]
        assert re.match("“headlamp” .*mainly because Ba is 0.76", told[39][1])
        assert "ruled out" in told[2][0]
        assert "ruled out" not in told[0][0]
        assert_tutorial_says(
            f"The other {len(data)} stand in",
            "Click row 40. It is called headlamp, mainly because Ba is 0.76.",
            "Click row 3. Its verdict names more than one kind",
            told[16][1],
            f"row 1 is called {told[0][0].partition(' (')[0].strip('“”')} with confidence, "
            f"and is {data[0].get_class()}.",
        )


def test_the_spectra_are_simulated_and_their_raised_peak_is_found():
    with opened(example("7-spectra")) as workflow:
        assert workflow.errors() == []
        np.testing.assert_allclose(workflow["Simulated Spectra"].data.X, simulate().X)
        detail = workflow[MAP].panel.detail
        band = re.search(
            r"“plain” and “fatty” differ in the band (\d+) to (\d+)", detail.words.toPlainText()
        )
        assert 1680 < int(band[1]) < 1740 < int(band[2]) < 1800
        assert not detail.kinds.isHidden()


def test_screening_finds_the_rare_disease_at_the_price_of_false_alarms():
    with opened(example("8-screening")) as workflow:
        assert workflow.errors() == []
        widget, model = workflow["Shares and Costs"], workflow["Save Model"].data
        assert not list(widget.Warning.active)
        np.testing.assert_allclose(model.shares, [0.95, 0.05])
        before, after = widget.model.validation, model.validation
        assert after.recall["1"].value > before.recall["1"].value + 0.04
        assert after.precision["1"].value < 0.35 < 0.7 < before.precision["1"].value
        assert after.precision["0"].value > 0.97
        assert workflow["Pairwise Explanation"].model is model
        assert widget.model.adjusted({"1": 0.05}).validation.recall["1"].value < 0.5


def saved(name, folder):
    shutil.copy(example("1-glass").with_name("glass.tab"), folder)
    return Path(shutil.copy(ROOT / "tests" / "saved" / name, folder))


def test_a_workflow_of_format_1_opens_whole(tmp_path):
    with opened(saved("format1.ows", tmp_path)) as workflow:
        assert workflow.errors() == []
        expected = PerPairSFSLearner(
            kernel="laplacian", C=3.0, gamma=0.5, criterion="f1", patience=2, max_features=4,
            subset_size="compact", search_rows=100, class_weight="balanced", decoding="dag",
            floating=True, fixed_features=("Mg",),
        )  # fmt: skip
        assert workflow[LEARNER].learner.params == expected.params
        shown = workflow[MAP]
        assert [pair.title for pair in shown.selected] == ["container vs headlamp"]
        assert shown.panel.view is shown.panel.views["list"]
        assert shown.sidebar.class_box.currentText() == "headlamp"
        assert (shown.best_features, shown.sidebar.search_box.text()) == (5, "a")


def test_a_workflow_of_format_2_opens_whole(tmp_path):
    with opened(saved("format2.ows", tmp_path)) as workflow:
        assert workflow.errors() == []
        learner, shown, why = (workflow[each] for each in (LEARNER, MAP, "Pairwise Explanation"))
        expected = PerPairSFSLearner(
            subset_size="compact", max_features=4, class_weight="balanced", group_by=None,
            accept_misread=True,
        )  # fmt: skip
        assert learner.learner.params == expected.params
        assert (learner.kernel, learner.cost, learner.fixed_features) == ("laplacian", 3, ["Mg"])
        assert [pair.title for pair in shown.selected] == ["container vs headlamp"]
        assert (shown.view, shown.image_holds, shown.details) == ("list", "pair", False)
        assert (why.selected, why.account.rival, why.most_features) == ([3, 200], "container", 4)


@pytest.mark.short
def test_a_workflow_of_format_3_opens_whole(tmp_path):
    with opened(saved("format3.ows", tmp_path)) as workflow:
        assert workflow.errors() == []
        shown, why, panel = (workflow[w] for w in (MAP, "Pairwise Explanation", "Feature Panel"))
        assert workflow[LEARNER].learner.params["max_features"] == 4
        assert [pair.title for pair in shown.selected] == ["container vs headlamp"]
        assert (shown.view, shown.image_holds, shown.details) == ("list", "pair", True)
        assert (why.selected, why.coverage, why.sought) == ([3, 200], 80, "headlamp")
        assert (panel.prices, panel.forced, panel.excluded) == ({"Ba": "40"}, ["Mg"], ["Fe"])
        assert [each.cost for each in panel.panels] == [10, 20, 30]
        assert panel.review.panel is panel.panels[1]


def test_a_workflow_of_format_4_opens_whole(tmp_path):
    with opened(saved("format4.ows", tmp_path)) as workflow:
        assert workflow.errors() == []
        assert "counts" in workflow[LEARNER].learner.params["no_guess"]
        assert (workflow[MAP].compare_with, workflow[MAP].view) == ("Random Forest", "list")
        export = workflow["Export Model"]
        assert (export.exact, export.stored_name) == (1, "glass.py")
        assert export.filter == "Python file (*.py)"
        model, place = export.data, export.data.class_names.index("headlamp")
        assert model.shares[place] == pytest.approx(0.5)
        assert model.ensemble.predictor.costs[place] == 3


def test_a_workflow_of_format_5_opens_whole(tmp_path):
    with opened(saved("format5.ows", tmp_path)) as workflow:
        assert workflow.errors() == []
        params, shown = workflow[LEARNER].learner.params, workflow["Compare Learners"]
        assert (params["leave_out"], params["trusted"]) == (("Fe",), ("Ba",))
        assert (shown.score, shown.class_score, shown.clicked_learner) == ("auc", "f1", "mine")
        export = workflow["Export Model"]
        assert (export.notes["title"], export.notes["units"]) == ("Glass", {"Mg": "%"})
        assert export.data.validation.recall["container"].value >= 0.9


def test_the_learner_the_map_and_export_model_take_six_fits_together():
    with patch.object(classifier, "train", wraps=classifier.train) as train:
        learner, shown, export = OWPerPairSVM(), OWPairwiseFeatureMap(), OWExportModel()
        learner.set_data(load("glass"))
        learner.handleNewSignals()
        wait_until(lambda: learner.model is not None)
        shown.set_model(learner.model)
        shown.handleNewSignals()
        export.set_model(learner.model)
        searched = []
        shown.suspect_search.found.connect(searched.append)
        wait_until(lambda: export.task is None and bool(searched))
    assert not export.Error.active
    assert train.call_count == 6
    for widget in (learner, shown, export):
        widget.onDeleteWidget()
