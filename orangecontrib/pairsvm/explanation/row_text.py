"""Plain sentences about one row. Plain text: whoever shows it as HTML escapes it."""

from itertools import groupby

from ..tables.phrases import in_quotes, listed, percent
from .account import Account
from .explained import CONTRAST, ESTIMATED
from .factors import Factor, main_reasons
from .next_step import NextStep
from .readings import MISSING, Reading

MAINLY = 0.4  # of all that speaks for the class, what two reasons must hold to be the main ones
MOST_OUTSIDE = 3
COMBINED = ", in combination with the other values"
LIKELY = ", but its likely value points that way"
LEARNT = "The model learnt from this row, so its answer does not confirm the label."
UNLIKE = "Far from the training rows: it may be rare, badly measured, or of an unknown class."
ADJUSTERS = {
    "other classes": "it does better against the other classes",
    "vote": "the vote went that way",
    "missing values": "of what the missing values may be",
    "calibration": "of the calibration that was added to the model",
}


def headline(account: Account) -> str:
    return "Nothing is known of this row" if account.blank else account.verdict


def reason(account: Account) -> str:
    name, rival = in_quotes(account.predicted), in_quotes(account.rival)
    best = main_reasons(account.factors)[:2]
    if account.log_odds < -1e-9:  # class weights, costs or a threshold named the less likely class
        if account.blank or not best:
            return f"No single value speaks for {name} rather than {rival}."
        return f"What speaks most for {name} is that {''.join(_fact(account, best[0]))}."
    return f"{name} rather than {rival}, {_why(account, best)}."


def _why(account: Account, best: list[Factor]) -> str:
    rival = in_quotes(account.rival)
    where = "at the model's shares" if account.for_new_shares else "in training"
    if account.blank:
        return f"only by how common the classes are {where}"
    if account.base + account.from_features < 0:
        how = "as they are estimated" if account.adjusted_by == "missing values" else "one to one"
        return f"only because {ADJUSTERS[account.adjusted_by]}: {how}, {rival} is ahead"
    common = account.head_start > account.base / 2 > 0
    cause = (
        f"it {'is' if account.for_new_shares else 'was'} more common {where}"
        if common
        else "the model leans that way"
    )
    if account.adjustment > max(account.base, 0):
        cause = ADJUSTERS[account.adjusted_by]
    if account.from_features < 0:
        return f"because {cause}, though on balance the values point to {rival}"
    if not (best or account.is_contrast):
        return f"because {cause}: no value tells the two apart"
    named = sum(factor.contribution for factor in best) or account.from_features
    if min(named, account.from_features) < max(account.base, account.adjustment):
        then = f"because {''.join(_fact(account, best[0]))}" if best else f"because of {CONTRAST}"
        return f"mainly because {cause}, and also {then}"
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
        if remarks[0] == LIKELY:
            return f"mainly because {' and '.join(facts)}, but their likely values point that way"
        return f"mainly because {' and '.join(facts)}{remarks[0].replace('which is', 'both')}"
    return f"mainly because {', and '.join(map(str.__add__, facts, remarks))}"


def _fact(account: Account, factor: Factor) -> tuple[str, str]:
    """The value, and a remark on it."""
    reading = account.readings[factor.feature]
    return f"{reading.name} is {reading.text}", _remark(account, reading)


def _remark(account: Account, reading: Reading) -> str:
    """It claims a contrast between the classes only where their training rows show one."""
    name, rival = in_quotes(account.predicted), in_quotes(account.rival)
    if reading.stand_in == ESTIMATED:
        return LIKELY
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
    sentences = {"outside": _outside, "unknown": _missing, "close": _close, "favoured": _favoured}
    found = [UNLIKE if kind == "unlike" else sentences[kind](account) for kind in account.flags]
    return list(filter(None, [LEARNT * account.learnt, *found]))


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
    assert account.next_step is not None
    reading = account.readings[account.next_step.feature]
    unusable = f" (the model cannot use {reading.text})" * (reading.text != MISSING)
    turn = _turn(account.next_step, account.predicted)
    return f"Missing values: measure {reading.name} next{unusable}. {turn}"


def _turn(step: NextStep, predicted: str) -> str:
    """How the answer depends on the feature to measure."""
    outcomes, at = step.outcomes, "with" if step.is_category else "at"
    names = list(dict.fromkeys(each.named for each in outcomes))
    if names == [predicted]:
        return "It may take several measurements to change the class."
    if not outcomes[0].value:
        return f"The answer would be {listed([in_quotes(name) for name in names], last='or')}."
    if step.is_category:
        outcomes = sorted(outcomes, key=lambda each: names.index(each.named))
    parts = []
    for name, run in groupby(outcomes, lambda each: each.named):
        values = [each.value for each in run]
        span = " to ".join(dict.fromkeys([values[0], values[-1]]))
        parts.append(
            f"{in_quotes(name)} {at} {listed(values, last='or') if step.is_category else span}"
        )
    return f"The answer would be {'; '.join(parts)}."


def _close(account: Account) -> str:
    own, runner_up = account.standings[:2]
    if own.chance >= 2 * runner_up.chance and own.chance < 0.5:
        return (
            f"Close call: together, the other classes are more likely than {in_quotes(own.name)}."
        )
    return (
        "" if runner_up.plausible else f"Close call: it could well be {in_quotes(runner_up.name)}."
    )


def _favoured(account: Account) -> str:
    likelier, name = account.others[0], in_quotes(account.predicted)
    if account.threshold:
        second, least = account.threshold
        only = " only" * (second != account.predicted)
        cause = f"the model's threshold names {in_quotes(second)}{only} from {percent(least)} up"
    elif account.for_new_shares:
        if not (account.doubt or account.blank):
            return ""  # the verdict has said it
        cause = f"missing {name} was set to cost more"
    else:
        cause = f"training gave {name} more weight, so that fewer of its rows are missed"
    return f"Against the odds: {in_quotes(likelier.name)} is more likely, but {cause}."


def notes(account: Account) -> list[str]:
    """What would puzzle a reader of the verdict or of the bars."""
    found = []
    if (step := account.next_step) and "unknown" not in account.flags:
        found.append("The missing values are unlikely to change the class.")
        if any(each.named != account.predicted for each in step.outcomes):
            name = account.readings[step.feature].name
            found[0] += f" To be sure, measure {name}. {_turn(step, account.predicted)}"
    if account.is_contrast:
        found.append("A linear model sets the values off against each other, so they share a bar.")
    return found


def details(account: Account, reading: Reading) -> list[str]:
    """What the two classes' training rows were like in this feature."""
    names = in_quotes(account.predicted), in_quotes(account.rival)
    lines = [f"Usual in {name}: {u.text}." for name, u in zip(names, reading.usual, strict=False)]
    shares = zip(names, reading.shares, strict=False)
    return lines + [f"{percent(share)} of {name} have the same value." for name, share in shares]
