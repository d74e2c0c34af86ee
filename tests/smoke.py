"""Run each experiment's smoke trials in this process, and summarise them for comparison.

`python -m tests.smoke` rewrites pins.json. Do that only when a change moves rounding or the random
stream. If it changes what a trial computes, raise the experiment's revision too, and record again.
"""

import json
import os
from pathlib import Path
from unittest.mock import patch

from cplib import experiments, results
from cplib.results.workers import ONE_THREAD

PINS = Path(__file__).with_name("pins.json")


def outputs(experiment):
    """Trials build on the recorded parent, so that its rounding errors do not pile onto theirs."""
    parent = results.Output()
    if experiment.builds_on:
        parent = results.load(experiment.builds_on.study()).finished[0].output
    tasks = experiment.study("smoke").tasks
    return [experiment.trial(task.protocol, results.Job(task.seed, parent)) for task in tasks]


# A ReLU of blank pixels starts at exactly zero, where the rounding of Winograd's method, which
# differs between processors, decides the first step. That method has tests of its own.
@patch("cplib.networks.shortcuts._LARGE", float("inf"))
def summary(experiment):
    """Return the mean size of every numeric column."""
    return {"revision": experiment.revision} | {
        f"{number}/{name}/{column}": float(f"{values.astype(float).abs().mean():.5g}")
        for number, output in enumerate(outputs(experiment))
        for name, table in output.tables.items()
        for column, values in table.select_dtypes("number").items()
        if values.notna().any()
    }


if __name__ == "__main__":
    os.environ.update(ONE_THREAD)
    pins = {name: summary(experiment) for name, experiment in experiments.EXPERIMENTS.items()}
    PINS.write_text(json.dumps(pins, indent=1) + "\n")
