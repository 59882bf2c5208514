"""The saved form of a validation: classes and probabilities of rows, never their features."""

from ..core.validation.figures import Validation
from .storage import Form

VALIDATION = Form(
    Validation,
    classes="classes",
    sides="sides",
    actual="actual",
    probabilities="probabilities",
    predicted="predicted",
    units="units",
    weights="weights",
    folds="folds",
    planned_folds="planned_folds",
    table_rows="table_rows",
    fault="fault",
)
