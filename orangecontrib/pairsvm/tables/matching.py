"""Find a model's variables in a new table, or say why they cannot be found.

Orange matches by exact name and type, and silently fills in unknown values for the rest.
"""

import operator
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
from Orange.data import Domain, Table, Variable
from Orange.data.table import DomainTransformationError
from Orange.preprocess.transformation import Normalizer
from Orange.statistics.util import all_nan

from .columns import sources_of, trail, transformed
from .phrases import listed
from .spelling import plain_label, plain_spelling

MOST_NAMED = 8


class MismatchError(DomainTransformationError, ValueError):
    """Orange's widgets catch one or the other."""


def encoded(data: Table, columns: Domain, trained: Domain) -> Table:
    """`data` as the `columns` that were made from a table of the domain `trained`."""
    if data.domain == columns:
        return data
    result = transformed(as_in_training(data, columns.attributes, trained), columns)
    # What another add-on computes cannot be traced, and is simply unknown without its sources.
    untraced = (v for v in trained.attributes if v.compute_value and sources_of(v) is None)
    lacking = [variable for variable in untraced if variable not in data.domain]
    if lacking and result.X.size and all_nan(result.X) and not all_nan(data.X):
        raise MismatchError(
            f"The model needs {_quoted(lacking)}, which cannot be computed from the data.\n"
            "Connect data with the columns that the training data had."
        )
    return result


def as_in_training(data: Table, wanted: Iterable[Variable], trained: Domain) -> Table:
    """`data`, with the `wanted` variables' sources named, typed and spelled as in `trained`."""
    own, given = trained.attributes, data.domain.attributes
    if len(own) == len(given) and all(map(operator.is_, own, given)):
        return data
    search = _Search(data.domain, trained)
    found: dict[Variable, Variable | None] = {}
    for variable in wanted:
        found |= search.needs(variable)
    if lacking := [ours for ours, theirs in found.items() if theirs is None]:
        raise MismatchError(
            f"The data lacks {_quoted(lacking)}, which the model needs.\n"
            f"Add {'them' if lacking[1:] else 'it'}, or give the right name in Edit Domain. "
            "Or train the model on the columns that you have."
        )
    differing = {ours: theirs for ours, theirs in found.items() if not _is_same(ours, theirs)}
    if not differing:
        return data
    columns = [_converted(data, theirs, ours) for ours, theirs in differing.items()]
    names = {variable.name for variable in differing}
    attributes, class_vars, metas = (
        [variable for variable in part if variable.name not in names]
        for part in (data.domain.attributes, data.domain.class_vars, data.domain.metas)
    )
    kept = data.transform(Domain(attributes, class_vars, metas)).to_dense()
    domain = Domain([*attributes, *differing], class_vars, metas)
    X = np.column_stack([kept.X, *columns])
    return Table.from_numpy(domain, X, kept.Y, kept.metas, kept.W, ids=kept.ids)


class _Search:
    def __init__(self, given: Domain, trained: Domain) -> None:
        self._given, self._trained = given, trained
        self._spelled: dict[str, list[Variable]] = defaultdict(list)
        # A column with the very name of one of the model's variables stands for no other.
        for variable in given:
            if variable.name not in trained:
                self._spelled[plain_spelling(variable.name)].append(variable)
        self._taken: dict[str, Variable] = {}
        self._known: dict[Variable, dict[Variable, Variable | None]] = {}

    def needs(self, variable: Variable) -> dict[Variable, Variable | None]:
        """The variables to compute this one from, each with the data's column or None."""
        if variable not in self._known:
            self._known[variable] = self._search(variable)
        return self._known[variable]

    def _search(self, variable: Variable) -> dict[Variable, Variable | None]:
        if variable in self._given:
            return {variable: self._given[variable]}
        if variable.compute_value is None:
            return {variable: self._namesake(variable)}
        sources = sources_of(variable)
        if sources is None:  # another add-on computes it, from who knows what
            sources = () if variable in self._trained else self._trained.attributes
        found: dict[Variable, Variable | None] = {}
        for source in sources:
            found |= self.needs(source)
        # What a widget made for training, as by renaming, may come ready-made in a new file.
        stuck = any(theirs is None for theirs in found.values())
        if stuck and variable in self._trained and not _is_rescaled(variable):
            theirs = self._namesake(variable)
            return found if theirs is None else {variable: theirs}
        return found

    def _namesake(self, variable: Variable) -> Variable | None:
        if variable.name in self._given:
            return self._given[variable.name]
        spelling = plain_spelling(variable.name)
        alike = self._spelled.get(spelling, [])
        cure = "Give each column its exact name in Edit Domain."
        if len(alike) > 1:
            raise MismatchError(f"{_quoted(alike)} could each mean '{variable.name}'.\n{cure}")
        if alike and (other := self._taken.setdefault(spelling, variable)).name != variable.name:
            raise MismatchError(
                f"'{alike[0].name}' could mean '{other.name}' or '{variable.name}'.\n{cure}"
            )
        return alike[0] if alike else None


