"""Plots on paper."""

from xml.etree import ElementTree

import numpy as np
from AnyQt.QtCore import QRect
from AnyQt.QtGui import QColor

from orangecontrib.pairsvm.widgets.common.images import Paper, svg_of
from orangecontrib.pairsvm.widgets.common.plot import Plot
from orangecontrib.pairsvm.widgets.common.style import Style
from scripts.headless import application


def drawn(x, y, title=""):
    paper_style = Style.on_paper(application().font())
    plot, paper = Plot(paper_style, title), Paper()
    plot.marks(x, y, QColor("red"))
    plot.setRange(xRange=(0, 4), yRange=(0, 4), padding=0)
    paper.add_plot(plot, QRect(0, 0, 400, 300))
    return ElementTree.fromstring(svg_of(paper))


def test_an_svg_has_only_the_marks_that_are_in_sight_each_in_its_place():
    circles = drawn([0, 1, 4, 9, np.nan], [2] * 5).findall(".//{*}circle")
    x = np.array([float(circle.get("cx")) for circle in circles])
    np.testing.assert_allclose((x - x[0]) / np.ptp(x), [0, 0.25, 1], atol=0.01)


def test_a_name_that_looks_like_svg_stays_text():
    title = '</g><g fill="red"> & <text>'
    assert title in "".join(drawn([1], [1], title).itertext())
