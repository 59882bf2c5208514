"""What training made of a table: for the user to check, and for a methods paragraph."""

from typing import NamedTuple

from ..model import PerPairSFSModel
from ..tables.phrases import counted, listed, quoted

TITLES = {
    "copies": "Copies",
    "counts": "Counts",
    "codes": "Codes",
    "tick_boxes": "Tick boxes",
    "blank_rows": "Blank rows",
    "row_numbers": "Row numbers",
    "spellings": "Spellings",
}


class Point(NamedTuple):
    kind: str  # one of TITLES, or "subjects"
    text: str
    cure: str


def points(model: PerPairSFSModel) -> list[Point]:
    if (guesses := model.guesses) is None:
        return []
    found, names = [], [variable.name for variable in model.features]

    def add(kind: str, text: str, otherwise: str) -> None:
        found.append(Point(kind, text, f"If {otherwise}, untick {TITLES[kind]} in the learner."))

    if name := guesses.subjects:
        unused = ", and it was not used as a feature" * bool(model.left_out)
        text = f"'{name}' was taken to name subjects: their rows were kept together{unused}."
        found.append(Point("subjects", text, "If it does not, set Keep together to Nothing."))
    if numbers := guesses.row_numbers:
        text = f"{quoted(numbers, 4)} seemed to number the rows, which gives the class away, and"
        add("row_numbers", f"{text} was left out.", "it is a measurement")
    if columns := guesses.spellings:
        text = f"In {quoted(columns, 4)}, labels that differ in capitals or spacing were merged."
        add("spellings", text, "they mean different things")
    if guesses.copies:
        text = f"{counted(guesses.copies, 'row')} that repeated another"
        text += f" {'was' if guesses.copies == 1 else 'were'} taken as a copy, and merged with it."
        add("copies", text, "equal rows are separate cases")
    if guesses.counts:
        text = "The rows' weights were taken as numbers of cases, as in a tally."
        add("counts", text, "each row is one case")
    if guesses.codes:
        values = listed([f"{v:.7g}" for v in sorted({value for _, value, _ in guesses.codes})])
        where = quoted(dict.fromkeys(names[feature] for feature, *_ in guesses.codes), 4)
        cells = counted(sum(cells for *_, cells in guesses.codes), "cell")
        add("codes", f"In {where}, {cells} of {values} counted as empty.", "those are true values")
    if guesses.tick_boxes:
        where = quoted([names[feature] for feature in guesses.tick_boxes], 4)
        text = f"In {where}, with just one value, an empty cell was taken to mean 'no'."
        add("tick_boxes", text, "it means 'not measured'")
    if rows := guesses.blank_rows:
        text = f"{counted(rows, 'row')} with no values {'was' if rows == 1 else 'were'} left out."
        add("blank_rows", text, "such rows matter")
    return found


def message(found: list[Point]) -> str:
    """A widget shows the first line, and all in its tooltip."""
    guesses = "a guess" if len(found) == 1 else f"{len(found)} guesses"
    lines = (f"{point.text} {point.cure}" for point in found)
    return "\n".join([f"The learner made {guesses} about this table.", *lines])


def methods_sentences(model: PerPairSFSModel) -> str:
    told = [point.text for point in points(model) if point.kind != "subjects"]
    guesses = model.guesses
    if guesses and not guesses.gaps:
        return " ".join(
            told if guesses.blank_rows or guesses.codes else [*told, "No value was missing."]
        )
    text = f"Missing values ({guesses.gaps:,})" if guesses else "Any missing values"
    text += " were set to the column's training mean"
    if guesses and model.ensemble.options.tunes:
        text += (
            " where they went with the classes, and otherwise estimated from the rest of their row"
        )
    text += "; in test rows, the probabilities were averaged over likely completions"
    return " ".join([*told, f"{text}."])
