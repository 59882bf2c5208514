"""Where the scores come from, and how far to trust them."""

from ..sentences import counted
from .summary import Summary


def test(summary: Summary) -> str:
    """Follows an accuracy."""
    validation, evaluation = summary.validation, summary.evaluation
    if validation is None:
        return ""
    if evaluation:
        is_held_out = evaluation.seen == 0 and not evaluation.splits_units
        rows = counted(evaluation.rows, "held-out row" if is_held_out else "row")
        return f"for {evaluation.learner} in Evaluation Results, on {rows}."
    rows = counted(validation.table_rows, "row")
    if validation.tested_rows < validation.table_rows:
        rows = f"{validation.tested_rows:,} of {rows}"
    together = f", with each '{name}' kept together" if (name := summary.model.group_by) else ""
    before = ", before calibration or a threshold was added" * summary.is_calibrated
    return f"in cross-validation on {rows}{together}{before}."


def method(summary: Summary) -> str:
    validation, evaluation = summary.validation, summary.evaluation
    if validation is None:
        return "The model was not validated."
    if evaluation:
        text = f"Scores are those of {evaluation.learner} on {counted(evaluation.rows, 'test row')}"
        text += f", in {evaluation.rounds:,} splits." if evaluation.rounds > 1 else "."
    else:
        text = (
            "The whole procedure, with scaling, tuning and selection, was repeated in "
            f"{validation.planned_folds}-fold cross-validation"
        )
        if validation.folds < validation.planned_folds:
            text += f", of which {counted(validation.folds, 'fold')} ran"
        text += f", and tested on {counted(validation.tested_rows, 'held-out row')}."
    name = evaluation.group_by if evaluation else summary.model.group_by
    return (
        f"{text} A pair's separation is the area under the ROC curve among its rows, ranked by the "
        "ratio of its two probabilities. Intervals are 95% score intervals (Wilson's for shares, "
        "Newcombe's for separation)" + (f", which count each '{name}' once." if name else ".")
    )


def doubt(summary: Summary) -> str:
    """Why the scores are too high or absent, with the cure."""
    evaluation, rows = summary.evaluation, summary.rows
    if summary.validation is None:
        return summary.untested
    if evaluation is None:
        if not (name := rows and rows.overlooked_groups):
            return ""
        return f"{_too_high(name)} Choose '{name}' under Keep together in the learner."
    if evaluation.seen is None:
        return "The scores are optimistic if the model learnt from these rows."
    if evaluation.seen:
        return (
            f"The scores are optimistic: the model learnt from {evaluation.seen:,} of these rows. "
            "Choose cross validation in Test & Score."
        )
    return split_units(summary).replace("\n", " ")


def split_units(summary: Summary) -> str:
    """A warning, if Test & Score split rows that belong together."""
    evaluation = summary.evaluation
    if evaluation is None or evaluation.seen or not evaluation.splits_units:
        return ""
    if (name := evaluation.group_by) is None:
        return f"{_too_high(None)}\nDisconnect Evaluation Results to see the model's own test."
    # The learner widget sends folds only for the column that it keeps together.
    first = f"Choose '{name}' under Keep together in the learner, link its"
    if summary.model.group_by == name:
        first = "Link the learner's"
    return (
        f"{_too_high(name)}\n{first} Data with Folds output to Test & Score's Data input, and "
        "choose Cross validation by feature there."
    )


def _too_high(group_by: str | None) -> str:
    rows = f"rows with the same '{group_by}'" if group_by else "copies of the same row"
    return f"The scores are too high: {rows} were both learnt from and tested."


def short(summary: Summary) -> str:
    if summary.validation is None:
        return "training (optimistic)"
    evaluation = summary.evaluation
    kind = "held-out"
    if doubt(summary):
        kind = "perhaps optimistic" if evaluation and evaluation.seen is None else "optimistic"
    if evaluation is None:
        return f"model ({kind})"
    return f"{evaluation.learner} ({kind}{', summed over repeats' * evaluation.is_summed})"
