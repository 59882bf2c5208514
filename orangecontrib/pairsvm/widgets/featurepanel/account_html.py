"""A panel's features, classes and confused pairs as HTML, for the screen and the report."""

from collections.abc import Iterable, Sequence
from html import escape

from ...explain.panels import text
from ...explain.panels.account import Account, Member
from ...explain.sentences import decimal, interval, percent
from ...validation import Figure
from ..common.style import Style, coloured
from ..common.text import tooltip

MOST_CONFUSED, MOST_IN_A_TIP = 20, 40


def features_html(account: Account, look: Style, letters: int) -> str:
    """Each feature's pairs are named in about so many `letters`."""
    all_letters = sum(len(pair.name) for pair in account.pairs) or 1
    most_pairs = max(2, letters * len(account.pairs) // all_letters)
    folds, members = len(account.panel.fold_features), account.members
    columns = {
        "Feature": [f"{k + 1}.&nbsp;<b>{_name(m.name, look)}</b>" for k, m in enumerate(members)],
        "Price": [text.amount(each.price) for each in members] * account.is_priced,
        "What it adds": [_role(each, len(account.pairs), most_pairs, look) for each in members],
        "Chosen in folds": [_folds(each, folds, look) for each in members],
        "Could stand in": [escape(text.stand_ins(each, account.is_priced)) for each in members],
    }
    shown = {title: cells for title, cells in columns.items() if any(cells)}
    table = _table(list(shown), zip(*shown.values(), strict=True), look)
    notes = text.fold_notes(members, folds)
    return table + f"<p>{coloured(escape(notes), look.faint)}</p>" * bool(notes)


def _role(member: Member, pairs: int, most: int, look: Style) -> str:
    role = escape(text.role(member, pairs, most))
    if not (named := member.tells_apart or member.helps):
        return role if member.is_gain else coloured(role, look.faint)
    if look.has_tips and len(named) > most:
        return f'<span title="{escape(tooltip(member.name, *named[:MOST_IN_A_TIP]))}">{role}</span>'
    return role


def _folds(member: Member, folds: int, look: Style) -> str:
    words = _unbroken(text.chosen_in(member, folds))
    return coloured(words, look.orange) if text.is_unsteady(member, folds) else words


def classes_html(account: Account, look: Style) -> str:
    """The weakest class first."""
    validation = account.validation
    tested = [(name, each) for name, each in validation.recall.items() if interval(each)]
    rows = [
        (_name(name, look), _recall(each, look))
        for name, each in sorted(tested, key=lambda each: each[1].value)
    ]
    missed = text.missed_classes(account)
    table = _table(["Class", "Rows found (recall)"], rows, look)
    return table + f"<p>{coloured(escape(missed), look.orange)}</p>" * bool(missed)


def _recall(figure: Figure, look: Style) -> str:
    return (
        f"<b>{percent(figure.value)}</b>&nbsp;{coloured(_unbroken(interval(figure)), look.faint)}"
    )


def pairs_html(account: Account, look: Style) -> str:
    if not account.pairs:
        return ""
    summary, confused = f"<p><b>{escape(text.pairs_summary(account))}</b></p>", account.confused
    rows = [
        (escape(p.name), _unbroken(f"{p.mixed_up:,} of {p.rows:,}"), decimal(p.separation.value))
        for p in confused[:MOST_CONFUSED]
    ]
    if not rows:
        return summary
    more = f"<p>And {len(confused) - len(rows):,} more.</p>" * (len(confused) > len(rows))
    return summary + _table(["Pair", "Mixed up", "Separation"], rows, look) + more


def _table(titles: list[str], rows: Iterable[Sequence[str]], look: Style) -> str:
    cell = f"border-bottom: 1px solid {look.line.name()}; padding: 2px 6px; white-space: normal"
    head = "".join(
        f'<th align="left" style="{cell}; font-weight: normal">'
        f"{coloured(_unbroken(title), look.faint)}</th>"
        for title in titles
    )
    body = ("".join(f'<td valign="top" style="{cell}">{each}</td>' for each in row) for row in rows)
    lines = "".join(f"<tr>{line}</tr>" for line in (head, *body))
    return f'<table width="99%" cellspacing="0">{lines}</table>'


def _name(name: str, look: Style) -> str:
    return _unbroken(name) if look.width(name) < look.width("m" * 14) else escape(name)


def _unbroken(words: str) -> str:
    return f'<span style="white-space: nowrap">{escape(words)}</span>'
