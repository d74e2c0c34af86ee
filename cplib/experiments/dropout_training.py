"""Two predictions of section 4.1: when in training dropout helps, and with how much data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cplib import checks
from cplib.datasets import Digits
from cplib.experiments.common import PAPER, SubsetTraining, tested_claim
from cplib.results import Claim, Experiment, Job, NothingToMeasure, Output, Rule

# The rate at the start and at the end, as shares of the highest.
SCHEDULES = {
    "none": (0, 0),
    "falling": (1, 0),
    "constant, half": (0.5, 0.5),
    "constant, full": (1, 1),
    "rising": (0, 1),
}
SIZES = (100, 500, 1000, 5000, 10_000, 50_000)  # those of Srivastava et al. (2014, Fig. 10)


@dataclass(frozen=True)
class Settings(SubsetTraining):
    """Networks with two hidden layers, each with dropout of up to ``rate``."""

    epochs: int = 30
    rate: float = 0.5

    def check(self) -> None:
        super().check()
        checks.rate("rate", self.rate)

    def images_an_epoch(self) -> int:
        """Count over all of a trial's networks."""
        return len(SCHEDULES) * self.n_train

    def seconds(self) -> float:
        return 8 + 1.5e-5 * self.images_an_epoch() * self.epochs * self.width / 128


@dataclass(frozen=True)
class SizeSettings(Settings):
    """``n_train`` is the largest set. One under ``least_epoch`` is repeated to fill an epoch."""

    epochs: int = 20
    n_train: int = 50_000
    least_epoch: int = 5000

    def sizes(self) -> list[int]:
        """List the sizes of the training sets."""
        return [size for size in SIZES if size < self.n_train] + [self.n_train]

    def images_an_epoch(self) -> int:
        return 2 * sum(max(size, self.least_epoch) for size in self.sizes())


def _compare(settings: Settings, digits: Digits, names: list[str], seed: int) -> pd.DataFrame:
    """Train one network on each schedule, from the same start and on the same batches."""
    from cplib import networks

    steps = settings.epochs * -(-len(digits.y_train) // settings.batch_size)
    models = []
    for name in names:
        widths = [settings.width] * 2
        model = networks.dropout_perceptron((28, 28, 1), widths, 10, rates=[0, 0], seed=seed)
        for layer in ("noise_1", "noise_2"):
            model.get_layer(layer).set_rate(*np.multiply(SCHEDULES[name], settings.rate), steps)
        models.append(model)
    networks.train_together(models, digits.x_train, digits.y_train, seed=seed, **settings.options())
    accuracy = [networks.accuracy(model, digits.x_test, digits.y_test) for model in models]
    return pd.DataFrame({"schedule": names, "accuracy": accuracy})


def schedule_trial(settings: Settings, job: Job) -> Output:
    """Compare every schedule on one training set."""
    return Output(
        {"runs": _compare(settings, settings.subset(job.seed), list(SCHEDULES), job.seed)}
    )


def size_trial(settings: SizeSettings, job: Job) -> Output:
    """Compare constant dropout with none, on nested training sets."""
    x, y, x_test, y_test = settings.subset(job.seed)
    parts = []
    for n in settings.sizes():
        rows = np.arange(max(n, settings.least_epoch)) % n
        digits = Digits(x[rows], y[rows], x_test, y_test)
        runs = _compare(settings, digits, ["none", "constant, full"], job.seed)
        parts.append(runs.assign(n_digits=n))
    return Output({"runs": pd.concat(parts)})


def gain(rows: pd.DataFrame, schedule: str = "constant, full", over: str = "none") -> float:
    """Return one schedule's lead in accuracy over another, in percentage points."""
    accuracy = rows.groupby("schedule").accuracy.mean()
    return float(100 * (accuracy[schedule] - accuracy[over]))


def _gain_with(*sizes: int) -> Callable[[pd.DataFrame], float]:
    def statistic(rows: pd.DataFrame) -> float:
        if not set(sizes) <= set(rows.n_digits):
            raise NothingToMeasure(f"No network was trained on {sizes} digits.")
        return gain(rows[rows.n_digits.isin(sizes)])

    return statistic


def _schedule_claim(other: str, text: str) -> Claim:
    return tested_claim(
        f"schedule-{other.replace(', ', '-')}",
        "4.1",
        f"A rising rate beats {text} (points of accuracy)",
        Rule(low=0),
        "runs",
        lambda rows: gain(rows, "rising", other),
    )


_SMOKE: dict[str, Any] = {"digits": "tiny", "n_train": 128, "width": 16, "epochs": 2}

SCHEDULE = Experiment(
    name="dropout_schedule",
    paper=PAPER,
    revision=1,
    trial=schedule_trial,
    scales={
        "smoke": {Settings(**_SMOKE): 1},
        "quick": {Settings("mlxtend", n_train=4000, epochs=20): 2},
        "reference": {Settings(): 10},
        "paper": {Settings(): 10},
    },
    claims=[
        _schedule_claim("falling", "a falling one"),
        _schedule_claim("constant, half", "a constant one of the same mean"),
        _schedule_claim("constant, full", "a constant one of the same final value"),
    ],
)

SIZE = Experiment(
    name="dropout_size",
    paper=PAPER,
    revision=1,
    trial=size_trial,
    scales={
        "smoke": {SizeSettings(**_SMOKE, least_epoch=128): 1},
        "quick": {SizeSettings("mlxtend", n_train=1000, epochs=10): 2},
        "reference": {SizeSettings(): 10},
        "paper": {SizeSettings(): 10},
    },
    claims=[
        tested_claim(
            "size-small",
            "4.1",
            "With only 100 digits, dropout does harm (points of accuracy gained)",
            Rule(high=0),
            "runs",
            _gain_with(100),
        ),
        tested_claim(
            "size-middle",
            "4.1",
            "With 1,000 to 5,000 digits, dropout helps (points gained)",
            Rule(low=0),
            "runs",
            _gain_with(1000, 5000),
        ),
        tested_claim(
            "size-large",
            "4.1",
            "With 50,000 it helps less than that (change in the points gained)",
            Rule(high=0),
            "runs",
            lambda rows: _gain_with(50_000)(rows) - _gain_with(1000, 5000)(rows),
        ),
    ],
)
