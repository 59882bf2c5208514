"""How a panel was chosen and tested, as a paragraph for a paper."""

from collections.abc import Sequence
from importlib.metadata import version

from ...core.panels.sizing import NEGLIGIBLE
from ...core.training import RELEASE
from ...learner import DEFAULTS
from ...panel import Curve, Panel
from ...tables.phrases import listed
from ..guesses import methods_sentences
from ..sentences import counted
from .account import Account
from .text import amount, everything, least, with_interval

MOST_NAMED = 40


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
        f"Forced in: {listed(forced, MOST_NAMED)}." if forced else "",
        f"Ruled out: {listed(recipe.excluded, MOST_NAMED)}." if recipe.excluded else "",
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
        text += f" Too small to test, and left out of the figures: {listed(lone, MOST_NAMED)}."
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
        f"Of {counted(len(panels), 'panel')}, {how}: {listed(panel.features, MOST_NAMED)}"
        f"{f', at a cost of {amount(panel.cost)}' * curve.is_priced}.{allowance} Balanced accuracy "
        f"was {with_interval(validation.balanced_accuracy)} and accuracy "
        f"{with_interval(validation.accuracy)}; with {everything(curve)}, balanced accuracy was "
        f"{with_interval(curve.all_features.balanced_accuracy)}. Intervals are 95% Wilson "
        "intervals, combined over the classes for balanced accuracy."
    )
