"""Write a model as one file that needs no Orange: a web page, or a Python file."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from .exporting.hidden import as_exported
from .exporting.python_file import python_text
from .exporting.web_page import page_text
from .model import PerPairSFSModel

__all__ = ["export_page", "export_python"]
TextOf = Callable[[PerPairSFSModel, bool], str]


def export_page(
    model: PerPairSFSModel, path: str | PathLike[str], exact: bool = False
) -> PerPairSFSModel:
    """Returns the model whose answers the page gives. Only an `exact` one holds training rows."""
    return _export(model, path, exact, page_text)


def export_python(
    model: PerPairSFSModel, path: str | PathLike[str], exact: bool = False
) -> PerPairSFSModel:
    """Like `export_page`. The file has `predict(rows)`, and needs only numpy."""
    return _export(model, path, exact, python_text)


def _export(
    model: PerPairSFSModel, path: str | PathLike[str], exact: bool, text_of: TextOf
) -> PerPairSFSModel:
    write(exported := as_exported(model, exact), path, exact, text_of)
    return exported


def write(
    exported: PerPairSFSModel, path: str | PathLike[str], exact: bool, text_of: TextOf
) -> None:
    """`exported` is what `as_exported` returned."""
    Path(path).write_bytes(text_of(exported, exact).encode("utf-8"))
