"""What `model.explain` gives for a row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .answers import Answers


@dataclass(frozen=True)
class Explanation:
    """Why a row got its class rather than its rival. `base` plus `contributions` is `log_odds`."""

    predicted: str
    rival: str
    probability: float  # of the predicted class, among all classes, as the model gives it
    chance: float  # the same, without the tilt of class weights
    log_odds: float  # of the predicted class against the rival
    base: float  # the log odds of the two classes' typical rows, and `overruling`
    contributions: dict[str, float]  # by feature, strongest first; positive for the predicted class
    together: tuple[str, ...]  # features of little weight, which share one contribution by weight
    overruling: float  # zero, unless the two classes' own pair prefers the rival
    flags: tuple[str, ...]  # among "unlike", "outside", "unknown", "close" and "favoured"


def explanations(
    answers: Answers,
    rows: np.ndarray,
    rivals: np.ndarray,
    class_names: Sequence[str],
    names: Sequence[str],
) -> list[Explanation]:
    reasons, flags = answers.reasons(rows, rivals), answers.flags(rows)
    # Coupling or a vote can name a class that lost to its rival. Its log odds then say so.
    own = reasons.base + reasons.contributions.sum(axis=1)
    lead = answers.lead(answers.probabilities, rows, rivals).clip(0)
    overruling = np.where(own < 0, lead - own, 0)
    records = []
    for place, row in enumerate(rows):
        values, predicted = reasons.contributions[place], answers.predicted[row]
        base = float(reasons.base[place] + overruling[place])
        strongest = np.argsort(-np.abs(values), kind="stable")
        record = Explanation(
            predicted=class_names[predicted],
            rival=class_names[rivals[place]],
            probability=float(answers.probabilities[row, predicted]),
            chance=float(answers.chances[row, predicted]),
            log_odds=base + float(values.sum()),
            base=base,
            contributions={names[feature]: float(values[feature]) for feature in strongest},
            together=tuple(names[feature] for feature in np.flatnonzero(reasons.together[place])),
            overruling=float(overruling[place]),
            flags=tuple(kind for kind, found in flags._asdict().items() if found[place].any()),
        )
        records.append(record)
    return records
