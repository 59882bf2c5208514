"""A model as one web page, which works offline and may make no request."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template

from ..explanation.hand_over import TILTED, HandOver
from ..model import PerPairSFSModel
from .carrying import COVERAGE
from .contents import Contents, contents_of

SOURCES = files(__package__) / "page"
LEANING = (
    "Training gave some classes more weight, so the probabilities on this page lean towards "
    "them and are not the true chances."
)
NO_PROMISE = (
    "This model was not tested on held-out rows, so it promises nothing, and each verdict names "
    "one class. For a promise, ask its author for a tested model."
)
CLASS_NOTE = (
    "Recall is the share of a class's test rows for which that class was predicted. "
    "Listed needlessly is the share of other classes' rows that had it among the plausible ones."
)


def page_text(model: PerPairSFSModel, exact: bool, contents: Contents | None = None) -> str:
    """`model` is one that `hidden.as_exported` gave."""
    carried, numbers, held = contents or contents_of(model, exact)
    sheet = HandOver(model, COVERAGE)
    style, script = _source("page.css") + _source("pasting.css"), _script()
    return Template(_source("page.html")).substitute(
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        model=numbers,
        name=escape(carried.name),
        target=escape(carried.target),
        pasting=_source("pasting.html"),
        about=_paragraphs([LEANING if text == TILTED else text for text in sheet.about()]),
        promise=_paragraphs(sheet.promise_text() if sheet.promise else [NO_PROMISE]),
        classes=_table(sheet.class_table()),
        class_note=_paragraphs([CLASS_NOTE] if sheet.promise else []),
        column_count=f"{len(carried.fields):,}",
        columns=escape(", ".join(field.name for field in carried.fields)),
        holds=_paragraphs(held.splitlines()),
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
