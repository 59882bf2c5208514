"""A model as one Python file: the source of `predictor/`, followed by the model's numbers."""

import ast
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files
from textwrap import fill

from .. import predictor
from ..model import PerPairSFSModel
from ..predictor.portable import Portable
from .contents import Contents, contents_of

WIDTH = 96
USE = """\
It needs Python 3.10 or later, and numpy. If this file is called my_model.py:

    from my_model import predict
    answers = predict([{"a column": 5.1, "another": "a category", "not measured": None}])

A row needs every column listed below. A new category counts as not measured.
Each answer is a dict:

    predicted      the class
    probabilities  by class
    plausible      the classes that the row may have, most probable first
    flags          reasons for doubt: "unlike" the training rows, a value "outside" their range,
                   "unknown" values that could change the class, a "close" call, or a class
                   "favoured" by weights or costs though another is more likely"""
PREDICT = '''\
def predict(rows):
    """For each row, a dict of predicted, probabilities, plausible and flags."""
    return answer_rows(MODEL, rows)
'''


def python_text(model: PerPairSFSModel, exact: bool, contents: Contents | None = None) -> str:
    """`model` is what `as_exported` returned."""
    carried, numbers, held = contents or contents_of(model, exact)
    parts = [
        _docstring(carried, held),
        *predictor_sources(),
        f"MODEL = from_json(Portable, {numbers!r})",
        PREDICT,
    ]
    return "\n\n\n".join(parts)


@cache
def predictor_sources() -> list[str]:
    """Each module after those that it imports, and without the lines that import them."""
    sources, needs = {}, {}
    for file in sorted(files(predictor).iterdir(), key=lambda each: each.name):
        if not file.name.endswith(".py") or file.name == "__init__.py":
            continue
        text = file.read_text(encoding="utf-8")
        own = [n for n in ast.parse(text).body if isinstance(n, ast.ImportFrom) and n.level]
        dropped = {line for n in own for line in range(n.lineno, (n.end_lineno or 0) + 1)}
        kept = [line for at, line in enumerate(text.splitlines(), 1) if at not in dropped]
        sources[file.name], needs[file.name] = "\n".join(kept), [f"{n.module}.py" for n in own]
    return [sources[name] for name in TopologicalSorter(needs).static_order()]


def _docstring(carried: Portable, held: str) -> str:
    columns = [
        f"    {field.name!r}: {', '.join(map(repr, field.categories)) or 'a number'}"
        + ("" if field.low is None else f", trained on {field.low:.12g} to {field.high:.12g}")
        for field in carried.fields
    ]
    # The model's name stays off the first two lines, where Python looks for an encoding.
    paragraphs = [
        "A model from Orange's Per-Pair SFS OVO SVM.",
        f"{carried.name!r} predicts {carried.target!r}.",
        fill(held, WIDTH),
        USE,
        "\n".join(["The columns:", "", *columns]),
    ]
    text = "\n\n".join(paragraphs).replace("\\", "\\\\").replace('"""', r"\"\"\"")
    shown = (c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
    return f'"""{"".join(shown)}\n"""'
