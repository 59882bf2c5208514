"""How well two sides were told apart, with 95% intervals."""

from dataclasses import dataclass
from functools import cached_property
from math import hypot, nan, sqrt
from typing import NamedTuple

Z_95 = 1.959964


class Share(NamedTuple):
    value: float
    low: float
    high: float


UNKNOWN = Share(nan, nan, nan)


def wilson(hits: int, tries: int, independent: float) -> Share:
    """Wilson's interval, as wide as `independent` tries would make it."""
    if not tries:
        return UNKNOWN
    share, pull = hits / tries, Z_95**2 / independent
    centre = (share + pull / 2) / (1 + pull)
    reach = sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Share(share, min(share, max(0, centre - reach)), max(share, min(1, centre + reach)))


def mean_of(first: Share, second: Share) -> Share:
    """The mean of two independent shares; the distances to their limits add as errors do."""
    mean = (first.value + second.value) / 2
    below = hypot(first.value - first.low, second.value - second.low) / 2
    above = hypot(first.high - first.value, second.high - second.value) / 2
    return Share(mean, mean - below, mean + above)


@dataclass(frozen=True)
class Measures:
    """A row that went to a third class is a wrong answer, and lowers its side's recall."""

    # For each actual side: answers for the first side, for the second, and for a third class.
    counts: list[list[int]]
    # For each side, its rows or subjects: testing one of them again adds no certainty.
    units: tuple[int, int]

    @property
    def answers(self) -> list[int]:
        return [sum(row) for row in self.counts]

    @property
    def total(self) -> int:
        return sum(self.answers)

    @property
    def right(self) -> int:
        return self.counts[0][0] + self.counts[1][1]

    @property
    def mixed_up(self) -> int:
        return self.counts[0][1] + self.counts[1][0]

    @property
    def elsewhere(self) -> int:
        return self.counts[0][2] + self.counts[1][2]

    @property
    def has_both_sides(self) -> bool:
        return all(self.answers)

    @property
    def accuracy(self) -> float:
        return self.right / self.total if self.total else nan

    def named(self, side: int) -> int:
        return self.counts[0][side] + self.counts[1][side]

    def recall(self, side: int) -> Share:
        answers = self.answers[side]
        return wilson(self.counts[side][side], answers, min(answers, self.units[side]))

    def precision(self, side: int) -> Share:
        """Among the pair's own rows; unknown if the side was never named."""
        independent = min(1, sum(self.units) / max(1, self.total)) * self.named(side)
        return wilson(self.counts[side][side], self.named(side), independent)

    @cached_property
    def mixed_share(self) -> float:
        """Of a side's rows, how many went to the other side; the mean of the two."""
        return sum(self.counts[s][1 - s] / max(1, self.answers[s]) for s in (0, 1)) / 2

    @property
    def f1(self) -> float:
        """The mean of the two sides'."""
        if not self.has_both_sides:
            return nan
        return sum(self.counts[s][s] / (self.named(s) + self.answers[s]) for s in (0, 1))

    @cached_property
    def balanced(self) -> Share:
        return mean_of(self.recall(0), self.recall(1))

    @cached_property
    def is_guessing(self) -> bool:
        """Whether a coin's 50% is within reach, and not just for rows lost to third classes."""
        between = Measures([[*row[:2], 0] for row in self.counts], self.units)
        return self.mixed_up > 0 and self.balanced.low <= 0.5 and between.balanced.low <= 0.5
