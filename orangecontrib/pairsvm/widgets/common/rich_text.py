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
    is_wide: bool = False,
) -> str:
    """A compact table has no rules, and a wide one spans the page."""
    # One rule for all cells, since Orange's report window goes blank beyond 2 MB.
    kind, css = "ruled", f"padding: 2px 6px; border-bottom: 1px solid {look.line.name()}"
    if is_compact:
        kind, css = "compact", "padding: 0 4px"
    css += "; white-space: normal; text-align: left; vertical-align: top"
    head = "".join(_cell_html("th", as_cell(title)._replace(ink=look.faint)) for title in titles)
    body = ("".join(_cell_html("td", as_cell(cell)) for cell in line) for line in lines)
    rows = "".join(f"<tr>{row}</tr>" for row in (head, *body))
    width = 'width="99%"' * is_wide
    return (
        f"<style>.{kind} td, .{kind} th {{{css}}} .{kind} th {{font-weight: normal}}"
        f"table.{kind} {{margin: 5px 0}}</style>"
        f'<table class="{kind}" cellspacing="{is_compact:d}" {width}>{rows}</table>'
    )


def _cell_html(tag: str, cell: Cell) -> str:
    html = coloured(cell.html or escape(cell.text).replace("\n", "<br/>"), cell.ink)
    centred = ' style="text-align: center"' * (cell.align == Qt.AlignHCenter)
    filled = f' bgcolor="{cell.fill.name()}"' if cell.fill else ""
    return f"<{tag}{centred}{filled}>{html}</{tag}>"


def columns_html(columns: Sequence[Column], rows: Iterable[Any], look: Style) -> str:
    lines = ([column.cell(row) for column in columns] for row in rows)
    return table_html([column.title for column in columns], lines, look)
