"""What training made of a table, beyond what the table says."""

from dataclasses import dataclass

GUESSES = ("copies", "counts", "codes", "tick_boxes", "blank_rows")  # as `no_guess` names them


@dataclass(frozen=True)
class Guesses:
    copies: int = 0  # rows that were merged into an equal one
    counts: int = 0  # the cases that the rows' weights count
    codes: tuple[tuple[int, float, int], ...] = ()  # feature, value, and cells taken as empty
    tick_boxes: tuple[int, ...] = ()  # features
    blank_rows: int = 0  # that were left out
    subjects: str | None = None  # the column that seemed to name them
    gaps: int = 0  # cells of the rows that were learnt from, empty or taken as that
