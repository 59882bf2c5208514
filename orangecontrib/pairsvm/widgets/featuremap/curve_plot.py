"""The search's score after each step."""

from ...explain.pairs.pair import PairView
from ...explain.sentences import SCORE_NAMES
from ..common.plot import Plot
from ..common.text import tooltip
from .style import MapStyle

MARKS = {"picked": ("o", 1), "tried": ("o", 0), "removed": ("x", 1)}  # symbol and opacity


def curve_plot(look: MapStyle, pair: PairView) -> Plot:
    style, summary, curve = look.style, look.summary, pair.curve
    names = ["start", *summary.names(p.feature for p in curve if p.feature is not None)]
    kinds = ["removed" if not p.added else "picked" if p.taken else "tried" for p in curve]
    scores, score_name = [point.score for point in curve], SCORE_NAMES[summary.criterion]
    plot = Plot(style)
    plot.key("Search score (optimistic)")
    plot.name_ticks("bottom", names)
    plot.line(range(len(curve)), scores, style.blue)
    for kind, (symbol, opacity) in MARKS.items():
        if steps := [step for step in range(1, len(curve)) if kinds[step] == kind]:
            tips = [tooltip(names[k], f"{score_name}: {scores[k]:.3f} of 1") for k in steps]
            heights = [scores[step] for step in steps]
            plot.marks(steps, heights, style.blue, kind, symbol, opacity=opacity, tips=tips)
    if levels := summary.all_features_scores:
        level = [levels[pair.index]] * 2
        plot.line([0, len(curve) - 1], level, style.faint, "all features", dashed=True)
    return plot
