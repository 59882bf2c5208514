"""The search's score after each step."""

from ...explain.pairs.pair import PairView
from ...explain.sentences import SCORE_NAMES
from ..common.plot import Plot
from ..common.text import tooltip
from .style import MapStyle

MARKS = {"picked": ("o", 1), "not kept": ("o", 0), "removed": ("x", 1)}  # symbol and opacity


def curve_plot(look: MapStyle, pair: PairView) -> Plot | None:
    style, summary, curve = look.style, look.summary, pair.curve
    if not curve:
        return None
    names = ["start", *summary.names(p.feature for p in curve if p.feature is not None)]
    kinds = ["removed" if not p.added else "picked" if p.taken else "not kept" for p in curve]
    scores, score_name = [point.score for point in curve], SCORE_NAMES[summary.criterion]
    plot = Plot(style, "Score")
    plot.key("While picking (optimistic)")
    plot.name_ticks("left", names)
    plot.invertY()
    plot.line(scores, range(len(curve)), style.blue)
    for kind, (symbol, opacity) in MARKS.items():
        if steps := [step for step in range(1, len(curve)) if kinds[step] == kind]:
            tips = [tooltip(names[k], f"{score_name}: {scores[k]:z.3f} of 1") for k in steps]
            reached = [scores[step] for step in steps]
            plot.marks(reached, steps, style.blue, kind, symbol, opacity=opacity, tips=tips)
    if levels := summary.all_features_scores:
        level = [levels[pair.index]] * 2
        plot.line(level, [0, len(curve) - 1], style.faint, "all features", dashed=True)
    return plot
