"""Write a model as one file that needs no Orange: a web page, or a Python file."""

from os import PathLike

from .core.workers import ProgressCallback
from .exporting import hidden
from .exporting.carrying import check_nothing_merged
from .exporting.checking import checked_page, checked_python
from .exporting.writing import write
from .model import PerPairSFSModel

__all__ = ["export_page", "export_python"]


def export_page(
    model: PerPairSFSModel, path: str | PathLike[str], exact: bool = False
) -> PerPairSFSModel:
    """Write the model as one web page, which works offline.

    Parameters
    ----------
    model : PerPairSFSModel
    path : str or path
    exact : bool, default=False
        Whether to write the model as it is, from which training rows can be read back.

    Returns
    -------
    PerPairSFSModel
        The one whose answers the page gives: unless `exact`, a copy without its training rows.

    Raises
    ------
    ValueError
        If the page would answer otherwise than that model. Nothing is written then.
    """
    write(checked_page(exported := model_to_export(model, exact), exact), path)
    return exported


def export_python(
    model: PerPairSFSModel, path: str | PathLike[str], exact: bool = False
) -> PerPairSFSModel:
    """Write the model as one Python file, which has `predict(rows)` and needs only numpy.

    Parameters
    ----------
    model, path, exact
        As for `export_page`, whose refusals hold here too.

    Returns
    -------
    PerPairSFSModel
        The one whose answers the file gives.
    """
    write(checked_python(exported := model_to_export(model, exact), exact), path)
    return exported


def model_to_export(
    model: PerPairSFSModel, exact: bool, callback: ProgressCallback | None = None
) -> PerPairSFSModel:
    if not exact:
        check_nothing_merged(model)
    return hidden.as_exported(model, exact, callback)
