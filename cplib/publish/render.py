"""Turn executed chapters and text pages into HTML. No kernel is started here."""

import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode

from cplib.errors import CplibError
from cplib.publish import coursework, hosting, plain, scoreboard, wording
from cplib.publish.book import Book


def check_jupyter_book() -> None:
    """Refuse Jupyter Book 2, which ignores this book's configuration and makes no pages."""
    if not (installed := version("jupyter-book")).startswith("1."):
        raise CplibError(
            f"The book needs jupyter-book 1.x, and {installed} is installed. "
            'Run: pip install "jupyter-book>=1.0.4.post1,<2"'
        )


def render(book: Book, notebooks: dict[str, NotebookNode]) -> Path:
    """Render the book with these chapters, and return its front page.

    The last good book is replaced only when the new one is whole and raised no warning.
    """
    stage = book.output / "stage"
    shutil.rmtree(stage, ignore_errors=True)
    pages = [name for name in book.pages if name in notebooks or name not in book.chapters]
    downloads = plain.notebooks(book, notebooks)
    _stage(book, notebooks, pages, stage)
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    command += [str(stage), "--warningiserror", "--keep-going", "--nitpick", "--quiet"]
    done = subprocess.run(command, capture_output=True, errors="replace")
    if done.returncode:
        problems = wording.without_colours(done.stderr).split("Traceback (most")[0].strip()
        problems = problems.replace(str(stage), "book") or done.stderr[-2000:]
        raise CplibError(f"Jupyter Book could not render the pages:\n{problems}")
    built, html, old = stage / "_build" / "html", book.output / "html", stage / "old"
    if missing := [name for name in pages if not (built / f"{name}.html").is_file()]:
        raise CplibError(f"Jupyter Book made no page for {', '.join(missing)}.")
    for name, notebook in downloads.items():  # in place of the MyST that Sphinx read
        nbformat.write(notebook, built / "_sources" / f"{name}.ipynb")
    if html.exists():
        html.rename(old)
    built.rename(html)
    shutil.rmtree(stage)
    return html / "index.html"


def _stage(book: Book, notebooks: dict[str, NotebookNode], pages: list[str], stage: Path) -> None:
    """Lay out what Jupyter Book reads."""

    def target(name: str) -> Path:
        (stage / name).parent.mkdir(parents=True, exist_ok=True)
        return stage / name

    for path in book.other_files():
        name = path.relative_to(book.source).as_posix()
        if name.removesuffix(".md") in pages:
            target(name).write_text(book.unlink(path.read_text("utf-8-sig"), name, pages), "utf-8")
        else:
            shutil.copyfile(path, target(name))
    for name, notebook in notebooks.items():
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = book.unlink(cell.source, name, pages)
            for output in cell.get("outputs", []):
                if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                    cell.metadata.setdefault("mystnb", {})["image"] = {"alt": alt}
        _add_header(notebook, hosting.links(book, name))
        coursework.put_in_boxes(notebook, name)
        nbformat.write(notebook, target(f"{name}.ipynb"))
    for name, text in scoreboard.fragments(notebooks).items():
        target(f"generated/{name}").write_text(text, "utf-8")
    config = book.config | {"execute": {"execute_notebooks": "off"}}
    sphinx = config["sphinx"] = dict(config.get("sphinx") or {})
    sphinx["extra_extensions"] = [
        *(sphinx.get("extra_extensions") or []),
        "cplib.publish.extension",
    ]
    target("_config.yml").write_text(yaml.safe_dump(config), "utf-8")
    target("_toc.yml").write_text(yaml.safe_dump(_pruned(book.toc, pages)), "utf-8")


def _add_header(notebook: NotebookNode, links: str) -> None:
    """Put the links under the title, and say how the page departs from the published book."""
    notice = notebook.metadata.cplib.notice
    note = f"```{{note}}\n{notice}\n```\n" if notice else ""
    for first in [cell for cell in notebook.cells if cell.cell_type == "markdown"][:1]:
        title, _, rest = first.source.partition("\n")
        first.source = f"{title}\n\n{links}\n\n{note}{rest}"


def _pruned(entry: Any, pages: list[str]) -> Any:
    """Return a table of contents without absent pages, and without parts left empty."""
    if isinstance(entry, list):
        return [kept for part in entry if (kept := _pruned(part, pages)) is not None]
    if not isinstance(entry, dict):
        return entry
    kept = {key: _pruned(value, pages) for key, value in entry.items()}
    if "file" in kept:
        kept["file"] = re.sub(r"\.(py|md)$", "", str(kept["file"]))
        if kept["file"] not in pages:
            return None
    if "root" not in kept and kept.get("chapters") == []:
        return None
    return {key: value for key, value in kept.items() if value != []}
