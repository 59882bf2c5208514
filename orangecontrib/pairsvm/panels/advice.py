"""What to measure and how good it will be, in words, and as a paragraph for a paper."""

from collections.abc import Sequence
from importlib.metadata import version

from ..core.training import RELEASE
from ..core.validation.figures import Validation
from ..core.validation.intervals import Figure
from ..learner import DEFAULTS
from ..tables.guesses import methods_sentences
from ..tables.phrases import counted, interval, listed, percent, quoted
from .curve import NEGLIGIBLE, Curve, Panel
from .review import Account, Member

MOST_NAMED = 6
LONGEST_HEADLINE = 170  # letters; a longer list is left to the table
MOST_STAND_INS = 3
WORTH_MEASURING = 0.05  # the least lead over guessing, at the lower end of the interval


def amount(price: float) -> str:
    return f"{price:z,.10g}"


def with_interval(figure: Figure) -> str:
    return f"{percent(figure.value)} ({interval(figure)})" if interval(figure) else "not tested"


def guessing(validation: Validation) -> float:
    """The balanced accuracy of any answer that ignores the features."""
    return 1 / sum(units > 0 for units in validation.class_units.values())


def beats_guessing(validation: Validation) -> bool:
    return validation.balanced_accuracy.low > guessing(validation) + WORTH_MEASURING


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
    """What to measure; and what to expect, against all features."""
    panel, validation = account.panel, account.validation
    figure, size = with_interval(validation.balanced_accuracy), len(panel.features)
    if not validation.tested_rows:
        return "This panel could not be tested.", validation.fault or ""
    if not beats_guessing(validation):
        subject = "No panel does" if panel is curve.suggested else "This panel does not do"
        return (
            f"{subject} clearly better than guessing.",
            f"With {size_and_cost(curve, panel)}, expect a balanced accuracy of {figure}. "
            f"Guessing gives {percent(guessing(validation))}.",
        )
    names, offered = listed(panel.features, size), len(curve.fitter.offer.features)
    what = everything(curve) if size == offered else f"{size} of {offered:,} features"
    what += f", at a cost of {amount(panel.cost)}" * curve.is_priced
    what += f": {names}" * (len(what + names) <= LONGEST_HEADLINE or size == 1)
    against = f" {_given_up(curve, validation)}" * (size < offered)
    return f"Measure {what}.", f"Expect a balanced accuracy of {figure}.{against}"


def _given_up(curve: Curve, validation: Validation) -> str:
    level, own = (percent(v.balanced_accuracy.value) for v in (curve.all_features, validation))
    lost = int(level[:-1]) - int(own[:-1])  # of the figures as they are shown
    cost = f", cost {amount(curve.fitter.offer.prices.sum())}" * curve.is_priced
    what = counted(lost, "point") if lost > 0 else "nothing"
    return f"That gives up {what} against {everything(curve)} ({level}{cost})."


def context(curve: Curve, panels: Sequence[Panel], account: Account) -> str:
    """The sentences under the headline."""
    if account.panel is not curve.suggested:
        return f"The suggested panel has {size_and_cost(curve, curve.suggested)}."
    if not beats_guessing(account.validation):
        level = curve.all_features
        cure = "It takes more rows, or other features, to tell these classes apart."
        cure = "Measure them all." if beats_guessing(level) else cure
        return f"With {everything(curve)}: {with_interval(level.balanced_accuracy)}. {cure}"
    luck = " Its figure alone is lowered, for the luck of being picked." * (
        account.validation is not account.panel.validation
    )
    if account.panel is panels[-1]:
        return f"This is the {'dearest' if curve.is_priced else 'largest'} panel tested.{luck}"
    return (
        f"No {'dearer' if curve.is_priced else 'larger'} panel, up to "
        f"{size_and_cost(curve, panels[-1])}, was clearly better than this one.{luck}"
    )


def least(curve: Curve) -> str:
    return "cheapest" if curve.is_priced else "smallest"


def point_lines(curve: Curve, panel: Panel) -> list[str]:
    """A title, and the lines under it."""
    return [
        size_and_cost(curve, panel),
        f"Balanced accuracy {with_interval(curve.expected(panel).balanced_accuracy)}",
        listed(panel.features, MOST_NAMED),
    ]


def role(member: Member, pairs: int, most: int) -> str:
    """What the feature adds to those before it, among so many `pairs`."""
    if member.tells_apart:
        count = len(member.tells_apart)
        lead = "Tells apart " if count <= most else f"Tells {count:,} of {pairs:,} pairs apart: "
        return lead + _some(member.tells_apart, most)
    if member.helps:
        return f"Helps with {_some(member.helps, most)}"
    return "Better answers overall" if member.is_gain else "No clear gain for any pair"


def _some(pairs: Sequence[str], most: int) -> str:
    more = len(pairs) - most
    return "; ".join(pairs[:most]) + f"; {more:,} more" * (more > 0)


def chosen_in(member: Member, folds: int) -> str:
    return "forced in" if member.is_forced else f"{member.folds} of {folds}"


def is_unsteady(member: Member, folds: int) -> bool:
    return member.folds < folds / 2


def fold_notes(members: Sequence[Member], folds: int) -> str:
    note = "A feature that few folds chose is one of many that would do, or luck."
    return note * any(is_unsteady(each, folds) for each in members)


def stand_ins(member: Member, is_priced: bool) -> str:
    """With prices, the cheapest first."""
    names = sorted(member.stand_ins, key=member.stand_ins.__getitem__)[:MOST_STAND_INS]
    return ", ".join(name + f" ({amount(member.stand_ins[name])})" * is_priced for name in names)


