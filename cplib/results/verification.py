"""Retrain a recorded trial, and see whether it comes out as its record did."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_numeric_dtype

from cplib.errors import CplibError
from cplib.results import runner
from cplib.results.experiment import Experiment, Study
from cplib.results.lookup import Lookup
from cplib.results.store import Store, Trial

_FEWEST_SEEDS = 3
_SHORT_SECONDS = 600
# A rerun may be as unlike its record as a new seed, and a new seed may pass all that were seen.
_ALLOWED_GAPS = 2
_ROUNDING = 1e-5  # of a column's mean size: about a hundred times that of one float32


class Agreement(NamedTuple):
    """The ``column`` where a rerun is furthest from its record, as a ``share`` of its limit."""

    experiment: str
    column: str
    share: float

    @property
    def agrees(self) -> bool:
        """Whether every column is within its limit."""
        return self.share <= 1


def is_quick_to_verify(experiment: Experiment) -> bool:
    """Tell whether an experiment has enough recorded seeds, the first under 10 minutes on a CPU."""
    if len(seeds := _recorded_seeds(experiment)) < _FEWEST_SEEDS:
        return False
    made = seeds[0].provenance
    return bool(made["device"].startswith("cpu") and made["cpu_seconds"] < _SHORT_SECONDS)


def rerun_of(experiment: Experiment) -> Study:
    """Ask for the first reference trial, trained anew, on the shipped parent if it has one."""
    if (n := len(_recorded_seeds(experiment))) < _FEWEST_SEEDS:
        raise CplibError(
            f"{experiment.name} has {n} of the {_FEWEST_SEEDS} recorded seeds needed to know "
            f"their spread. Judge it by its claims: `cplib claims {experiment.name} --own`."
        )
    study = experiment.study()
    return replace(study, tasks=[replace(study.tasks[0], may_be_recorded=False)])


def verify(
    experiments: Sequence[Experiment], *, jobs: int | None = None, yes: bool = False
) -> list[Agreement]:
    """Retrain each experiment's first recorded trial, and compare the two. Nothing is kept."""
    studies = [rerun_of(experiment) for experiment in experiments]
    # A store of its own: the user's trials and checkpoints may be another device's or backend's.
    with TemporaryDirectory() as folder:
        reruns = runner.run(studies, jobs=jobs, yes=yes, store=Store(Path(folder)))
    return [
        compare(found.finished[0], _recorded_seeds(experiment))
        for experiment, found in zip(experiments, reruns, strict=True)
    ]


def compare(rerun: Trial, seeds: Sequence[Trial]) -> Agreement:
    """Compare a rerun with its record, the first of ``seeds``, in each column and each array.

    The gap between two trials is the mean absolute difference of their rows. A column's limit is
    twice the widest gap between two of the ``seeds``, plus rounding.
    """
    ours, recorded = _columns(rerun), [_columns(trial) for trial in seeds]
    shares = {}
    for name, record in recorded[0].items():
        widest = max(_gap(a[name], b[name]) for a, b in combinations(recorded, 2))
        size = np.abs(_numbers(record)).mean() if is_numeric_dtype(record) and len(record) else 0
        limit = float(_ALLOWED_GAPS * widest + _ROUNDING * size)
        gap = _gap(record, ours[name]) if name in ours else math.inf
        shares[name] = gap and (gap / limit if limit and gap < math.inf else math.inf)
    worst = max(shares, key=shares.__getitem__)
    return Agreement(rerun.experiment, worst, shares[worst])


def _recorded_seeds(experiment: Experiment) -> list[Trial]:
    """Return the shipped trials of the first condition that did not fail."""
    tasks, lookup = experiment.study().tasks, Lookup(cached=False)
    found = (lookup.find(task).trial for task in tasks if task.protocol == tasks[0].protocol)
    return [trial for trial in found if trial and not trial.failure]


def _columns(trial: Trial) -> dict[str, pd.Series]:
    tables = trial.output.tables.items()
    columns = {f"{name}.{column}": table[column] for name, table in tables for column in table}
    return columns | {name: pd.Series(one.ravel()) for name, one in trial.output.arrays.items()}


def _gap(one: pd.Series, other: pd.Series) -> float:
    """Return the mean absolute difference; for text, the share of rows that differ."""
    if len(one) != len(other):
        return math.inf
    apart = np.abs(_numbers(one) - _numbers(other)) if is_numeric_dtype(one) else one != other
    return float(apart.sum() / max(len(one), 1))


def _numbers(column: pd.Series) -> NDArray[np.float64]:
    """What is missing or infinite counts as 0."""
    return np.asarray(np.nan_to_num(column.to_numpy(float), posinf=0, neginf=0))
