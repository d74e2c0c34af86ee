"""A simulated analogue of the k/N texture task that preceded LeGris (2021)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cplib import checks
from cplib.experiments.common import tested_claim
from cplib.experiments.grid import PAPER
from cplib.measures import global_cp
from cplib.results import Claim, Experiment, Job, Output, Protocol, Rule
from cplib.seeds import stream
from cplib.stimuli import texture_task
from cplib.stimuli.textures import N_PAIRS, SIDE

KS, CRITERION = (3, 4, 5, 6), 0.8
HUMAN_RATINGS = {"between": (5.1, 6.95), "within": (4.05, 3.6)}  # before, after; read by a model
_TEST_EVERY, _TEST_ITEMS = 10, 400


@dataclass(frozen=True)
class Settings(Protocol):
    """A learner gets feedback on ``n_trials`` textures, and sees ``glimpse`` tiles of each."""

    glimpse: int = 4
    n_trials: int = 400
    learning_rate: float = 0.002

    def check(self) -> None:
        checks.integer("glimpse", self.glimpse, least=1, most=SIDE**2)
        checks.integer("n_trials", self.n_trials, least=_TEST_EVERY)
        checks.positive("learning_rate", self.learning_rate)

    def seconds(self) -> float:
        return 2 + self.n_trials / 400


def glimpses(textures: NDArray[np.intp], size: int) -> NDArray[np.float32]:
    """Count each kind of tile among a texture's first few, which are a random sample of it."""
    seen = textures.reshape(len(textures), -1)[:, :size]
    return np.asarray(np.eye(2 * N_PAIRS, dtype=np.float32)[seen].sum(axis=1))


def trial(settings: Settings, job: Job) -> Output:
    """Train one learner on each k, as a stack, one texture at a time."""
    from cplib import networks
    from cplib.networks.learners import pytorch_start
    from cplib.networks.stack import Stack, assign, squared_error

    model = networks.perceptron([2 * N_PAIRS], [32], 1)
    start = pytorch_start(model, stream(job.seed, "learner"))
    tasks = [texture_task(k, settings.n_trials + _TEST_ITEMS, seed=job.seed) for k in KS]
    x = np.stack([glimpses(textures, settings.glimpse) for textures, _ in tasks])
    labels = tasks[0][1]  # one seed gives every k the same labels
    targets = np.broadcast_to(2 * labels[:, None] - 1, (*x.shape[:2], 1)).astype(np.float32)
    x_test, y_test = x[:, settings.n_trials :], labels[settings.n_trials :]

    stack = Stack(model, squared_error)
    stack.start([start] * len(KS))
    curves = []
    for done in range(_TEST_EVERY, settings.n_trials + 1, _TEST_EVERY):
        order = np.tile(np.arange(done - _TEST_EVERY, done), (len(KS), 1))
        stack.epoch(x, targets, order, 1, settings.learning_rate)
        accuracy = ((stack.predict(x_test)[..., 0] > 0) == y_test).mean(axis=1)
        curves.append(pd.DataFrame({"k": KS, "trials": done, "accuracy": accuracy}))
    table, hidden, learners = pd.concat(curves), networks.Probe(model, "dense_1"), []
    for k, items, trained in zip(KS, x_test, stack.members(), strict=True):
        activity = []
        for variables in (start, trained):
            assign(model, variables)
            activity.append(hidden(items)["dense_1"])
        change = global_cp(activity[0], activity[1], y_test)
        reached = table.trials[(table.k == k) & (table.accuracy >= CRITERION)]
        needed = reached.min() if len(reached) else settings.n_trials
        learners.append((k, len(reached) > 0, needed, change.between, change.within))
    columns = ["k", "learned", "trials_needed", "between", "within"]
    return Output({"curves": table, "learners": pd.DataFrame(learners, columns=columns)})


def _claim(id: str, figure: str, text: str, rule: Rule, column: str, by_k: bool = False) -> Claim:
    def statistic(rows: pd.DataFrame) -> float:
        return float(np.polyfit(rows.k, rows[column], 1)[0] if by_k else rows[column].mean())

    id, text = f"textures-{id}", f"In our analogue, {text}"
    return tested_claim(id, "Earlier experiments", text, rule, "learners", statistic, figure)


EXPERIMENT = Experiment(
    name="textures",
    paper=PAPER,
    revision=1,
    trial=trial,
    scales={
        "smoke": {Settings(n_trials=40): 1},
        "quick": {Settings(): 5},
        "reference": {Settings(): 20},
        "paper": {Settings(): 20},
    },
    claims=[
        _claim(
            "speed",
            "",
            "larger k takes fewer trials (slope)",
            Rule(high=0),
            "trials_needed",
            by_k=True,
        ),
        _claim(
            "separation",
            "1",
            "learning separates categories (change in distance)",
            Rule(low=0),
            "between",
        ),
        _claim(
            "compression",
            "1",
            "learning compresses each category (change in distance)",
            Rule(high=0),
            "within",
        ),
    ],
)
