"""One module for each experiment: its settings, its trial and its claims."""

from typing import Any

from cplib import results
from cplib.errors import check_known
from cplib.experiments import (
    cats_dogs,
    cifar_dropout,
    difficulty,
    digit_autoencoder,
    digit_boundary,
    digit_categoricality,
    digit_depth,
    dropout_augmentation,
    dropout_tolerance,
    dropout_training,
    same_digit,
    textures,
    toy_1d,
    toy_2d,
    toy_controls,
    transfer,
    vgg16,
)
from cplib.experiments.morphing import Morpher

__all__ = ["EXPERIMENTS", "Morpher", "get", "run"]

EXPERIMENTS: dict[str, results.Experiment] = {
    experiment.name: experiment
    for experiment in (
        toy_1d.EXPERIMENT,
        toy_2d.EXPERIMENT,
        digit_autoencoder.EXPERIMENT,
        digit_boundary.EXPERIMENT,
        digit_depth.EXPERIMENT,
        digit_categoricality.EXPERIMENT,
        cats_dogs.EXPERIMENT,
        vgg16.EXPERIMENT,
        cifar_dropout.EXPERIMENT,
        dropout_training.SCHEDULE,
        dropout_training.SIZE,
        dropout_tolerance.EXPERIMENT,
        dropout_augmentation.EXPERIMENT,
        transfer.EXPERIMENT,
        toy_controls.EXPERIMENT,
        same_digit.EXPERIMENT,
        textures.EXPERIMENT,
        difficulty.GRID,
        difficulty.TIED,
        difficulty.CAUSES,
        difficulty.CRITERION,
    )
}


def get(name: str) -> results.Experiment:
    """Return an experiment by name."""
    check_known("experiment", [name], EXPERIMENTS)
    return EXPERIMENTS[name]


def run(
    name: str,
    scale: str = "reference",
    *,
    seed: int = 0,
    fresh: bool = False,
    own: bool = False,
    yes: bool = False,
    **changes: Any,
) -> results.Results:
    """Return an experiment's results, after training whatever is neither shipped nor cached.

    ``changes`` replace settings of the scale's protocol; None leaves one as it is. ``fresh``,
    ``own`` and ``yes`` are those of :func:`cplib.results.run`.

    >>> run("toy_1d").table("steps").seed.nunique()
    10
    """
    return results.run(
        [get(name).study(scale, seed=seed, **changes)], fresh=fresh, own=own, yes=yes
    )[0]
