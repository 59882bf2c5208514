"""One pair's sentences and tables, as HTML that Qt can lay out."""

from collections.abc import Iterable
from html import escape

from ...explain.pairs import pair_text
from ...explain.pairs.border import Scatter
from ...explain.pairs.measures import Share
from ...explain.pairs.pair import PairView
from ...explain.sentences import interval, percent
from ..common.style import Style, coloured, mix
from .style import MapStyle

MARKS = "●■"  # as in the plot
NAME_WIDTH = 9  # in letters m


def words_html(look: MapStyle, pair: PairView, scatter: Scatter | None) -> str:
    summary, style = look.summary, look.style
    caution = escape(pair_text.caution(summary, pair))
    findings = [
        pair_text.headline(summary, pair),
        *pair_text.directions(summary, pair),
        pair_text.stand_ins(summary, pair),
        pair_text.steadiness(summary, pair),
    ]
    paragraphs = [
        f"<b>{escape(pair.title)}</b><br/>" + escape(pair_text.score(summary, pair)),
        caution and coloured(f"<b>{caution}</b>", style.orange),
        *map(escape, findings),
        coloured(escape(" ".join(pair_text.notes(summary, pair, scatter))), style.faint),
    ]
    start = '<p style="margin-top: 0; margin-bottom: 4px">'
    return "".join(f"{start}{text}</p>" for text in paragraphs if text)


def tables_html(look: MapStyle, pair: PairView) -> str:
    return _answers_html(look, pair) + _lists_html(look, pair)


def _answers_html(look: MapStyle, pair: PairView) -> str:
    style, measures = look.style, pair.measures
    marks = list(map(coloured, MARKS, look.side_colours(pair)))
    answers = [*marks, "other"] if measures.elsewhere else marks
    rows = [_heads(style, ["Predicted as", *answers, "Recall", "Precision"])]
    for side, name in enumerate(pair.names):
        name = escape(style.shortened(name, style.room_for_name(style.width("m" * NAME_WIDTH))))
        cells = [_cell(f"{marks[side]} {name}", "left")]
        for answer, count in enumerate(measures.counts[side][: len(answers)]):
            share = count / max(1, measures.answers[side])
            tint = mix(
                style.base, style.blue if answer == side else style.orange, 0.06 + 0.4 * share
            )
            cells.append(_cell(f"{count:,}", extra=f'bgcolor="{tint.name()}"'))
        cells += [_share(style, each(side)) for each in (measures.recall, measures.precision)]
        rows.append("".join(cells))
    return _table(rows)


def _lists_html(look: MapStyle, pair: PairView) -> str:
    """What the short list is worth."""
    summary, style = look.summary, look.style
    if not summary.searched:
        return ""
    source = "Search (optimistic)" if summary.is_optimistic else "Model's own test"
    rows = [_heads(style, [source, "Features", "Balanced", "Wrong"])]
    for name, trial in (("Picks alone", pair.picks_alone), ("Whole subset", pair.whole)):
        if trial and (trial.features or trial.used):
            cells = [
                _cell(f"<b>{name}</b> (used)" if trial.used else name, "left"),
                _cell(f"{trial.features:,}"),
                _share(style, trial.measures.balanced),
                _cell(f"{trial.measures.mixed_up:,}"),
            ]
            rows.append("".join(cells))
    return _table(rows)


def _cell(html: str, align: str = "center", extra: str = "") -> str:
    return f'<td align="{align}" style="padding: 0 3px; white-space: pre" {extra}>{html}</td>'


def _share(style: Style, share: Share) -> str:
    return _cell(
        f"{percent(share.value)} <small>{coloured(interval(share), style.faint)}&nbsp;</small>"
    )


def _heads(style: Style, heads: list[str]) -> str:
    first, *others = (coloured(head, style.faint) for head in heads)
    return _cell(first, "left") + "".join(map(_cell, others))


def _table(rows: Iterable[str]) -> str:
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table cellspacing="1" style="margin-bottom: 5px">{body}</table>'
