"""Which way two sides differ in a feature, as a sentence."""

from Orange.data import Variable

from ..sentences import called, number, percent
from .direction import Categories, Cut, Numbers
from .pair import PairView
from .summary import Summary

LONGEST_SIDE_NAME = 60
WIDER = 2  # times, for one side to be said to vary more


def spoken(pair: PairView, side: int) -> str:
    """A side's name inside a sentence."""
    name = pair.names[side]
    if side and pair.against_rest:
        return "the rest"
    if len(pair.sides[side]) > 1 and len(name) > LONGEST_SIDE_NAME:
        return f"the {('first', 'second')[side]} side"
    return called(name)


def which_way(summary: Summary, pair: PairView, feature: int) -> str:
    """Empty where neither the rows nor the model can tell."""
    contrast, variable = summary.contrast(pair, feature), summary.model.features[feature]
    name = summary.title(feature)
    if contrast is None:
        rows = summary.rows
        for side, classes in enumerate(pair.sides):
            if rows and len(rows.of(classes)) and not len(rows.known_values(feature, classes)):
                return f"{name} is unknown in every row of {spoken(pair, side)}."
        return ""
    if isinstance(contrast, Categories):
        return _categories(pair, name, contrast)
    return _numbers(pair, name, variable, contrast)


def _categories(pair: PairView, name: str, contrast: Categories) -> str:
    if contrast.typical is None:
        return f"Taken alone, {name} has about the same values in both."
    first, second = (
        f"'{contrast.values[value]}' in {spoken(pair, side)} "
        f"({percent(contrast.shares[side, value])} against "
        f"{percent(contrast.shares[1 - side, value])})"
        for side, value in enumerate(contrast.typical)
    )
    return f"{name} is more often {first}, and {second}."


def _numbers(pair: PairView, name: str, variable: Variable, contrast: Numbers) -> str:
    widths = [spread.range[1] - spread.range[0] for spread in contrast.spreads]

    def shown(value: float, step: float) -> str:
        return variable.str_val(value) if variable.is_time else number(value, step)

    def centres(side: int, step: float) -> str:
        own, other = (shown(contrast.centres[each], step) for each in (side, 1 - side))
        return f"{contrast.statistic} {own} against {other}"

    if (high := contrast.higher) is not None:
        figures = centres(high, abs(contrast.centres[0] - contrast.centres[1]))
        more = "later" if variable.is_time else "higher"
        cut = "" if contrast.cut is None else _cut(pair, variable, contrast.cut, high)
        return f"{name} is {more} in {spoken(pair, high)} ({figures}){cut}."
    wide = int(widths[1] > widths[0])
    if widths[wide] > WIDER * widths[1 - wide] and all(each.exact for each in contrast.spreads):
        own, other = (
            " to ".join(dict.fromkeys(shown(x, widths[wide]) for x in contrast.spreads[side].range))
            for side in (wide, 1 - wide)
        )
        return f"{name} varies more in {spoken(pair, wide)} (mostly {own}, against {other})."
    return f"{name} is not clearly higher in either ({centres(0, max(widths))})."


def _cut(pair: PairView, variable: Variable, cut: Cut, high: int) -> str:
    value = variable.str_val(cut.value) if variable.is_time else f"{cut.value:z.15g}"
    # The smaller side is the news: most rows are of the larger one anyway.
    above, below = ("after", "before") if variable.is_time else ("above", "below")
    claims = [(above, cut.above, high), (below, cut.below, 1 - high)]
    for where, rows, side in sorted(claims, key=lambda claim: pair.rows[claim[2]]):
        if rows is not None:
            often = "always" if rows[0] == rows[1] else "nearly always"
            evidence = f"{rows[0]:,} of {rows[1]:,} rows"
            return f"; {where} about {value} it is {often} {spoken(pair, side)} ({evidence})"
    return f"; a cut at about {value} separates most of them"
