"""`cplib init` and `cplib export`: copies of the book to edit or hand out. Neither overwrites."""

import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat

from cplib.errors import CplibError
from cplib.files import visible
from cplib.publish import build, coursework, plain
from cplib.publish.book import Book
from cplib.results.provenance import PACKAGE

# A wheel carries the book inside the package. In a clone it lies beside it.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent


def init(folder: Path) -> None:
    """Write the book's sources into ``folder``."""
    paths = [TEMPLATE / "_config.yml", TEMPLATE / "_toc.yml", *visible(TEMPLATE / "book", "**/*")]
    files = {
        folder / path.relative_to(TEMPLATE): path.read_bytes()
        for path in paths
        if path.is_file() and path.suffix not in (".pyc", ".ipynb")
    }
    _write_new(files)


def export(
    root: Path, folder: Path, chapters: Sequence[str] = (), *, student: bool = False, **options: Any
) -> list[Path]:
    """Write a notebook for each chapter into ``folder``, and return their paths.

    The chapters are those of the book in ``root``, or cplib's own if there is none. They run first,
    as in :func:`cplib.publish.build.build`, which takes the same ``options``.
    """
    if not any((root / name).exists() for name in ("_toc.yml", "book")):
        with tempfile.TemporaryDirectory() as name:
            init(Path(name))
            return export(Path(name), folder, chapters, student=student, **options)
    book = Book(root)
    names = [chapter.name for chapter in book.chosen(chapters)]
    paths = {name: folder / f"{name}.ipynb" for name in names}
    text = "".join(book.chapters[name].path.read_text("utf-8-sig") for name in names)
    beside = {  # only what the chapters name, since the rest may not be for students
        folder / path.relative_to(book.source): path
        for path in book.data_files()
        if re.search(rf"\b{re.escape(_how_named(path.relative_to(book.source)))}\b", text)
    }
    _refuse_existing([*paths.values(), *beside])
    executed = build.run_chapters(book, chapters, **options)
    chosen = {name: executed[name] for name in names}
    for notebook in chosen.values() if student else []:
        coursework.remove_solutions(notebook)
    files = {
        paths[name]: nbformat.writes(notebook).encode()
        for name, notebook in plain.notebooks(book, chosen).items()
    }
    _write_new(files | {target: path.read_bytes() for target, path in beside.items()})
    return [*files, *beside]


def _how_named(path: Path) -> str:
    """Return what a chapter would call a file: its top folder, its module or its name."""
    return path.parts[0].removesuffix(".py")


def _refuse_existing(paths: Iterable[Path]) -> None:
    if taken := [path for path in paths if path.exists() or path.is_symlink()]:
        more = f", as do {len(taken) - 1} more" if taken[1:] else ""
        raise CplibError(f"{taken[0]} exists{more}. Nothing was written: choose another folder.")


def _write_new(files: Mapping[Path, bytes]) -> None:
    _refuse_existing(files)
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
