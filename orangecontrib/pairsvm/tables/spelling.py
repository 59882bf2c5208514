"""When two names or labels are the same thing, typed differently."""

import re
import unicodedata

NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE][-+]?\d+)?")


def plain_spelling(text: str) -> str:
    """Without capitals, spacing and invisible characters."""
    plain = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", text).casefold()))
    # Next to a letter, these marks are more ways to type a space. In numbers they mean something.
    return re.sub(r"\s+|(?<=[^\W\d])(?:_(?=\w)|[-.](?=[^\W\d]))", "", plain)


def plain_name(name: str) -> str:
    """A column's plain spelling. 1100, 1100.0, 1100,0 and 1.1e3 are one place in a spectrum."""
    plain = plain_spelling(name)
    return repr(float(plain.replace(",", "."))) if NUMBER.fullmatch(plain) else plain


def plain_label(text: str) -> str:
    """A category's plain spelling. People also end those with a full stop."""
    return plain_spelling(text).rstrip(".")
