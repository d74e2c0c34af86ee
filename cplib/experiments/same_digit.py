"""A control for Fig. 5: continua that join two images of the same digit."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from cplib import checks
from cplib.experiments import digit_autoencoder
from cplib.experiments.common import PAPER, SubsetTraining, tested_claim
from cplib.experiments.digit_depth import contrast
from cplib.experiments.morphing import FRAMES, LAYERS, MARGIN, Morpher
from cplib.measures import align, boundary_frame, clean_continua, neural_distance
from cplib.results import Experiment, Job, Output, Rule
from cplib.seeds import stream

ACROSS, WITHIN = "two digits", "one digit"


@dataclass(frozen=True)
class Settings(SubsetTraining):
    """Fig. 5's network with less training, and ``per_pair`` candidates for each pair of digits."""

    epochs: int = 15
    n_train: int = 10_000
    width: int = 256
    per_pair: int = 4
    threshold: float = 0.95

    def check(self) -> None:
        super().check()
        checks.rate("threshold", self.threshold)
        checks.integer("per_pair", self.per_pair, least=1, most=self.n_examples)

    def seconds(self) -> float:
        return 6 + 3e-5 * self.n_train * self.epochs + 0.5 * self.per_pair


def trial(settings: Settings, job: Job) -> Output:
    """Give each clean continuum a twin, which starts from the same image and keeps its digit.

    The twin has no boundary, so it is aligned on the same frame.
    """
    from cplib import networks

    x, y, _, _ = settings.subset(job.seed)
    model = networks.perceptron((28, 28, 1), [settings.width] * 3, 10, dropout=0.2, seed=job.seed)
    networks.train(model, x, y, **settings.options(), **job.training)
    morpher, random = Morpher(job.parent), stream(job.seed, "continua")

    pairs = np.repeat(list(combinations(range(10), 2)), settings.per_pair, axis=0)
    left, right = random.permuted(pairs, axis=1).T
    first, second = random.integers(settings.n_examples, size=(2, len(pairs)))
    twin = (first + random.integers(1, settings.n_examples, len(pairs))) % settings.n_examples
    start = morpher.codes[left, first]
    across = morpher.continua(start, morpher.codes[right, second], FRAMES)
    p = networks.posteriors(model, across).reshape(len(pairs), FRAMES, 10)
    p_left, p_right = (p[np.arange(len(pairs)), :, digit] for digit in (left, right))
    kept = clean_continua(p_left, p_right, threshold=settings.threshold, margin=MARGIN)
    if not kept.any():
        return Output({"curves": pd.DataFrame()})
    within = morpher.continua(start[kept], morpher.codes[left, twin][kept], FRAMES)
    read, boundaries, parts = networks.Probe(model, LAYERS), boundary_frame(p_left[kept]), []
    for kind, images in ((ACROSS, across[np.repeat(kept, FRAMES)]), (WITHIN, within)):
        for name, signal in {"pixels": images, **read(images)}.items():
            steps = np.array([neural_distance(one) for one in np.split(signal, len(boundaries))])
            mean = align(steps, boundaries, before=MARGIN, after=MARGIN - 1).mean(axis=0)
            offset = np.arange(2 * MARGIN) - MARGIN + 0.5
            parts.append(
                pd.DataFrame({"kind": kind, "curve": name, "offset": offset, "distance": mean})
            )
    return Output({"curves": pd.concat(parts).assign(n_continua=kept.sum())})


EXPERIMENT = Experiment(
    name="same_digit",
    paper=PAPER,
    revision=1,
    trial=trial,
    scales={
        "smoke": {Settings("tiny", 10, n_train=640, width=64, per_pair=1, threshold=0.3): 1},
        "quick": {Settings("mlxtend", n_train=4000): 2},
        "reference": {Settings(): 10},
        "paper": {Settings(): 10},
    },
    claims=[
        tested_claim(
            "control-same-digit",
            "Control",
            "Layer 3 has no peak on continua within one digit (peak / edge of the window)",
            Rule(high=1.9),  # the weakest contrast that the paper calls an effect: layer 1's
            "curves",
            lambda rows: contrast(rows.distance.to_numpy()),
            figure="5",
            kind=WITHIN,
            curve=LAYERS[-1],
        )
    ],
    builds_on=digit_autoencoder.EXPERIMENT,
)
