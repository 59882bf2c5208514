"""The hand-over sheet and the explained rows, as HTML.

Orange's report window goes blank once all its items together exceed 2 MB, so tables have limits.
"""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
from AnyQt.QtWidgets import QGraphicsScene

from ...explanation.explained import ExplainedRows, Verdicts
from ...explanation.hand_over import HandOver
from ..common.images import picture_html
from ..common.style import Style
from .row_list import Column

MOST_ROWS, MOST_COLUMNS, COLUMNS_ON_SCREEN = 50, 5000, 300
ABREAST, LONG_TABLE = 3, 30  # a long list of columns is set in several, side by side
# Orange's cells do not wrap, and would run off the printed page.
STYLE = (
    "<style>.sheet td, .sheet th {white-space: normal; text-align: left; padding-right: 14px}"
    "table.sheet {margin-top: 8px}</style>"
)
CLASS_NOTE = (
    "Recall is the share of a class's rows that were predicted as it. Listed needlessly is the "
    "share of the other classes' rows for which it was plausible."
)


def sheet_html(sheet: HandOver, most_columns: int = MOST_COLUMNS) -> str:
    heading, *columns = sheet.column_table(most_columns)
    return "".join([
        STYLE,
        _heading(sheet.name), _paragraphs(sheet.about()),
        _heading("The promise"), _paragraphs(sheet.promise_text()),
        _table(sheet.class_table()), _paragraphs([CLASS_NOTE] * bool(sheet.promise)),
        _heading(f"Columns that it needs: {len(sheet.needed):,}"),
        _table(_abreast(heading, columns)), _more(len(sheet.needed) - most_columns),
    ])  # fmt: skip


def sheet_scene(sheet: HandOver, look: Style, width: int) -> QGraphicsScene:
    scene = QGraphicsScene()
    item = scene.addText("", look.font)
    item.setDefaultTextColor(look.ink)
    item.setTextWidth(width)
    item.setHtml(sheet_html(sheet, COLUMNS_ON_SCREEN))
    return scene


def difference_html(rows: ExplainedRows) -> str:
    return _paragraphs(filter(None, [rows.new.difference]))


def rows_html(
    rows: ExplainedRows,
    verdicts: Verdicts,
    columns: list[Column],
    order: np.ndarray,
    scene: QGraphicsScene | None,
) -> str:
    """`order` is the list's, and `scene` the selected row's picture."""
    lines = [[column.title for column in columns]]
    lines += [[column.text(row) for column in columns] for row in order[:MOST_ROWS]]
    return "".join([
        _heading(verdicts.summary), _paragraphs(filter(None, [verdicts.score])),
        _paragraphs(rows.learnt_warning.splitlines()),
        "" if scene is None else picture_html(scene),
        _table(lines), _more(len(order) - MOST_ROWS),
    ])  # fmt: skip


def _abreast(heading: list[str], lines: list[list[str]]) -> list[list[str]]:
    if len(lines) <= LONG_TABLE:
        return [heading, *lines]
    height = -(-len(lines) // ABREAST)
    folded = ([cell for line in lines[top::height] for cell in line] for top in range(height))
    return [heading * ABREAST, *folded]


def _heading(text: str) -> str:
    return f"<h2>{escape(text)}</h2>"


def _paragraphs(texts: Iterable[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts)


def _table(lines: Sequence[Sequence[str]]) -> str:
    """The first line has the headings."""
    tags = ["th", *["td"] * (len(lines) - 1)]
    body = "".join(
        "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in line) + "</tr>"
        for tag, line in zip(tags, lines, strict=True)
    )
    return '<table class="sheet">' + body.replace("\n", "<br/>") + "</table>"


def _more(count: int) -> str:
    return _paragraphs([f"And {count:,} more."] * (count > 0))
