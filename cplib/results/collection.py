"""The finished trials of a study, read as tables."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from cplib.errors import CplibError, check_known
from cplib.measures import Estimate, mean_interval
from cplib.results.experiment import Study
from cplib.results.store import Trial


class NothingToMeasure(CplibError):
    """The results hold no rows for what was asked. A claim that needs them is inconclusive."""


@dataclass(frozen=True)
class Results:
    """A study's finished trials, failed ones included, and how many were shipped with cplib."""

    study: Study
    finished: list[Trial]
    n_recorded: int = 0

    @property
    def n_missing(self) -> int:
        """The number of trials that have not run yet."""
        return len(self.study.tasks) - len(self.finished)

    @property
    def failed(self) -> list[Trial]:
        """The trials that diverged."""
        return [trial for trial in self.finished if trial.failure]

    def trials(self, **where: Any) -> list[Trial]:
        """Return the successful trials whose protocols have the given settings."""
        check_known("setting", where, vars(self.study.tasks[0].protocol))
        found = [
            trial
            for trial in self.finished
            if not trial.failure and where.items() <= trial.protocol.items()
        ]
        if not found:
            condition = f" with {where}" if where else ""
            raise NothingToMeasure(
                f"No trial of {self.study.experiment.name}{condition} succeeded."
            )
        return found

    def by_seed(self, *conditions: dict[str, Any]) -> list[list[Trial]]:
        """Return a trial of each condition, for every seed that has them all."""
        found = [{trial.seed: trial for trial in self.trials(**where)} for where in conditions]
        if not (seeds := sorted(set.intersection(*map(set, found)))):
            raise NothingToMeasure("The conditions have no seed in common.")
        return [[trials[seed] for trials in found] for seed in seeds]

    def table(self, name: str, **where: Any) -> pd.DataFrame:
        """Stack one table of every trial, with columns added for its seed and its protocol.

        ``where`` keeps the rows that have the given value in each named column.
        """
        trials = self.trials()
        check_known("table", [name], trials[0].output.tables)
        parts = [
            table.assign(
                seed=trial.seed, **{k: v for k, v in trial.protocol.items() if k not in table}
            )
            for trial in trials
            if len(table := trial.output.tables[name])
        ]
        rows = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=list(where))
        check_known("column", where, rows.columns)
        for column, value in where.items():
            rows = rows[rows[column] == value]
        if rows.empty:
            raise NothingToMeasure(
                f"Table {name!r} has no rows{f' with {where}' if where else ''}."
            )
        return rows.reset_index(drop=True)

    def over_networks(
        self, name: str, statistic: Callable[[pd.DataFrame], Any], **where: Any
    ) -> Estimate:
        """Compute a statistic on each network's rows, and return its mean with a t interval."""
        networks = self.table(name, **where).groupby("seed")
        return mean_interval([statistic(rows) for _, rows in networks], "networks")
