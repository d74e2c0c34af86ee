"""Run the trials that are missing, in parallel, storing each as it finishes."""

import math
import sys
import time
import warnings
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from cplib import checks, datasets
from cplib.consent import confirm, is_interactive
from cplib.errors import CplibError
from cplib.results import provenance, workers
from cplib.results.cluster import Cluster
from cplib.results.collection import Results
from cplib.results.experiment import Study, Task
from cplib.results.lookup import Lookup
from cplib.results.store import RECORDED, Output, Store, Trial, digest

_LONG_SECONDS = 3600


class Plan(NamedTuple):
    """The trials that are missing, and the data sets that they lack."""

    tasks: list[Task]
    downloads: list[str]

    def seconds(self, jobs: int) -> float:
        """Estimate their time on this many CPU cores."""
        each = [task.protocol.seconds() for task in self.tasks]
        return max([sum(each) / jobs, *each])


def load(study: Study, *, own: bool = False) -> Results:
    """Return a study's finished trials, and train nothing. With ``own``, ignore shipped ones."""
    return Lookup(recorded=not own).results(study)


def run(
    studies: Sequence[Study],
    *,
    fresh: bool = False,
    own: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    time_limit: float | None = None,
    record: bool = False,
    yes: bool = False,
    store: Store | None = None,
) -> list[Results]:
    """Run whatever the studies still lack, and return their results.

    Parameters
    ----------
    fresh
        Train everything again, ignoring shipped and cached trials. If a fresh run is cut short,
        the next one goes on from there.
    own
        Ignore shipped trials, but use cached ones, such as those of an earlier fresh run.
    jobs
        Worker processes; by default one a core. It does not affect the results.
    scheduler
        The address of a Dask scheduler, whose workers then take the place of local ones.
    time_limit
        Stop after this many seconds. The results may then be partial, and a later run resumes.
    record
        Write to the store that ships with the package. It needs a clone with no changed code.
    yes
        Do not ask before work estimated at over an hour, or downloads of over 100 MB.
    store
        Takes the place of the user's store.
    """
    jobs = workers.default_jobs() if jobs is None else checks.integer("jobs", jobs, least=1)
    limit = math.inf if time_limit is None else checks.positive("time_limit", time_limit)
    work = _Work(studies, fresh, own, record, store)
    if (missing := work.plan()).tasks:
        pool = Cluster(scheduler) if scheduler else workers.Pool(min(jobs, len(missing.tasks)))
        with closing(pool), warnings.catch_warnings():
            if (duration := min(missing.seconds(pool.size), limit)) > _LONG_SECONDS and not yes:
                hours = f"{duration / 3600:.1f} hours"
                confirm(f"{len(missing.tasks)} trials will take about {hours} on CPUs.")
            otherwise = "To do without what needs it, add --offline."
            datasets.fetch_all(missing.downloads, yes=yes, otherwise=otherwise)
            # Joblib replaces a worker whose memory has grown, between trials. Nothing is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            work.perform(missing.tasks, pool, time.monotonic() + limit)
    results = [work.results(study) for study in studies]
    if fresh and not any(found.n_missing for found in results):
        for task in with_parents(studies):
            work.marker(task).unlink(missing_ok=True)
    return results


def plan(
    studies: Sequence[Study], *, fresh: bool = False, own: bool = False, record: bool = False
) -> Plan:
    """Say what :func:`run` would do, and do none of it."""
    return _Work(studies, fresh, own, record).plan()


def downloads_for(studies: Sequence[Study], *, fresh: bool = False, own: bool = False) -> list[str]:
    """Name the data sets that :func:`run` would download."""
    return plan(studies, fresh=fresh, own=own).downloads


def with_parents(studies: Sequence[Study]) -> list[Task]:
    """List the studies' tasks and what those build on, once each.

    Parents go first. Then every condition gets its first trial before any gets a second, so a
    partial run is balanced. Within a round long trials go first, so that no core idles at the end.
    """
    asked = [task for study in studies for task in study.tasks]
    parents = {task.parent.key: task.parent for task in asked if task.parent}
    tasks = parents | {task.key: task for task in asked}
    return sorted(
        tasks.values(), key=lambda t: (t.key not in parents, t.seed, -t.protocol.seconds())
    )


def _check_recordable(studies: Sequence[Study], fresh: bool) -> None:
    if fresh or any(study.scale != "reference" or study.seed or study.changes for study in studies):
        raise CplibError("Only missing trials of the unchanged reference scale can be recorded.")
    if (provenance.commit() or "-modified").endswith("-modified"):
        raise CplibError("Recording needs a git clone of cplib whose code is all committed.")


