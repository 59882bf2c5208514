"""Write a file whole, or leave the one that is there."""

import os
import shutil
from pathlib import Path
from uuid import uuid4


def write(text: str, path: str | os.PathLike[str]) -> None:
    path = Path(path).resolve()  # a link stays one
    beside = path.with_name(f".{uuid4().hex}.tmp")
    try:
        with beside.open("xb") as file:
            if path.exists():
                path.open("ab").close()  # renaming would pass over a file's write protection
                shutil.copymode(path, beside)
            file.write(text.encode("utf-8"))
            file.flush()
            os.fsync(file.fileno())
        beside.replace(path)
    finally:
        beside.unlink(missing_ok=True)
