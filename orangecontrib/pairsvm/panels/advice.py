"""What to measure and how good it will be, in words, and as a paragraph for a paper."""

from collections.abc import Sequence
from importlib.metadata import version

from ..assessment.guesses import methods_sentences
from ..core.training import RELEASE
from ..core.validation.figures import Validation
from ..learner import DEFAULTS
from ..tables import flattery
from ..tables.phrases import counted, in_quotes, listed, percent
from .curve import NEGLIGIBLE, Panel, PanelCurve, is_clearly_better
from .review import Member, PanelReview

MOST_NAMED = 6
LONGEST_HEADLINE = 170  # letters; a longer list is left to the table
MOST_STAND_INS = 3
WORTH_MEASURING = 0.05  # the least lead over guessing, at the lower end of the interval
LOOKS_AS_GOOD = 0.02  # in balanced accuracy, by which a smaller panel may fall short
MOST_LISTED = 40
ANSWER = "in Per-Pair SFS OVO SVM, connected to this data and to Learner"


def amount(price: float) -> str:
    return f"{price:z,.10g}"


def guessing(validation: Validation) -> float:
    """The balanced accuracy of any answer that ignores the features."""
    return 1 / sum(units > 0 for units in validation.class_units.values())


def beats_guessing(validation: Validation) -> bool:
    return validation.balanced_accuracy.low > guessing(validation) + WORTH_MEASURING


def size_and_cost(curve: PanelCurve, panel: Panel) -> str:
    return (
        counted(len(panel.features), "feature") + f", cost {amount(panel.cost)}" * curve.is_priced
    )


def everything(curve: PanelCurve) -> str:
    """As in "all 13 features"."""
    count, allowed = len(curve.offer.features), "allowed " * bool(curve.chooser.excluded)
    return f"all {count:,} {allowed}features" if count > 1 else f"the one {allowed}feature"


def of_everything(curve: PanelCurve) -> Validation:
    """Where a panel holds every feature, its own test, or one list would have two figures."""
    whole = (each for each in curve.tested if len(each.features) == len(curve.offer.features))
    return next(map(curve.expected, whole), curve.all_features)


def headline(review: PanelReview) -> tuple[str, str]:
    """What to measure; and what to expect, against all features."""
    curve, panel, validation = review.curve, review.panel, review.validation
    figure, size = flattery.stated(validation, "balanced_accuracy"), len(panel.features)
    if not validation.tested_rows:
        return "This panel could not be tested.", validation.fault or ""
    if not beats_guessing(validation):
        subject = "No panel does" if panel is curve.suggested else "This panel does not do"
        return (
            f"{subject} clearly better than guessing.",
            f"With {size_and_cost(curve, panel)}, expect a balanced accuracy of {figure}. "
            f"Guessing gives {percent(guessing(validation))}.",
        )
    names, offered = listed(panel.features, size), len(curve.offer.features)
    what = everything(curve) if size == offered else f"{size} of {offered:,} features"
    what += f", at a cost of {amount(panel.cost)}" * curve.is_priced
    what += f": {names}" * (len(what + names) <= LONGEST_HEADLINE or size == 1)
    against = f" {_given_up(curve, validation)}" * (size < offered and not validation.stricter)
    return f"Measure {what}.", f"Expect a balanced accuracy of {figure}.{against}"


def _given_up(curve: PanelCurve, validation: Validation) -> str:
    level, own = (percent(v.balanced_accuracy.value) for v in (of_everything(curve), validation))
    lost = int(level[:-1]) - int(own[:-1])  # of the figures as they are shown
    cost = f", cost {amount(curve.offer.prices.sum())}" * curve.is_priced
    what = counted(lost, "point") if lost > 0 else "nothing"
    return f"That gives up {what} against {everything(curve)} ({level}{cost})."


