"""Write a model as one file that needs no Orange: a web page, or a Python file."""

from collections.abc import Callable
from os import PathLike

from .core.workers import ProgressCallback
from .exporting import hidden
from .exporting.carrying import check_nothing_merged
from .exporting.checking import checked_page, checked_python
from .exporting.writing import write
from .model import PerPairSFSModel

__all__ = ["export_page", "export_python"]
TextOf = Callable[[PerPairSFSModel, bool], str]


def export_page(
    model: PerPairSFSModel, path: str | PathLike[str], exact: bool = False
) -> PerPairSFSModel:
    """Returns the model whose answers the page gives. Only an `exact` one holds training rows.

    Raises a ValueError, and writes nothing, if the page would answer otherwise than that model.
    """
    return _export(model, path, exact, checked_page)


def export_python(
    model: PerPairSFSModel, path: str | PathLike[str], exact: bool = False
) -> PerPairSFSModel:
    """Like `export_page`. The file has `predict(rows)`, and needs only numpy."""
    return _export(model, path, exact, checked_python)


def _export(
    model: PerPairSFSModel, path: str | PathLike[str], exact: bool, text_of: TextOf
) -> PerPairSFSModel:
    exported = model_to_export(model, exact)
    write(text_of(exported, exact), path)
    return exported


def model_to_export(
    model: PerPairSFSModel, exact: bool, callback: ProgressCallback | None = None
) -> PerPairSFSModel:
    if not exact:
        check_nothing_merged(model)
    return hidden.as_exported(model, exact, callback)
