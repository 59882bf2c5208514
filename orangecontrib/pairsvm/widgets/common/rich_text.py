"""Paragraphs and tables as HTML, for Qt's text views and for reports. Texts are escaped.

Orange's `report_table` neither escapes nor wraps its cells, and serves reports only.
"""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor

from .style import Style, coloured
from .table import Cell, Column, as_cell


def paragraphs(*texts: str, ink: QColor | None = None) -> str:
    """Empty texts are left out."""
    return "".join(f"<p>{coloured(escape(text), ink)}</p>" for text in texts if text)


def more(count: int, hint: str = "") -> str:
    return paragraphs(f"And {count:,} more. {hint}".strip()) * (count > 0)


def table_html(
    titles: Sequence[Cell | str],
    lines: Iterable[Sequence[Cell | str]],
    look: Style,
    is_compact: bool = False,
) -> str:
    """A compact table has no rules, and on the screen is no wider than it needs."""
    rule = f"padding: 2px 6px; border-bottom: 1px solid {look.line.name()}"
    css = f"white-space: normal; font-weight: normal; {'padding: 0 4px' if is_compact else rule}"

    def line_html(tag: str, cells: Sequence[Cell | str], ink: QColor | None = None) -> str:
        parts = []
        for cell in map(as_cell, cells):
            html = cell.html or escape(cell.text).replace("\n", "<br/>")
            own = "; text-align: " + ("center" if cell.align == Qt.AlignHCenter else "left")
            own += f"; background-color: {cell.fill.name()}" if cell.fill else ""
            html = coloured(html, cell.ink or ink)
            parts.append(f'<{tag} valign="top" style="{css}{own}">{html}</{tag}>')
        return f"<tr>{''.join(parts)}</tr>"

    body = line_html("th", titles, look.faint) + "".join(line_html("td", line) for line in lines)
    width = "" if is_compact and look.has_tips else 'width="99%"'
    return f'<table cellspacing="{is_compact:d}" {width} style="margin: 4px 0">{body}</table>'


def columns_html(columns: Sequence[Column], rows: Iterable[Any], look: Style) -> str:
    lines = ([column.cell(row) for column in columns] for row in rows)
    return table_html([column.title for column in columns], lines, look)