def context(review: PanelReview) -> str:
    """The sentences under the headline."""
    curve, last = review.curve, review.curve.tested[-1]
    if review.validation.stricter:
        return flattery.question(review.validation, ANSWER)
    if review.panel is not curve.suggested:
        return f"The suggested panel has {size_and_cost(curve, curve.suggested)}."
    if not beats_guessing(review.validation):
        level = of_everything(curve)
        cure = "It takes more rows, or other features, to tell these classes apart."
        cure = "Measure them all." if beats_guessing(level) else cure
        return f"With {everything(curve)}: {flattery.stated(level, 'balanced_accuracy')}. {cure}"
    larger, largest = ("dearer", "dearest") if curve.is_priced else ("larger", "largest")
    above = f"No {larger} panel, up to {size_and_cost(curve, last)}, was clearly better."
    if review.panel is last:
        above = f"This is the {largest} panel tested."
    tests = review.validation, review.panel.validation
    is_lowered = len({percent(each.balanced_accuracy.value) for each in tests}) > 1
    luck = " The suggested panel's figure is lowered, as the best of several is partly luck."
    return _why_not_fewer(review) + above + luck * is_lowered


def _why_not_fewer(review: PanelReview) -> str:
    """The suggestion goes by the probabilities, which the curve does not show."""
    curve, least = review.curve, review.validation.balanced_accuracy.value - LOOKS_AS_GOOD
    lesser = "cheaper" if curve.is_priced else "smaller"
    for each in curve.tested[: curve.tested.index(review.panel)]:
        if (figure := flattery.leading(each.validation).balanced_accuracy.value) >= least:
            why = "and may do as well"
            if is_clearly_better(review.panel.validation, each.validation):
                why = "but is clearly worse at telling sure cases from doubtful ones"
            what = size_and_cost(curve, each)
            return f"A {lesser} panel ({what}) gets {percent(figure)}, {why}. "
    return ""


def point_lines(curve: PanelCurve, panel: Panel) -> list[str]:
    """A title, and the lines under it."""
    return [
        size_and_cost(curve, panel),
        f"Balanced accuracy {flattery.stated(curve.expected(panel), 'balanced_accuracy')}",
        listed(panel.features, MOST_NAMED),
    ]


def role(member: Member, pairs: int, most: int) -> str:
    """What the feature adds to those before it, among so many `pairs`."""
    if pairs == 1 and (member.tells_apart or member.helps):
        return f"{'Tells' if member.tells_apart else 'Helps to tell'} the two classes apart"
    if member.tells_apart:
        count = len(member.tells_apart)
        lead = "Tells apart " if count <= most else f"Tells {count:,} of {pairs:,} pairs apart: "
        return lead + _some(member.tells_apart, most)
    if member.helps:
        return f"Helps with {_some(member.helps, most)}"
    if not member.folds:
        return "Not tested: no fold chose it"
    return "Helps overall, with the others" if member.is_gain else "No clear gain for any pair"


def _some(pairs: Sequence[str], most: int) -> str:
    more = len(pairs) - most
    return "; ".join(pairs[:most]) + f"; {more:,} more" * (more > 0)


def stand_ins(member: Member, is_priced: bool) -> str:
    """With prices, the cheapest first."""
    names = sorted(member.stand_ins, key=member.stand_ins.__getitem__)[:MOST_STAND_INS]
    return ", ".join(name + f" ({amount(member.stand_ins[name])})" * is_priced for name in names)


def pairs_summary(review: PanelReview) -> str:
    count, confused = len(review.pairs), len(review.confused)
    apart = sum(pair.is_told_apart for pair in review.pairs)
    if count == 1:
        verdict = "are still confused" if confused else "were not confused, on few rows"
        return f"The two classes {'are told apart' if apart else verdict}."
    number, verdict = (confused, "still confused") if confused else (apart, "clearly told apart")
    if number == count:
        return f"All {count:,} pairs are {'still confused' if confused else 'told apart'}."
    return f"{number or 'None'} of {count:,} pairs {'is' if number < 2 else 'are'} {verdict}."


def untested_classes(curve: PanelCurve) -> str:
    if not (lone := curve.lone_classes):
        return ""
    names = listed([in_quotes(name) for name in lone])
    return (
        f"{names} cannot be tested with so few rows, and the figures leave "
        f"{'them' if lone[1:] else 'it'} out.\nIf a label is mistyped, mend it in Edit Domain."
    )


