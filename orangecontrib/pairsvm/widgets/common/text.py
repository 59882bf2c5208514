"""Keep users' text as text where Qt and Orange would read it as HTML."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from html import escape
from typing import Any, Self

from Orange.widgets.widget import Msg

from ...tables.checks import MisreadError


def tooltip(title: str, *lines: str) -> str:
    return "<br/>".join([f"<b>{escape(title)}</b>", *(escape(line) for line in lines if line)])


def text_message(template: str = "{}") -> Msg:
    """A `Msg` for users' text. Orange shows it plain in the widget, but as HTML on the canvas."""
    message = Msg(template)
    message.bind = partial(_TextMessage, template)  # Orange would not bind a subclass
    return message


class _TextMessage(Msg):
    """A widget's own copy of a message, with the attributes that Orange reads."""

    text = ""
    formatted = ""  # for the canvas
    tb = None

    def __new__(cls, template: str, group: Any, owner_class: type | None = None) -> Self:
        self = super().__new__(cls, template)
        self.group, self.owner_class = group, owner_class
        return self

    def __call__(self, *args: Any, shown: bool = True, **kwargs: Any) -> None:
        if not shown:
            return self.clear()
        self.text = self.format(*args, **kwargs)
        self.formatted = "<qt>" + escape(self.text, quote=False).replace("\n", "<br/>")
        self.group.activate_msg(self)

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Shows a ValueError that ends the block, and otherwise nothing."""
        self.clear()
        try:
            yield
        except ValueError as fault:
            self(fault)

    def clear(self) -> None:
        self.group.deactivate_msg(self)

    def is_shown(self) -> bool:
        return self in self.group.active

    def __str__(self) -> str:  # for the widget
        return self.text


def failure_text(fault: Exception) -> str:
    """For a widget that trains the learner which is connected to it."""
    if isinstance(fault, MemoryError):
        return "There is not enough memory.\nUse fewer rows or features."
    where = "\nThat box is in Per-Pair SFS OVO SVM: connect it to Data and to Learner."
    return str(fault) + where * isinstance(fault, MisreadError)
