"""`cplib build`: check the request, train what is missing, run the chapters, render the book."""

import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from cplib import results
from cplib.errors import CplibError, check_known
from cplib.publish import coursework, execute, hosting, render, wording
from cplib.publish.book import Book, Chapter
from cplib.results import workers
from cplib.results.lookup import Lookup


@dataclass(frozen=True)
class _Plan:
    """How one chapter will run."""

    chapter: Chapter
    overrides: dict[str, Any]
    studies: list[results.Study]
    own: bool
    notice: str
    fell_back: bool = False


def build(
    root: Path, chapters: Sequence[str] = (), *, student: bool = False, **options: Any
) -> Path:
    """Build the book in ``root``, and return its front page.

    With ``chapters``, only those run. The others keep their last run, or are left out if they
    have none. A ``student``'s book has no solutions. The options are :func:`run_chapters`'s.
    """
    render.check_jupyter_book()
    book = Book(root)
    notebooks = run_chapters(book, chapters, **options)
    if absent := [name for name in book.chapters if name not in notebooks]:
        _say(f"Left out, as they have never run: {', '.join(absent)}")
    if hosting.repository(book) and not (book.root / hosting.FOLDER).is_dir():
        _say(f"For Colab and Binder buttons, run `cplib export {hosting.FOLDER}` and build again.")
    if student:
        hosting.refuse_solutions(book)
    for notebook in notebooks.values() if student else []:
        coursework.remove_solutions(notebook)
    return render.render(book, notebooks)


def run_chapters(
    book: Book,
    chapters: Sequence[str] = (),
    *,
    parameters: Mapping[str, Any] | None = None,
    fresh: bool = False,
    own: bool = False,
    offline: bool = False,
    jobs: int | None = None,
    yes: bool = False,
) -> dict[str, NotebookNode]:
    """Bring the chapters up to date, and return the last run of every chapter that has one.

    Each of ``parameters``, ``scale`` included, goes to the chapters that take it.
    """
    chosen, parameters = book.chosen(chapters), dict(parameters or {})
    hosting.install_source(book)  # a mistake there should not wait for the chapters
    known = sorted({name for chapter in chosen for name in chapter.parameters})
    check_known("parameter", parameters, known)
    check_known("scale", [parameters.get("scale", "reference")], results.SCALES)
    plans = [_plan(chapter, parameters, fresh, fresh or own, offline) for chapter in chosen]

    studies = [study for plan in plans if not plan.fell_back for study in plan.studies]
    results.run(studies, fresh=fresh, own=own, jobs=jobs, yes=yes)
    pool = ThreadPoolExecutor(jobs or workers.default_jobs())
    try:
        list(pool.map(lambda plan: _carry_out(book, plan, fresh), plans))
    finally:
        pool.shutdown(cancel_futures=True)
    return {name: run for name in book.chapters if (run := execute.last_run(book, name))}


def _plan(
    chapter: Chapter, parameters: dict[str, Any], fresh: bool, own: bool, offline: bool
) -> _Plan:
    overrides = {
        name: value
        for name, value in parameters.items()
        if name in chapter.parameters and repr(value) != repr(chapter.parameters[name])
    }
    studies = chapter.studies(overrides)
    if offline and (absent := ", ".join(results.downloads_for(studies, fresh=fresh, own=own))):
        overrides = {} if chapter.parameters.get("scale") == "reference" else {"scale": "reference"}
        studies = chapter.studies(overrides)
        if results.downloads_for(studies):
            raise CplibError(f"{chapter.name} needs {absent} even at the reference scale.")
        notice = f"Built offline without {absent}, so this falls back to the reference results."
        return _Plan(chapter, overrides, studies, own=False, notice=notice, fell_back=True)
    departures = {
        name: value
        for study in studies
        for name, value in {"scale": study.scale, "seed": study.seed, **study.changes}.items()
        if (name, value) not in (("scale", "reference"), ("seed", 0))
    }
    notice = ""
    lookup = Lookup(recorded=not own)
    if not all(lookup.shipped(task) for study in studies for task in study.tasks):
        settings = ", ".join(f"{name} = {value}" for name, value in departures.items())
        notice = (
            f"These results were trained anew ({wording.escape(settings or 'reference scale')}). "
            "Figures, numbers and verdicts follow them. The discussion was written about the "
            "results that ship with the book."
        )
    return _Plan(chapter, overrides, studies, own, notice)


def _carry_out(book: Book, plan: _Plan, fresh: bool) -> None:
    found = [results.load(study, own=plan.own) for study in plan.studies]
    inputs = execute.fingerprint(book, plan.chapter, plan.overrides, found)
    about, name = {"inputs": inputs, "notice": plan.notice}, plan.chapter.name
    last = execute.last_run(book, name)
    if last and last.metadata.get("cplib") == about and not fresh:
        outcome = "unchanged"
    else:
        started = time.monotonic()
        execute.execute(book, plan.chapter, plan.overrides, about, own=plan.own)
        outcome = f"ran in {time.monotonic() - started:.0f} s"
    fallback = [plan.notice] if plan.fell_back else []
    _say("; ".join([f"{name}: {outcome}", *map(wording.status, found), *fallback]))


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
