"""Find a model's variables in a new table, or say why they cannot be found.

Orange matches by exact name and type, and silently fills in unknown values for the rest.
"""

import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np
from Orange.data import Domain, Table, Variable
from Orange.statistics.util import all_nan, nanmean

from ..predictor.spelling import meaning
from .axis import find_axis
from .columns import (
    are_computed_alike,
    is_edited,
    is_new_formula,
    is_rescaled,
    keeps_values,
    sources_of,
    transformed,
)
from .conversion import MismatchError, check_values_fit, converted, distinct_texts
from .misreading import new_header_fault
from .phrases import NUMBER, plain_name, quoted

Ranges = Mapping[str, tuple[float, float]]  # a column's lowest and highest training value, by name
# Orange raises these when it compares two columns whose categories were edited differently.
INCOMPARABLE = (ValueError, TypeError)


def encoded(data: Table, columns: Domain, trained: Domain, ranges: Ranges | None = None) -> Table:
    """`data` as the `columns` that were made from a table of the domain `trained`."""
    with suppress(*INCOMPARABLE):
        if data.domain == columns:
            return data
    matched = as_in_training(data, columns.attributes, trained, ranges)
    result = transformed(matched, columns)
    if len(data):
        _check_untraced(matched, result, trained)
    return result


def _check_untraced(data: Table, result: Table, trained: Domain) -> None:
    """What another add-on computes cannot be traced, and is simply unknown without its sources."""
    untraced = (v for v in trained.attributes if v.compute_value and sources_of(v) is None)
    lacking = [variable for variable in untraced if variable not in data.domain]
    for ours in lacking:
        has_rival = ours.name in data.domain and not keeps_values(data.domain[ours.name])
        if has_rival and ours in result.domain and all_nan(result.get_column(ours)):
            raise _computed_otherwise(ours.name, "computed by another widget")
    if lacking and result.X.size and all_nan(result.X) and not all_nan(data.X):
        raise MismatchError(
            f"The model needs {quoted(lacking)}, which cannot be computed from the data.\n"
            "Connect data with the columns that the training data had."
        )


def as_in_training(
    data: Table, wanted: Iterable[Variable], trained: Domain, ranges: Ranges | None = None
) -> Table:
    """`data`, with the `wanted` variables' sources named, typed and spelled as in `trained`."""
    if _has_the_features_of(data.domain, trained):
        return data
    search = _Search(data, trained, ranges or {})
    return search.table_with(search.required(wanted))


def in_training_terms(
    data: Table, needed: Iterable[Variable], trained: Domain, ranges: Ranges | None = None
) -> Table:
    """`data` with exactly the features of `trained`, and its other features as metas.

    It is refused as in predicting. A feature that it lacks and that is not `needed` is unknown.
    """
    if _has_the_features_of(data.domain, trained):
        return data
    search = _Search(data, trained, ranges or {})
    columns = search.required(needed)
    for variable in trained.attributes:
        with suppress(MismatchError):
            columns |= search.columns_for([variable])
    matched = search.table_with(columns)
    given, names = matched.domain, {variable.name for variable in trained.attributes}
    class_vars, metas = (
        [variable for variable in part if variable.name not in names]
        for part in (given.class_vars, (*given.metas, *given.attributes))
    )
    return transformed(matched, Domain(trained.attributes, class_vars, metas))


def _has_the_features_of(given: Domain, trained: Domain) -> bool:
    ours, theirs = trained.attributes, given.attributes
    return len(ours) == len(theirs) and all(map(operator.is_, ours, theirs))


