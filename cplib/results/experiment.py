"""What an experiment is, and the trials that a scale asks of it."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_type_hints

from cplib import checks
from cplib.errors import CplibError, check_known
from cplib.results.store import Output, digest

if TYPE_CHECKING:
    from cplib.results.claims import Claim

SCALES = ("smoke", "quick", "reference", "paper")
MAX_TRIALS = 1000


@dataclass(frozen=True)
class Protocol:
    """Every setting that decides a trial's result, apart from its seed.

    Subclasses add fields that are numbers, strings or booleans, and check them in ``check``.
    An integer must be at least 1, unless its field's metadata gives another ``least``.
    """

    def __post_init__(self) -> None:
        # Equal settings must give equal keys, so 1 and 1.0 and np.int64(1) take the field's type.
        types = get_type_hints(type(self))
        for field in dataclasses.fields(self):
            value, kind = getattr(self, field.name), types[field.name]
            if kind is int:
                value = checks.integer(field.name, value, least=field.metadata.get("least", 1))
            elif kind is float:
                value = checks.number(field.name, value)
            elif not isinstance(value, wanted := bool if kind is bool else str):
                raise TypeError(f"{field.name} must be a {wanted.__name__}; got {value!r}.")
            object.__setattr__(self, field.name, value)
        self.check()

    def check(self) -> None:
        """Raise ValueError for settings that cannot work."""

    def seconds(self) -> float:
        """Estimate a trial's time on one CPU core."""
        raise NotImplementedError

    def datasets(self) -> tuple[str, ...]:
        """Name the data sets and pretrained weights that a trial reads."""
        return ()


@dataclass(frozen=True)
class Job:
    """What a running trial is given beside its protocol."""

    seed: int
    parent: Output = dataclasses.field(default_factory=Output)
    checkpoint: Path | None = None
    progress: Callable[[float], None] | None = None

    @property
    def training(self) -> dict[str, Any]:
        """The trainer's arguments that make a trial seeded, resumable and watchable."""
        return {"seed": self.seed, "checkpoint": self.checkpoint, "progress": self.progress}


@dataclass(frozen=True, eq=False)
class Experiment:
    """An experiment: its trial, what each scale asks for, and its claims.

    ``scales`` maps each scale to its conditions, and each condition to a number of trials. Raise
    ``revision`` whenever the trial comes to compute something else. With ``builds_on``, every
    trial gets the output of that experiment's first trial at the same scale. If the shipped trials
    are ``recorded_on_copies`` of the data, they are never pooled with a user's further trials.
    """

    name: str
    paper: str
    revision: int
    trial: Callable[[Any, Job], Output]
    scales: Mapping[str, Mapping[Any, int]]
    claims: "Sequence[Claim]"
    builds_on: "Experiment | None" = None
    recorded_on_copies: bool = False

    @property
    def settings(self) -> list[str]:
        """The names that :meth:`study` can change."""
        return ["trials", *vars(next(iter(self.scales["paper"])))]

    def study(self, scale: str = "reference", *, seed: int = 0, **changes: Any) -> "Study":
        """List the trials of a scale, with some settings changed. A change of None is no change.

        ``trials`` sets the number of trials in each condition. Trial ``i`` has the seed
        ``1000 * seed + i``, so that two seeds share no network.
        """
        check_known("scale", [scale], SCALES)
        check_known("setting", changes, self.settings)
        changes = {name: value for name, value in changes.items() if value is not None}
        fields = {name: value for name, value in changes.items() if name != "trials"}
        try:
            first_seed = MAX_TRIALS * checks.integer("seed", seed, least=0)
            counts = {
                dataclasses.replace(protocol, **fields): checks.integer(
                    "trials", changes.get("trials", count), least=1, most=MAX_TRIALS
                )
                for protocol, count in self.scales[scale].items()
            }
        except (TypeError, ValueError) as error:
            raise CplibError(f"{self.name}: {error}") from error
        parent = self.builds_on.study(scale).tasks[0] if self.builds_on else None
        more = max(counts.values()) > max(self.scales[scale].values())
        shipped = scale == "reference" and not (self.recorded_on_copies and more)
        tasks = [
            Task(self, protocol, first_seed + index, shipped, parent)
            for index in range(max(counts.values()))
            for protocol, count in counts.items()
            if index < count
        ]
        return Study(self, scale, seed, changes, tasks)


@dataclass(frozen=True)
class Task:
    """A trial that has been asked for. Only the reference scale ``may_be_recorded``."""

    experiment: Experiment
    protocol: Protocol
    seed: int
    may_be_recorded: bool
    parent: "Task | None"

    @cached_property
    def key(self) -> str:
        """A hash of the request. The scale's name and the number of trials are no part of it."""
        experiment, parent = self.experiment, self.parent and self.parent.key
        return digest(
            [experiment.name, experiment.revision, vars(self.protocol), self.seed, parent]
        )


@dataclass(frozen=True)
class Study:
    """An experiment at one scale, with the user's changes, and the trials that this takes."""

    experiment: Experiment
    scale: str
    seed: int
    changes: dict[str, Any]
    tasks: list[Task]
