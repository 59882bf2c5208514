"""Where compiled code is kept: in the user's cache folder, under a key made from its sources.

Numba's own cache does not notice a change in another file, trusts damaged files, and hangs on
Windows where the package's folder is read-only. So it only ever sees a folder of ours, either
a new one or one whose checksum is right.
"""

import hashlib
import os
import shutil
import sys
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numba
from llvmlite import binding
from numba.core.codegen import get_host_cpu_features
from platformdirs import user_cache_path

SOURCES = Path(__file__).parent
SEAL = "checksum"
UNUSED_SECONDS = 30 * 86400  # after which another installation's code is dropped


def root() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return (Path(chosen) if chosen else user_cache_path(appauthor=False)) / "Orange3-PairSVM"


@contextmanager
def folder_for(name: str) -> Iterator[Path | None]:
    """The folder to load a function from or to compile it into; None if there is none to write."""
    kept = root() / _key() / name
    draft = kept.with_name(f"{name}-{uuid.uuid4().hex[:8]}")
    try:
        draft.mkdir(parents=True)
        (draft / SEAL).touch()
        _drop_old_keys()
    except OSError:
        yield None
        return
    try:
        if _is_sound(kept):
            yield kept
        else:
            yield draft
            # Moved in whole, so that another process never reads half of it.
            with suppress(OSError):
                (draft / SEAL).write_bytes(_checksum(draft).encode())
                if not _is_sound(kept):
                    shutil.rmtree(kept, ignore_errors=True)
                    draft.rename(kept)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:12]


def _installation() -> str:
    """Two Oranges, or two processors that share a home folder, must not drop each other's code."""
    chosen = os.environ.get("NUMBA_CPU_NAME"), os.environ.get("NUMBA_CPU_FEATURES")
    processor = binding.get_host_cpu_name(), get_host_cpu_features(), chosen
    return _digest([str(SOURCES), sys.prefix, processor])


_SOURCE_DIGEST = _digest(path.read_bytes() for path in sorted(SOURCES.glob("*.py")))


@cache
def _key() -> str:
    return f"{_installation()}-{_digest([_SOURCE_DIGEST, sys.version, numba.__version__])}"


def _checksum(folder: Path) -> str:
    files = sorted(folder.rglob("*.nb?"))
    return _digest((path.name, hashlib.sha256(path.read_bytes()).digest()) for path in files)


def _is_sound(folder: Path) -> bool:
    try:
        return (folder / SEAL).read_bytes() == _checksum(folder).encode()
    except OSError:
        return False


def _drop_old_keys() -> None:
    for folder in root().iterdir():
        with suppress(OSError):  # another process may be dropping it too
            unused = time.time() - folder.stat().st_mtime > UNUSED_SECONDS
            if folder.name != _key() and (unused or folder.name.startswith(_installation())):
                shutil.rmtree(folder)
