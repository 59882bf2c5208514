"""Which names and categories are the same, however they are typed. Orange's side asks here too."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE][-+]?\d+)?")
FEWEST_IN_OTHER_TERMS = 10  # fewer rows may each have a new category


def plain_spelling(text: str) -> str:
    """Without capitals, spacing and invisible characters."""
    plain = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", text).casefold()))
    # Next to a letter, these marks are more ways to type a space. In numbers they mean something.
    return re.sub(r"\s+|(?<=[^\W\d])(?:_(?=\w)|[-.](?=[^\W\d]))", "", plain)


def plain_name(name: str) -> str:
    """A column's plain spelling. 1100, 1100.0, 1100,0 and 1.1e3 are one place in a spectrum."""
    plain = plain_spelling(name)
    return _number_text(plain.replace(",", ".")) if NUMBER.fullmatch(plain) else plain


def plain_label(text: str) -> str:
    """A category's plain spelling. People also end those with a full stop."""
    return plain_spelling(text).rstrip(".")


def meaning(label: str, is_number: bool = False) -> str:
    """2 and 2.0 are one category. Codes such as 1.1 and 1.10 are two, unless read as numbers."""
    with suppress(ValueError):
        if "_" not in label and (is_number or float(label).is_integer()):  # 1_0 is not 10
            return _number_text(label)
    return plain_label(label)


def _number_text(text: str) -> str:
    return repr(float(text) + 0.0)  # -0 is 0


class Spellings:
    """The labels of a column's categories. Several labels may share one category's index."""

    def __init__(self, indices: Mapping[str, float]) -> None:
        self._indices = indices
        self._alike: dict[tuple[str, bool], dict[float, str]] = defaultdict(dict)
        for label, index in indices.items():
            for is_number in (False, True):
                self._alike[meaning(label, is_number), is_number].setdefault(index, label)

    def meant(self, text: str, is_number: bool) -> list[str]:
        """One label of each category that the text could mean."""
        if text in self._indices and not is_number:  # 1.1 may have been typed as 1.10
            return [text]
        return list(self._alike[meaning(text, is_number), is_number].values())


def is_in_other_terms(distinct: int, filled: int, categories: int) -> bool:
    """Whether a column that has none of the known categories has a set of its own."""
    return categories > 0 and distinct > max(1, categories / 2) and filled >= FEWEST_IN_OTHER_TERMS
