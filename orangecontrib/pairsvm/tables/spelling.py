"""When two names or labels are the same thing, typed differently."""

import re
import unicodedata


def plain_spelling(text: str) -> str:
    """Without capitals, spacing and invisible characters."""
    plain = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", text).casefold()))
    # Next to a letter, these marks are more ways to type a space. In numbers they mean something.
    return re.sub(r"\s+|(?<=[^\W\d])(?:_(?=\w)|[-.](?=[^\W\d]))", "", plain)


def plain_label(text: str) -> str:
    """A category's plain spelling. People also end those with a full stop."""
    return plain_spelling(text).rstrip(".")
