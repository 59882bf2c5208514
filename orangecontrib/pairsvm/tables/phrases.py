"""Phrases that both messages and explanations use."""

from collections.abc import Sequence


def listed(names: Sequence[str], most: int = 4, last: str = "and") -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
