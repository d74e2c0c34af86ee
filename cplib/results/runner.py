"""Run the trials that are missing, in parallel, storing each as it finishes."""

import math
import sys
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from tqdm import tqdm

from cplib import checkpoints, checks, datasets
from cplib.consent import confirm, is_interactive
from cplib.errors import CplibError
from cplib.results import provenance, workers
from cplib.results.cluster import Cluster
from cplib.results.collection import Results
from cplib.results.experiment import Experiment, Study, Task
from cplib.results.lookup import Lookup
from cplib.results.output import Output
from cplib.results.performing import Outcome, Request
from cplib.results.sources import is_installed
from cplib.results.store import Store, Trial, digest

# Which stored trials a run may use: recorded and cached ones, the user's cached ones, or none.
Reuse = Literal["all", "own", "none"]
_LONG_SECONDS = 3600
_SCRATCH = "in-progress"


def reuse_from(*, fresh: bool, own: bool) -> Reuse:
    """Translate the flags ``--fresh`` and ``--own``."""
    return "none" if fresh else "own" if own else "all"


class Plan(NamedTuple):
    """The trials that are missing, the data sets that they lack, and a line on any stale ones."""

    tasks: list[Task]
    downloads: list[str]
    stale: list[str]

    def seconds(self, jobs: int) -> float:
        """Estimate their time on this many CPU cores."""
        each = [task.seconds for task in self.tasks]
        return max([sum(each) / jobs, *each])


def load(study: Study, *, reuse: Reuse = "all") -> Results:
    """Return a study's finished trials, and train nothing. ``reuse="own"`` skips recorded ones."""
    return Lookup(recorded=reuse == "all").results(study)


