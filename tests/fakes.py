"""A tiny experiment that needs no Keras, for testing the runner. Workers import this module."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from cplib.errors import Diverged
from cplib.results import SCALES, Claim, Experiment, Output, Protocol, Rule


@dataclass(frozen=True)
class Settings(Protocol):
    mean: float = 1.0
    trouble: str = ""  # what goes wrong for seed 1
    data: str = ""
    cost: float = 1.0

    def seconds(self):
        return self.cost

    def datasets(self):
        return (self.data,) if self.data else ()


def trial(settings, job):
    folder = Path(os.environ["CPLIB_CACHE"])
    with (folder / "calls").open("a") as log:
        print(job.seed, file=log)
    if job.seed == 1:
        if settings.trouble == "diverge":
            raise Diverged("The loss became nan.")
        if settings.trouble == "crash":
            os._exit(1)
        while settings.trouble == "hang" and not (folder / "release").exists():
            (folder / f"worker-{os.getpid()}").touch()
            time.sleep(0.05)
    values = np.random.default_rng(job.seed).normal(settings.mean, 0.01, 3)
    values += job.parent.arrays.get("values", 0)
    return Output({"rows": pd.DataFrame({"value": values})}, {"values": values})


def experiment(name="fake", **changes):
    def mean(results):
        return results.over_networks("rows", lambda rows: rows.value.mean())

    claim = Claim("mean", "1", "1", "The mean is 1", 1.0, "made up", Rule.within(0.1, of=1), mean)
    scales = {scale: {Settings(): 3} for scale in SCALES}
    fields = {"revision": 1, "trial": trial, "scales": scales, "claims": [claim]}
    return Experiment(name, "A paper", **fields | changes)