def pairs_summary(account: Account) -> str:
    count, confused = len(account.pairs), len(account.confused)
    apart = sum(pair.is_told_apart for pair in account.pairs)
    if count == 1:
        verdict = "are still confused" if confused else "were not confused, on few rows"
        return f"The two classes {'are told apart' if apart else verdict}."
    number, verdict = (confused, "still confused") if confused else (apart, "clearly told apart")
    if number == count:
        return f"All {count:,} pairs are {'still confused' if confused else 'told apart'}."
    return f"{number or 'None'} of {count:,} pairs {'is' if number < 2 else 'are'} {verdict}."


def untested_classes(curve: Curve) -> str:
    lone = [name for name, units in curve.all_features.class_units.items() if not units]
    return (
        (
            f"{quoted(lone, 4)} cannot be tested with so few rows, and the figures leave "
            f"{'them' if lone[1:] else 'it'} out.\nIf a label is mistyped, mend it in Edit Domain."
        )
        if lone
        else ""
    )


def missed_classes(account: Account) -> str:
    missed = [name for name, figure in account.validation.recall.items() if figure.value == 0]
    if not missed:
        return ""
    weights = ", or connect a learner with 'Give small classes equal weight'"
    return (
        f"No row of {quoted(missed, 4)} was found. "
        f"Try more rows or more features{weights * (not account.weighs_classes)}."
    )


MOST_LISTED = 40


def methods(curve: Curve, panels: Sequence[Panel], account: Account) -> str:
    guesses = methods_sentences(curve.whole_model).strip()
    parts = _data(curve), guesses, _search(curve), _limits(curve), _test(curve)
    return " ".join(filter(None, [*parts, _result(curve, panels, account)]))


def caption(curve: Curve) -> str:
    return (
        "Balanced accuracy on held-out rows, with its 95% interval, against the panel's "
        f"{'cost' if curve.is_priced else 'number of features'}. The features were chosen anew "
        f"in each fold. The dashed line is the level of {everything(curve)}. The large dot "
        "is the chosen panel."
    )


def _data(curve: Curve) -> str:
    validation, table = curve.all_features, curve.fitter.table
    return (
        f"A panel was chosen among {counted(len(curve.fitter.offer.features), 'feature')}, on "
        f"{counted(validation.table_rows, 'row')} in {len(validation.classes)} classes of "
        f"'{table.domain.class_var.name}', with Orange3-PairSVM {RELEASE}, an add-on for Orange "
        f"{version('Orange3')}."
    )


def _search(curve: Curve) -> str:
    learner = curve.fitter.learner.with_params(n_jobs=DEFAULTS["n_jobs"])  # it changes no result
    settings = repr(learner).partition("(")[2][:-1]
    how = f"with the settings {settings}" if settings else "with default settings"
    return (
        f"The classifier was the add-on's support vector machine, {how}. Candidates were the "
        "features that it weighted most, and those that best followed the remaining errors. "
        "Forward selection added one at a time, for all pairs of classes at once, by the "
        "leave-one-out log loss of a linear discriminant and a kernel ridge model"
        f"{', weighing each gain against its price' * curve.is_priced}. The classifier was then "
        "trained on the panel alone."
    )


def _limits(curve: Curve) -> str:
    offer, recipe = curve.fitter.offer, curve.recipe
    forced = offer.names(offer.forced)
    sentences = [
        f"Forced in: {listed(forced, MOST_LISTED)}." if forced else "",
        f"Ruled out: {listed(recipe.excluded, MOST_LISTED)}." if recipe.excluded else "",
        "" if recipe.budget is None else f"The budget was {amount(recipe.budget)}.",
    ]
    return " ".join(filter(None, sentences))


def _test(curve: Curve) -> str:
    validation, group_by = curve.all_features, curve.fitter.group_by
    text = (
        f"Weighting, selection and training were repeated inside each fold of a "
        f"{validation.planned_folds}-fold cross-validation"
        + f", which kept rows with the same '{group_by}' together" * bool(group_by)
        + "."
        + " No fold's panel was larger or dearer than the one reported." * curve.is_priced
    )
    if lone := [name for name, units in validation.class_units.items() if not units]:
        text += f" Too small to test, and left out of the figures: {listed(lone, MOST_LISTED)}."
    if validation.folds < validation.planned_folds:
        text += (
            f" Of these folds, {validation.folds} {'was' if validation.folds == 1 else 'were'} "
            f"run, which tested {counted(validation.tested_rows, 'row')}."
        )
    return text


def _result(curve: Curve, panels: Sequence[Panel], account: Account) -> str:
    panel, validation = account.panel, account.validation
    how, allowance = "one was chosen by eye", ""
    if panel is curve.suggested:
        how = (
            f"from the {least(curve)} up, one replaced the choice so far if its held-out Brier "
            f"score was lower by over a paired standard error and by {NEGLIGIBLE}, which left"
        )
        allowance = (
            " So that this choice did not flatter, each fold was also scored with the panel size "
            "that the other folds chose, and the lower result is reported."
        ) * (len(curve.folds) > 1)
    return (
        f"Of {counted(len(panels), 'panel')}, {how}: {listed(panel.features, MOST_LISTED)}"
        f"{f', at a cost of {amount(panel.cost)}' * curve.is_priced}.{allowance} Balanced accuracy "
        f"was {with_interval(validation.balanced_accuracy)} and accuracy "
        f"{with_interval(validation.accuracy)}; with {everything(curve)}, balanced accuracy was "
        f"{with_interval(curve.all_features.balanced_accuracy)}. Intervals are 95% Wilson "
        "intervals, combined over the classes for balanced accuracy."
    )