def _is_same(ours: Variable, theirs: Variable | None) -> bool:
    if theirs is None or ours is theirs:
        return True
    return ours == theirs and not (ours.is_discrete and set(theirs.values) - set(ours.values))


def _is_rescaled(variable: Variable) -> bool:
    return any(isinstance(each.compute_value, Normalizer) for each in trail(variable))


def _converted(data: Table, theirs: Variable, ours: Variable) -> np.ndarray:
    """Orange guesses a column's type from its values, so a small file often gets another."""
    if _is_rescaled(theirs):
        raise MismatchError(
            f"'{theirs.name}' was rescaled by a widget such as Preprocess, and not as in training."
            "\nConnect the data from before that widget: the model does its own preprocessing."
        )
    if not ours.is_primitive():
        raise MismatchError(
            f"The model needs the text column '{ours.name}', which the data has as "
            f"{_quoted([theirs])}.\nGive it that name and the type Text in Edit Domain."
        )
    column = data.get_column(theirs)
    if ours.is_continuous and theirs.is_continuous:
        return column
    known = column != "" if theirs.is_string else ~np.isnan(column)
    values, places = np.unique(
        column[known].astype(str if theirs.is_string else float), return_inverse=True
    )
    texts = [theirs.values[int(v)] if theirs.is_discrete else str(v) for v in values]
    converted = np.full(len(data), np.nan)
    read = _categories if ours.is_discrete else _numbers
    converted[known] = np.array(read(texts, ours), float)[places]
    return converted


def _numbers(texts: Sequence[str], variable: Variable) -> list[float]:
    numbers = []
    for text in texts:
        try:
            numbers.append(variable.to_val(text.strip()))
        except ValueError:
            raise MismatchError(
                f"The model needs numbers in '{variable.name}', but the data has '{text}' there.\n"
                "Leave only numbers, with a decimal point, and empty cells for unknown values."
            ) from None
    return numbers


def _categories(texts: Sequence[str], variable: Variable) -> list[float]:
    """Each text's place among the variable's values; NaN for a new category."""
    exact, spelled = {value: [k] for k, value in enumerate(variable.values)}, defaultdict(list)
    for place, value in enumerate(variable.values):
        spelled[_meaning(value)].append(place)
    places = [exact.get(text) or spelled.get(_meaning(text), []) for text in texts]
    for text, alike in zip(texts, places, strict=True):
        if len(alike) > 1:
            first, second = (variable.values[place] for place in alike[:2])
            raise MismatchError(
                f"In '{variable.name}', '{text}' could mean '{first}' or '{second}'.\n"
                "Give it the exact spelling in Edit Domain."
            )
    if len(texts) > 1 and variable.values and not any(places):
        raise MismatchError(
            f"In '{variable.name}', the data has values such as '{texts[0]}', but the model knows "
            f"only ones such as '{variable.values[0]}'.\nRename the values in Edit Domain. "
            "If they are really new, train the model without this column."
        )
    return [alike[0] if alike else np.nan for alike in places]


def _meaning(label: str) -> str:
    with suppress(ValueError):
        return repr(float(label))
    return plain_label(label)


def _quoted(variables: Sequence[Variable]) -> str:
    return listed([f"'{variable.name}'" for variable in variables], MOST_NAMED)
