"""A checksum of values, not of pickled bytes, so that it holds in any Python and numpy."""

from collections.abc import Iterator
from hashlib import sha256
from numbers import Integral, Real
from typing import Any

import numpy as np
from Orange.data import Domain, Variable

# What Orange's transformations compute a column by, and where they keep their sources. These are
# listed because a newer Orange may add other attributes to what it loads.
TRANSFORMATION_PARTS = (
    *("variable", "lookup_table", "unknown", "offset", "factor", "value", "points"),
    *("expression", "args"),  # Formula
    *("feature", "compute_shared", "projection", "proj", "pre_domain", "components_", "mean_"),
)


def checksum(saved: Any) -> str:
    """Of plain data, in which Orange's variables and domains may stand."""
    return _Digests().of(saved).hex()


class _Digests:
    """Reads each object once: all components of a PCA share its matrix and its source columns."""

    def __init__(self) -> None:
        self._known: dict[int, bytes] = {}

    def of(self, value: Any) -> bytes:
        if id(value) in self._known:
            return self._known[id(value)]
        digest = sha256()
        for part in self._parts(value):
            digest.update(part)
        if hasattr(value, "__dict__"):  # others may be short-lived, and their ids come back
            self._known[id(value)] = digest.digest()
        return digest.digest()

    def _parts(self, value: Any) -> Iterator[bytes]:
        if value is None or isinstance(value, str):
            yield b"none" if value is None else b"text" + value.encode(errors="surrogatepass")
        elif isinstance(value, Integral | np.bool_):
            yield b"whole %d" % int(value)
        elif isinstance(value, Real):
            yield float(value).hex().encode()
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            ordered = np.asarray(value, value.dtype.newbyteorder("<"))
            yield f"array {ordered.dtype.str} {ordered.shape}".encode()
            yield ordered.tobytes()
        else:
            yield b"parts"
            yield from map(self.of, _members(value))


def _members(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [each for key in sorted(value, key=str) for each in (key, value[key])]
    if isinstance(value, tuple | list | np.ndarray):
        return list(value)
    if isinstance(value, Domain):
        return [value.attributes, value.class_vars, value.class_var, value.metas]
    if isinstance(value, Variable):
        categories = value.values if value.is_discrete else ()
        # A variable keeps its categories twice: in order, and by name.
        indices = [value.to_val(name) for name in categories if name not in value.unknown_str]
        return [
            value.name,
            value.is_discrete,
            value.sparse,
            categories,
            indices,
            value.compute_value,
        ]
    own = getattr(value, "__dict__", {})
    return [{name: own[name] for name in TRANSFORMATION_PARTS if name in own}]
