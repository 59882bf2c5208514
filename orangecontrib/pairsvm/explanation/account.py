"""All that Pairwise Explanation says of one row."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..assessment.about import is_adjusted
from .explained import FLAGS, ExplainedRows, Verdicts
from .factors import Factor, factors_of
from .next_step import NextStep, next_step
from .readings import Reading


class Standing(NamedTuple):
    name: str
    chance: float  # among all classes
    plausible: bool


@dataclass(frozen=True)
class Account:
    """One row, against one rival."""

    row: int
    verdict: str
    grounds: list[str]
    standings: list[Standing]  # the predicted class, then the others, most likely first
    rival: str
    factors: list[Factor]  # strongest first
    readings: dict[int, Reading]  # by feature
    lumped: int  # how many more features have no factor
    from_features: float  # all contributions, lumped ones too
    base: float
    head_start: float  # the log odds of the two classes' shares
    for_new_shares: bool  # whether those were set, and not taken from the training rows
    adjustment: float  # from the two classes' own log odds to those of their chances
    adjusted_by: str
    is_contrast: bool  # whether only how the values compare tells much; then it has no factors
    learnt: bool  # whether it is a training row
    flags: tuple[str, ...]
    doubt: str  # the flag that the verdict names in place of a chance
    outside: list[tuple[Reading, str]]  # each with its training range
    next_step: NextStep | None  # for a row with gaps
    blank: bool
    threshold: tuple[str, float] | None  # a class, and the probability from which it is named

    @property
    def predicted(self) -> str:
        return self.standings[0].name

    @property
    def others(self) -> list[Standing]:
        return self.standings[1:]

    @property
    def log_odds(self) -> float:
        return self.base + self.from_features + self.adjustment


def account_of(rows: ExplainedRows, row: int, verdicts: Verdicts, rival: str = "") -> Account:
    """Without a `rival`, it is the runner-up."""
    answers, ensemble, names = rows.answers, rows.model.ensemble, rows.class_names
    own, first = np.array([row]), int(rows.predicted[row])
    rivals = answers.rivals(own, names.index(rival) if rival in names else None)
    second, chances = int(rivals[0]), answers.chances[row]
    reasons, flags = answers.reasons(own, rivals, rows.players), answers.flags(own)

    factors, outside = factors_of(reasons, 0, rows.axis), np.flatnonzero(flags.outside).tolist()
    if is_contrast := rows.is_contrast(factors):
        factors = []
    step = next_step(rows, row)
    features = {
        *(factor.feature for factor in factors),
        *outside,
        *([step.feature] if step else []),
    }
    readings = rows.readings(row, features, (first, second))

    base = float(reasons.base[0] - answers.tilt(own, rivals)[0])
    from_features = float(reasons.contributions.sum())
    lead = float(answers.lead(answers.chances, own, rivals)[0])
    order = dict.fromkeys([first, int(rows.rivals[row]), *np.argsort(-chances).tolist()])
    decoder = "vote" if ensemble.options.decoding == "vote" else "other classes"
    cause = "missing values" if step else decoder
    plausible = verdicts.plausible[row]
    return Account(
        row=row,
        verdict=verdicts.text(row),
        grounds=verdicts.grounds(row),
        standings=[Standing(names[k], float(chances[k]), bool(plausible[k])) for k in order],
        rival=names[second],
        factors=factors,
        readings=readings,
        lumped=int(reasons.used.sum()) - sum(factor.size for factor in factors),
        from_features=from_features,
        base=base,
        head_start=float(np.log(rows.model.shares[first] / rows.model.shares[second])),
        for_new_shares=is_adjusted(rows.model),
        adjustment=lead - base - from_features,
        adjusted_by="calibration" if answers.calibrated else cause,
        is_contrast=is_contrast,
        learnt=bool(rows.learnt[row]),
        flags=tuple(kind for kind, on in zip(FLAGS, rows.flags[row], strict=True) if on),
        doubt=rows.doubts[row],
        outside=[(readings[each], rows.gauges[each].training_range) for each in outside],
        next_step=step,
        blank=bool(answers.blank(own)[0]),
        threshold=None if answers.threshold is None else (names[1], answers.threshold),
    )
