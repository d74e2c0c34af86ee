"""`cplib build`: check the request, train what is missing, run the chapters, render the book."""

import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import locket
from nbformat import NotebookNode

from cplib import checks, results
from cplib.errors import CplibError
from cplib.publish import coursework, hosting, inputs, printing, render, wording
from cplib.publish.book import Book, Chapter
from cplib.publish.execute import Pythons, execute, slowness
from cplib.publish.runs import Runs
from cplib.results import workers
from cplib.watching import state

_DEPARTED = (
    "*The text that follows was written about the book's own run, and may not fit this one.*"
)


@dataclass(frozen=True)
class _Plan:
    """How one chapter will run."""

    chapter: Chapter
    source: str  # the state of its file, before the notebook was read from it
    notebook: NotebookNode
    overrides: dict[str, Any]
    studies: list[results.Study]
    reuse: results.Reuse
    fallback: str = ""  # why it shows the reference results instead, if it does
    settled: NotebookNode | None = None  # a run that is known to hold, with no look at its trials


def build(
    root: Path,
    chapters: Sequence[str] = (),
    *,
    student: bool = False,
    pdf: bool = False,
    **options: Any,
) -> Path:
    """Build the book in ``root``, and return its front page.

    With ``chapters``, only those run. The others keep their last run, or are left out if they
    have none. A ``student``'s book has no solutions. With ``pdf``, the site also holds the whole
    book as ``book.pdf``. The options are :func:`run_chapters`'s.
    """
    render.check_jupyter_book()
    if pdf:
        printing.check_tools()
    book = Book(root)
    runs = Runs(book, student=student)
    if student:
        hosting.refuse_solutions(book)
    with _one_at_a_time(book), render.python(book) as python:
        ran = run_chapters(runs, chapters, **options)
        notebooks = {
            name: run for name in book.chapters if (run := ran.get(name) or runs.last(name))
        }
        if absent := [name for name in book.chapters if name not in notebooks]:
            _say(f"Left out until they are built: {', '.join(absent)}")
        if hosting.repository(book) and not (book.root / hosting.FOLDER).is_dir():
            export = f"cplib export {hosting.FOLDER} --student"
            _say(f"For Colab and Binder buttons, run `{export}`, then build.")
        for line in book.lost_links([name for name in book.pages if name not in absent]):
            _say(line)
        return render.render(book, notebooks, python, student=student, pdf=pdf)


@contextmanager
def _one_at_a_time(book: Book) -> Iterator[None]:
    """Wait until no other build is using the book's folder."""
    book.output.mkdir(exist_ok=True)
    path = str(book.output / ".lock")
    try:
        (lock := locket.lock_file(path, timeout=0)).acquire()
    except locket.LockError:
        _say(f"Waiting for another build in {book.root} to finish.")
        (lock := locket.lock_file(path)).acquire()
    try:
        yield
    finally:
        lock.release()


def run_chapters(
    runs: Runs,
    chapters: Sequence[str] = (),
    *,
    parameters: Mapping[str, Any] | None = None,
    reuse: results.Reuse = "all",
    offline: bool = False,
    jobs: int | None = None,
    yes: bool = False,
) -> dict[str, NotebookNode]:
    """Bring the chapters up to date in ``runs``, and return them.

    Each of ``parameters``, ``scale`` included, goes to the chapters that take it.
    """
    book = runs.book
    chosen, parameters = book.chosen(chapters), dict(parameters or {})
    hosting.install_source(book)  # a mistake there should not wait for the chapters
    known = sorted({name for chapter in chosen for name in chapter.parameters})
    for name in parameters:
        checks.one_of("parameter", name, known)
    checks.one_of("scale", parameters.get("scale", "reference"), results.SCALES)
    shared = inputs.of_book(book)

    def carry_out(plan: _Plan) -> tuple[str, NotebookNode]:
        name = plan.chapter.name
        return name, _carry_out(runs, plan, found[name], shared, reuse, pythons)

    with Pythons() as pythons:
        with chdir(book.source):  # names and paths then mean what they will mean to the chapters
            plans = []
            for chapter in chosen:
                plans.append(plan := _plan(runs, chapter, shared, parameters, reuse, offline))
                if not (plan.settled or parameters):  # its imports can use a core that is idle
                    pythons.suited_to(plan.notebook, chapter.path.parent)
            found = _trained(plans, reuse=reuse, jobs=jobs, yes=yes)
        plans.sort(key=lambda plan: slowness(plan.notebook), reverse=True)  # so none runs on alone
        pool = ThreadPoolExecutor(jobs or workers.default_jobs())
        try:
            ran = dict(pool.map(carry_out, plans))
        finally:
            pool.shutdown(cancel_futures=True)
    return {name: ran[name] for name in found}


