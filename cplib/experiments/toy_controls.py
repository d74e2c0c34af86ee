"""Controls for Fig. 1: is the peak at the boundary, and does it show Fisher information?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from cplib import checks, theory
from cplib.experiments.common import PAPER, rise_at_boundary, tested_claim
from cplib.measures import neural_distance
from cplib.results import Claim, Experiment, Job, Output, Protocol, Rule
from cplib.stimuli import gaussian_categories


@dataclass(frozen=True)
class Variant:
    """How a condition departs from Fig. 1. ``shifted`` ones move the stimuli by ``boundary``."""

    shifted: bool = True
    categories: bool = True  # or else the network learns to report x itself
    longer: int = 1
    depth: int = 1
    activation: str = "sigmoid"
    bias_range: float = 0.0


_PAPERS = Variant(shifted=False)
VARIANTS = {
    "as published": _PAPERS,
    "no categories": replace(_PAPERS, categories=False),
    "shifted": Variant(),
    "shifted, 10 times the epochs": Variant(longer=10),
    "shifted, 3 layers": Variant(depth=3),
    "shifted, random biases": Variant(bias_range=2.0),
    "shifted, ReLU": Variant(activation="relu", bias_range=0.5),  # the layer of Fig. 2
    "shifted, no categories": Variant(categories=False),
}
NOISES: dict[str, theory.Poisson | theory.Gaussian] = {
    "dropout": theory.gaussian_dropout(0.5),
    "poisson": theory.Poisson(),
    "additive": theory.Gaussian(),
}
_OFFSETS = np.linspace(-1.6, 1.6, 81)


@dataclass(frozen=True)
class Settings(Protocol):
    """The defaults are those of Fig. 1, with the boundary of the shifted variants."""

    variant: str = "as published"
    boundary: float = 1.0
    epochs: int = 20
    n_each: int = 2500

    def check(self) -> None:
        checks.one_of("variant", self.variant, VARIANTS)

    def seconds(self) -> float:
        variant = VARIANTS[self.variant]
        return 2 + self.epochs * variant.longer * self.n_each * variant.depth**2 / 2e5


def trial(settings: Settings, job: Job) -> Output:
    """Train one variant, and measure its last hidden layer along the line."""
    from cplib import networks

    variant = VARIANTS[settings.variant]
    centre = settings.boundary * variant.shifted
    x, labels = gaussian_categories(settings.n_each, centre=centre, seed=job.seed)
    model = networks.perceptron(
        [1],
        [128] * variant.depth,
        1,
        activation=variant.activation,
        bias_range=variant.bias_range,
        noise="gaussian",
        dropout=0.5,
        seed=job.seed,
    )
    networks.train(
        model,
        x,
        labels if variant.categories else x - centre,
        loss="crossentropy" if variant.categories else "mse",
        epochs=settings.epochs * variant.longer,
        batch_size=32,
        **job.training,
    )
    # Every other point is a probe, and those between are where the Fisher information is taken.
    line = (_OFFSETS + centre)[:, None]
    means, slopes = networks.tuning(model, line, f"dense_{variant.depth}", along=np.ones_like(line))
    rows = {"offset": _OFFSETS[1::2], "distance": neural_distance(means[::2])}
    rows |= {name: theory.neural_fisher(means, slopes, n)[1::2] for name, n in NOISES.items()}
    return Output({"steps": pd.DataFrame(rows).astype(np.float32)})


def peak_offset(rows: pd.DataFrame) -> float:
    """Return how far to the right of the boundary the neural distance peaks."""
    return float(rows.offset.iloc[rows.distance.argmax()])


def agreement(noise: str) -> Callable[[pd.DataFrame], float]:
    """Correlate the neural distance with the Fisher information under one kind of noise."""
    return lambda rows: float(rows.distance.corr(rows[noise]))


def _claim(
    id: str, section: str, text: str, rule: Rule, statistic: Callable[..., float], variant: str
) -> Claim:
    return tested_claim(
        f"control-{id}", section, text, rule, "steps", statistic, "1", variant=variant
    )


# The tolerances are those of Fig. 1's own claims: 0.15 for a position, and 0.9 for a correlation.
CLAIMS = [
    *(
        _claim(
            f"peak-{id}",
            "Control: the boundary",
            f"The peak follows a shifted boundary{text} (offset of the peak)",
            Rule.within(0.15, of=0),
            peak_offset,
            f"shifted{variant}",
        )
        for id, text, variant in (
            ("shifted", "", ""),
            ("longer", ", with 10 times the epochs", ", 10 times the epochs"),
            ("deeper", ", in the last of 3 layers", ", 3 layers"),
            ("biases", ", with random biases", ", random biases"),
            ("relu", ", with ReLU units", ", ReLU"),
        )
    ),
    _claim(
        "no-categories",
        "Control: the boundary",
        "With no categories to learn there is no peak (ratio to 1 unit either side)",
        Rule(high=1.5),  # a fifth of the published rise, from 1 to 3.8
        lambda rows: rise_at_boundary(rows.offset, rows.distance),
        "no categories",
    ),
    _claim(
        "fisher-peak",
        "Control: Fisher information",
        "F_code is greater at the boundary than 1 unit to either side (ratio)",
        Rule(low=1),
        lambda rows: rise_at_boundary(rows.offset, rows.dropout),
        "as published",
    ),
    *(
        _claim(
            f"proxy-{noise}",
            "Control: Fisher information",
            f"Neural distance is a proxy for F_code under {text} (r along the line)",
            Rule(low=0.9),
            agreement(noise),
            "as published",
        )
        for noise, text in (
            ("dropout", "the network's own Gaussian dropout"),
            ("poisson", "Poisson noise"),
            ("additive", "additive noise"),
        )
    ),
]


def _all(seeds: int, **settings: Any) -> dict[Settings, int]:
    return {Settings(variant, **settings): seeds for variant in VARIANTS}


EXPERIMENT = Experiment(
    name="toy_controls",
    paper=PAPER,
    revision=1,
    trial=trial,
    scales={
        "smoke": {Settings(v, epochs=2, n_each=256): 1 for v in ("as published", "shifted, ReLU")},
        "quick": _all(2),
        "reference": _all(10),
        "paper": _all(10),
    },
    claims=CLAIMS,
)
