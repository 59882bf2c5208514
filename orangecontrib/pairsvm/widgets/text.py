"""Keep users' text as text where Qt and Orange would read it as HTML."""

from functools import partial
from html import escape, unescape
from typing import Any

from orangewidget.utils.messages import UnboundMsg, _BoundMsg


def tooltip(title: str, *lines: str) -> str:
    return "<br/>".join([f"<b>{escape(title)}</b>", *(escape(line) for line in lines if line)])


def text_message(template: str) -> UnboundMsg:
    """A `Msg` for users' text. Orange shows it plain in the widget, but as HTML on the canvas."""
    message = UnboundMsg(template)
    message.bind = partial(_BoundText, message)  # Orange would not bind a subclass
    return message


class _BoundText(_BoundMsg):
    def format(self, *args: Any, **kwargs: Any) -> str:  # what the canvas reads
        text = super().format(*args, **kwargs)
        return f"<qt>{escape(text, quote=False)}" if "<" in text else text

    def __str__(self) -> str:  # what the widget reads
        text = self.formatted
        return unescape(text.removeprefix("<qt>")) if text.startswith("<qt>") else text
