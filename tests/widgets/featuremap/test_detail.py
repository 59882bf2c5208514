"""The selected pair's panel."""

import numpy as np
import pyqtgraph as pg
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest

from orangecontrib.pairsvm.widgets.common.style import Style
from orangecontrib.pairsvm.widgets.featuremap.detail import PairDetail
from orangecontrib.pairsvm.widgets.featuremap.map_style import MapStyle
from scripts.headless import application
from tests.helpers.data import load, table
from tests.helpers.maps import of_format_1, summary_of, validated, validated_on


@pytest.fixture
def panel():
    application()
    panel = PairDetail()
    panel.resize(1050, 13 * panel.fontMetrics().lineSpacing())
    panel.show()
    yield panel
    panel.close()


def show(panel, model, data):
    summary = summary_of(model, data)
    panel.show_pair(summary, summary.hardest_first[0], False)
    QTest.qWait(20)
    return summary, summary.hardest_first[0]


def lines(plot):
    return [each.getData() for each in plot.curves if isinstance(each, pg.PlotCurveItem)]


def planted(shifts):
    y = np.arange(400) % 2
    X = np.random.default_rng(0).normal(size=(400, len(shifts))) + np.outer(y, shifts)
    return table(X, y)


def test_every_step_is_named_on_a_laptop_with_the_stop_and_the_whole_model(panel):
    data = planted([0.4] * 40)
    summary, pair = show(panel, validated_on(data), data)
    plot, record = panel.curve.plot, pair.record
    scores, stop, whole = lines(plot)
    assert panel.curve.isVisible()
    assert tuple(scores[0][: len(pair.picks)]) == record.step_aucs[: len(pair.picks)]
    assert (stop[1][0], whole[0][0]) == (len(pair.picks) - 0.5, record.whole_auc)
    names, across = plot.getAxis("left"), plot.getAxis("bottom")
    assert names.names[: len(pair.picks)] == [f"+ {name}" for name in summary.names(pair.picks)]
    assert len(names.tickValues(*names.range, names.height())[0][1]) == len(names.names) > 8
    assert max(across.tickValues(*across.range, across.width())[0][1]) <= 1 + 1e-9
    assert "search (optimistic)" in plot.keys[0]


def test_an_old_model_shows_the_scores_that_it_has(panel):
    _, pair = show(panel, of_format_1(), None)
    assert panel.curve.plot.curves[0].getData()[0][0] == pair.record.steps[0].score
    assert "Separation" not in panel.curve.plot.keys[0]
    assert panel.no_rows.isVisible()
    assert not panel.chooser.isVisible()


def test_the_border_is_drawn_where_it_was_planted(panel):
    data = planted([2, 2, 0])
    show(panel, validated_on(data), data)
    x, y = np.hstack(lines(panel.plot.plot))
    among_rows = np.hypot(x - 1, y - 1) < 1.5
    assert among_rows.sum() > 10
    assert abs(x + y - 2)[among_rows].max() < 0.6
    keys = "".join(panel.plot.plot.keys)
    assert "border of an SVM on these two" in keys
    assert "spread out" not in keys


def test_the_chosen_features_stay_for_this_pair_and_go_on_paper(panel):
    summary, pair = show(panel, validated("glass"), load("glass"))
    look = MapStyle(Style.on_paper(panel.font()), summary)
    QTest.keyClick(panel.axes[0], Qt.Key_End)
    name = panel.axes[0].currentText()
    assert (
        panel.plot.plot.getAxis("bottom").title == name != summary.title(summary.leading(pair)[0])
    )
    panel.show_pair(summary, pair, True)
    assert panel.plot_of(look, pair).getAxis("bottom").title == name
    other = summary.hardest_first[1]
    assert panel.plot_of(look, other).getAxis("bottom").title == summary.title(
        summary.leading(other)[0]
    )


def test_jitter_is_named_and_alike_classes_keep_their_colours(panel):
    data = planted([2, 2])
    data = table(data.X.round(), data.Y)
    data.domain.class_var.colors = np.array([[80, 160, 80], [85, 165, 85]])
    summary, _ = show(panel, validated_on(data), data)
    marks = [each.opts for each in panel.plot.plot.items if "symbol" in each.opts]
    assert [each["pen"].color() for each in marks] == MapStyle(
        Style.of(panel), summary
    ).class_colours
    assert marks[0]["symbol"] != marks[1]["symbol"]
    assert "spread out" in "".join(panel.plot.plot.keys)
