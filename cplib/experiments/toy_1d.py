"""Fig. 1: two Gaussian categories on a line."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cplib import checks
from cplib.experiments.common import PAPER, QUALITATIVE, READ, rise_at_boundary
from cplib.measures import Estimate, mean_interval, neural_distance
from cplib.results import Claim, Experiment, Job, Output, Protocol, Results, Rule
from cplib.stimuli import gaussian_categories

PUBLISHED = pd.DataFrame(
    {
        "x": [-1.57, -1, -0.5, 0, 0.5, 1, 1.57],
        "distance": [0.7e-4, 2.3e-4, 5.5e-4, 8.0e-4, 5.1e-4, 1.9e-4, 0.6e-4],
        "precision": [4, 14, 32, 49, 32.5, 13.5, 3.7],
    }
)
PROBES = np.linspace(-1.6, 1.6, 50, dtype=np.float32)[:, None]
REACH = 3.2  # the width of the probed range


@dataclass(frozen=True)
class Settings(Protocol):
    """The defaults are the paper's. ``boundary`` moves the categories and the probes."""

    epochs: int = 20
    dropout: float = 0.5
    boundary: float = 0.0
    n_each: int = 2500
    n_samples: int = 10_000

    def check(self) -> None:
        checks.positive("dropout", checks.rate("dropout", self.dropout))
        checks.integer("n_samples", self.n_samples, least=2)

    def seconds(self) -> float:
        return 3 + self.epochs * self.n_each / 1e5 + self.n_samples / 2500


def trial(settings: Settings, job: Job) -> Output:
    """Train the network, then measure distances and virtual inputs along the line."""
    from cplib import networks

    x, y = gaussian_categories(settings.n_each, centre=settings.boundary, seed=job.seed)
    model = networks.perceptron(
        [1],
        [128],
        1,
        activation="sigmoid",
        noise="gaussian",
        dropout=settings.dropout,
        seed=job.seed,
    )
    line = PROBES + settings.boundary
    hidden = networks.Probe(model, "dense_1")
    untrained = neural_distance(hidden(line)["dense_1"])
    networks.train(model, x, y, epochs=settings.epochs, batch_size=32, **job.training)
    steps = {
        "x": (line[1:, 0] + line[:-1, 0]) / 2,
        "distance": neural_distance(hidden(line)["dense_1"]),
        "untrained": untrained,
    }
    virtual = networks.virtual_inputs(
        model, line, "noise_1", n_samples=settings.n_samples, reach=REACH
    )[..., 0].astype(np.float64)
    quartiles = np.quantile(virtual, [0.25, 0.75], axis=1)
    probes = {
        "x": line[:, 0],
        "posterior": networks.posteriors(model, line)[:, 1],
        "precision": 1 / virtual.var(axis=1),
        # A Gaussian's quartiles lie 1.349 standard deviations apart.
        "robust_precision": (1.349 / (quartiles[1] - quartiles[0])) ** 2,
        "escaped": np.mean(np.abs(virtual - line) > 0.999 * REACH, axis=1),
    }
    return Output({"steps": pd.DataFrame(steps), "probes": pd.DataFrame(probes)})


def _at_boundary(rows: pd.DataFrame, column: str) -> float:
    return float(np.interp(0, rows.x - rows.boundary, rows[column]))


def _contrast(table: str, column: str) -> Callable[[Results], Estimate]:
    return lambda results: results.over_networks(
        table, lambda rows: rise_at_boundary(rows.x - rows.boundary, rows[column])
    )


def _correlation(results: Results) -> Estimate:
    tables = [trial.output.tables for trial in results.trials()]
    curves = [(t["steps"], t["probes"]) for t in tables]
    values = [np.corrcoef(s.distance, np.interp(s.x, p.x, p.precision))[0, 1] for s, p in curves]
    return mean_interval(values, "networks")


# The paper shows one network. Heights count as reproduced within a quarter, which is small beside
# the tenfold rise towards the boundary; the peak's place, within 0.15, or about two probe steps.
CLAIMS = [
    Claim(
        "toy-peak-position",
        "3.1.1",
        "1",
        "Neural distance peaks at the boundary (offset of the peak)",
        0.0,
        READ,
        Rule.within(0.15, of=0),
        lambda r: r.over_networks("steps", lambda t: (t.x - t.boundary)[t.distance.idxmax()]),
    ),
    Claim(
        "toy-distance-contrast",
        "3.1.1",
        "1",
        "Distance is greater at the boundary than 1 unit to either side (ratio)",
        3.8,
        READ,
        Rule(low=1),
        _contrast("steps", "distance"),
    ),
    Claim(
        "toy-distance-height",
        "3.1.1",
        "1",
        "Neural distance at the boundary",
        8e-4,
        READ,
        Rule.within(2e-4, of=8e-4),
        lambda r: r.over_networks("steps", lambda rows: _at_boundary(rows, "distance")),
    ),
    Claim(
        "toy-precision-contrast",
        "3.1.1",
        "1",
        "Virtual inputs are more precise at the boundary than 1 unit to either side (ratio)",
        3.6,
        READ,
        Rule(low=1),
        _contrast("probes", "precision"),
    ),
    Claim(
        "toy-precision-height",
        "3.1.1",
        "1",
        "Precision (1 / variance) of virtual inputs at the boundary",
        49,
        READ,
        Rule.within(49 / 4, of=49),
        lambda r: r.over_networks("probes", lambda rows: _at_boundary(rows, "precision")),
    ),
    Claim(
        "toy-measures-agree",
        "3.1.1",
        "1",
        "Precision parallels neural distance along the line (correlation)",
        None,
        QUALITATIVE,
        Rule(low=0.9),
        _correlation,
    ),
]

EXPERIMENT = Experiment(
    name="toy_1d",
    paper=PAPER,
    revision=1,
    trial=trial,
    scales={
        "smoke": {Settings(epochs=2, n_each=512, n_samples=50): 1},
        "quick": {Settings(n_samples=2000): 3},
        "reference": {Settings(): 10},
        "paper": {Settings(): 10},
    },
    claims=CLAIMS,
)
