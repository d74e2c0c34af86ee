"""Run one chapter through papermill, unless its last run still holds."""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat
import yaml
from ipykernel.kernelspec import write_kernel_spec
from nbformat import NotebookNode

from cplib import datasets
from cplib.errors import CplibError
from cplib.files import write_atomically
from cplib.publish import wording
from cplib.publish.book import Book, Chapter
from cplib.results import Results
from cplib.results.lookup import IGNORE_RECORDED
from cplib.results.provenance import source_fingerprint
from cplib.results.store import digest
from cplib.results.workers import ONE_THREAD

_KERNEL = "cplib-build"
_LIBRARIES = ("bokeh", "keras", "matplotlib", "mlxtend", "numpy", "seaborn")
_PYTHON = {"name": "python3", "display_name": "Python 3", "language": "python"}


def executed_path(book: Book, name: str) -> Path:
    """Return where a chapter's last good run is kept."""
    return book.output / "executed" / f"{name}.ipynb"


def last_run(book: Book, name: str) -> NotebookNode | None:
    """Return a chapter's last good run, if there is one."""
    try:
        notebook: NotebookNode = nbformat.reads(executed_path(book, name).read_text("utf-8"), 4)
    except (FileNotFoundError, ValueError):
        return None
    return notebook


def fingerprint(
    book: Book, chapter: Chapter, overrides: Mapping[str, Any], results: Sequence[Results]
) -> str:
    """Hash all that a chapter's output depends on: text, parameters, library, data and trials."""
    files = book.data_files()
    tasks = (task for found in results for task in found.study.tasks)
    shown = {name for task in tasks for name in task.protocol.datasets()}  # if it is at hand
    return digest(
        [
            [hashlib.sha256(path.read_bytes()).hexdigest() for path in [chapter.path, *files]],
            repr(sorted(overrides.items())),
            source_fingerprint("**/*.py", "**/*.js", "results/recorded/**/*.npz"),
            [version(name) for name in _LIBRARIES],
            os.environ.get("KERAS_BACKEND"),
            [name for name in sorted(shown) if datasets.is_present(name)],
            [(t.key, t.made_from, t.provenance) for found in results for t in found.finished],
        ]
    )


def execute(
    book: Book,
    chapter: Chapter,
    overrides: Mapping[str, Any],
    about: dict[str, Any],
    *,
    own: bool,
) -> None:
    """Run a chapter in this Python environment, and keep the result with ``about`` attached."""
    notebook = chapter.read()
    notebook.metadata.kernelspec = _PYTHON
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        nbformat.write(notebook, folder / "in.ipynb")
        command = [
            sys.executable,
            "-m",
            "papermill",
            str(folder / "in.ipynb"),
            str(folder / "out.ipynb"),
        ]
        command += ["--kernel", _KERNEL, "--no-progress-bar", "--no-request-save-on-cell-execute"]
        command += ["--cwd", str(chapter.path.parent)]
        if overrides:
            command += ["--parameters_yaml", yaml.safe_dump(dict(overrides))]
        if (timeout := book.config.get("execute", {}).get("timeout", -1) or -1) > 0:
            command += ["--execution-timeout", str(timeout)]
        environment = {**os.environ, **ONE_THREAD, "JUPYTER_PATH": str(_kernel_in(folder))}
        environment.pop("MPLBACKEND", None)  # it would keep figures from showing inline
        if own:
            environment[IGNORE_RECORDED] = "1"
        done = subprocess.run(command, env=environment, capture_output=True, errors="replace")
        if done.returncode:
            raise CplibError(f"Chapter {chapter.name} failed.\n{_cause(done.stderr)}")
        notebook = nbformat.read(folder / "out.ipynb", 4)
    # Papermill takes `sys.exit(0)` for success, and skips the cells after it.
    for cell in notebook.cells:
        if any(output.get("ename") == "SystemExit" for output in cell.get("outputs", [])):
            raise CplibError(f"Chapter {chapter.name} exited early, in this cell:\n{cell.source}")
        cell.metadata.pop("papermill", None)
    notebook.metadata.pop("papermill")  # it names temporary files
    notebook.metadata.update(kernelspec=_PYTHON, cplib=about)
    with write_atomically(executed_path(book, chapter.name)) as file:
        file.write(nbformat.writes(notebook).encode())


def _kernel_in(folder: Path) -> Path:
    """Define a kernel for this very interpreter, whatever kernels the user has installed."""
    write_kernel_spec(folder / "kernels" / _KERNEL)
    return folder


def _cause(log: str) -> str:
    """Return the last exception in papermill's log, which holds the cell and its traceback."""
    plain = wording.without_colours(log)
    starts = [match.start() for match in re.finditer(r"^(papermill|nbclient)\.\S+:", plain, re.M)]
    return plain[starts[-1] if starts else -2000 :].strip()
