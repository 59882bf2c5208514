"""Plain sentences about one row. Plain text: whoever shows it as HTML escapes it."""

from ...tables.phrases import listed
from ..sentences import percent
from .account import Account
from .explained import CONTRAST
from .factors import Factor, main_reasons
from .readings import MISSING, Reading
from .verdicts import UNLIKE, either

MAINLY = 0.4  # of all that speaks for the class, what two reasons must hold to be the main ones
SLIGHT = 0.1  # a chance so low that the reader wonders why its class is listed
MOST_OUTSIDE = 3
COMBINED = ", in combination with the other values"
ADJUSTERS = {
    "other classes": "it does better against the other classes",
    "vote": "the vote went that way",
    "calibration": "of the calibration that was added to the model",
}


def chance(share: float) -> str:
    """A probability is never certain."""
    return "over 99%" if share >= 0.995 else "under 1%" if share < 0.005 else percent(share)


def called(name: str) -> str:
    """A number or a code alone would not read as a class."""
    return name if sum(map(str.isalpha, name)) > 1 else f"class {name}"


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:] if text.split()[0].islower() else text  # but not "pH"


def headline(account: Account) -> str:
    """The verdict. A probability assumes a row like the training rows, so doubt of that leads."""
    if "unlike" in account.flags:
        return _capitalised(UNLIKE)
    if account.blank:
        return "Nothing is known of this row"
    plausible = [each for each in account.standings if each.plausible]
    if any(not reading.ignored for reading, _ in account.outside):
        return f"Out of range, so in doubt: {either([called(each.name) for each in plausible])}"
    return _capitalised(either([f"{called(s.name)} ({chance(s.chance)})" for s in plausible]))


def reason(account: Account) -> str:
    name, rival = called(account.predicted), called(account.rival)
    best = main_reasons(account.factors)[:2]
    if account.log_odds < -1e-9 and not account.blank:
        if not best:
            return f"No value speaks for {name} rather than {rival}."
        return f"What speaks most for {name} is that {''.join(_fact(account, best[0]))}."
    start = f"If it is of a known class: {name}" if "unlike" in account.flags else name
    return f"{_capitalised(start)} rather than {rival}, {_why(account, best)}."


def _why(account: Account, best: list[Factor]) -> str:
    rival = called(account.rival)
    if account.blank:
        return "only by how common the classes were in training"
    if account.base + account.from_features < 0:
        return f"only because {ADJUSTERS[account.adjusted_by]}: one to one, {rival} is ahead"
    if account.from_features <= 0 or not best:
        common = account.head_start > account.base / 2 > 0
        cause = "it was more common in training" if common else "the model leans that way"
        if account.from_features < 0:
            return f"because {cause}, though on balance the values point to {rival}"
        return f"because {cause}: no value tells the two apart"
    if account.is_contrast:
        return f"because of {CONTRAST}"
    best = [factor for factor in best if factor.contribution >= best[0].contribution / 2]
    facts, remarks = zip(*(_fact(account, factor) for factor in best), strict=True)
    lumped = account.from_features - sum(factor.contribution for factor in account.factors)
    in_favour = sum(max(factor.contribution, 0) for factor in account.factors) + max(lumped, 0)
    if sum(factor.contribution for factor in best) < MAINLY * in_favour:
        return f"for many small reasons. The largest is that {facts[0]}{remarks[0]}"
    if best[0].band:
        return f"above all because of the band {best[0].band}: {facts[0]}{remarks[0]}"
    if len(remarks) == 2 and remarks[0] == remarks[1]:
        return f"mainly because {' and '.join(facts)}{remarks[0].replace('which is', 'both')}"
    return f"mainly because {', and '.join(map(str.__add__, facts, remarks))}"


def _fact(account: Account, factor: Factor) -> tuple[str, str]:
    """The value, and a remark on it."""
    reading = account.readings[factor.feature]
    return f"{reading.name} is {reading.text}", _remark(account, reading)


def _remark(account: Account, reading: Reading) -> str:
    """It claims a contrast between the classes only where their training rows show one."""
    name, rival = called(account.predicted), called(account.rival)
    if reading.ignored:
        return f", which is {reading.stand_in}"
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
    """A sentence for each of the row's flags, unless the headline says it all."""
    sentences = {
        "unlike": _unlike,
        "outside": _outside,
        "unknown": _missing,
        "close": _close,
        "favoured": _favoured,
    }
    return list(filter(None, (sentences[kind](account) for kind in account.flags)))


def _unlike(_account: Account) -> str:
    return "It may be of a class that the model does not know, badly measured, or just rare."


def _outside(account: Account) -> str:
    parts = [
        f"{reading.name} is {reading.text}"
        + f", where training had {known}" * bool(known)
        + " (it looks like a code, and counts as missing)" * bool(reading.ignored)
        for reading, known in account.outside[:MOST_OUTSIDE]
    ]
    more = len(account.outside) - MOST_OUTSIDE
    return f"Out of range: {'; '.join(parts)}" + f"; and {more:,} more" * (more > 0) + "."


def _missing(account: Account) -> str:
    names = [
        reading.name + f" (the model cannot use {reading.text})" * (reading.text != MISSING)
        for reading in account.missing
    ]
    return f"Missing values: knowing {listed(names)} could change the answer."


def _close(account: Account) -> str:
    own, runner_up = account.standings[:2]
    if "unlike" in account.flags:
        return ""
    if own.chance >= 2 * runner_up.chance and own.chance < 0.5:
        return f"Close call: together, the other classes are more likely than {called(own.name)}."
    rival = f"{called(runner_up.name)} ({chance(runner_up.chance)})"
    return "" if runner_up.plausible else f"Close call: it could well be {rival}."


def _favoured(account: Account) -> str:
    likelier, name = account.others[0], called(account.predicted)
    if account.threshold:
        second, least = account.threshold
        only = " only" * (second != account.predicted)
        cause = f"the model's threshold names {called(second)}{only} from {percent(least)} up"
    else:
        cause = f"training gave {name} more weight, so that fewer of its rows are missed"
    return (
        f"Against the odds: {called(likelier.name)} is more likely ({chance(likelier.chance)}), "
        f"but {cause}."
    )


def notes(account: Account) -> list[str]:
    """What would puzzle a reader of the verdict or of the bars."""
    found = []
    slight = [called(s.name) for s in account.others if s.plausible and s.chance < SLIGHT]
    if slight and "unlike" not in account.flags:
        found.append(f"To keep the promise, {listed(slight)} must be listed even when unlikely.")
    if account.is_contrast:
        found.append(
            "A linear model sets the values off against one another, so the bars are large and "
            "cancel out. None of them is a reason by itself."
        )
    return found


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
