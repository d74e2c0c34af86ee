"""Decide which stored trial, if any, answers a task, and why the others do not."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cplib import datasets, watching
from cplib.files import cache_folder
from cplib.results.code import code_of
from cplib.results.collection import Results
from cplib.results.experiment import Experiment, Study, Task
from cplib.results.store import Store, Trial, digest, fingerprints

IGNORE_RECORDED = "CPLIB_IGNORE_RECORDED"
_READ = "read "  # in `made_from`, before the path of a file that was not declared
_NAMED = 3  # changed definitions that a reason lists


class Answer(NamedTuple):
    """A task's trial, if one is stored and current. If not, ``stale`` may say why."""

    trial: Trial | None = None
    is_recorded: bool = False
    stale: str = ""


class Lookup:
    """Finds stored trials whose code, data and parent are still those of the task."""

    def __init__(
        self, *, recorded: bool = True, cached: bool = True, user: Store | None = None
    ) -> None:
        self.user = user or Store(cache_folder())
        self._recorded = recorded and not os.environ.get(IGNORE_RECORDED)
        self._cached = cached
        self._found: dict[tuple[Experiment, str], Trial] = {}  # recorded, so no run replaces them
        self.code = cache(code_of)
        self.data_fingerprint = cache(datasets.fingerprint)
        self._file_fingerprint = cache(watching.state)

    def find(self, task: Task) -> Answer:
        """Look among the recorded trials, and then among the user's."""
        recorded = task.experiment.recorded if self._recorded and task.may_be_recorded else None
        if recorded and (known := self._found.get((task.experiment, task.key))):
            return Answer(replace(known, protocol=task.protocol), is_recorded=True)
        stale = ""
        for store in filter(None, [recorded, self.user if self._cached else None]):
            stored = store.trials(task.experiment.name, task.key)
            for trial in sorted(stored, key=lambda one: one.provenance.get("date", "")):
                if not (stale := self._why_stale(trial, task, store is recorded)):
                    if store is recorded:
                        self._found[task.experiment, task.key] = trial
                    return Answer(replace(trial, protocol=task.protocol), store is recorded)
        return Answer(stale=stale)

    def results(self, study: Study) -> Results:
        """Collect whatever has finished."""
        answers = list(map(self.find, study.tasks))
        return Results(
            study,
            finished=[answer.trial for answer in answers if answer.trial],
            n_recorded=sum(answer.is_recorded for answer in answers),
            stale=[answer.stale for answer in answers if answer.stale],
        )

    def made_from(self, task: Task, *, data_sets: bool = True) -> dict[str, str]:
        """Fingerprint a task's inputs. Data that is not at hand cannot differ, and is left out."""
        inputs = {"code": self._versions(task)[0]}
        for number, name in enumerate(task.data):
            if datasets.is_present(name) and (data_sets or name not in datasets.NAMES):
                label = (name if number else "data") if name in datasets.NAMES else f"file {number}"
                inputs[label] = self.data_fingerprint(name)[0]
        if task.parent and (parent := self.find(task.parent).trial):
            inputs["parent"], inputs["parent's tables"] = fingerprints(parent.output)
        return inputs

    def undeclared(self, task: Task, files: dict[str, str]) -> dict[str, str]:
        """Put the files that a trial was seen to read in the form of ``made_from``."""
        found = {_READ + path: hashed for path, hashed in files.items()}
        # A copy of the code elsewhere may find other files beside it.
        return (
            found | {"folder": _folder(task)}
            if any(Path(p).is_absolute() for p in files)
            else found
        )

    def _versions(self, task: Task) -> list[str]:
        """List the fingerprints of the code that computes what the task's does, oldest first."""
        current, known = self.code(task.experiment).fingerprint, task.experiment.equivalent["code"]
        return list(known) if current in known else [current]

    def _why_stale(self, trial: Trial, task: Task, is_recorded: bool) -> str:
        stored = trial.made_from
        if stored["code"] not in self._versions(task):
            return f"the code changed{self._edits(trial, task)}"
        # Recorded trials stand for the data sets they were made on, whatever copy is at hand.
        now = self.made_from(task, data_sets=not is_recorded) | {"folder": _folder(task)}
        differing = [
            name for name in now if name != "code" and stored.get(name, now[name]) != now[name]
        ]
        if task.parent and ("parent" not in now or any("parent" in name for name in differing)):
            return f"{task.parent.experiment.name}, which they build on, changed"
        if differing:
            return (
                "they read files beside other code"
                if differing == ["folder"]
                else "the data changed"
            )
        for path in (name.removeprefix(_READ) for name in stored if name.startswith(_READ)):
            if self._file_fingerprint(path) not in ("", stored[_READ + path]):
                return f"{path} changed"
        return ""

    def _edits(self, trial: Trial, task: Task) -> str:
        """Name the definitions that differ, as far as the stored trial lets them be known."""
        code = self.code(task.experiment)
        then, now = trial.provenance.get("code", code.own), code.parts
        changed = [name for name in now if then.get(name) != now[name]]
        names = [name.removeprefix("cplib.experiments.") for name in changed[:_NAMED]]
        return f" in {', '.join(names)}{' and more' * (len(changed) > _NAMED)}" if names else ""


def _folder(task: Task) -> str:
    return digest(str(task.experiment.file.parent if task.experiment.file else Path.cwd()))
