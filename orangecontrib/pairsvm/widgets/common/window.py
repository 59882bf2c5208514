"""A widget's window."""

from Orange.widgets.widget import OWWidget

SCREEN_SHARE = 0.92


def open_large(widget: OWWidget) -> None:
    """At its size hint, unless it has a saved size. Qt would stop at two thirds of the screen."""
    if not widget.savedWidgetGeometry:
        widget.resize(widget.sizeHint().boundedTo(widget.screen().availableSize() * SCREEN_SHARE))
