"""The experiments on the grid of LeGris (2021): the paper's own, and three that follow it up."""

from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

from cplib.experiments import grid_statistics as statistics
from cplib.experiments.common import QUALITATIVE, READ
from cplib.experiments.difficulty_figures import FIGURES, MEAN_CP, MEAN_LOSS, NAMES
from cplib.experiments.grid import BLOCKS, GENERATORS, PAPER, Settings, trial
from cplib.measures import Estimate
from cplib.measures.task_complexity import MEASURES
from cplib.results import Claim, Experiment, Results, Rule

POSITIVE, NEGATIVE = Rule(low=0), Rule(high=0)
PREDICTED = {"k": NEGATIVE, "d": NEGATIVE, "p_d": POSITIVE, "p_noise": POSITIVE}  # effects on loss


def _claim(
    id: str,
    section: str,
    text: str,
    rule: Rule,
    variant: str,
    measure: Callable[[pd.DataFrame], Estimate],
    *,
    figure: str = "",
    published: float | None = None,
    source: str = QUALITATIVE,
) -> Claim:
    def of_results(results: Results) -> Estimate:
        return measure(results.table("tasks", variant=variant))

    stimuli = f"As {variant}" if variant in GENERATORS else f"With {variant} alone"
    statement = f"{stimuli}: {text}"
    return Claim(f"{id}-{variant}", section, figure, statement, published, source, rule, of_results)


def _estimating(statistic: statistics.Statistic) -> Callable[[pd.DataFrame], Estimate]:
    return lambda rows: statistics.over_tasks(rows, statistic, strata=["p_noise"])


def _effect_claim(id: str, section: str, parameter: str, rule: Rule, variant: str) -> Claim:
    easier = "easier" if rule == NEGATIVE else "harder"
    text = f"larger {NAMES[parameter]} is {easier} (change in loss over its range)"
    return _claim(id, section, text, rule, variant, _estimating(statistics.effect(parameter)))


def _grid_claims() -> Iterable[Claim]:
    # The paper reads each correlation for its direction, so that is what must hold. A correlation
    # of a few means says little about the size of an effect.
    for number, figure in FIGURES.items():
        for variant in GENERATORS:
            yield _claim(
                f"r{number}",
                "Results",
                f"r of {figure.describe()}",
                POSITIVE if figure.r > 0 else NEGATIVE,
                variant,
                figure.correlation,
                figure=str(number),
                published=round(figure.r, 2),
                source="printed in the paper's figure",
            )
    for column, published, number in (("loss", MEAN_LOSS, 12), ("cp", MEAN_CP, 13)):
        for variant in GENERATORS:
            yield _claim(
                f"mean-{column}",
                "Results",
                f"mean {NAMES[column]} of all tasks",
                Rule.within(published / 4, of=published),
                variant,
                _estimating(statistics.mean(column)),
                figure=str(number),
                published=published,
                source=READ,
            )
    for parameter, rule in PREDICTED.items():
        for variant in GENERATORS:
            yield _effect_claim(f"predicted-{parameter}", "Predictions", parameter, rule, variant)
    for variant in GENERATORS:
        yield _claim(
            "complexity",
            "Complexity",
            "complexity measures predict most of the variance in loss (held-out R squared)",
            Rule(low=0.5),
            variant,
            _estimating(statistics.held_out_fit(list(MEASURES))),
        )


def _criterion_claims() -> Iterable[Claim]:
    def of_mastered(statistic: statistics.Statistic) -> Callable[[pd.DataFrame], Estimate]:
        return lambda rows: _estimating(statistic)(rows[rows.mastered == 1])

    for column, name in (("final_cp", "CP"), ("final_relative", "scale-free CP")):
        for variant in GENERATORS:
            yield _claim(
                f"criterion-{column}",
                "Criterion",
                f"once mastered, harder tasks show more {name} (r with early loss)",
                POSITIVE,
                variant,
                of_mastered(statistics.correlation("loss", column)),
            )


def _experiment(
    name: str,
    claims: Iterable[Claim],
    variants: Iterable[str],
    *,
    blocks: int,
    quick_every: int,
    **settings: Any,
) -> Experiment:
    smoke = {
        "n_each": 64,
        "every": 5,
        **{epochs: min(settings.get(epochs, 2), 2) for epochs in ("pretraining_epochs", "epochs")},
    }
    sizes = {
        "smoke": (smoke, 1),
        "quick": ({"every": quick_every}, 1),
        "reference": ({}, blocks),
        "paper": ({}, blocks),
    }
    scales = {
        scale: {Settings(variant, **settings | changes): count for variant in variants}
        for scale, (changes, count) in sizes.items()
    }
    return Experiment(name, PAPER, revision=1, trial=trial, scales=scales, claims=list(claims))


GRID = _experiment(
    "difficulty",
    _grid_claims(),
    GENERATORS,
    blocks=BLOCKS,
    quick_every=1,
)

# The three differences between the generators, one at a time. The first phase is left out, which
# also shows what it contributes to the same tasks in the grid.
CAUSES = _experiment(
    "difficulty_causes",
    [
        _effect_claim("cause", "Why d hurts", "d", rule, variant)
        for variant, rule in (("repeats", NEGATIVE), ("strays", NEGATIVE), ("pointer", POSITIVE))
    ],
    ("described", "repeats", "strays", "pointer", "released"),
    blocks=4,
    quick_every=3,
    pretraining_epochs=0,
)

TIED = _experiment(
    "difficulty_tied",
    [
        _effect_claim("tied", "The appendix's network", "d", rule, variant)
        for variant, rule in zip(GENERATORS, (POSITIVE, NEGATIVE), strict=True)
    ],
    GENERATORS,
    blocks=4,
    quick_every=3,
    network="tied",
)

CRITERION = _experiment(
    "difficulty_criterion",
    _criterion_claims(),
    GENERATORS,
    blocks=4,
    quick_every=3,
    network="slots",
    pretraining_epochs=0,
    epochs=5,
    until_perfect=200,
)