def _plan(
    runs: Runs,
    chapter: Chapter,
    shared: str,
    parameters: dict[str, Any],
    reuse: results.Reuse,
    offline: bool,
) -> _Plan:
    def start(overrides: dict[str, Any]) -> _Plan:
        source, notebook = state(chapter.path), chapter.with_parameters(overrides)
        if runs.student:
            coursework.remove_solutions(notebook)
        return _Plan(chapter, source, notebook, overrides, [], reuse)

    overrides = {
        name: value
        for name, value in parameters.items()
        if name in chapter.parameters and repr(value) != repr(chapter.parameters[name])
    }
    plan = start(overrides)
    key = inputs.of_shipped_chapter(shared, plan.notebook)
    if reuse == "all" and not overrides and (run := runs.matching(chapter.name, key)):
        return replace(plan, settled=run)
    studies = chapter.studies(overrides)
    if absent := results.lacking(studies, reuse=reuse, offline=offline):
        overrides = {} if chapter.parameters.get("scale") == "reference" else {"scale": "reference"}
        studies = chapter.studies(overrides)
        if results.lacking(studies, offline=offline):
            raise CplibError(f"{chapter.name} needs {absent} even at the reference scale.")
        notice = f"Built without {absent}, so this falls back to the reference results."
        return replace(start(overrides), studies=studies, reuse="all", fallback=notice)
    return replace(plan, studies=studies)


def _trained(plans: Sequence[_Plan], **options: Any) -> dict[str, list[results.Results]]:
    """Train what the chapters lack, in one run, and return each chapter's results."""
    studies = [study for plan in plans if not plan.fallback for study in plan.studies]
    trained = iter(results.run(studies, **options))
    return {
        plan.chapter.name: [
            results.load(study) if plan.fallback else next(trained) for study in plan.studies
        ]
        for plan in plans
    }


def _notice(plan: _Plan, found: list[results.Results]) -> str:
    """Say how a run departs from the one that the chapter's discussion was written about."""
    departures = {
        name: value
        for study in plan.studies
        for name, value in {"scale": study.scale, "seed": study.seed, **study.changes}.items()
        if (name, value) not in (("scale", "reference"), ("seed", 0))
    }
    changes = departures | plan.overrides
    settings = wording.escape(", ".join(f"{name} = {value}" for name, value in changes.items()))
    if any(one.n_recorded < len(one.study.tasks) for one in found):
        return (
            f"These results were trained anew ({settings or 'reference scale'}). "
            "Figures, numbers and verdicts follow them. The discussion was written about the "
            "results that ship with the book."
        )
    if plan.overrides:
        return (
            f"This page ran with {settings}. Figures and numbers follow that. The discussion was "
            "written about the chapter's own values."
        )
    return ""


def _carry_out(
    runs: Runs,
    plan: _Plan,
    found: list[results.Results],
    shared: str,
    reuse: results.Reuse,
    pythons: Pythons,
) -> NotebookNode:
    name, source, notebook = plan.chapter.name, plan.source, plan.notebook
    notice = plan.fallback or _notice(plan, found)
    keys = [inputs.of_chapter(shared, notebook, found)]
    if plan.settled:
        keys = plan.settled.metadata.cplib.inputs
    elif reuse == "all" and not notice and inputs.are_shipped(found):
        keys.append(inputs.of_shipped_chapter(shared, notebook))
    if reuse != "none" and (run := plan.settled or runs.matching(name, keys[0])):
        outcome = "unchanged" if run.metadata.cplib.source == source else "new text, no cell run"
    else:
        started = time.monotonic()
        run = _run(runs, plan, pythons)
        outcome = f"ran in {time.monotonic() - started:.0f} s"
    # Only the code and its outputs come from the run, which may be of an earlier text.
    ran = (cell for cell in run.cells if cell.cell_type == "code")
    run.cells = [next(ran) if cell.cell_type == "code" else cell for cell in notebook.cells]
    if notice and not plan.fallback:
        for _, text in list(coursework.discussions(run)):
            text.source = f"{_DEPARTED}\n\n{text.source}"
    run.metadata.cplib.update(inputs=keys, notice=notice, source=source)
    runs.keep(name, run)
    fallback = [plan.fallback] if plan.fallback else []
    _say("; ".join([f"{name}: {outcome}", *map(wording.status, found), *fallback]))
    return run


def _run(runs: Runs, plan: _Plan, pythons: Pythons) -> NotebookNode:
    book, chapter, notebook = runs.book, plan.chapter, plan.notebook
    timeout = book.config.get("execute", {}).get("timeout") or -1
    try:
        run, read = execute(
            notebook,
            chapter.name,
            chapter.path.parent,
            own=plan.reuse != "all",
            timeout=int(timeout),
            python=pythons.suited_to(notebook, chapter.path.parent),
        )
    except CplibError as error:
        if not runs.student:
            raise
        raise CplibError(
            f"{error}\nA student's version runs without the cells tagged solution or remove-cell. "
            "Tag a cell that others need with remove-input and remove-output instead."
        ) from error
    if runs.student:
        coursework.clear_unanswered(run)
    run.metadata.cplib = {"read": inputs.states(read, book)}
    return run


def _say(line: str) -> None:
    print(f"{line}\n", end="", file=sys.stderr, flush=True)  # in one write, among threads