class _Work:
    """One run's view of the stores, and its loop over the workers."""

    def __init__(
        self,
        studies: Sequence[Study],
        fresh: bool,
        own: bool,
        record: bool,
        store: Store | None = None,
    ) -> None:
        if record:
            _check_recordable(studies, fresh or own)
        self._lookup = Lookup(recorded=not (fresh or own), cached=not record, user=store)
        self._studies, self._fresh = studies, fresh
        self._store = RECORDED if record else self._lookup.user
        self._scratch = workers.log_path().parent

    def plan(self) -> Plan:
        todo = [task for task in with_parents(self._studies) if not self.is_done(task)]
        needed = {name for task in todo for name in task.protocol.datasets()}
        return Plan(todo, sorted(name for name in needed if not datasets.is_present(name)))

    def marker(self, task: Task) -> Path:
        """The file that says a fresh run, not yet complete, has already redone this task."""
        return self._scratch / f"{task.key}.redone"

    def is_done(self, task: Task) -> bool:
        if self._fresh and not (
            self.marker(task).exists() and (not task.parent or self.is_done(task.parent))
        ):
            return False
        return self._lookup.find(task) is not None

    def results(self, study: Study) -> Results:
        if not self._fresh:
            return self._lookup.results(study)
        found = (self._lookup.find(task) for task in study.tasks if self.is_done(task))
        return Results(study, [trial for trial in found if trial])

    def perform(self, todo: list[Task], pool: workers.Pool | Cluster, deadline: float) -> None:
        waiting, done, commit = list(todo), 0.0, provenance.commit()
        running: dict[Future[Any], tuple[Task, dict[str, str], Path]] = {}
        self._scratch.mkdir(parents=True, exist_ok=True)
        bar = _progress_bar(sum(task.protocol.seconds() for task in todo))
        try:
            while (waiting or running) and time.monotonic() < deadline:
                unfinished = {task.key for task in [*waiting, *(t for t, _, _ in running.values())]}
                ready = [t for t in waiting if not (t.parent and t.parent.key in unfinished)]
                for task in ready[: pool.room - len(running)]:
                    waiting.remove(task)
                    inputs = self._lookup.made_from(task)
                    stem = self._scratch / f"{task.key}-{digest(inputs)}"
                    future = pool.submit(task, self._parent_output(task), inputs, stem)
                    running[future] = task, inputs, stem
                finished = wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done
                # Store the successes before raising another trial's error.
                for future in sorted(finished, key=lambda f: f.exception() is not None):
                    task, inputs, stem = running.pop(future)
                    self._finish(task, inputs, stem, commit, *future.result())
                    done += task.protocol.seconds()
                partly = (
                    workers.progress(s) * t.protocol.seconds() for t, _, s in running.values()
                )
                count = len(todo) - len(waiting) - len(running)
                bar.set_description_str(f"{count} of {len(todo)} trials", refresh=False)
                bar.update(min(done + sum(partly), bar.total) - bar.n)
        except BrokenExecutor as error:
            raise CplibError(
                f"A worker died, perhaps for lack of memory; {workers.log_path()} may say why. "
                "Finished trials are stored. Run again to resume, with fewer --jobs."
            ) from error
        finally:
            bar.close()

    def _parent_output(self, task: Task) -> Output:
        parent = task.parent and self._lookup.find(task.parent)
        if parent and parent.failure:
            raise CplibError(
                f"{task.experiment.name} builds on {parent.experiment}, which failed: "
                + parent.failure
            )
        return parent.output if parent else Output()

    def _finish(
        self,
        task: Task,
        inputs: dict[str, str],
        stem: Path,
        commit: str | None,
        output: Output,
        failure: str | None,
        about: dict[str, Any],
    ) -> None:
        about |= {"commit": commit}
        if names := task.protocol.datasets():
            original = all(self._lookup.data_fingerprint(name)[1] for name in names)
            about |= {"data": ", ".join(names), "original_data": original}
        name, protocol = task.experiment.name, vars(task.protocol)
        self._store.write(
            Trial(name, task.key, protocol, task.seed, inputs, about, failure, output)
        )
        if self._fresh:
            self.marker(task).touch()
        workers.tidy(stem)


def _progress_bar(total: float) -> Any:
    """Return a bar over estimated seconds of work. In a log file it prints once a minute."""
    return tqdm(
        total=total,
        bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left",
        mininterval=0.5 if is_interactive(sys.stderr) else 60,
        miniters=0,
        smoothing=0,
    )
