"""What to expect of a model before and after its adjustment, as plain text."""

from dataclasses import dataclass
from math import ceil, floor, isnan, log10

from ...core.validation.figures import Validation
from ...core.validation.intervals import Figure
from ...model import PerPairSFSModel
from ...tables import flattery
from ...tables.phrases import TO, quoted
from .trade_off import TradeOff, rates

HEADINGS = (
    "Class",
    "Share of\nnew rows",
    "Cost of\nmissing it",
    "Recall",
    "Precision",
)
OF_POSITIVE = "Sensitivity", "Positive predictive value"
OF_NEGATIVE = "Specificity", "Negative predictive value"


def in_percent(share: float, digits: int = 3) -> float:
    """With `digits` of its distance from 0% or 100%: for a rare class, 99.9% is not 99%."""
    distance = 100 * min(share, 1 - share)
    decimals = digits - 1 - floor(log10(distance)) if distance > 0 else 0
    percent = round(100 * float(share), 10)  # or rounding errors would decide a half
    return round(percent, min(max(decimals, 0), digits + 1))


def figure_text(figure: Figure) -> str:
    value, low, high = (in_percent(each, 1) for each in figure)
    return f"{value:g}% ({low:g}{TO}{high:g}%)"


@dataclass(frozen=True)
class Expectations:
    before: PerPairSFSModel
    after: PerPairSFSModel
    positive: str  # the class to find

    @property
    def is_binary(self) -> bool:
        return len(self.after.classes) == 2

    @property
    def trade_off(self) -> TradeOff | None:
        """None unless both the class and another were tested."""
        tested = set(self.after.class_names) - set(self.untested)
        if not self.tests or not {self.positive} < tested:
            return None
        before, after = self.tests
        return TradeOff(before, after, self.after.ensemble.predictor.costs, self.positive)

    @property
    def tests(self) -> list[Validation]:
        """Before and after; none if the model was not tested."""
        tests = self.before.validation, self.after.validation
        return [flattery.leading(test) for test in tests if test and test.tested_rows]

    @property
    def untested(self) -> list[str]:
        return [name for t in self.tests[1:] for name, units in t.class_units.items() if not units]

    @property
    def never_found(self) -> list[str]:
        """Of the classes that the new rows have."""
        named = zip(self.after.class_names, self.after.shares, strict=True)
        present = [name for name, share in named if in_percent(share)]
        return [name for t in self.tests[1:] for name in present if t.recall[name].value == 0]

    def cells(self, name: str) -> list[str]:
        """A class's figures, in the order of the headings."""
        if not self.tests or name in self.untested:
            return ["not tested"] * 2
        recall, precision = self.tests[1].recall[name], self.tests[1].precision[name]
        texts = [
            figure_text(recall),
            "never answered" if isnan(precision.value) else figure_text(precision),
        ]
        if not self.is_binary:
            return texts
        titles = OF_POSITIVE if name == self.positive else OF_NEGATIVE
        return [f"{title}\n{text}" for title, text in zip(titles, texts, strict=True)]

    @property
    def sentences(self) -> list[str]:
        if not self.tests:
            return []
        return [
            *([self._in_rows()] if self.trade_off else []),
            *self._stricter(),
            f"Accuracy is {figure_text(self.tests[1].accuracy)}. Ranges are 95% intervals.",
        ]

    def _stricter(self) -> list[str]:
        if not (own := self.after.validation) or not own.stricter:
            return []
        return [
            f"These figures are those {flattery.condition(own)}; otherwise accuracy is "
            f"{figure_text(own.accuracy)}. {flattery.question(own)}"
        ]

    def _in_rows(self) -> str:
        """Counts are easier to weigh than percentages of different wholes."""
        share = self.after.shares[self.after.class_names.index(self.positive)]
        alarm_rate, recall = rates(self.tests[1], self.positive)
        rows = 10 ** min(max(3, ceil(log10(10 / share) - 1e-9)), 6)
        cases = round(rows * share)
        found, alarms = round(cases * recall), round((rows - cases) * alarm_rate)
        return (
            f"Of {rows:,} new rows, {cases:,} will be {quoted([self.positive])}. Expect about "
            f"{found:,} found and {cases - found:,} missed, and false alarms for {alarms:,} of "
            f"the other {rows - cases:,}."
        )
