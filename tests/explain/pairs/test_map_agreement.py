"""Over many fitted models, a pair's sentences, curve, cells and tables all say the same."""

import re
from itertools import pairwise

import numpy as np
import pytest
from AnyQt.QtCore import QSize
from AnyQt.QtGui import QFont, QTextDocument
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from Orange.classification import NaiveBayesLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.evaluation import CrossValidation

from orangecontrib.pairsvm.core.options import PAPER
from orangecontrib.pairsvm.explain.pairs.direction_text import spoken
from orangecontrib.pairsvm.explain.pairs.tables import pairs_table
from orangecontrib.pairsvm.explain.sentences import ordinal, percent
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.widgets.common.style import Style
from orangecontrib.pairsvm.widgets.featuremap.detail import detail_of
from orangecontrib.pairsvm.widgets.featuremap.features_view import FeaturesSheet
from orangecontrib.pairsvm.widgets.featuremap.list_view import ListSheet
from orangecontrib.pairsvm.widgets.featuremap.sheet import Narrowing
from orangecontrib.pairsvm.widgets.featuremap.style import badge
from tests.helpers.data import fitted, load
from tests.helpers.maps import of_format_1, summary_of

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


def check_counts(pair, words, tables, output):
    """Sentence, table, badge and output, all from the table's printed counts."""
    rows = [re.search(rf"{mark} \D[^\n]*\n((?:\d+\n)+)(.*)\n(.*)", tables) for mark in "●■"]
    counts = [list(map(int, row[1].split())) for row in rows]
    right, total = counts[0][0] + counts[1][1], sum(map(sum, counts))
    assert f"got {right} of {total} rows right" in words
    assert output["Mixed up"] == counts[0][1] + counts[1][0]
    if pair.too_small:
        assert badge(pair) == "?"
        assert "judge" in words
        return
    recalls = [counts[side][side] / sum(counts[side]) for side in (0, 1)]
    for side, row in enumerate(rows):
        named = counts[0][side] + counts[1][side]
        assert row[2].startswith(f"{percent(recalls[side])} ")
        assert row[3].startswith(percent(counts[side][side] / named) if named else "?")
    score, low, high = re.search(r"balanced accuracy (\d+%) \((\d+)\D(\d+)%\)", words).groups()
    assert score == badge(pair).rstrip(" !") == percent(np.mean(recalls))
    assert output["Balanced accuracy"] == pytest.approx(np.mean(recalls))
    assert int(low) <= int(score[:-1]) <= int(high)
    if "guessing" in words:
        assert badge(pair).endswith("!")
        assert int(low) <= 50


def check_lists(summary, pair, words, tables, output):
    found = re.findall(r"(Picks alone|Whole subset)( \(used\))?\n(\d+)\n(\S+) .*\n(\d+)", tables)
    assert sum(bool(each[1]) for each in found) == summary.searched
    for name, used, features, score, wrong in found:
        assert score == percent(float(output[name]))
        assert bool(used) == (str(output["Model uses"]) == name.lower())
        if used:
            assert int(features) == len(pair.subset)
            assert summary.evaluation or int(wrong) == output["Mixed up"]
            assert not re.search(f"uses the {'whole' if name == 'Picks alone' else 'picks'}", words)
    if len(found) == 2 and pair.picks:
        alone, whole = (int(each[-1]) for each in found)
        if "gave clearly better" in words:
            assert alone <= whole
        if not pair.uses_picks_alone and alone < whole:
            assert "switches to the picks only if" in words


def check_curve(summary, pair, words, chart):
    assert ("No picks" in words) == (not pair.picks)
    if chart is None:
        assert not pair.picks
        return
    taken, kept = [point for point in pair.curve if point.taken], []
    for point in taken[1:]:
        (kept.append if point.added else kept.remove)(point.feature)
    assert tuple(kept) == pair.picks
    if kept:
        assert f"The search picked {summary.feature_names[kept[0]]}" in words
    if max(point.score for point in pair.curve) > taken[-1].score + 0.01:
        assert "curve" in words or "none raised the score" in words
    if kept and not summary.shares_picks:
        assert (taken[-1].score > taken[0].score) != ("none raised the score" in words)
        for before, point in pairwise(taken):
            if point.added and point.feature in kept and point.score < before.score - 0.01:
                assert re.search("none raised|did not rise with|need not end", words)
    if "The curve goes higher" in words:
        assert taken[-1].score >= max(point.score for point in taken) - 0.01
        assert max(point.score for point in pair.curve[len(taken) :]) > taken[-1].score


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
    narrowing = Narrowing(summary.hardest_first, summary.best_features(summary.pairs))
    grid, listing = (
        kind(summary, narrowing, style, QSize(900, 500)) for kind in (FeaturesSheet, ListSheet)
    )
    for row, (pair, output) in enumerate(zip(grid.pairs, pairs_table(summary), strict=True)):
        detail = detail_of(grid.look, pair)
        words, tables = plain(detail.words), plain(detail.tables)
        check_counts(pair, words, tables, output)
        check_lists(summary, pair, words, tables, output)
        check_curve(summary, pair, words, detail.curve)
        picks = summary.names(pair.picks)
        assert listing.text(row, 2) == (", ".join(picks) or "none")
        cells = {grid.column_name(c): grid.text(row, c) for c in range(len(grid.features))}
        numbered = {name: cell[:3] for name, cell in cells.items() if cell[:1].isdigit()}
        assert numbered == {name: ordinal(place) for place, name in enumerate(picks, 1)}
        for name in picks[:3]:
            check_direction(data, pair, name, cells[name], words)
        for name in (name for name, cell in cells.items() if cell == "≈"):
            assert name in re.search("Would do as well: .*", words)[0]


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
    check_all(fitted("glass"), load("glass"))
    check_all(of_format_1(), load("glass"))
