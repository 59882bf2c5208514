"""Records as plain data and as JSON, and back. A key is its field's name."""

import json
from base64 import b64decode, b64encode
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, get_args, get_type_hints

import numpy as np


@cache
def _fields_of(kind: Any) -> dict[str, Any]:
    is_record = is_dataclass(kind) or hasattr(kind, "_fields")
    return get_type_hints(kind) if is_record else {}


def to_plain(value: Any) -> Any:
    """Dicts, tuples, numbers, strings and arrays."""
    if names := _fields_of(type(value)):  # type: ignore[arg-type]
        return {name: to_plain(getattr(value, name)) for name in names}
    return tuple(map(to_plain, value)) if isinstance(value, tuple) else value


def from_plain(kind: Any, plain: Any) -> Any:
    """`kind` is the record's class, or a field's annotation."""
    if isinstance(plain, tuple | list):
        inner = get_args(get_args(kind)[0] if isinstance(kind, UnionType) else kind)
        return tuple(from_plain(inner[0] if inner else None, each) for each in plain)
    if not isinstance(plain, dict):
        return plain
    kind = get_args(kind)[0] if isinstance(kind, UnionType) else kind
    return kind(**{name: from_plain(own, plain[name]) for name, own in _fields_of(kind).items()})


def to_json(record: Any) -> str:
    """An array is its type, its shape and its bytes: exact and small, also with infinities."""

    def written(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value.item()
        data = value.astype(value.dtype.newbyteorder("<"))
        text = b64encode(data.tobytes()).decode()
        return {"dtype": data.dtype.str, "shape": data.shape, "base64": text}

    return json.dumps(to_plain(record), default=written, allow_nan=False)


def from_json(kind: Any, text: str) -> Any:
    def read(entry: dict[str, Any]) -> Any:
        if "base64" not in entry:
            return entry
        return np.frombuffer(b64decode(entry["base64"]), entry["dtype"]).reshape(entry["shape"])

    return from_plain(kind, json.loads(text, object_hook=read))