class _Search:
    """Pairs the model's variables, `ours`, with the table's, `theirs`."""

    def __init__(self, data: Table, trained: Domain, ranges: Ranges) -> None:
        self._data, self._given, self._ranges = data, data.domain, ranges
        self._trained = trained
        self._spelled: dict[str, list[Variable]] = defaultdict(list)
        # A column with the very name of one of the model's variables stands for no other.
        for variable in self._given:
            if variable.name not in trained:
                self._spelled[plain_name(variable.name)].append(variable)
        self._taken: dict[str, Variable] = {}
        self._known: dict[Variable, dict[Variable, Variable | None]] = {}
        self._incomparable: set[str] = set()

    def required(self, wanted: Iterable[Variable]) -> dict[Variable, np.ndarray]:
        """As `columns_for`, but a misread header is named as the cause."""
        try:
            columns = self.columns_for(wanted)
        except MismatchError as error:
            fault, is_sure = new_header_fault(self._data, self._trained)
            if not fault:
                raise
            raise MismatchError(fault if is_sure else f"{error}\n{fault}") from None
        # Above categories, a second header fails nothing: it would be answered as a case.
        if columns and all(np.isnan(column[:1]).all() for column in columns.values()):
            fault, is_sure = new_header_fault(self._data, self._trained)
            if is_sure:
                raise MismatchError(fault)
        return columns

    def columns_for(self, wanted: Iterable[Variable]) -> dict[Variable, np.ndarray]:
        """The sources of the `wanted` variables that Orange would not find by itself."""
        found: dict[Variable, Variable | None] = {}
        for variable in wanted:
            found |= self._needs(variable)
        if lacking := [ours for ours, theirs in found.items() if theirs is None]:
            are_places = all(NUMBER.fullmatch(ours.name.strip()) for ours in lacking)
            if are_places and find_axis(self._given.attributes, nanmean(self._data.X, axis=0)):
                raise MismatchError(
                    f"The spectra lack {quoted(lacking, 3)}: they are on another grid than in "
                    "training.\nPass them through Interpolate, of the add-on Orange-Spectroscopy. "
                    "Give it the training data as Points, and choose Reference data."
                )
            raise MismatchError(
                f"The data lacks {quoted(lacking)}, which the model needs.\n"
                f"Add {'them' if lacking[1:] else 'it'}, or give the right name in Edit Domain. "
                "Or train the model on the columns that you have."
            )
        return {
            ours: self._column(theirs, ours)
            for ours, theirs in found.items()
            if not self._is_usable_as_given(ours)
        }

    def table_with(self, columns: dict[Variable, np.ndarray]) -> Table:
        names = Counter(variable.name for variable in columns)
        for name in (name for name, count in names.items() if count > 1):
            raise _computed_otherwise(name, "edited")  # needed both before and after the edit
        if not (replaced := names.keys() | self._incomparable):
            return self._data
        attributes, class_vars, metas = (
            [variable for variable in part if variable.name not in replaced]
            for part in (self._given.attributes, self._given.class_vars, self._given.metas)
        )
        kept = self._data.transform(Domain(attributes, class_vars, metas)).to_dense()
        domain = Domain([*attributes, *columns], class_vars, metas)
        X = np.column_stack([kept.X, *columns.values()])
        return Table.from_numpy(domain, X, kept.Y, kept.metas, kept.W, ids=kept.ids)

    def _column(self, theirs: Variable, ours: Variable) -> np.ndarray:
        if is_rescaled(theirs):
            raise _computed_otherwise(theirs.name, "rescaled by a widget such as Preprocess")
        if not (
            keeps_values(theirs) or self._is_computed_alike(ours) or is_new_formula(theirs, ours)
        ):
            raise _computed_otherwise(theirs.name, "computed by a widget such as PCA or Formula")
        column = converted(self._data, theirs, ours)
        if ours.is_continuous and not NUMBER.fullmatch(ours.name.strip()):  # then it is no guess
            check_values_fit(column, theirs, ours, self._ranges.get(ours.name, (np.nan, np.nan)))
        return column

    def _is_given(self, variable: Variable) -> bool:
        try:
            return variable in self._given
        except INCOMPARABLE:
            self._incomparable.add(variable.name)
            return False

    def _is_computed_alike(self, ours: Variable) -> bool:
        with suppress(KeyError, *INCOMPARABLE):
            theirs = self._given[ours.name]
            return theirs == ours or are_computed_alike(theirs, ours)
        return False

    def _is_usable_as_given(self, ours: Variable) -> bool:
        if not self._is_given(ours):
            return False
        return not ours.is_discrete or set(self._given[ours.name].values) <= set(ours.values)

    def _needs(self, variable: Variable) -> dict[Variable, Variable | None]:
        """The variables to compute this one from, each with the data's column or None."""
        if variable not in self._known:
            self._known[variable] = self._search(variable)
        return self._known[variable]

    def _search(self, ours: Variable) -> dict[Variable, Variable | None]:
        if self._is_given(ours):
            return {ours: self._given[ours.name]}
        if ours.compute_value is None or self._is_computed_alike(ours) or self._comes_edited(ours):
            return {ours: self._namesake(ours)}
        sources = sources_of(ours)
        if sources is None:  # another add-on computes it, from who knows what
            sources = () if ours in self._trained else self._trained.attributes
        found: dict[Variable, Variable | None] = {}
        for source in sources:
            found |= self._needs(source)
        # What a widget made for training, as by renaming, may come ready-made in a new file.
        stuck = any(theirs is None for theirs in found.values())
        if stuck and ours in self._trained and not is_rescaled(ours):
            theirs = self._namesake(ours)
            return found if theirs is None else {ours: theirs}
        return found

    def _comes_edited(self, ours: Variable) -> bool:
        """Whether the data has the column as it was after an edit of its type or categories."""
        if not is_edited(ours) or (theirs := self._namesake(ours)) is None:
            return False
        before = ours.compute_value.variable
        if not before.is_discrete:
            return type(theirs) is type(ours)
        labels = set(map(meaning, distinct_texts(self._data, theirs)[0]))
        new = labels - set(map(meaning, before.values))
        if not ours.is_discrete:
            return bool(new)
        known = set(map(meaning, ours.values))
        return bool(new & known) or (is_edited(theirs) and labels <= known)

    def _namesake(self, variable: Variable) -> Variable | None:
        if variable.name in self._given:
            return self._given[variable.name]
        spelling = plain_name(variable.name)
        alike = self._spelled.get(spelling, [])
        cure = "Give each column its exact name in Edit Domain."
        if len(alike) > 1:
            raise MismatchError(f"{quoted(alike)} could each mean '{variable.name}'.\n{cure}")
        if alike and (other := self._taken.setdefault(spelling, variable)).name != variable.name:
            raise MismatchError(
                f"'{alike[0].name}' could mean '{other.name}' or '{variable.name}'.\n{cure}"
            )
        return alike[0] if alike else None


def _computed_otherwise(name: str, how: str) -> MismatchError:
    return MismatchError(
        f"'{name}' was {how}, and not as in training.\n"
        "Connect the data from before that widget: the model repeats what training did.\n"
        "If the column is right as it is, unlink it from its source in Edit Domain."
    )
