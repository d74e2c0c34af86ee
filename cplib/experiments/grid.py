"""The grid of tasks of LeGris (2021), and the trial that simulates one block of it."""

from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from cplib import checks
from cplib.measures import complexity, global_cp
from cplib.results import Job, Output, Protocol
from cplib.results.experiment import MAX_TRIALS
from cplib.stimuli import microfeature_task
from cplib.stimuli.microfeatures import VARIANTS

if TYPE_CHECKING:
    from cplib.networks import Learned, Problem, Simulator

PAPER = "LeGris (2021)"
GENERATORS = ("released", "described")
PARAMETERS = ("k", "d", "p_d", "p_noise")
PAIRS = [(k, p_d) for p_d in range(1, 13) for k in range(p_d, 13)]
D_VALUES, NOISES = tuple(range(2, 29, 2)), (0.0, 0.1, 0.2, 0.4)
BLOCKS = len(D_VALUES) * len(NOISES)

# CPU seconds for an epoch of each phase, on 2,048 items a category.
_EPOCH_SECONDS = {"released": (0.065, 0.025), "tied": (0.04, 0.015), "slots": (0.0, 0.03)}


@dataclass(frozen=True)
class Settings(Protocol):
    """The defaults are those of the author's code.

    A trial simulates the tasks of one block, or ``every`` so many of them. With ``until_perfect``,
    training goes on past ``epochs``, for up to that many, until the test set has no error.
    """

    variant: str = "released"
    network: str = "released"
    pretraining_epochs: int = field(default=15, metadata={"least": 0})
    epochs: int = 15
    until_perfect: int = field(default=0, metadata={"least": 0})
    n_each: int = 2048
    every: int = 1

    def check(self) -> None:
        checks.one_of("variant", self.variant, VARIANTS)
        checks.one_of("network", self.network, _EPOCH_SECONDS)
        checks.integer("n_each", self.n_each, least=16)
        if bool(self.until_perfect) != (self.network == "slots"):
            raise ValueError(
                "until_perfect must be above 0 for the slots network, and only for it."
            )

    def seconds(self) -> float:
        first, second = _EPOCH_SECONDS[self.network]
        epochs = max(self.epochs, self.until_perfect / 8)
        task = (0.25 + first * self.pretraining_epochs + second * epochs) * self.n_each / 2048
        return 3 + task * len(PAIRS[:: self.every])


def block(number: int) -> list[dict[str, Any]]:
    """Return the 78 tasks of one block. The 56 blocks hold each of the 4,368 tasks once.

    A block has every ``(k, p_d)``, with ``d`` and the noise spread evenly over them. Four
    successive blocks give each ``(k, p_d)`` every noise level, so an unfinished grid is balanced.
    """
    turn, step = divmod(number % BLOCKS, len(NOISES))
    tasks = []
    for place, (k, p_d) in enumerate(PAIRS):
        # These strides leave the least trend of d and noise with k and p_d inside one block.
        noise = NOISES[(step + place + place // 4) % len(NOISES)]
        shift = 3 * turn + (0, 7, 4, 11)[step]
        d = D_VALUES[(shift + 9 * place + 4 * (place // 28)) % len(D_VALUES)]
        tasks.append({"k": k, "d": d, "p_d": p_d, "p_noise": noise})
    return tasks


@cache
def _simulator(network: str) -> "Simulator":
    """Compile once in each worker."""
    from cplib.networks import Simulator

    return Simulator(network)


def trial(settings: Settings, job: Job) -> Output:
    """Simulate a block. A task's seed is the same in every condition, so conditions are paired."""
    from cplib.networks import Problem, backend

    simulator = _simulator(settings.network)
    tasks = list(enumerate(block(job.seed % MAX_TRIALS)))[:: settings.every]
    size = backend.stack_size(len(tasks), 2**25)  # mostly copies of the stimuli
    rows = []
    for start in range(0, len(tasks), size):
        stack, problems = tasks[start : start + size], []
        for place, task in stack:
            seed = 100 * job.seed + place
            data = microfeature_task(
                **task, variant=settings.variant, seed=seed, n_each=settings.n_each
            )
            problems.append(Problem(*data, seed))
        learned = simulator.learn(
            problems,
            pretraining_epochs=settings.pretraining_epochs,
            epochs=settings.epochs,
            until_perfect=settings.until_perfect,
        )
        for (_, task), problem, course in zip(stack, problems, learned, strict=True):
            measured = _measure(settings, simulator, problem, course)
            rows.append(task | {name: np.float32(value) for name, value in measured.items()})
        if job.progress:
            job.progress(len(rows) / len(tasks))
    return Output({"tasks": pd.DataFrame(rows)})


def _measure(
    settings: Settings, simulator: "Simulator", problem: "Problem", course: "Learned"
) -> dict[str, float]:
    x, labels, seed = problem
    first, last = course.variables[0], course.variables[settings.epochs]
    before = simulator.hidden(first, x)
    hidden = global_cp(before, simulator.hidden(last, x), labels)
    row = {
        "loss": course.test_loss[: settings.epochs].min(),
        "accuracy": course.test_accuracy[: settings.epochs].max(),
        "hidden_cp": hidden.value,
        "hidden_relative": hidden.relative,
    }
    if settings.until_perfect:
        perfect = np.flatnonzero(course.test_accuracy == 1)
        epoch = perfect[0] + 1 if len(perfect) else len(course.test_accuracy)
        final = global_cp(before, simulator.hidden(course.variables[epoch], x), labels)
        row |= {"mastered": len(perfect) > 0, "epochs_needed": epoch}
        return row | {"final_cp": final.value, "final_relative": final.relative}
    linear = global_cp(simulator.linear(first, x), simulator.linear(last, x), labels)
    row |= {"cp": linear.value, "between": linear.between, "within": linear.within}
    if len(course.reconstruction_loss):
        row["reconstruction"] = course.reconstruction_loss.min()
    return row | complexity(x, labels, seed=seed)
