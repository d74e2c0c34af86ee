"""Fig. 3: the autoencoder whose code space gives continua between digits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cplib import checks
from cplib.datasets import load_digits
from cplib.experiments.common import PAPER, PRINTED, DigitTraining
from cplib.measures import Estimate, mean_interval
from cplib.results import Claim, Experiment, Job, Output, Results, Rule

PUBLISHED_ERROR = {
    1: 0.0391,
    5: 0.0206,
    10: 0.0162,
    20: 0.0131,
    50: 0.0101,
    100: 0.0085,
    200: 0.0070,
    500: 0.0057,
    1000: 0.0050,
}


@dataclass(frozen=True)
class Settings(DigitTraining):
    """The defaults are the paper's.

    At high learning rates, a decoder whose ``output_bias`` starts at 0 overshoots on its way to
    the blank background, and can stay blank for good. Starting at -2 gives the mean grey at once.
    """

    epochs: int = 1000
    batch_size: int = 64
    learning_rate: float = 1e-4
    schedule: str = "constant"
    output_bias: float = 0.0

    def check(self) -> None:
        super().check()
        checks.one_of("schedule", self.schedule, ("constant", "cosine"))

    def seconds(self) -> float:
        return 10 + self.training_seconds(21)


def trial(settings: Settings, job: Job) -> Output:
    """Train the autoencoder, and keep its weights and the codes of 100 test images a digit."""
    from cplib import networks

    x_train, _, x_test, y_test = load_digits(settings.digits)
    model = networks.digit_autoencoder(output_bias=settings.output_bias, seed=job.seed)
    reconstruct = networks.Probe(model, "decoder", batch_size=50)

    def errors() -> NDArray[Any]:
        return np.asarray(np.square(reconstruct(x_test)["decoder"] - x_test).mean(axis=(1, 2, 3)))

    history = networks.train(
        model,
        x_train,
        x_train,
        loss="mse",
        schedule=settings.schedule,
        after_epoch=lambda _: {"test_loss": errors().mean()},
        **settings.options(),
        **job.training,
    )
    n_examples = min(settings.n_examples, np.bincount(y_test).min())
    examples = np.concatenate([np.flatnonzero(y_test == d)[:n_examples] for d in range(10)])
    codes = networks.activations(model, x_test[examples], "encoder")["encoder"]
    arrays = {f"weight_{i}": weight for i, weight in enumerate(model.get_weights())}
    arrays["codes"] = codes.reshape(10, n_examples, 4, 4, 8).astype(np.float16)
    return Output({"history": history, "errors": pd.DataFrame({"error": errors()})}, arrays)


def _test_error(results: Results) -> Estimate:
    if len(results.trials()) > 1:
        return results.over_networks("errors", lambda rows: rows.error.mean())
    return mean_interval(results.table("errors").error, "test images, one network")


_FAST: dict[str, Any] = {
    "batch_size": 32,
    "learning_rate": 4e-3,
    "schedule": "cosine",
    "output_bias": -2,
}

EXPERIMENT = Experiment(
    name="digit_autoencoder",
    paper=PAPER,
    revision=1,
    trial=trial,
    scales={
        "smoke": {Settings("tiny", epochs=20, **_FAST): 1},
        "quick": {Settings("mlxtend", epochs=50, **_FAST): 1},
        "reference": {Settings(epochs=80, **_FAST): 1},
        "paper": {Settings(): 1},
    },
    claims=[
        Claim(
            "autoencoder-error",
            "3.2.1",
            "3",
            "The autoencoder reconstructs test digits closely (mean squared error)",
            PUBLISHED_ERROR[1000],
            PRINTED,
            Rule(high=0.006),
            _test_error,
        )
    ],
)
