"""What to expect of a model before and after its adjustment, as plain text."""

from dataclasses import dataclass
from math import ceil, floor, isnan, log10

from ...core.validation.figures import Validation
from ...core.validation.intervals import Figure
from ...model import PerPairSFSModel
from ...tables import flattery
from ...tables.phrases import TO, quoted

HEADINGS = (
    "Class",
    "Share of\nnew rows",
    "Cost of\nmissing it",
    "Recall\nbefore",
    "Recall\nafter",
    "Precision\nbefore",
    "Precision\nafter",
)
OF_POSITIVE = "Sensitivity", "Positive predictive value"
OF_NEGATIVE = "Specificity", "Negative predictive value"


def in_percent(share: float, digits: int = 3) -> float:
    """With `digits` of its distance from 0% or 100%: for a rare class, 99.9% is not 99%."""
    distance = 100 * min(share, 1 - share)
    decimals = digits - 1 - floor(log10(distance)) if distance > 0 else 0
    return round(100 * float(share), min(max(decimals, 0), digits + 1))


def figure_text(figure: Figure) -> str:
    value, low, high = (in_percent(each, 1) for each in figure)
    return f"{value:g}% ({low:g}{TO}{high:g}%)"


@dataclass(frozen=True)
class Expectations:
    before: PerPairSFSModel
    after: PerPairSFSModel
    positive: str = ""  # one of two classes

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
            return ["not tested"] * 4
        recalls = [figure_text(test.recall[name]) for test in self.tests]
        precisions = [
            "never answered" if isnan(figure.value) else figure_text(figure)
            for figure in (test.precision[name] for test in self.tests)
        ]
        if not self.positive:
            return recalls + precisions
        names = OF_POSITIVE if name == self.positive else OF_NEGATIVE
        pairs = zip(names, (recalls, precisions), strict=True)
        return [f"{title}\n{text}" for title, texts in pairs for text in texts]

    @property
    def sentences(self) -> list[str]:
        if not self.tests:
            return []
        before, after = (figure_text(test.accuracy) for test in self.tests)
        return [
            *self._stricter(),
            *([self._in_rows()] if self.positive and not self.untested else []),
            f"Accuracy is {before} before, and {after} after.",
            "Before is the incoming model, at the shares of its own test. After is "
            "the outgoing model, at these shares. Ranges are 95% intervals.",
        ]

    def _stricter(self) -> list[str]:
        if not (own := self.after.validation) or not own.stricter:
            return []
        return [
            f"These figures are those {flattery.condition(own)}; otherwise accuracy is "
            f"{figure_text(own.accuracy)} after. {flattery.question(own)}"
        ]

    def _in_rows(self) -> str:
        """Counts are easier to weigh than percentages of different wholes."""
        names, recall = self.after.class_names, self.tests[1].recall
        index = names.index(self.positive)
        share = self.after.shares[index]
        rows = 10 ** min(max(3, ceil(log10(10 / share) - 1e-9)), 6)
        cases = round(rows * share)
        found = round(cases * recall[self.positive].value)
        alarms = round((rows - cases) * (1 - recall[names[1 - index]].value))
        return (
            f"Of {rows:,} new rows, {cases:,} will be {quoted([self.positive])}. Expect about "
            f"{found:,} found and {cases - found:,} missed, and false alarms for {alarms:,} of "
            f"the other {rows - cases:,}."
        )
