"""The words for a score that may flatter: both figures, and the question for the user."""

from typing import NamedTuple

from ..core.validation.figures import Stricter, Validation
from ..core.validation.intervals import Figure
from ..core.validation.stricter import lower_figure
from .concerns import Concern
from .order import NEIGHBOURS
from .phrases import percent, quoted, with_interval
from .synthetic import SYNTHETIC


class Question(NamedTuple):
    """The first answer makes the stricter test the usual one, and the second drops it."""

    concern: Concern
    text: str
    strict: str
    lenient: str  # empty where the table has given the answer


def question_of(stricter: Stricter) -> Question:
    kind, column = stricter.kind, stricter.column
    name = {"order": NEIGHBOURS, "synthetic": SYNTHETIC}.get(kind, column or "")
    shown, concern = quoted([column or ""]), Concern(kind, (name,), (column,))
    words = {
        "giveaway": (f"Is {shown} known before the class is?", "No: leave it out", "Yes: use it"),
        "batch": (
            f"Will new rows have new values of {shown}?",
            "Yes: keep each together",
            "No: the same ones",
        ),
        "order": (
            "Were the rows recorded in this order, or only sorted?",
            "Recorded: keep neighbours together",
            "Only sorted",
        ),
        "synthetic": (
            "Were rows made up to fill a rare class, as by SMOTE?",
            "Yes: leave them out",
            "No: all were measured",
        ),
    }[kind]
    if kind == "order" and column:
        words = f"The rows follow each other in time, by {shown}.", "Keep neighbours together", ""
    return Question(concern, *words)


def condition(validation: Validation) -> str:
    """How the lowest of its stricter tests differs. It follows that test's figure."""
    kind, column, _ = validation.stricter[0]
    columns = [each.column or "" for each in validation.stricter if each.kind == kind]
    return {
        "giveaway": f"without {quoted(columns, 3)}",
        "batch": f"for a new {quoted([column or ''])}",
        "order": "with neighbouring rows kept together",
        "synthetic": "without the rows that lie between two others",
    }[kind]


def leading(validation: Validation) -> Validation:
    """The test whose figures are stated first."""
    return validation.stricter[0].test if validation.stricter else validation


def both(validation: Validation, stricter: Figure, usual: Figure) -> str:
    """As in "64% without 'x', otherwise 99%"; without a stricter test, the usual figure."""
    if not validation.stricter:
        return with_interval(usual)
    return f"{with_interval(stricter)} {condition(validation)}, otherwise {percent(usual.value)}"


def stated(validation: Validation, figure: str = "accuracy") -> str:
    return both(validation, getattr(leading(validation), figure), getattr(validation, figure))


def question(validation: Validation, where: str = "in the learner") -> str:
    """Of the lowest stricter test, with `where` to answer it, if anywhere."""
    asked = question_of(validation.stricter[0])
    cure = "Answer" if asked.lenient else asked.strict
    return asked.text + f" {cure} {where}." * bool(where)


def also_balanced(validation: Validation) -> str:
    """Where only a rare class is flattered, accuracy hides it."""
    if lower_figure(leading(validation), validation) != "balanced_accuracy":
        return ""
    return f"Balanced accuracy is {stated(validation, 'balanced_accuracy')}."


def figures(validation: Validation) -> str:
    return also_balanced(validation) or f"Accuracy is {stated(validation)}."


def caution(validation: Validation, where: str = "in the learner") -> str:
    """Follows a `stated` accuracy."""
    return f"{also_balanced(validation)} {question(validation, where)}".strip()
