"""Another learner in Evaluation Results, and our model's lead over it in each pair."""

from math import isnan

from ..comparison import Comparison
from ..core.validation.intervals import Figure
from .pair import PairView


class Rival:
    """Every difference is our model's figure less the other learner's."""

    def __init__(self, name: str, comparison: Comparison) -> None:
        self.name = name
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
            verdict = f"{'this model' if lead.value > 0 else self.name} is ahead"
        elif lead.excludes_zero:
            verdict = f"among {len(self._leads):,} pairs, that could be luck"
        return (
            f"Lead over {self.name} in separation: {_signed(lead.value)} "
            f"({_signed(lead.low)} to {_signed(lead.high)}); {verdict}."
        )

    @property
    def caption(self) -> str:
        return (
            f"Lead is this model's separation less that of {self.name}; a star marks those that "
            "are clear, allowing for the number of pairs."
        )


def _signed(difference: float) -> str:
    return f"{difference:+z.2f}".replace("+0.00", "0.00")
