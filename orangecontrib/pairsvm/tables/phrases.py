"""Phrases that both messages and explanations use."""

from collections.abc import Iterable, Sequence

from Orange.data import Variable

LONGEST_QUOTE = 60


def listed(names: Sequence[str], most: int = 4, last: str = "and") -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def quoted(names: Iterable[Variable | str], most: int = 8) -> str:
    """Columns or values, listed in quotes."""
    texts = (name if isinstance(name, str) else name.name for name in names)
    short = (t if len(t) <= LONGEST_QUOTE else f"{t[: LONGEST_QUOTE - 1]}…" for t in texts)
    return listed([f"'{text}'" for text in short], most)
