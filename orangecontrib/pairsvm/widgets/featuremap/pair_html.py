"""One pair's sentences and confusion table, as HTML that Qt can lay out."""

from collections.abc import Iterable
from html import escape

from ...explain.pairs import pair_text
from ...explain.pairs.pair import PairView
from ...explain.sentences import interval, percent
from ...validation import Figure
from ..common.style import Style, coloured, mix
from .style import MapStyle

MARKS = "●■"  # as in the plot
NAME_WIDTH = 11  # in letters m


def words_html(look: MapStyle, pair: PairView) -> str:
    summary, style = look.summary, look.style
    above = [
        f"<b>{escape(pair.title)}</b>",
        escape(pair_text.score(pair)),
        coloured(escape(pair_text.caution(summary, pair)), style.orange),
        *map(escape, pair_text.findings(summary, pair)),
    ]
    below = coloured(escape(pair_text.table_note(summary)), style.faint)
    return _paragraphs(above) + table_html(look, pair) + _paragraphs([below])


def notes_html(look: MapStyle, pair: PairView) -> str:
    return _paragraphs(map(escape, pair_text.notes(look.summary, pair)))


def table_html(look: MapStyle, pair: PairView) -> str:
    """On paper it spans the page."""
    style, figures = look.style, pair.figures
    marks = list(map(coloured, MARKS, look.side_colours(pair)))
    answers = [*marks, "other"] if pair.elsewhere else marks
    shares = {"Recall": figures.recall}
    if look.summary.validation:
        shares["Precision"] = figures.precision
    heads = ["Predicted as", *answers, *shares]
    rows = [[_cell(coloured(head, style.faint), not place) for place, head in enumerate(heads)]]
    for side, (name, counts) in enumerate(zip(pair.names, figures.counts, strict=True)):
        name = escape(style.shortened(name, style.room_for_name(style.width("m" * NAME_WIDTH))))
        cells = [_cell(f"{marks[side]}&nbsp;{name}", left=True)]
        for answer, count in enumerate(counts[: len(answers)]):
            colour = style.blue if answer == side else style.orange
            tint = mix(style.base, colour, 0.06 + 0.4 * count / max(1, sum(counts)))
            cells.append(_cell(f"{count:,.0f}", extra=f'bgcolor="{tint.name()}"'))
        rows.append(cells + [_share(style, each[side]) for each in shares.values()])
    if pair.from_others.any():  # so that precision can be read off its column
        texts = ["other", *(f"{count:,}" for count in pair.from_others)]
        rows.append([_cell(coloured(text, style.faint), not k) for k, text in enumerate(texts)])
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    width = 'style="margin: 4px 0"' if style.has_tips else 'width="100%"'
    return f'<table cellspacing="1" {width}>{body}</table>'


def _paragraphs(texts: Iterable[str]) -> str:
    return "".join(f'<p style="margin-top: 0; margin-bottom: 4px">{t}</p>' for t in texts if t)


def _cell(html: str, left: bool = False, extra: str = "") -> str:
    align = "left" if left else "center"
    return f'<td align="{align}" style="padding: 0 4px" {extra}>{html}</td>'


def _share(style: Style, share: Figure) -> str:
    limits = f'<small style="white-space: pre">{coloured(interval(share), style.faint)}</small>'
    return _cell(f"{percent(share.value)} {limits}")
