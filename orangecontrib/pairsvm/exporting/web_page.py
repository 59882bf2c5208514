"""A model as one web page, which works offline and may make no request."""

import json
from base64 import b64encode
from datetime import date
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template

from ..explanation.hand_over import TILTED, HandOver
from ..model import PerPairSFSModel
from .carrying import COVERAGE
from .contents import Contents, contents_of
from .notes import Notes

SOURCES = files(__package__) / "page"
LEANING = (
    "Training gave some classes more weight, so the probabilities in the copied answers lean "
    "towards them. Verdicts and bars give the true chances."
)
NO_PROMISE = (
    "This model was not tested on held-out rows, so it promises nothing, and each verdict names "
    "one class. For a promise, ask its author for a tested model."
)
CLASS_NOTE = (
    "Named as the answer is the share of a class's test rows that got it as their answer: its "
    "recall, or sensitivity. The promise also counts the rows for which it was not ruled out. "
    "Listed needlessly is the share of other classes' rows for which it was named or not ruled out."
)
PREDICTIVE_NOTE = (
    "These predictive values hold where the classes have the shares in the table. "
    "Where a class is rarer, an answer that names it is right less often."
)
FINGERPRINT_DIGITS = 8


def page_text(
    model: PerPairSFSModel,
    exact: bool,
    contents: Contents | None = None,
    notes: Notes | None = None,
) -> str:
    """`model` is one that `hidden.as_exported` gave."""
    carried, numbers, held = contents or contents_of(model, exact)
    sheet, notes = HandOver(model, COVERAGE), (notes or Notes()).filled(model)
    # As lists, since a name such as __proto__ is no safe key in JavaScript.
    texts = {
        key: list(getattr(notes, key).values()) for key in ("meanings", "units", "descriptions")
    }
    style, script = _source("page.css") + _source("pasting.css"), _script()
    return Template(_source("page.html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        model=numbers,
        name=escape(carried.name),
        title=escape(notes.title.strip() or f"Predicting {carried.target}"),
        purpose=_paragraphs(notes.purpose.splitlines()),
        contact=_paragraphs([f"Contact: {notes.contact}"] if notes.contact.strip() else []),
        date=date.today().isoformat(),
        fingerprint=sha256(numbers.encode()).hexdigest()[:FINGERPRINT_DIGITS],
        notes=json.dumps(texts).replace("<", "\\u003c"),
        meanings=_paragraphs(
            [f"Class '{name}': {text}" for name, text in notes.meanings.items() if text]
        ),
        predictive=_predictive(sheet),
        pasting=_source("pasting.html"),
        about=_paragraphs([LEANING if text == TILTED else text for text in sheet.about()]),
        promise=_paragraphs(sheet.promise_text() if sheet.promise else [NO_PROMISE]),
        classes=_table(sheet.class_table()),
        class_note=_paragraphs([CLASS_NOTE] if sheet.promise else []),
        column_count=f"{len(carried.fields):,}",
        columns=escape(", ".join(field.name for field in carried.fields)),
        holds=_paragraphs(held.splitlines()),
    )


def _predictive(sheet: HandOver) -> str:
    if sheet.validation is None:
        return ""
    note, table = _paragraphs([PREDICTIVE_NOTE]), _table(sheet.predictive_table())
    return (
        f'<h3>How often an answer is right</h3>{note}<div class="scroll" tabindex="0">{table}</div>'
    )


def _source(name: str) -> str:
    return (SOURCES / name).read_text(encoding="utf-8")


def _script() -> str:
    """page.js comes last, as it alone runs anything at once."""
    names = [file.name for file in SOURCES.iterdir() if file.name.endswith(".js")]
    names.sort(key=lambda name: (name == "page.js", name))
    return "\n".join(['(() => {\n"use strict";', *map(_source, names), "})();"])


def _hash(text: str) -> str:
    return "sha256-" + b64encode(sha256(text.encode()).digest()).decode()


def _paragraphs(texts: list[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts)


def _table(lines: list[list[str]]) -> str:
    def row(cells: list[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    body = "".join(row(cells, "td") for cells in lines[1:])
    return f"<table><thead>{row(lines[0], 'th')}</thead><tbody>{body}</tbody></table>"
