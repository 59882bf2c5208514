"""Over many fitted models, a pair's sentences, curve, cells and tables all say the same."""

import re

import numpy as np
import pytest
from AnyQt.QtCore import QRect, QSize
from AnyQt.QtGui import QFont, QTextDocument
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from Orange.classification import NaiveBayesLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.evaluation import CrossValidation

from orangecontrib.pairsvm.core.options import PAPER
from orangecontrib.pairsvm.featuremap.map_outputs import pairs_table
from orangecontrib.pairsvm.featuremap.pair_text import spoken
from orangecontrib.pairsvm.featuremap.plotted import scatter_of
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.tables.phrases import decimal_figure, ordinal, percent
from orangecontrib.pairsvm.widgets.common.images import Paper
from orangecontrib.pairsvm.widgets.common.style import Style
from orangecontrib.pairsvm.widgets.featuremap.detail import words_html
from orangecontrib.pairsvm.widgets.featuremap.features_view import FeaturesGrid
from orangecontrib.pairsvm.widgets.featuremap.grid import Narrowing
from orangecontrib.pairsvm.widgets.featuremap.list_view import ListGrid
from orangecontrib.pairsvm.widgets.featuremap.map_style import badge
from orangecontrib.pairsvm.widgets.featuremap.pair_plots import curve_plot, rows_plot
from tests.helpers.data import load
from tests.helpers.maps import of_format_1, summary_of, validated

NUMBER = r"(-?[\d.]+(?:e[-+]\d+)?)"
RECIPES = [
    {},
    {"subset_size": "compact"},
    {"max_features": 2},
    {"floating": True, "criterion": "balanced_accuracy"},
    {"selection": "shared"},
    {"selection": "none"},
    {"fixed_features": ("x1",)},
    {"coding": "ova"},
    {"coding": "ecoc"},
    PAPER,
    {"kernel": "rbf", "C": 1, "gamma": 0.3},
    {"kernel": "linear", "search_rows": 20},
]


def simulated(seed, sizes, shift):
    """Shifted, skewed, whole-numbered, incomplete and categorical features, in odd units."""
    random, y = np.random.default_rng(seed), np.repeat(range(len(sizes)), sizes)
    X = random.normal(size=(len(y), 6)) + shift * random.normal(size=(len(sizes), 6))[y]
    X[:, 0] = 1000 + 0.01 * X[:, 0]
    X[:, 1] = np.maximum(X[:, 1], 0)
    X[:, 2] = X[:, 2].round()
    X[random.random(len(y)) < 0.1, 3] = np.nan
    X[:, 5] = np.digitize(X[:, 5], [-0.5, 0.5])
    features = [ContinuousVariable(f"x{k}") for k in range(5)]
    features.append(DiscreteVariable("x5", values=("lo", "mid", "hi")))
    target = DiscreteVariable("class", values=("alpha", "beta", "gamma", "delta")[: len(sizes)])
    return Table.from_numpy(Domain(features, target), X, y)


def plain(html):
    document = QTextDocument()
    document.setHtml(html)
    return document.toPlainText()


def check_counts(pair, words, output):
    """Sentences, badge and output, against the table's printed counts."""
    rows = [re.search(rf"{mark}\s\D[^\n]*\n((?:\d+\n)+)(.*)\n?(.*)", words) for mark in "●□"]
    counts = [list(map(int, row[1].split())) for row in rows]
    others = re.search(r"\nother\n(\d+)\n(\d+)", words) or [0, 0, 0]
    assert output["Mixed up"] == counts[0][1] + counts[1][0]
    for side, row in enumerate(rows):
        named = counts[0][side] + counts[1][side] + int(others[1 + side])
        assert row[2].startswith(f"{percent(counts[side][side] / sum(counts[side]))} ")
        if "optimistic" in words:
            assert "Precision" not in words
        else:
            assert row[3].startswith(percent(counts[side][side] / named) if named else "?")
    if pair.too_small:
        assert badge(pair) == "too few"
        assert "Too few to judge" in words
    elif said := re.search(r"(?:Results|Whole model): (\S+) \(([\d.]+)\D([\d.]+)\)", words):
        assert said[1] == badge(pair).rstrip(" ?")
        figure = [float(output[name]) for name in ("Separation", "95% from", "95% to")]
        np.testing.assert_allclose(list(map(float, said.groups())), figure, atol=0.01)
        assert ("may be chance" in words) == badge(pair).endswith("?") == (figure[1] <= 0.5)
    else:
        assert np.isnan(output["Separation"])
        assert "optimistic" in words
        assert not re.search(r"\d\N{EN DASH}\d", words)


def check_curve(summary, pair, words):
    assert ("Nothing counts as a pick" in words) == (summary.searched and not pair.picks)
    kept = []
    for point in pair.record.steps[: pair.record.chosen_steps]:
        (kept.append if point.added else kept.remove)(point.feature)
    assert tuple(kept) == pair.picks
    if kept and ": separation" in words:
        assert re.search(
            f"Picks alone.*: {re.escape(decimal_figure(pair.picks_auc) or 'not tested')}", words
        )
    if kept:
        assert re.search(f"Picked.*: {summary.feature_names[kept[0]]}", words)


