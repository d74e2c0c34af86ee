"""Fig. D.1's network at fewer rates, for longer, and scored after every epoch."""

from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd

from cplib import experiments
from cplib.experiments import Count, Positive, Rate, whole

from .trial import FOLDS, QUICK, SMOKE, USUAL, rehearsal, seconds, trained

# The rates that are tried at each site lie on both sides of its published best: 0.1, 0.4 and 0.5.
TRIED = {
    "at_input": (0.0, 0.1, USUAL, 0.4),
    "layer_1": (0.0, USUAL, 0.4, 0.6),
    "layer_2": (0.0, USUAL, 0.4, 0.6),
}
SETTINGS = [{site: rate} for site, rates in TRIED.items() for rate in rates]
RECORDED = [{"at_input": rate} for rate in (0.0, 0.1, USUAL)]  # each takes a core about an hour


@experiments.define(
    conditions=SETTINGS,
    scales={
        "smoke": {**SMOKE, "conditions": [{}, {"at_input": 0.0}]},
        "quick": {**QUICK, "conditions": RECORDED},
        "reference": {"conditions": RECORDED},
        "paper": {"trials": 3},
    },
    data=lambda images: images,
    seconds=seconds,
    rehearsal=rehearsal,
    recorded_on_copies=True,
)
def cifar_longer(
    seed: int,
    *,
    at_input: Rate = USUAL,  # of dropout
    layer_1: Rate = USUAL,  # of dropout
    layer_2: Rate = USUAL,  # of dropout
    images: Literal["cifar10", "tiny"] = "cifar10",
    n_train: Annotated[int, whole(1, 50_000)] = 50_000,  # training images
    width: Count = 1024,  # units in a hidden layer
    epochs: Count = 150,
    batch_size: Count = 128,
    learning_rate: Positive = 1e-4,
) -> dict[str, Any]:
    """Train one network. Those of a seed share a start and an order of images."""
    rates = [at_input, layer_1, layer_2]
    [found] = trained(seed, [rates], images, n_train, width, epochs, batch_size, learning_rate)
    rows = {
        "epoch": np.repeat(np.arange(1, epochs + 1), FOLDS),
        "fold": np.tile(np.arange(FOLDS), epochs),
        "accuracy": found.ravel(),
    }
    return {"folds": pd.DataFrame(rows)}
