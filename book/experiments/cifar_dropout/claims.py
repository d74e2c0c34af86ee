"""What the paper's Fig. D.1 shows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cplib.measures import Estimate
from cplib.measures.intervals import percentile_interval, resampled_counts
from cplib.results import Claim, NothingToMeasure, Results, Rule, mean_over_networks
from cplib.seeds import stream

from ..papers import BONNASSE_GAHOT_NADAL, READ
from .longer import TRIED, cifar_longer
from .trial import BEST, FOLDS, RATES, SITES, USUAL, cifar_dropout, scored

# Sites by rates. What runs off the published figure is missing.
PUBLISHED = np.array(
    [
        [0.5896, 0.5908, 0.5892, 0.5835, 0.5781, 0.5703, np.nan, np.nan],
        [0.5792, 0.5849, 0.5884, 0.5899, 0.5904, 0.5890, 0.5838, np.nan],
        [0.5825, 0.5863, 0.5895, 0.5907, 0.5908, 0.5918, 0.5887, 0.5842],
    ]
)
SCORES = {"best_ten": "ten best epochs", "unbiased": "validated epoch"}
SHORT = 100  # epochs: with fewer, high rates are still catching up, which favours low ones


def scores(results: Results) -> pd.DataFrame:
    """Return the scores of every seed that has all three sites, with the shared setting in each."""
    rows = results.table("scores")
    rows = rows[rows.groupby("seed").site.transform("nunique") == len(SITES)]
    if rows.empty:
        raise NothingToMeasure("No seed has a trial for each of the three sites.")
    shared = rows[rows.rate == USUAL]
    rows = pd.concat([rows, *(shared.assign(site=site) for site in SITES[1:])])
    return rows.sort_values(["seed", "site", "rate", "fold"], ignore_index=True)


Statistic = Callable[[NDArray[Any]], Any]  # of accuracies shaped (sites, rates, ...)


def of_accuracies(statistic: Statistic) -> Callable[[Results], Estimate]:
    """Measure a statistic of the paper's score."""

    def measure(results: Results) -> Estimate:
        seeds = scores(results).best_ten.to_numpy().reshape(-1, len(SITES), len(RATES), FOLDS)
        return estimate(statistic, seeds)

    return measure


def estimate(statistic: Statistic, seeds: NDArray[Any]) -> Estimate:
    """Take a statistic of scores shaped (seeds, ..., folds): over seeds, or else over the folds."""
    values = [float(statistic(accuracy.mean(axis=-1))) for accuracy in seeds]

    def over_folds() -> Estimate:
        counts = resampled_counts(np.zeros(FOLDS), 1000, stream(0, "folds"))
        draws = statistic(seeds[0] @ counts.T / FOLDS)
        return percentile_interval(values[0], draws, "test images, one network")

    return mean_over_networks(values, or_else=over_folds)


def best_rates(accuracy: NDArray[Any]) -> NDArray[Any]:
    """Return each site's best rate."""
    return np.asarray(RATES[np.nanargmax(accuracy, axis=1)])


def too_small(results: Results) -> str:
    """Say in what way a protocol falls short of the paper's."""
    asked, paper = results.trials()[0].protocol, cifar_dropout.defaults
    if asked["width"] < paper["width"]:  # fewer units leave fewer to spare, whatever the depth
        return "narrower layers"
    if asked["n_train"] < paper["n_train"]:
        return "fewer images"
    return f"under {SHORT} epochs" if asked["epochs"] < SHORT else ""