def run(
    studies: Sequence[Study],
    *,
    reuse: Reuse = "all",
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
    reuse
        ``"all"`` uses recorded and cached trials. ``"own"`` uses only cached ones. ``"none"``
        trains everything again; if that is cut short, the next such run goes on from there.
    jobs
        Cores to use, each for one trial; by default all, as memory allows. Fewer long trials than
        cores share the idle ones, which can change their rounding.
    scheduler
        The address of a Dask scheduler, whose workers then take the place of local ones.
    time_limit
        Stop after this many seconds. The results may then be partial, and a later run resumes.
    record
        Write to the ``recorded`` folder beside each experiment. Under git, its code must be
        committed.
    yes
        Do not ask before work estimated at over an hour, or downloads of over 100 MB.
    store
        Takes the place of the user's store, for trials and for checkpoints.
    """
    jobs = None if jobs is None else checks.integer("jobs", jobs, least=1)
    limit = math.inf if time_limit is None else checks.positive("time_limit", time_limit)
    work = _Work(studies, reuse, record, store)
    if (missing := work.plan()).tasks:
        if packages := _absent_packages(missing.tasks):
            raise CplibError(f"These trials need more packages: pip install {' '.join(packages)}")
        work.check_ready(missing.tasks)
        threads = workers.threads_each(with_parents(studies), jobs)
        jobs = jobs or workers.default_jobs(missing.tasks)
        pool = (
            Cluster(scheduler)
            if scheduler
            else workers.Pool(min(jobs, len(missing.tasks)), threads)
        )
        with closing(pool):
            if (duration := min(missing.seconds(pool.size), limit)) > _LONG_SECONDS and not yes:
                hours = f"{duration / 3600:.1f} hours"
                confirm(f"{len(missing.tasks)} trials will take about {hours} on CPUs.")
            otherwise = "To do without what needs it, add --offline."
            datasets.fetch_all(missing.downloads, yes=yes, otherwise=otherwise)
            work.perform(missing, pool, time.monotonic() + limit)
    results = [work.results(study) for study in studies]
    if reuse == "none" and not any(found.n_missing for found in results):
        for task in with_parents(studies):
            work.marker(task).unlink(missing_ok=True)
    return results


def plan(studies: Sequence[Study], *, reuse: Reuse = "all", record: bool = False) -> Plan:
    """Say what :func:`run` would do, and do none of it."""
    return _Work(studies, reuse, record).plan()


def lacking(studies: Sequence[Study], *, reuse: Reuse = "all", offline: bool) -> str:
    """Name what stops the studies' missing trials from running here, if anything does."""
    if not (offline or _absent_packages(with_parents(studies))):
        return ""  # with no need to read a trial
    missing = plan(studies, reuse=reuse)
    packages = (f"the package {name}" for name in _absent_packages(missing.tasks))
    return ", ".join([*packages, *missing.downloads * offline])


def _absent_packages(tasks: Sequence[Task]) -> list[str]:
    required = {name for task in tasks for name in task.experiment.requires}
    return sorted(name for name in required if not find_spec(name))


def staleness(reasons: Sequence[str]) -> str:
    """Count stale trials by their reasons, as in "3 are stale, since the data changed"."""
    counts = Counter(reasons).items()
    return "; ".join(f"{n} {'is' if n == 1 else 'are'} stale, since {why}" for why, n in counts)


def with_parents(studies: Sequence[Study]) -> list[Task]:
    """List the studies' tasks and what those build on, once each.

    Parents go first. Then every condition gets its first trial before any gets a second, so a
    partial run is balanced. Within a round long trials go first, so that no core idles at the end.
    """
    asked = [task for study in studies for task in study.tasks]
    parents = {task.parent.key: task.parent for task in asked if task.parent}
    tasks = parents | {task.key: task for task in asked}
    return sorted(tasks.values(), key=lambda t: (t.key not in parents, t.seed, -t.seconds))


def _check_recordable(studies: Sequence[Study], reuse: Reuse) -> None:
    if reuse != "all" or any(s.scale != "reference" or s.seed or s.changes for s in studies):
        raise CplibError("Only missing trials of the unchanged reference scale can be recorded.")
    for experiment in {task.experiment for task in with_parents(studies)}:
        if (provenance.commit(experiment) or "").endswith("-modified"):
            raise CplibError(f"Recording needs the code of {experiment.name} to be committed.")


class _Running(NamedTuple):
    task: Task
    inputs: dict[str, str]
    stem: Path


class _Work:
    """One run's view of the stores, and its loop over the workers."""

    def __init__(
        self, studies: Sequence[Study], reuse: Reuse, record: bool, store: Store | None = None
    ) -> None:
        checks.one_of("reuse", reuse, get_args(Reuse))
        if record:
            _check_recordable(studies, reuse)
        self._lookup = Lookup(recorded=reuse == "all", cached=not record, user=store)
        self._studies, self._fresh, self._record = studies, reuse == "none", record
        self._scratch = self._lookup.user.folder / _SCRATCH
        self._commit = cache(provenance.commit)

    def plan(self) -> Plan:
        todo = [task for task in with_parents(self._studies) if not self.is_done(task)]
        needed = {name for task in todo for name in task.data if name in datasets.DOWNLOADS}
        reasons: dict[str, list[str]] = {}
        for task in todo:
            if why := self._lookup.find(task).stale:
                reasons.setdefault(task.experiment.name, []).append(why)
        stale = [f"Of the stored trials of {k}, {staleness(why)}." for k, why in reasons.items()]
        return Plan(todo, sorted(name for name in needed if not datasets.is_present(name)), stale)

    def check_ready(self, todo: list[Task]) -> None:
        """Refuse what would otherwise fail only after training."""
        self._lookup.user.check_writable(_SCRATCH)
        for experiment in {task.experiment for task in todo}:
            self._store(experiment).check_writable(experiment.name)
            self._commit(experiment)
        for name in {name for task in todo for name in task.data} - {*datasets.NAMES}:
            datasets.fingerprint(name)

    def _store(self, experiment: Experiment) -> Store:
        if not self._record:
            return self._lookup.user
        if not experiment.recorded or is_installed(experiment.recorded.folder):
            raise CplibError(f"To record {experiment.name}, put it in your book/experiments.")
        return experiment.recorded

    def marker(self, task: Task) -> Path:
        """The file that says a fresh run, not yet complete, has already redone this task."""
        return self._scratch / f"{task.key}.redone"

    def is_done(self, task: Task) -> bool:
        if self._fresh and not (
            self.marker(task).exists() and (not task.parent or self.is_done(task.parent))
        ):
            return False
        return self._lookup.find(task).trial is not None

    def results(self, study: Study) -> Results:
        if not self._fresh:
            return self._lookup.results(study)
        found = (self._lookup.find(task).trial for task in study.tasks if self.is_done(task))
        return Results(study, [trial for trial in found if trial])

    def perform(self, missing: Plan, pool: workers.Pool | Cluster, deadline: float) -> None:
        todo, waiting, done = missing.tasks, list(missing.tasks), 0.0
        running: dict[Future[Outcome], _Running] = {}
        bar = _progress_bar(sum(map(_weight, todo)))
        for line in () if bar.disable else missing.stale:
            bar.write(line, file=sys.stderr)
        try:
            while (waiting or running) and time.monotonic() < deadline:
                unfinished = {task.key for task in [*waiting, *(r.task for r in running.values())]}
                ready = [t for t in waiting if not (t.parent and t.parent.key in unfinished)]
                for task in ready[: pool.room - len(running)]:
                    waiting.remove(task)
                    inputs = self._lookup.made_from(task)
                    stem = self._scratch / f"{task.key}-{digest(inputs)}"
                    running[pool.submit(self._request(task), stem)] = _Running(task, inputs, stem)
                finished = wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done
                # Store the successes before raising another trial's error.
                for future in sorted(finished, key=lambda f: f.exception() is not None):
                    done += _weight(running[future].task)
                    self._finish(running.pop(future), future.result())
                partly = (checkpoints.progress(r.stem) * _weight(r.task) for r in running.values())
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

    def _request(self, task: Task) -> Request:
        data = {name: self._lookup.data_fingerprint(name)[0] for name in task.data}
        code = self._lookup.code(task.experiment)
        return Request(code, task.seed, task.protocol, self._parent_output(task), data)

    def _parent_output(self, task: Task) -> Output | None:
        if not task.parent or not (parent := self._lookup.find(task.parent).trial):
            return None
        if parent.failure:
            raise CplibError(
                f"{task.experiment.name} builds on {parent.experiment}, which failed: "
                + parent.failure
            )
        return parent.output

    def _finish(self, running: _Running, outcome: Outcome) -> None:
        task, experiment = running.task, running.task.experiment
        if self._record and outcome.files:
            raise CplibError(
                f"{experiment.name} reads {next(iter(outcome.files))}. To record it, declare that "
                "with define(data=...)."
            )
        about = outcome.about | {"commit": self._commit(experiment)}
        about |= {"code": self._lookup.code(experiment).parts}
        if task.data:
            original = all(self._lookup.data_fingerprint(name)[1] for name in task.data)
            about |= {"data": ", ".join(Path(n).name for n in task.data), "original_data": original}
        inputs = running.inputs | self._lookup.undeclared(task, outcome.files)
        asked = experiment.name, task.key, task.protocol, task.seed
        self._store(experiment).write(Trial(*asked, inputs, about, outcome.failure, outcome.output))
        if self._fresh:
            self.marker(task).touch()
        checkpoints.remove(running.stem)


def _weight(task: Task) -> float:
    """Return a task's share of the progress bar."""
    return task.seconds or 1


def _progress_bar(total: float) -> Any:
    """Return a bar over estimated seconds of work. In a log file it prints once a minute."""
    return tqdm(
        total=total,
        bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left",
        mininterval=0.5 if is_interactive(sys.stderr) else 60,
        miniters=0,
        smoothing=0,
    )
