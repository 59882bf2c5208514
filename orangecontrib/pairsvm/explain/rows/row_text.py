"""Plain sentences about one row. Plain text: whoever shows it as HTML escapes it."""

import numpy as np

from ...tables.phrases import listed
from ..sentences import percent
from .explained import Account, main_reasons
from .readings import UNKNOWN, Reading

MAINLY = 0.4  # of all that speaks for the class, what two reasons must hold to be the main ones
NOTABLE = 0.1  # a rival's probability that the sentence gives too
MOST_OUTSIDE = 3
COMBINED = ", in combination with the other values"
OVERRULERS = {
    "other classes": "it does better against the other classes",
    "vote": "the vote went that way",
    "calibration": "of the calibration or threshold that was added to the model",
}


def chance(share: float) -> str:
    """A probability is never certain."""
    return "over 99%" if share >= 0.995 else "under 1%" if share < 0.005 else percent(share)


def headline(account: Account) -> str:
    name, rival = called(account.predicted), called(account.rival)
    start = name[0].upper() + name[1:] if name.split()[0].islower() else name  # but not "pH"
    chances = chance(account.probability)
    if account.rival_probability >= NOTABLE:
        chances += f" against {chance(account.rival_probability)}"
    return f"{start} rather than {rival} ({chances}), {_why(account)}."


def called(name: str) -> str:
    """A number or a code alone would not read as a class."""
    return name if sum(map(str.isalpha, name)) > 1 else f"class {name}"


def _why(account: Account) -> str:
    rival = called(account.rival)
    if account.blank:
        return "only by how common the classes were in training: nothing is known of this row"
    if account.overruling:
        return f"only because {OVERRULERS[account.overruled_by]}: one to one, {rival} is ahead"
    contributions = np.array([factor.contribution for factor in account.factors])
    best = main_reasons(contributions)[:2]
    if account.from_features <= 0 or not len(best):
        common = account.head_start > account.base / 2 > 0
        cause = "it was more common in training" if common else "the model leans that way"
        if account.from_features < 0:
            return f"because {cause}, though on balance the values point to {rival}"
        return f"because {cause}: no value tells the two apart"
    if len(best) == 2 and contributions[best[1]] < contributions[best[0]] / 2:
        best = best[:1]
    readings = [account.factors[place].reading for place in best]
    facts = [f"{reading.name} is {reading.text}" for reading in readings]
    remarks = [_remark(account, reading) for reading in readings]
    in_favour = contributions.clip(0).sum() + max(account.lumped_contribution, 0)
    if contributions[best].sum() < MAINLY * in_favour:
        return f"for many small reasons. The largest is that {facts[0]}{remarks[0]}"
    if len(remarks) == 2 and remarks[0] == remarks[1]:
        shared = remarks[0].replace("which is", "both").replace("which counts", "which count")
        return f"mainly because {' and '.join(facts)}{shared}"
    return f"mainly because {', and '.join(map(str.__add__, facts, remarks))}"


def _remark(account: Account, reading: Reading) -> str:
    """It claims a contrast between the classes only where their training rows show one."""
    name, rival = called(account.predicted), called(account.rival)
    if reading.ignored:
        return ", which counts as average"
    if reading.usual:
        own, theirs = reading.usual
        if own.gap < theirs.gap:
            return f", where {rival} is usually {theirs.text}"
        near, far = (abs(reading.value - usual.quantiles[2]) for usual in reading.usual)
        if not own.gap and near < far:
            return f", which is more typical of {name}"
    elif not reading.shares:
        return ""
    elif reading.shares[0] > reading.shares[1]:
        ours, others = map(percent, reading.shares)
        return f", as in {ours} of {name} and {others} of {rival}"
    return COMBINED


def warnings(account: Account) -> list[str]:
    """A sentence for each of the row's flags."""
    sentences = {"unlike": _unlike, "outside": _outside, "unknown": _unknown, "close": _close}
    return [sentences[kind](account) for kind in account.flags]


def _unlike(_account: Account) -> str:
    return (
        "Unusual: it is unlike the training rows. It may be a faulty measurement, "
        "or of a class that the model does not know."
    )


def _outside(account: Account) -> str:
    parts = [
        f"{reading.name} is {reading.text}"
        + f", where training had {known}" * bool(known)
        + " (so far out that it counts as unknown)" * bool(reading.ignored)
        for reading, known in account.outside[:MOST_OUTSIDE]
    ]
    more = len(account.outside) - MOST_OUTSIDE
    return f"Out of range: {'; '.join(parts)}" + f"; and {more:,} more" * (more > 0) + "."


def _unknown(account: Account) -> str:
    names = [
        reading.name + f" ({reading.text} was not seen in training)" * (reading.text != UNKNOWN)
        for reading in account.unknown
    ]
    return f"Unknown: the answer relies on {listed(names)}, which this row does not give."


def _close(account: Account) -> str:
    return f"Close call: it could well be {called(account.runner_up)}."


def details(account: Account, reading: Reading) -> list[str]:
    """What the two classes' training rows were like in this feature."""
    names = called(account.predicted), called(account.rival)
    return [
        *(f"Usual in {name}: {u.text}." for name, u in zip(names, reading.usual, strict=False)),
        *(
            f"{percent(s)} of {name} have the same value."
            for name, s in zip(names, reading.shares, strict=False)
        ),
    ]
