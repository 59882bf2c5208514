"""The words and numbers that sentences are made of.

All of explain/ gives plain text: whoever shows it as HTML escapes it.
"""

import numpy as np

from .pairs.measures import Share

SCORE_NAMES = {
    "margin": "Margin score",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "f1": "F1",
}
TO = "\N{EN DASH}"


def percent(share: float) -> str:
    if np.isnan(share):
        return "?"
    # 100% is kept for no mistakes at all, and 0% for no hits.
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def interval(share: Share) -> str:
    return "" if np.isnan(share.value) else f"{percent(share.low)[:-1]}{TO}{percent(share.high)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def ordinal(place: int) -> str:
    endings = {} if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{place}{endings.get(place % 10, 'th')}"


def number(value: float, step: float) -> str:
    """With the digits that it takes to show a difference of `step`, and at least three."""
    # Undoing a change of units leaves a little noise.
    if abs(value := float(f"{value:.13g}")) <= 1e-9 * step:
        return "0"
    size = np.floor(np.log10(abs(value)))
    fine = size - np.floor(np.log10(step)) + 2 if step else 0
    whole = size + 1 if size < 12 else 0  # larger numbers read better with an exponent
    return f"{value:.{int(min(max(3, fine, whole), 15))}g}"
