"""What learning curves say, in words and as a table."""

from collections.abc import Sequence

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ..tables import flattery
from ..tables.phrases import counted, quoted, with_interval
from .learning import FURTHEST, LearningCurve, Study

NOTICEABLE, MUCH = 0.01, 0.03  # gains of accuracy, from twice the rows
WEAKEST = 3  # classes that are shown
LIKELY, UNLIKELY, UNCLEAR = "likely", "unlikely", "cannot tell"
QUESTION = "Would more help?"
TIMES = 2, FURTHEST


def noun(curve: LearningCurve) -> str:
    return "subject" if curve.subjects else "row"


def best(curves: Sequence[LearningCurve]) -> LearningCurve | None:
    return max((c for c in curves if c.rows), key=lambda c: c.accuracy[-1].value, default=None)


def verdict(curve: LearningCurve, of_class: str | None = None) -> str:
    """Whether twice the rows would help."""
    if not (trend := curve.trend(of_class)):
        return UNCLEAR
    likeliest, most = trend.doubling_gain(curve.table_rows)
    if trend.is_rising and likeliest >= NOTICEABLE:
        return LIKELY
    return UNLIKELY if most < MUCH else UNCLEAR


def headline(curve: LearningCurve) -> str:
    more = f"{noun(curve)}s"
    return {
        LIKELY: f"More {more} are likely to help.",
        UNLIKELY: f"More {more} are unlikely to help much.",
        UNCLEAR: f"These {more} cannot tell whether more would help.",
    }[verdict(curve)]


def expectation(curve: LearningCurve) -> str:
    now = f"{curve.name} is right for {with_interval(curve.accuracy[-1])} of new rows."
    if not curve.trend():
        return f"{now} There are too few {noun(curve)}s for a forecast."
    twice = 2 * curve.table_rows
    later = curve.forecast(twice)
    then = f"With {counted(twice, noun(curve))}, twice as many, expect {with_interval(later)}."
    is_lower = round(later.value, 2) < round(curve.accuracy[-1].value, 2)
    return f"{now} {then}" + " The first figure is probably a little lucky." * is_lower


def caution(study: Study) -> str:
    """Empty unless the curves are those of a stricter test."""
    if study.flattered is None:
        return ""
    place, test = study.flattered
    return (
        f"All figures here are {flattery.condition(test)}, since the usual test may flatter "
        f"{study.learners[place].name}. {flattery.figures(test)} "
        + flattery.question(test, "in Per-Pair SFS OVO SVM, connected to Learner")
    )


def method(study: Study, curve: LearningCurve) -> str:
    settled, folds = study.sampler.settled, curve.tests[curve.rows[-1]].folds
    used = {curve.subjects, *(variable.name for variable in settled.table.domain.attributes)}
    unused = [variable for variable in study.data.domain.attributes if variable.name not in used]
    sentences = [
        f"Each point is tested on held-out {noun(curve)}s, in {counted(folds, 'fold')}, so even "
        f"the last learns from fewer than all {curve.table_rows:,}.",
        "The forecast extends the curve by a power law. Ranges are 95% intervals.",
        curve.subjects and f"A subject is a value of {quoted([curve.subjects])}: none is split.",
        unused and f"No learner sees {quoted(unused)}.",
    ]
    return " ".join(each for each in sentences if isinstance(each, str))


def learner_lines(curves: Sequence[LearningCurve]) -> list[list[str]]:
    """The titles, and a line for each learner that has a curve."""
    sizes = [times * curves[0].table_rows for times in TIMES]
    lines = [["Learner", "Accuracy now", *(_with(size, curves[0]) for size in sizes), QUESTION]]
    for curve in (each for each in curves if each.rows):
        later = (with_interval(curve.forecast(size)) if curve.trend() else "" for size in sizes)
        lines.append([curve.name, with_interval(curve.accuracy[-1]), *later, verdict(curve)])
    return lines


def class_lines(curve: LearningCurve) -> list[list[str]]:
    """Likewise for the classes of which the fewest rows are found."""
    first, now = (curve.tests[curve.rows[end]].recall for end in (0, -1))
    tested = (name for name in now if not np.isnan(now[name].value))
    weakest = sorted(tested, key=lambda name: now[name].value)[:WEAKEST]
    earlier = f"Found {_with(curve.rows[0], curve).lower()}"
    return [
        [f"Weakest classes of {curve.name}", earlier, "Found now", QUESTION],
        *([k, with_interval(first[k]), with_interval(now[k]), verdict(curve, k)] for k in weakest),
    ]


def _with(size: int, curve: LearningCurve) -> str:
    return f"With {counted(size, noun(curve))}"


def curves_table(curves: Sequence[LearningCurve]) -> Table:
    """A row for each tested size, and for the forecasts at two and three times the table."""
    rows = []
    for curve in curves:
        tested = zip(curve.rows, curve.accuracy, strict=True)
        rows += [[size, *figure, "tested", curve.name] for size, figure in tested]
        sizes = [times * curve.table_rows for times in TIMES if curve.trend()]
        rows += [[size, *curve.forecast(size), "forecast", curve.name] for size in sizes]
    columns = [
        ContinuousVariable(f"{noun(curves[0]).capitalize()}s", number_of_decimals=0),
        *(ContinuousVariable(n, number_of_decimals=3) for n in ("Accuracy", "Low", "High")),
        DiscreteVariable("Kind", values=("tested", "forecast")),
    ]
    table = Table.from_list(Domain(columns, metas=[StringVariable("Learner")]), rows)
    table.name = "Learning curves"
    return table
