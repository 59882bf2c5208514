"""Another learner in Evaluation Results, and the words for how our model compares with it."""

from math import isnan

from ..comparison import Comparison
from ..core.validation.intervals import Figure
from ..tables.phrases import called
from .pair import PairView


class Rival:
    """Every difference is our model's figure less the other learner's."""

    def __init__(self, name: str, comparison: Comparison) -> None:
        self.name, self.comparison = name, comparison
        self._leads = {frozenset(key): lead for key, lead in comparison.separation.items()}
        self._clear = set(map(frozenset, comparison.clear_pairs))

    def lead(self, pair: PairView) -> Figure | None:
        """In separation. Only two single classes have one."""
        lead = self._leads.get(frozenset(pair.names))
        return None if lead is None or pair.too_small or isnan(lead.value) else lead

    def is_clear(self, pair: PairView) -> bool:
        return self.lead(pair) is not None and frozenset(pair.names) in self._clear

    def cell(self, pair: PairView) -> str:
        """The star outlasts a print without colours."""
        lead = self.lead(pair)
        return "" if lead is None else _signed(lead.value) + " *" * self.is_clear(pair)

    def of_pair(self, pair: PairView) -> str:
        if (lead := self.lead(pair)) is None:
            return ""
        verdict = "no clear difference"
        if self.is_clear(pair):
            verdict = f"{self._ahead(lead)} is ahead"
        elif lead.excludes_zero:
            verdict = f"among {len(self._leads):,} pairs, that could be luck"
        return (
            f"Lead over {self.name} in separation: {_signed(lead.value)} "
            f"({_signed(lead.low)} to {_signed(lead.high)}); {verdict}."
        )

    @property
    def sentence(self) -> str:
        lead = self.comparison.accuracy
        if lead.excludes_zero:
            low, high = sorted(100 * abs(end) for end in (lead.low, lead.high))
            ahead, behind = ("This model", self.name) if lead.low > 0 else (self.name, "this model")
            text = (
                f"{ahead} is more accurate than {behind}, by {100 * abs(lead.value):.1f} points "
                f"(95% interval {low:.1f} to {high:.1f})"
            )
        else:
            text = (
                f"These rows cannot tell whether this model or {self.name} is more accurate "
                f"({100 * lead.value:+z.1f} points for this model, 95% interval "
                f"{100 * lead.low:+z.1f} to {100 * lead.high:+z.1f})"
            )
        return f"{text}{self._where()}."

    @property
    def caption(self) -> str:
        return (
            f"Lead is this model's separation less that of {self.name}; a star marks those that "
            "are clear, allowing for the number of pairs."
        )

    def _where(self) -> str:
        found = self.comparison
        if found.clear_classes:
            name = found.clear_classes[0]
            return f"; {self._ahead(found.recall[name])} clearly finds more of {called(name)}"
        if found.clear_pairs:
            first, second = key = found.clear_pairs[0]
            ahead = self._ahead(found.separation[key])
            return f"; {ahead} clearly separates {called(first)} from {called(second)} better"
        return ""

    def _ahead(self, lead: Figure) -> str:
        return "this model" if lead.value > 0 else self.name


def _signed(difference: float) -> str:
    return f"{difference:+z.2f}".replace("+0.00", "0.00")
