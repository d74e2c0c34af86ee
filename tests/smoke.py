"""Run each experiment's smoke trials in this process, and summarise them for comparison.

`python -m tests.smoke [EXPERIMENT ...]` rewrites their pins. For an experiment that has recorded
trials, do that only when a change moves rounding or the random stream. To see that a pin holds on
other processors, test it with `XLA_FLAGS=--xla_cpu_max_isa=SSE4_2 TF_ENABLE_ONEDNN_OPTS=0` too.
"""

import json
import os
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np

from cplib import experiments, results
from cplib.results.store import digest
from cplib.results.workers import ONE_THREAD

PINS = Path(__file__).with_name("pins")
# Longer training magnifies rounding: until the autoencoder's weights differ by half, and until the
# boundary of one of Fig. 5's continua falls on another frame.
SHORTER = {"digit_autoencoder": {"epochs": 1}, "digit_depth": {"epochs": 3}}


def outputs(experiment, **changes):
    """Trials build on the recorded parent, so that its rounding errors do not pile onto theirs."""
    found = []
    for task in experiment.study("smoke", **changes).tasks:
        parents = [results.load(task.parent.experiment.study())] if task.parent else []
        assert all(one.finished for one in parents), "The parent is stale. See tests/seal.py."
        given = [one.finished[0].output.arrays for one in parents]
        found.append(results.Output.of(experiment(task.seed, *given, **task.protocol)))
    return found


def pin(values):
    """Sum up a column or an array: its shape, and then its text or a few signed numbers.

    The numbers are the mean, and three sums of the deviations from it with fixed random signs. A
    reversed sign moves them, and so does another order. Last comes the root mean square, which is
    the scale that they are compared on.
    """
    values = np.asarray(values)
    if values.dtype.kind not in "biuf":
        return [str(values.shape), digest(values.tolist())]
    numbers = values.astype(float).ravel()
    gaps = digest(np.flatnonzero(~np.isfinite(numbers)).tolist())[:4]
    numbers = np.nan_to_num(numbers, posinf=0, neginf=0)
    signs = np.random.default_rng(0).choice([-1, 1], (3, len(numbers)))
    n = max(len(numbers), 1)
    sums = [numbers.sum() / n, *(signs @ (numbers - numbers.sum() / n) / np.sqrt(n))]
    return [
        f"{values.shape} {gaps}",
        *(float(f"{v:.6g}") for v in (*sums, np.sqrt(numbers @ numbers / n))),
    ]


def summarise(found):
    columns = {
        f"{number}/{name}/{column}": pin(values)
        for number, output in enumerate(found)
        for name, table in output.tables.items()
        for column, values in table.items()
    }
    arrays = ((f"{n}/{k}", v) for n, output in enumerate(found) for k, v in output.arrays.items())
    return columns | {name: pin(array) for name, array in arrays}


def moved(now, pinned):
    """Return how far each pin has moved, as a share of its scale; `inf` for shapes or text."""

    def share(new, old):
        if new == old:
            return 0
        if None in (new, old) or len(new) < 3 or len(new) != len(old) or new[0] != old[0]:
            return np.inf
        return np.abs(np.subtract(new[1:], old[1:])).max() / max(old[-1], 1e-12)

    return {name: share(now.get(name), pinned.get(name)) for name in now | pinned}


# A ReLU of blank pixels starts at exactly zero, where the rounding of Winograd's method, which
# differs between processors, decides the first step. That method has tests of its own.
@patch("cplib.networks.shortcuts._LARGE", float("inf"))
def summary(experiment):
    return summarise(outputs(experiment, **SHORTER.get(experiment.name, {})))


def write(name, pins):
    lines = (f"{json.dumps(column)}: {json.dumps(one)}" for column, one in pins.items())
    (PINS / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    os.environ.update(ONE_THREAD)
    for name in sys.argv[1:]:
        write(name, summary(experiments.get(name)))
