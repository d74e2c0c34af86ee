"""Decide which stored trial, if any, answers a task."""

import os
from functools import cache

from cplib import datasets
from cplib.files import cache_folder
from cplib.results import provenance
from cplib.results.collection import Results
from cplib.results.experiment import Study, Task
from cplib.results.store import RECORDED, Store, Trial

IGNORE_RECORDED = "CPLIB_IGNORE_RECORDED"


class Lookup:
    """Finds trials: shipped ones by key, and the user's only while their inputs are unchanged."""

    def __init__(
        self, *, recorded: bool = True, cached: bool = True, user: Store | None = None
    ) -> None:
        self.user = user or Store(cache_folder())
        self._recorded = recorded and not os.environ.get(IGNORE_RECORDED)
        self._cached = cached
        self._code = cache(provenance.code_fingerprint)
        self.data_fingerprint = cache(datasets.fingerprint)

    def shipped(self, task: Task) -> Trial | None:
        """Return the recorded trial for a task."""
        if not (self._recorded and task.may_be_recorded):
            return None
        return next(RECORDED.trials(task.experiment.name, task.key), None)

    def find(self, task: Task) -> Trial | None:
        """Return the trial that answers a task, or None if it must be run."""
        if (trial := self.shipped(task)) or not self._cached:
            return trial
        stored = list(self.user.trials(task.experiment.name, task.key))
        if not stored or (task.parent and not self.find(task.parent)):
            return None
        wanted = self.made_from(task).items()
        return next((trial for trial in stored if wanted <= trial.made_from.items()), None)

    def made_from(self, task: Task) -> dict[str, str]:
        """Fingerprint a task's inputs. Data that is not at hand cannot differ, and is left out."""
        inputs = {"code": self._code(task.experiment)}
        for number, name in enumerate(task.protocol.datasets()):
            if datasets.is_present(name):
                inputs[name if number else "data"] = self.data_fingerprint(name)[0]
        if task.parent and (parent := self.find(task.parent)):
            inputs["parent"] = parent.output.fingerprint()
        return inputs

    def results(self, study: Study) -> Results:
        """Collect whatever has finished."""
        shipped = [self.shipped(task) for task in study.tasks]
        found = [trial or self.find(task) for trial, task in zip(shipped, study.tasks, strict=True)]
        return Results(study, [trial for trial in found if trial], sum(map(bool, shipped)))
