"""A ranking in words, and as a table of numbers. Plain text: whoever shows HTML escapes it."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ..core.validation.intervals import Figure
from ..tables.phrases import TO, counted, quoted
from .ranking import Ranked, Ranking

SCORES = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced accuracy", "auc": "AUC"}
CLASS_SCORES = {"recall": "Recall", "precision": "Precision", "f1": "F1"}
VERDICTS = "Most accurate", "Cannot be told from the best", "Clearly less accurate"


def figure_text(figure: Figure, score: str = "accuracy") -> str:
    """With the digit that close learners differ in."""
    if np.isnan(figure.value):
        return "unknown"
    if score == "auc":
        return f"{figure.value:.3f} ({figure.low:.3f}{TO}{figure.high:.3f})"
    return f"{figure.value:.1%} ({100 * figure.low:.1f}{TO}{figure.high:.1%})"


def verdict(ranking: Ranking, learner: Ranked) -> str:
    is_top = learner.accuracy.value == ranking.learners[0].accuracy.value
    return VERDICTS[0 if is_top else 1 + learner.is_behind]


def conclusion(ranking: Ranking) -> str:
    best, *others = ranking.learners
    name, accuracy = quoted([best.name]), figure_text(best.accuracy)
    close = [each.name for each in others if not each.is_behind]
    behind = [each.name for each in others if each.is_behind]
    if not others:
        return f"{name} is the only learner, with an accuracy of {accuracy}."
    if not close:
        return f"{name} is clearly the most accurate, at {accuracy}."
    text = f"{name} has the highest accuracy, {accuracy}, but {quoted(close)} cannot be told from"
    rest = f" {quoted(behind)} {'are' if behind[1:] else 'is'} clearly less accurate."
    return f"{text} it on these rows.{rest * bool(behind)}"


def cautions(ranking: Ranking) -> list[str]:
    guessing, left_out = ranking.guessing("accuracy"), ranking.test.left_out
    texts = {
        f"No learner clearly beats always guessing the largest class ({guessing:.1%}).": (
            ranking.learners[0].accuracy.low <= guessing
        ),
        f"{quoted(ranking.failed)} failed, and could not be ranked.": ranking.failed,
        f"Left out: {counted(left_out, 'row')} that a learner had learnt from.": left_out,
        "A few rows have copies in other folds, which slightly favours a learner that memorises. "
        "The Unique widget removes copies.": ranking.test.splits_units,
        "These results do not tell which rows were learnt from. If it was the tested ones, the "
        "ranking favours the learner that memorises: use cross validation.": ranking.may_be_seen,
    }
    return [text for text, applies in texts.items() if applies]


def methods(ranking: Ranking) -> str:
    test, count = ranking.test, len(ranking.learners)
    rows, units = counted(test.rows, "row"), len(np.unique(test.validation.units))
    if test.group_by:
        rows += f" in {counted(units, 'group')} by '{test.group_by}', each counted once"
    elif units < test.rows:
        rows += f", of which {units:,} were distinct and counted"
    how = "as a separate test set"
    if test.is_resampled:
        how = f"in {counted(test.rounds, 'round')} of training and testing"
    sentences = [
        f"We tested {counted(count, 'learner')} on {rows}, {how}.",
        "A row that was tested several times counted once." * test.is_summed,
        "Rows counted by their weights." * bool(np.ptp(test.validation.weights)),
        "Scores are pooled over all tested rows, with 95% intervals by Wilson's method, and by "
        "Newcombe's for the AUC (each class against the rest, averaged).",
        "The intervals are widened for the training rows that rounds share." * (test.rounds > 1),
    ]
    if count > 1:
        doubled = ", with the variance doubled for resampling" * test.is_resampled
        sentences.append(
            "Each learner was compared with the most accurate by a two-sided paired t-test on "
            f"the rows' right answers, at the 5% level{doubled}."
        )
    if count > 2:
        sentences.append(
            "Since the best was chosen from the results, Bonferroni's correction counted all pairs "
            "of learners; those found behind were dropped, and the rest tested again."
        )
    if count > 1:
        sentences.append(
            f"Tests within classes had Bonferroni's correction for {len(ranking.classes)} classes."
        )
    return " ".join(filter(None, sentences))


def scores_table(ranking: Ranking) -> Table:
    names = [title + end for title in SCORES.values() for end in ("", " low", " high")]
    metas = StringVariable("Learner"), DiscreteVariable("Verdict", VERDICTS)
    rows = [
        [*np.ravel([getattr(each, score) for score in SCORES]), each.name, verdict(ranking, each)]
        for each in ranking.learners
    ]
    columns = [ContinuousVariable(name, number_of_decimals=3) for name in names]
    table = Table.from_list(Domain(columns, None, metas), rows)
    table.name = "Scores"
    return table
