"""The hand-over sheet, as HTML.

Orange's report window goes blank once all its items together exceed 2 MB, so tables have limits.
"""

from html import escape
from itertools import chain

from AnyQt.QtWidgets import QGraphicsScene

from ...explanation.hand_over import HandOver
from ...exporting.web_page import CLASS_NOTE
from ..common.rich_text import more, paragraphs, table_html
from ..common.style import Style

MOST_ROWS, MOST_COLUMNS, COLUMNS_ON_SCREEN = 50, 5000, 300
ABREAST, LONG_TABLE = 3, 30  # a long list of columns is set in several, side by side


def sheet_html(sheet: HandOver, look: Style) -> str:
    most = COLUMNS_ON_SCREEN if look.has_tips else MOST_COLUMNS
    (titles, *columns), (figures, *classes) = sheet.column_table(most), sheet.class_table()
    if len(columns) > LONG_TABLE:
        height = -(-len(columns) // ABREAST)
        titles = titles * ABREAST
        columns = [list(chain(*columns[top::height])) for top in range(height)]
    return "".join([
        f"<h2>{escape(sheet.name)}</h2>", paragraphs(*sheet.about()),
        "<h2>The promise</h2>", paragraphs(*sheet.promise_text()),
        table_html(figures, classes, look), paragraphs(CLASS_NOTE * bool(sheet.promise)),
        f"<h2>Columns that it needs: {len(sheet.needed):,}</h2>",
        table_html(titles, columns, look), more(len(sheet.needed) - most),
    ])  # fmt: skip


def sheet_scene(sheet: HandOver, look: Style, width: int) -> QGraphicsScene:
    look.add_text(scene := QGraphicsScene(), sheet_html(sheet, look), 0, width)
    return scene