def missed_classes(review: PanelReview) -> str:
    missed = [in_quotes(name) for name, each in review.validation.recall.items() if each.value == 0]
    if not missed:
        return ""
    weights = ", or connect a learner with 'Give small classes equal weight'"
    weights *= review.curve.chooser.learner.params["class_weight"] is None
    return (
        f"No row of {listed(missed, last='or')} was found. Try more rows or more features{weights}."
    )


def methods(review: PanelReview) -> str:
    curve = review.curve
    guesses = methods_sentences(curve.whole_model).strip()
    parts = _data(curve), guesses, _search(curve), _limits(curve), _test(curve), _result(review)
    return " ".join(filter(None, parts))


def caption(curve: PanelCurve) -> str:
    return (
        "Balanced accuracy on held-out rows, with its 95% interval, against the panel's "
        f"{'cost' if curve.is_priced else 'number of features'}. The features were chosen anew "
        f"in each fold. The dashed line is the level of {everything(curve)}. The large dot "
        "is the chosen panel."
    )


def _data(curve: PanelCurve) -> str:
    validation, table = curve.all_features, curve.fitter.table
    return (
        f"A panel was chosen among {counted(len(curve.offer.features), 'feature')}, on "
        f"{counted(validation.table_rows, 'row')} in {len(validation.classes)} classes of "
        f"'{table.domain.class_var.name}', with Orange3-PairSVM {RELEASE}, an add-on for Orange "
        f"{version('Orange3')}."
    )


def _search(curve: PanelCurve) -> str:
    learner = curve.chooser.learner.with_params(n_jobs=DEFAULTS["n_jobs"])  # it changes no result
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


def _limits(curve: PanelCurve) -> str:
    offer, chooser = curve.offer, curve.chooser
    forced = offer.names(offer.forced)
    sentences = [
        f"Forced in: {listed(forced, MOST_LISTED)}." if forced else "",
        f"Ruled out: {listed(chooser.excluded, MOST_LISTED)}." if chooser.excluded else "",
        "" if chooser.budget is None else f"The budget was {amount(chooser.budget)}.",
    ]
    return " ".join(filter(None, sentences))


def _test(curve: PanelCurve) -> str:
    validation, group_by = curve.all_features, curve.fitter.group_by
    text = (
        f"Weighting, selection and training were repeated inside each fold of a "
        f"{validation.planned_folds}-fold cross-validation"
        + f", which kept rows with the same '{group_by}' together" * bool(group_by)
        + "."
        + " No fold's panel was larger or dearer than the one reported." * curve.is_priced
    )
    if lone := curve.lone_classes:
        text += f" Too small to test, and left out of the figures: {listed(lone, MOST_LISTED)}."
    if validation.folds < validation.planned_folds:
        text += (
            f" Of these folds, {validation.folds} {'was' if validation.folds == 1 else 'were'} "
            f"run, which tested {counted(validation.tested_rows, 'row')}."
        )
    return text


def _result(review: PanelReview) -> str:
    curve, panel, validation = review.curve, review.panel, review.validation
    how, allowance = "one was chosen by eye", ""
    if panel is curve.suggested:
        how = (
            f"from the {'cheapest' if curve.is_priced else 'smallest'} up, one replaced the choice "
            "so far if its held-out Brier score was lower by over a paired standard error and by "
            f"{NEGLIGIBLE}, which left"
        )
        allowance = (
            " So that this choice did not flatter, each fold was also scored with the panel size "
            "that the other folds chose, and the lower result is reported."
        ) * (len(curve.folds) > 1)
    return (
        f"Of {counted(len(curve.tested), 'panel')}, {how}: {listed(panel.features, MOST_LISTED)}"
        f"{f', at a cost of {amount(panel.cost)}' * curve.is_priced}.{allowance} Balanced accuracy "
        f"was {flattery.stated(validation, 'balanced_accuracy')}, and accuracy "
        f"{flattery.stated(validation)}; with {everything(curve)}, balanced accuracy was "
        f"{flattery.stated(of_everything(curve), 'balanced_accuracy')}. Intervals are 95% Wilson "
        "intervals, combined over the classes for balanced accuracy."
    )