# Tolerance is compared at the highest rate for which the paper's figure shows both curves.
SHOWN: dict[str, tuple[str, Statistic]] = {
    "tolerance-1": (
        "Layer 1 tolerates a rate of 0.5 better than the input does (gain in accuracy)",
        lambda accuracy: accuracy[1, 5] - accuracy[0, 5],
    ),
    "tolerance-2": (
        "Layer 2 tolerates a rate of 0.6 better than layer 1 does (gain in accuracy)",
        lambda accuracy: accuracy[2, 6] - accuracy[1, 6],
    ),
    "best-1": (
        "The best rate is higher in layer 1 than at the input (difference)",
        lambda accuracy: np.diff(best_rates(accuracy), axis=0)[0],
    ),
    "best-2": (
        "The best rate is higher in layer 2 than in layer 1 (difference)",
        lambda accuracy: np.diff(best_rates(accuracy), axis=0)[1],
    ),
}
cifar_dropout.claims = [
    Claim(
        text,
        of_accuracies(statistic),
        Rule(low=0),
        id=f"cifar-{name}-best_ten",
        paper=BONNASSE_GAHOT_NADAL,
        section="D.1",
        figure="D.1",
        published=round(float(statistic(PUBLISHED)), 4),
        source=READ,
        made="after its data",  # what counts as a fair test
        shortfall=too_small,
    )
    for name, (text, statistic) in SHOWN.items()
]


def running_scores(results: Results) -> pd.DataFrame:
    """Return the longer run's ``accuracy`` at each epoch, and the paper's ``score`` up to it.

    A row has a ``site`` and its ``rate``. Sites at which the rate did not vary are left out.
    """
    network = ["seed", *TRIED]
    rows = results.table("folds").groupby([*network, "epoch"], as_index=False).accuracy.mean()
    so_far = rows.groupby(network).accuracy.expanding()
    rows["score"] = so_far.apply(lambda run: np.sort(run)[-BEST:].mean(), raw=True).to_numpy()
    curves = []
    for site in TRIED:
        others = rows[[other for other in TRIED if other != site]]
        own = rows[(others == USUAL).all(axis=1)]
        if own[site].nunique() > 1:
            curves.append(own.assign(site=site, rate=own[site]))
    return pd.concat(curves, ignore_index=True)


def score_after(results: Results, share: float, *settings: dict[str, float]) -> NDArray[Any]:
    """Score the longer run as if it had stopped after a share of its epochs.

    The result is shaped (seeds, settings, folds). A site that a setting leaves out has 0.2.
    """

    def score(rows: pd.DataFrame) -> NDArray[Any]:
        accuracy = rows.accuracy.to_numpy().reshape(-1, FOLDS)
        return scored(accuracy[: max(round(share * len(accuracy)), 1)])["best_ten"]

    seeds = results.by_seed(*(dict.fromkeys(TRIED, USUAL) | one for one in settings))
    return np.array([[score(trial.output.tables["folds"]) for trial in seed] for seed in seeds])


def lead(setting: dict[str, float], over: dict[str, float]) -> Callable[[Results], Estimate]:
    """Measure how much better one setting scores than another, at the end of the longer run."""
    return lambda results: estimate(
        lambda score: score[0] - score[1], score_after(results, 1, setting, over)
    )


def growing_lead(site: str) -> Callable[[Results], Estimate]:
    """Measure how the lead of 0.2 over no dropout grows after the first fifth of the longer run."""

    def measure(results: Results) -> Estimate:
        early, late = (score_after(results, share, {}, {site: 0.0}) for share in (0.2, 1))
        return estimate(lambda gain: gain[0] - gain[1], late - early)

    return measure


# These are ours, as the run is far shorter than the paper's.
LONGER = {
    "grows-0": (
        "At the input, a rate of 0.2 gains on no dropout after the first fifth of the run",
        growing_lead("at_input"),
    ),
    "helps-0": (
        "At the input, a rate of 0.1 ends up better than none",
        lead({"at_input": 0.1}, over={"at_input": 0.0}),
    ),
}
cifar_longer.claims = [
    Claim(
        f"{text} (gain in accuracy)",
        measure,
        Rule(low=0),
        id=f"cifar-longer-{name}",
        made="after a pilot",
    )
    for name, (text, measure) in LONGER.items()
]
