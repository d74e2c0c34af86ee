"""Run a notebook in this Python environment, and learn which files it reads."""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import nbformat
from ipykernel.kernelspec import write_kernel_spec
from nbformat import NotebookNode

from cplib.errors import CplibError
from cplib.publish import warm, wording
from cplib.results.lookup import IGNORE_RECORDED
from cplib.results.workers import ONE_THREAD

_KERNEL = "cplib-build"
_PYTHON = {"name": "python3", "display_name": "Python 3", "language": "python"}
# Papermill's own command fails on an error even in a cell tagged `raises-exception`.
_RUN = """
import os, sys, nbformat
from papermill.engines import papermill_engines
from papermill.iorw import load_notebook_node
from traitlets.config import Config

path, kernel, timeout = sys.argv[1:]
# A free TCP port can be taken, by another chapter's kernel, before this one has bound it.
sockets = {"transport": "ipc", "ip": os.path.join(os.path.dirname(path), "kernel")}
config = Config({"KernelManager": sockets if os.name == "posix" else {}})
done = papermill_engines.execute_notebook_with_engine(
    None,
    load_notebook_node(path),
    kernel,
    progress_bar=False,
    execution_timeout=int(timeout),
    config=config,
)
nbformat.write(done, path)
"""
# Not Keras, so that a chapter can still choose its backend.
_IMPORTS = [
    *("ipykernel.kernelapp", "ipykernel.debugger", "papermill.engines", "myst_nb"),
    *("seaborn", "scipy.stats", "matplotlib.backends.backend_svg", "tqdm"),
    *("cplib.experiments", "cplib.exercises", "cplib.publish.page"),
]


class Pythons(ExitStack):
    """Commands that start Python with a chapter's libraries imported. Each is set up when due."""

    def __init__(self) -> None:
        super().__init__()
        self._commands: dict[tuple[Path, bool], list[str]] = {}
        self._lock = threading.Lock()

    def suited_to(self, notebook: NotebookNode, folder: Path) -> list[str]:
        """Return the command for a notebook that runs in ``folder``.

        TensorFlow is imported early once some code seems to need it, but never for code that sets
        the environment or uses PyTorch, some builds of which crash if imported second.
        """
        words = _words(notebook)
        wary = words & {"environ", "env", "torch", "transformers"}
        with self._lock:
            wanted = words & {"keras", "networks"} or (folder, True) in self._commands
            key = folder, bool(wanted and not wary)
            if key not in self._commands:
                inline = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
                modules = _IMPORTS + ["tensorflow", "sklearn.base"] * key[1]
                started = warm.python(modules, folder, _environment() | inline)
                self._commands[key] = self.enter_context(started)
        return self._commands[key]


def slowness(notebook: NotebookNode) -> tuple[bool, ...]:
    """Rank a notebook by signs of being slow: it trains an experiment, or imports a framework."""
    return tuple(map(_words(notebook).__contains__, ("define", "torch", "keras", "networks")))


def _words(notebook: NotebookNode) -> set[str]:
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    return set(re.findall(r"\w+", code))


def _environment() -> dict[str, str]:
    environment = {**os.environ, **ONE_THREAD, "TQDM_DISABLE": "1"}  # progress suits no page
    environment.pop("MPLBACKEND", None)  # it would keep figures from showing inline
    return environment


def execute(
    notebook: NotebookNode,
    name: str,
    folder: Path,
    *,
    own: bool = False,
    timeout: int = -1,
    python: Sequence[str] = (sys.executable,),
) -> tuple[NotebookNode, list[Path]]:
    """Run a notebook in ``folder``. Return it with its outputs, and the paths that it read."""
    notebook.metadata.kernelspec = _PYTHON
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        path, log = scratch / "chapter.ipynb", scratch / "opened.jsonl"
        nbformat.write(notebook, path)
        _define_kernel(scratch, log, python)
        (runner := scratch / "run.py").write_text(_RUN)
        environment = _environment() | {"JUPYTER_PATH": temporary}
        if own:
            environment[IGNORE_RECORDED] = "1"
        command = [*python, str(runner), str(path), _KERNEL, str(timeout)]
        done = subprocess.run(
            command, cwd=folder, env=environment, input="", capture_output=True, errors="replace"
        )
        if done.returncode:
            raise CplibError(f"Chapter {name} failed.\n{_cause(done.stderr)}")
        ran: NotebookNode = nbformat.read(path, 4)
        opened = map(json.loads, log.read_text("utf-8").splitlines())
        read = [Path(one) for how, one in opened if how == "read"]
    for cell in ran.cells:
        failed = cell.metadata.pop("papermill")["exception"]
        errors = [one for one in cell.get("outputs", []) if one.output_type == "error"]
        if failed and errors and errors[0].ename == "SystemExit":
            raise CplibError(f"Chapter {name} exited early, in this cell:\n{cell.source}")
        if failed:
            trace = wording.without_colours("\n".join(errors[0].traceback if errors else []))
            raise CplibError(f"Chapter {name} failed, in this cell:\n{cell.source}\n\n{trace}")
    ran.metadata.pop("papermill")
    ran.metadata.kernelspec = _PYTHON
    return ran, read


def _define_kernel(folder: Path, log: Path, python: Sequence[str]) -> None:
    """Define a kernel for this very interpreter, whatever kernels the user has installed."""
    script = Path(__file__).with_name("kernel.py")
    command = [*python, str(script), str(log), "-f", "{connection_file}"]
    write_kernel_spec(folder / "kernels" / _KERNEL, overrides={"argv": command})


def _cause(log: str) -> str:
    """Return the last exception in the log, such as a timeout or a kernel that died."""
    plain = wording.without_colours(log)
    starts = [match.start() for match in re.finditer(r"^(papermill|nbclient)\.\S+:", plain, re.M)]
    return plain[starts[-1] if starts else -2000 :].strip()