def check_direction(data, pair, name, cell, words):
    """The cell and the sentence, against the rows."""
    variable, column = data.domain[name], data.get_column(name)
    known = [column[np.isin(data.Y, side) & ~np.isnan(column)] for side in pair.sides]
    sides = [spoken(pair, 0), spoken(pair, 1)]
    sentence = next(
        line for line in words.splitlines() if re.match(f"(Taken alone, )?{name} ", line)
    )
    if variable.is_discrete:
        claims = re.findall(r"'(.+?)' in .*? \((\S+) against (\S+)\)", sentence)
        for side, (value, own, other) in enumerate(claims):
            shares = [np.mean(each == variable.to_val(value)) for each in known]
            assert (own, other) == (percent(shares[side]), percent(shares[1 - side]))
            assert shares[side] > shares[1 - side]
        assert re.findall("'(.+)'", cell) == [claim[0] for claim in claims[:1]]
        return
    said = re.match(
        rf"{name} is higher in (.+) \((median|mean) {NUMBER} against {NUMBER}\)", sentence
    )
    assert bool(said) == (cell[-1] in "▲▼")
    if not said:
        return
    high = sides.index(said[1])
    assert cell[-1] == "▲▼"[high]
    centres = [getattr(np, said[2])(known[side]) for side in (high, 1 - high)]
    assert float(said[3]) > float(said[4])
    np.testing.assert_allclose(
        [float(said[3]), float(said[4])], centres, atol=0.06 * (centres[0] - centres[1]) + 1e-9
    )
    if cut := re.search(rf"(above|below) about {NUMBER} .*always (.+) \((\d+) of (\d+)", sentence):
        beyond = [(each > float(cut[2])) == (cut[1] == "above") for each in known]
        side = sides.index(cut[3])
        assert (int(cut[4]), int(cut[5])) == (beyond[side].sum(), sum(map(np.sum, beyond)))
        assert int(cut[4]) >= 0.9 * int(cut[5])
        assert beyond[side].mean() >= 0.85 <= 1 - beyond[1 - side].mean()


def check_all(model, data, results=None):
    summary, style = summary_of(model, data, results), Style.on_paper(QFont())
    narrowing = Narrowing(summary.hardest_first, summary.best_features(summary.pairs), True)
    grid, listing = (
        kind(summary, narrowing, style, QSize(900, 500)) for kind in (FeaturesGrid, ListGrid)
    )
    for row, (pair, output) in enumerate(zip(grid.rows, pairs_table(summary), strict=True)):
        words = plain(words_html(grid.look, pair, details=True))
        check_counts(pair, words, output)
        check_curve(summary, pair, words)
        if summary.searched:
            read = re.search(r"This pair reads (.*?)\.", words)[1]
            named = set(re.split(", | and ", read))
            assert read == f"{len(pair.subset)} features" or named == {*summary.names(pair.subset)}
        if not row and (scatter := scatter_of(summary, pair)):
            paper = Paper()
            for plot in filter(
                None, (rows_plot(grid.look, pair, scatter), curve_plot(grid.look, pair))
            ):
                paper.add_plot(plot, QRect(0, 0, 300, 200))
        picks = summary.names(pair.picks)
        assert listing.columns[2].text(pair) == (", ".join(picks) or "none")
        cells = {each.title: each.text(pair) for each in grid.columns[: len(grid.features)]}
        numbered = {name: cell[:3] for name, cell in cells.items() if cell[:1].isdigit()}
        assert numbered == {name: ordinal(place) for place, name in enumerate(picks, 1)}
        for name in picks[:3]:
            check_direction(data, pair, name, cells[name], words)
        for name in (name for name, cell in cells.items() if cell == "≈"):
            assert name in str(output["Stand-ins"])
            assert name in re.search("Would do as well.*", words)[0] or "more pick" in words


@pytest.mark.parametrize("recipe", RECIPES, ids=str)
@settings(max_examples=7, phases=[Phase.generate])  # shrinking would refit for minutes
@given(
    seed=st.integers(0, 10**6),
    sizes=st.lists(st.sampled_from([25, 8, 3, 40]), min_size=2, max_size=4),
    shift=st.sampled_from([1, 0, 0.5, 3]),
    tested=st.booleans(),
)
def test_simulated_tables(recipe, seed, sizes, shift, tested):
    data = simulated(seed, sizes, shift)
    results = CrossValidation(k=3, store_data=True)(data, [NaiveBayesLearner()]) if tested else None
    check_all(PerPairSFSLearner(n_jobs=1, **recipe)(data), data, results)


def test_real_tables():
    check_all(validated("glass"), load("glass"))
    check_all(of_format_1(), load("glass"))
