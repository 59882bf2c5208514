"""Names and numbers as people type and read them. Plain text: whoever shows HTML escapes it."""

from collections.abc import Iterable, Sequence

import numpy as np
from Orange.data import Variable

from ..core.validation.intervals import Figure
from ..predictor.spelling import NUMBER as NUMBER
from ..predictor.spelling import plain_label as plain_label
from ..predictor.spelling import plain_name as plain_name
from ..predictor.spelling import plain_spelling as plain_spelling

LONGEST_QUOTE = 60
SCORE_NAMES = {
    "margin": "Margin score",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "f1": "F1",
}
TO = "\N{EN DASH}"


def listed(names: Sequence[str], most: int = 4, last: str = "and") -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def quoted(names: Iterable[Variable | str], most: int = 8) -> str:
    """Columns or values, listed in quotes."""
    texts = (name if isinstance(name, str) else name.name for name in names)
    short = (t if len(t) <= LONGEST_QUOTE else f"{t[: LONGEST_QUOTE - 1]}…" for t in texts)
    return listed([f"'{text}'" for text in short], most)


def percent(share: float) -> str:
    if np.isnan(share):
        return "?"
    # 100% is kept for no mistakes at all, and 0% for no hits.
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:z.0%}"


def interval(share: Figure) -> str:
    return "" if np.isnan(share.low) else f"{percent(share.low)[:-1]}{TO}{percent(share.high)}"


def with_interval(share: Figure) -> str:
    return f"{percent(share.value)} ({interval(share)})" if interval(share) else "not tested"


def decimal(share: float) -> str:
    """For separation, which as a percentage would be taken for an accuracy."""
    return "" if np.isnan(share) else f"{int(percent(share)[:-1]) / 100:.2f}"


def decimal_range(share: Figure) -> str:
    return "" if np.isnan(share.low) else f"{decimal(share.low)}{TO}{decimal(share.high)}"


def decimal_figure(share: Figure) -> str:
    return "" if np.isnan(share.value) else f"{decimal(share.value)} ({decimal_range(share)})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def in_quotes(name: str) -> str:
    """So that "1" or "no" reads as a class. A spreadsheet would act on a straight mark."""
    return f"“{name}”"


def ordinal(rank: int) -> str:
    endings = {} if rank % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{rank}{endings.get(rank % 10, 'th')}"


def number(value: float, step: float) -> str:
    """With the digits that it takes to show a difference of `step`, and at least three."""
    # Undoing a change of units leaves a little noise.
    if abs(value := float(f"{value:.13g}")) <= 1e-9 * step:
        return "0"
    size = np.floor(np.log10(abs(value)))
    fine = size - np.floor(np.log10(step)) + 2 if step else 0
    whole = size + 1 if size < 12 else 0  # larger numbers read better with an exponent
    return f"{value:.{int(min(max(3, fine, whole), 15))}g}"
