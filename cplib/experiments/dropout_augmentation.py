"""Dropout as data augmentation (section 4.1): train on virtual inputs, with no dropout."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from cplib import checks
from cplib.experiments.common import PAPER, SubsetTraining, tested_claim
from cplib.results import Claim, Experiment, Job, Output, Rule
from cplib.seeds import stream

METHODS = ("plain", "dropout", "virtual inputs", "input noise")


@dataclass(frozen=True)
class Settings(SubsetTraining):
    """Digits are reduced to ``dimensions`` principal components, where inversion is quick.

    The network has one hidden layer, as in Figs. 1 and 2, since a deeper layer leaves the stimulus
    poorly determined. By every method, a digit is presented as ``copies`` inputs in an epoch.
    """

    n_train: int = 300
    epochs: int = 20
    rate: float = 0.5
    dimensions: int = 16
    copies: int = 30

    def check(self) -> None:
        super().check()
        checks.rate("rate", self.rate)
        checks.integer("dimensions", self.dimensions, least=1, most=16)

    def seconds(self) -> float:
        return 10 + self.n_train * self.copies * (2e-3 + 1e-5 * self.epochs) * self.width / 128


def trial(settings: Settings, job: Job) -> Output:
    """Train with dropout, turn that network's noise into inputs, and train a new one on those."""
    from sklearn.decomposition import PCA

    from cplib import networks

    images, labels, test_images, y_test = settings.subset(job.seed)
    pca = PCA(settings.dimensions, svd_solver="full").fit(images.reshape(len(images), -1))
    spread = np.sqrt(pca.explained_variance_.mean())
    x, x_test = (pca.transform(a.reshape(len(a), -1)) / spread for a in (images, test_images))
    repeated, y = (np.repeat(a, settings.copies, axis=0) for a in (x, labels))

    shape = [settings.dimensions], [settings.width], 10
    new = partial(networks.dropout_perceptron, *shape, seed=job.seed)
    plain, teacher, pupil, control = (new(rates=[r]) for r in (0, settings.rate, 0, 0))
    options = {"seed": job.seed, **settings.options()}
    networks.train_together([plain, teacher], repeated, y, **options)
    reach = np.sqrt(settings.dimensions)  # the length of a typical input
    virtual = networks.virtual_inputs(teacher, x, "noise_1", n_samples=settings.copies, reach=reach)
    virtual = virtual.reshape(repeated.shape)
    networks.train(pupil, virtual, y, **options)
    shift = np.sqrt(np.square(virtual - repeated).mean())
    networks.train(control, stream(job.seed, "input noise").normal(repeated, shift), y, **options)
    accuracy = [networks.accuracy(m, x_test, y_test) for m in (plain, teacher, pupil, control)]
    return Output({"runs": pd.DataFrame({"method": METHODS, "accuracy": accuracy, "shift": shift})})


def _claim(other: str, text: str, rule: Rule) -> Claim:
    def lead(rows: pd.DataFrame) -> float:
        accuracy = rows.set_index("method").accuracy
        return float(100 * (accuracy["virtual inputs"] - accuracy[other]))

    text = f"Training on virtual inputs {text} (points of accuracy)"
    return tested_claim(f"augmentation-{other.replace(' ', '-')}", "4.1", text, rule, "runs", lead)


EXPERIMENT = Experiment(
    name="dropout_augmentation",
    paper=PAPER,
    revision=1,
    trial=trial,
    scales={
        "smoke": {Settings("tiny", n_train=50, width=16, epochs=3, dimensions=3, copies=5): 1},
        "quick": {Settings("mlxtend", copies=15): 2},
        "reference": {Settings(): 10},
        "paper": {Settings(): 10},
    },
    claims=[
        _claim("plain", "beats training on the digits alone", Rule(low=0)),
        # With 300 digits, another draw of them moves the accuracy by about a point.
        _claim("dropout", "does as well as dropout itself", Rule.within(1, of=0)),
        _claim("input noise", "beats round input noise of the same size", Rule(low=0)),
    ],
)
