"""Where cplib keeps its files, and how it writes them."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile
from zlib import error as ZlibError

from platformdirs import user_cache_path

# What reading a truncated or overwritten .npz file can raise.
DAMAGED_ARCHIVE = (BadZipFile, ZlibError, EOFError, KeyError, ValueError)


def data_folder() -> Path:
    """Return the folder of data sets: ``CPLIB_DATA``, or one in the platform's cache."""
    return _folder("CPLIB_DATA", "data")


def cache_folder() -> Path:
    """Return the user's result store: ``CPLIB_CACHE``, or one in the platform's cache."""
    return _folder("CPLIB_CACHE", "results")


def _folder(variable: str, default: str) -> Path:
    chosen = os.environ.get(variable) or user_cache_path("cplib") / default
    return Path(chosen).expanduser().absolute()


def visible(folder: Path, pattern: str) -> list[Path]:
    """List what matches, in order, without the files that a desktop leaves in folders it opens."""
    found = {path.relative_to(folder).parts: path for path in folder.glob(pattern)}
    litter = (".", "__MACOSX", "Thumbs.db", "desktop.ini")
    return [found[parts] for parts in sorted(found) if not any(p.startswith(litter) for p in parts)]


@contextmanager
def write_atomically(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the name ``path`` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
