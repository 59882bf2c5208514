"""Write a model as one file that needs no Orange: a web page, or a Python file."""

from collections.abc import Mapping
from os import PathLike

from .exporting.checking import checked_page, checked_python
from .exporting.hidden import as_exported
from .exporting.notes import Notes
from .exporting.writing import write
from .model import PerPairSFSModel

__all__ = ["export_page", "export_python"]


def export_page(
    model: PerPairSFSModel,
    path: str | PathLike[str],
    exact: bool = False,
    *,
    title: str = "",
    purpose: str = "",
    contact: str = "",
    meanings: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    descriptions: Mapping[str, str] | None = None,
) -> PerPairSFSModel:
    """Write the model as one web page, which works offline.

    Parameters
    ----------
    model : PerPairSFSModel
    path : str or path
    exact : bool, default=False
        Whether to write the model as it is, from which training rows can be read back.
    title, purpose, contact : str, optional
        Plain text for the top of the page. `purpose` says who and what it is for.
    meanings : dict, optional
        What each class means, by its name.
    units, descriptions : dict, optional
        By column name. A column that is left out takes them from its variable's `attributes`.

    Returns
    -------
    PerPairSFSModel
        The one whose answers the page gives: unless `exact`, a copy without its training rows.

    Raises
    ------
    ValueError
        If the page would answer otherwise than that model. Nothing is written then.
    """
    notes = Notes(title, purpose, contact, meanings or {}, units or {}, descriptions or {})
    write(checked_page(exported := as_exported(model, exact), exact, notes), path)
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
    write(checked_python(exported := as_exported(model, exact), exact), path)
    return exported
