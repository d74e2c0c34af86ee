"""The proposal of section 5: does categoricality say where to cut a network for a new task?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cplib import checks
from cplib.datasets import load_digits
from cplib.experiments.common import PAPER, DigitTraining, tested_claim
from cplib.measures import categoricality
from cplib.results import Experiment, Job, Output, Rule
from cplib.seeds import stream

TASKS = ("old", "new")
_DRAWS = 5


@dataclass(frozen=True)
class Settings(DigitTraining):
    """The network of Fig. 6b learns five digits from ``n_train`` images of them.

    Each task is then measured on ``n_test`` of its test images. A probe sees ``shots`` of each
    digit among those, and is scored on the rest.
    """

    epochs: int = 5
    batch_size: int = 32
    n_train: int = 3000
    n_test: int = 500
    shots: int = 10

    def check(self) -> None:
        super().check()
        checks.integer("n_test", self.n_test, least=20, most=5 * self.n_examples)
        checks.integer("shots", self.shots, least=2, most=self.n_test // 10)

    def seconds(self) -> float:
        return 8 + 8e-4 * self.n_train * self.epochs + self.n_test / 60


def probe_accuracy(
    activity: NDArray[Any], labels: NDArray[Any], shots: int, seed: int = 0
) -> float:
    """Fit a linear classifier to a few items of each category, and score it on the others.

    It is a ridge regression on rows of unit length, whose penalty is chosen by leaving one out.
    The result is the mean over five draws of the items.
    """
    from sklearn.linear_model import RidgeClassifierCV
    from sklearn.preprocessing import normalize

    rows, random = normalize(activity.reshape(len(activity), -1)), stream(seed, "shots")
    found = []
    for _ in range(_DRAWS):
        seen = np.zeros(len(labels), bool)
        for label in np.unique(labels):
            seen[random.choice(np.flatnonzero(labels == label), shots, replace=False)] = True
        probe = RidgeClassifierCV(np.logspace(-3, 1, 5)).fit(rows[seen], labels[seen])
        found.append(np.mean((probe.predict(rows) == labels)[~seen]))
    return float(np.mean(found))


def trial(settings: Settings, job: Job) -> Output:
    """Train on five digits chosen by the seed, and measure each layer on those and on the rest."""
    from cplib import networks

    x, y, x_test, y_test = load_digits(settings.digits)
    digits = dict(zip(TASKS, stream(job.seed, "digits").permutation(10).reshape(2, 5), strict=True))
    known = np.flatnonzero(np.isin(y, digits["old"]))[: settings.n_train]
    model = networks.digit_convnet(seed=job.seed)
    networks.train(model, x[known], y[known], **settings.options(), **job.training)
    columns: dict[str, dict[str, float]] = {}
    for task in TASKS:
        chosen = np.concatenate(
            [np.flatnonzero(y_test == d)[: settings.n_test // 5] for d in digits[task]]
        )
        images, labels = x_test[chosen], y_test[chosen]
        for layer, activity in [("pixels", images), *networks.each_layer(model, images)]:
            columns.setdefault(layer, {}).update(
                {
                    f"categoricality_{task}": categoricality(activity, labels).value,
                    f"probe_{task}": probe_accuracy(activity, labels, settings.shots, job.seed),
                }
            )
    return Output({"layers": pd.DataFrame(columns).T.rename_axis("layer").reset_index()})


def regret(rows: pd.DataFrame, layer: int) -> float:
    """Return the points of accuracy on the new task that this layer loses to the best one."""
    return float(100 * (rows.probe_new.max() - rows.probe_new.iloc[layer]))


def before_largest_rise(rows: pd.DataFrame) -> int:
    """Find the last layer before the old task's categoricality makes its largest step up."""
    return int(np.diff(rows.categoricality_old).argmax())


# A point of accuracy is about the error of a probe's score, and less than anyone would retrain for.
_GOOD_CUT = Rule(high=1)

EXPERIMENT = Experiment(
    name="transfer",
    paper=PAPER,
    revision=1,
    trial=trial,
    scales={
        "smoke": {Settings("tiny", epochs=1, n_train=128, n_test=40, shots=3): 1},
        "quick": {Settings("mlxtend", n_train=2000): 4},
        "reference": {Settings(): 10},
        "paper": {Settings(): 10},
    },
    claims=[
        tested_claim(
            "transfer-generic",
            "5",
            "Layers more categorical for the old task serve a new one worse (r over layers)",
            Rule(high=0),
            "layers",
            lambda rows: rows.categoricality_old.iloc[1:].corr(rows.probe_new.iloc[1:]),
        ),
        tested_claim(
            "transfer-cut-old",
            "5",
            "A good cut is just before the old task's categoricality rises most (points lost)",
            _GOOD_CUT,
            "layers",
            lambda rows: regret(rows, before_largest_rise(rows)),
        ),
        tested_claim(
            "transfer-cut-new",
            "5",
            "A good cut is where the new task's categoricality is highest (points lost)",
            _GOOD_CUT,
            "layers",
            lambda rows: regret(rows, int(rows.categoricality_new.argmax())),
        ),
    ],
)
