"""What to measure and how good it will be, in words."""

from collections.abc import Sequence

from ...panel import Curve, Panel, suggested
from ...tables.phrases import listed, quoted
from ...validation import Figure, Validation
from ..sentences import counted, interval, percent
from .account import Account, Member

MOST_NAMED = 6
LONGEST_HEADLINE = 170  # letters; a longer list is left to the table
MOST_STAND_INS = 3


def amount(price: float) -> str:
    return f"{price:z,.10g}"


def with_interval(figure: Figure) -> str:
    return f"{percent(figure.value)} ({interval(figure)})" if interval(figure) else "not tested"


def guessing(validation: Validation) -> float:
    """The balanced accuracy of any answer that ignores the features."""
    return 1 / sum(units > 0 for units in validation.class_units.values())


def beats_guessing(validation: Validation) -> bool:
    return validation.balanced_accuracy.low > guessing(validation)


def size_and_cost(curve: Curve, panel: Panel) -> str:
    return (
        counted(len(panel.features), "feature") + f", cost {amount(panel.cost)}" * curve.is_priced
    )


def everything(curve: Curve) -> str:
    """As in "all 13 features"."""
    count, allowed = (
        len(curve.fitter.offer.features),
        "allowed " * bool(curve.recipe.excluded),
    )
    return f"all {count:,} {allowed}features" if count > 1 else f"the one {allowed}feature"


def headline(curve: Curve, account: Account) -> tuple[str, str]:
    """What to measure, and how good it will be."""
    panel, validation = account.panel, account.validation
    figure, size = with_interval(validation.balanced_accuracy), len(panel.features)
    if not beats_guessing(validation):
        return (
            "This panel may be no better than guessing.",
            f"Its balanced accuracy is {figure}, and guessing gives "
            f"{percent(guessing(validation))}.",
        )
    names = listed(panel.features, size)
    what = f"{size} of {counted(len(curve.fitter.offer.features), 'feature')}"
    what += f", at a cost of {amount(panel.cost)}" * curve.is_priced
    what += f": {names}" * (len(what + names) <= LONGEST_HEADLINE or size == 1)
    return f"Measure {what}.", f"Expect a balanced accuracy of {figure}."


def context(curve: Curve, panels: Sequence[Panel], account: Account) -> str:
    """The sentences under the headline."""
    level, best = curve.all_features, suggested(panels)
    cost = f" (cost {amount(curve.fitter.offer.prices.sum())})" * curve.is_priced
    text = f"With {everything(curve)}{cost}: {with_interval(level.balanced_accuracy)}. "
    if account.panel is not best:
        return f"{text}The suggested panel has {size_and_cost(curve, best)}."
    if not beats_guessing(account.validation) and not beats_guessing(level):
        return f"{text}It takes more rows, or other features, to tell these classes apart."
    text += f"This is the {least(curve)} panel that is about as good as the best."
    if (shown := percent(best.balanced_accuracy.value)) != percent(
        account.validation.balanced_accuracy.value
    ):
        text += f" Its {shown} on the curve is partly luck, since it was picked for being high."
    return text


def least(curve: Curve) -> str:
    return "cheapest" if curve.is_priced else "smallest"


def point_lines(curve: Curve, panel: Panel) -> list[str]:
    """A title, and the lines under it."""
    return [
        size_and_cost(curve, panel),
        f"Balanced accuracy {with_interval(panel.balanced_accuracy)}",
        listed(panel.features, MOST_NAMED),
    ]


def role(member: Member, pairs: int, most: int) -> str:
    """What the feature adds to those before it, among so many `pairs`."""
    if member.tells_apart:
        count = len(member.tells_apart)
        lead = "Tells apart " if count <= most else f"Tells {count:,} of {pairs:,} pairs apart: "
        return lead + _some(member.tells_apart, most)
    return (
        f"Helps with {_some(member.helps, most)}" if member.helps else "No clear gain for any pair"
    )


def _some(pairs: Sequence[str], most: int) -> str:
    more = len(pairs) - most
    return "; ".join(pairs[:most]) + f"; {more:,} more" * (more > 0)


def chosen_in(member: Member, folds: int) -> str:
    if member.is_forced:
        return "forced in"
    itself = f" (itself in {member.own_folds})" * (member.own_folds < member.family_folds)
    return f"{member.family_folds} of {folds}{itself}"


def is_unsteady(member: Member, folds: int) -> bool:
    return member.family_folds < folds / 2


def fold_notes(members: Sequence[Member], folds: int) -> str:
    notes = {
        "A fold also counts if it chose a closely correlated feature.": any(
            each.family_folds > each.own_folds for each in members
        ),
        "A feature that few folds chose is one of many that would do, or luck.": any(
            is_unsteady(each, folds) for each in members
        ),
    }
    return " ".join(note for note, applies in notes.items() if applies)


def stand_ins(member: Member, is_priced: bool) -> str:
    """With prices, the cheapest first."""
    names = sorted(member.stand_ins, key=member.stand_ins.__getitem__)[:MOST_STAND_INS]
    return ", ".join(name + f" ({amount(member.stand_ins[name])})" * is_priced for name in names)


def pairs_summary(account: Account) -> str:
    count, confused = len(account.pairs), len(account.confused)
    unclear = count - confused - sum(pair.is_told_apart for pair in account.pairs)
    if count == 1:
        verdict = "are still confused" if confused else "were not confused, on few rows"
        return f"The two classes {verdict if confused or unclear else 'are told apart'}."
    if not confused and not unclear:
        return f"All {count:,} pairs are told apart."
    verb = "is" if confused == 1 else "are"
    return f"{confused or 'None'} of {count:,} pairs {verb} still confused."


def missed_classes(account: Account) -> str:
    missed = [name for name, figure in account.validation.recall.items() if figure.value == 0]
    if not missed:
        return ""
    weights = ", or connect a learner with 'Give small classes equal weight'"
    return (
        f"No row of {quoted(missed, 4)} was found. "
        f"Try a larger panel{weights * (not account.weighs_classes)}."
    )
