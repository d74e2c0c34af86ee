"""The premise of section 4.1: a more categorical layer tolerates more noise."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cplib import checks
from cplib.experiments.common import PAPER, SubsetTraining, tested_claim
from cplib.results import Experiment, Job, NothingToMeasure, Output, Rule

DEPTHS = (1, 2, 3, 4)
_MEASURED = 2000  # test digits for the categoricality


@dataclass(frozen=True)
class Settings(SubsetTraining):
    """Four hidden layers of one width, so that no layer has more units to spare than another."""

    epochs: int = 20
    rate: float = 0.7

    def check(self) -> None:
        super().check()
        checks.rate("rate", self.rate)

    def seconds(self) -> float:
        return 10 + 1.2e-4 * self.n_train * self.epochs * self.width / 128


def trial(settings: Settings, job: Job) -> Output:
    """Find the accuracy that dropout in each layer alone costs, in two ways.

    ``when_tested`` adds the noise to a network that was trained without any. ``when_trained``
    trains with the noise, and tests without. Categoricality is that of the noise-free network.
    """
    from cplib import networks

    x, y, x_test, y_test = settings.subset(job.seed)
    quiet, *noisy = models = [
        networks.dropout_perceptron(
            (28, 28, 1),
            [settings.width] * len(DEPTHS),
            10,
            rates=[settings.rate * (depth == site) for depth in DEPTHS],
            seed=job.seed,
        )
        for site in (None, *DEPTHS)
    ]
    networks.train_together(models, x, y, **settings.options(), **job.training)
    clean = networks.accuracy(quiet, x_test, y_test)
    read = networks.Probe(quiet, "logits", noise=True)

    def tested(depth: int) -> float:
        for site in DEPTHS:
            quiet.get_layer(f"noise_{site}").set_rate(settings.rate * (depth == site))
        return float(np.mean(read(x_test)["logits"].argmax(axis=1) == y_test))

    rows = networks.layer_categoricality(quiet, x_test[:_MEASURED], y_test[:_MEASURED])
    rows = rows[["layer", "categoricality"]].assign(
        when_tested=[100 * (clean - tested(depth)) for depth in DEPTHS],
        when_trained=[100 * (clean - networks.accuracy(one, x_test, y_test)) for one in noisy],
    )
    return Output({"layers": rows})


def _correlation(column: str) -> Callable[[pd.DataFrame], float]:
    def statistic(rows: pd.DataFrame) -> float:
        if rows[column].nunique() == 1:
            raise NothingToMeasure("The noise costs every layer the same.")
        return float(rows.categoricality.corr(rows[column]))

    return statistic


EXPERIMENT = Experiment(
    name="dropout_tolerance",
    paper=PAPER,
    revision=1,
    trial=trial,
    scales={
        "smoke": {Settings("tiny", n_train=640, width=32, epochs=4): 1},
        "quick": {Settings("mlxtend", n_train=4000, epochs=15): 2},
        "reference": {Settings(): 10},
        "paper": {Settings(): 10},
    },
    claims=[
        tested_claim(
            f"tolerance-{when}",
            "4.1",
            f"More categorical layers lose less to noise when {when} with it (r over layers)",
            Rule(high=0),
            "layers",
            _correlation(f"when_{when}"),
        )
        for when in ("tested", "trained")
    ],
)
