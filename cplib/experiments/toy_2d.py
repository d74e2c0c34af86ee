"""Fig. 2: two Gaussian categories in a plane, and how virtual inputs spread during learning."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cplib import checks
from cplib.experiments.common import PAPER, PRINTED, READ
from cplib.measures import Estimate
from cplib.results import Claim, Experiment, Job, Output, Protocol, Results, Rule
from cplib.stimuli import gaussian_categories

VARIANCES = {"code": 0.5, "text": 0.25}  # the authors' code, and the paper's caption
STAGES = ("early", "middle", "late")
PROBES = np.array(list(product(np.linspace(-1, 1, 5), repeat=2)), np.float32)
PUBLISHED = pd.DataFrame(
    [
        ("early", 0, 0, 0.27, 0.27),
        ("late", 0, 0, 0.29, 0.12),
        ("late", -1, 1, 0.50, 0.12),
        ("late", 1, 1, 0.60, 0.39),
    ],
    columns=["stage", "x1", "x2", "along", "across"],
)


@dataclass(frozen=True)
class Settings(Protocol):
    """The defaults are those of the authors' code."""

    variance: float = 0.5
    epochs: int = 20
    dropout: float = 0.2
    n_each: int = 250
    n_samples: int = 100

    def check(self) -> None:
        checks.positive("variance", self.variance)
        checks.positive("dropout", checks.rate("dropout", self.dropout))
        checks.integer("epochs", self.epochs, least=3)
        checks.integer("n_samples", self.n_samples, least=3)

    def seconds(self) -> float:
        return 4 + self.epochs * self.n_each / 5e4 + self.n_samples / 1000


def spreads(virtual: NDArray[Any]) -> pd.DataFrame:
    """Give 2 SD of each probe's virtual inputs, along and across the boundary."""
    x1, x2 = np.moveaxis(virtual.astype(np.float64), -1, 0)
    along, across = (2 * np.std(d / np.sqrt(2), axis=1, ddof=1) for d in (x1 - x2, x1 + x2))
    return pd.DataFrame({"x1": PROBES[:, 0], "x2": PROBES[:, 1], "along": along, "across": across})


def trial(settings: Settings, job: Job) -> Output:
    """Train the network, and take virtual inputs after epoch 1, a fifth of the way, and the end."""
    from cplib import networks

    x, y = gaussian_categories(
        settings.n_each, dimensions=2, variance=settings.variance, seed=job.seed
    )
    model = networks.perceptron(
        [2], [128], 1, dropout=settings.dropout, bias_range=0.5, seed=job.seed
    )
    stages = dict(zip((1, max(settings.epochs // 5, 2), settings.epochs), STAGES, strict=True))
    snapshots = {}

    def keep(epoch: int) -> None:
        if epoch in stages:
            snapshots[epoch] = model.get_weights()

    # No checkpoint: training takes a moment, and a resumed run would lack the early snapshots.
    history = networks.train(
        model,
        x,
        y,
        epochs=settings.epochs,
        batch_size=32,
        after_epoch=keep,
        seed=job.seed,
        progress=job.progress,
    )
    tables, summary = [], []
    arrays: dict[str, NDArray[Any]] = {"x": x.astype(np.float16), "y": y.astype(np.uint8)}
    for epoch, stage in stages.items():
        model.set_weights(snapshots[epoch])
        virtual = networks.virtual_inputs(model, PROBES, "noise_1", n_samples=settings.n_samples)
        arrays[stage] = virtual.round(2).astype(np.float16)
        tables.append(spreads(virtual).assign(stage=stage))
        summary.append((stage, epoch, history.loss[epoch - 1], networks.accuracy(model, x, y)))
    stage_table = pd.DataFrame(summary, columns=["stage", "epoch", "loss", "accuracy"])
    return Output({"spreads": pd.concat(tables), "stages": stage_table}, arrays)


def _spread(rows: pd.DataFrame, stage: str, position: float, direction: str) -> float:
    """Return one spread, at the probe (position, position)."""
    chosen = rows[(rows.stage == stage) & (rows.x1 == position) & (rows.x2 == position)]
    return float(chosen[direction].item())


def _claims(source: str) -> list[Claim]:
    variance = VARIANCES[source]

    def claim(id: str, text: str, rule: Rule, statistic: Callable[[pd.DataFrame], float]) -> Claim:
        def measure(results: Results) -> Estimate:
            return results.over_networks("spreads", statistic, variance=variance)

        published = round(statistic(PUBLISHED), 2)
        statement = f"Variance {variance}: {text}"
        return Claim(
            f"plane-{id}-{source}", "3.1.2", "2", statement, published, READ, rule, measure
        )

    def across(rows: pd.DataFrame) -> float:
        return _spread(rows, "late", 0, "across")

    return [
        claim(
            "flattened",
            "on the boundary, virtual inputs spread less across it than along it (ratio)",
            Rule(high=1),
            lambda rows: across(rows) / _spread(rows, "late", 0, "along"),
        ),
        claim(
            "learned",
            "learning shrinks the spread across the boundary (late / early)",
            Rule(high=1),
            lambda rows: across(rows) / _spread(rows, "early", 0, "across"),
        ),
        claim(
            "local",
            "that spread is smaller on the boundary than deep in a category (ratio)",
            Rule(high=1),
            lambda rows: across(rows) / _spread(rows, "late", 1, "across"),
        ),
        # The figure can be read to 0.05 and no better.
        claim("width", "spread across the boundary (2 SD)", Rule.within(0.05, of=0.12), across),
        # An accuracy on 500 points has a standard error of 0.016. Allow two of those.
        Claim(
            f"plane-accuracy-{source}",
            "3.1.2",
            "2",
            f"Variance {variance}: final training accuracy",
            0.848,
            PRINTED,
            Rule.within(0.032, of=0.848),
            lambda results: results.over_networks(
                "stages", lambda rows: rows.accuracy.item(), stage="late", variance=variance
            ),
        ),
    ]


def _conditions(networks: int, **settings: int) -> dict[Settings, int]:
    return {Settings(variance, **settings): networks for variance in VARIANCES.values()}


EXPERIMENT = Experiment(
    name="toy_2d",
    paper=PAPER,
    revision=1,
    trial=trial,
    scales={
        "smoke": _conditions(1, epochs=3, n_each=64, n_samples=10),
        "quick": _conditions(3),
        "reference": _conditions(10),
        "paper": _conditions(10),
    },
    claims=[*_claims("code"), *_claims("text")],
)
