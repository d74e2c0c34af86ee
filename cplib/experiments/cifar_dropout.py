"""Fig. D.1: the best dropout rate at each depth of a perceptron, on CIFAR-10."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cplib import checks, datasets
from cplib.experiments.common import PAPER, READ
from cplib.measures import Estimate, mean_interval
from cplib.measures.intervals import percentile_interval, resampled_counts
from cplib.results import Claim, Experiment, Job, NothingToMeasure, Output, Protocol, Results, Rule
from cplib.seeds import stream

RATES, USUAL, SITES = np.arange(8) / 10, 0.2, (0, 1, 2)
# Sites by rates. What runs off the published figure is missing.
PUBLISHED = np.array(
    [
        [0.5896, 0.5908, 0.5892, 0.5835, 0.5781, 0.5703, np.nan, np.nan],
        [0.5792, 0.5849, 0.5884, 0.5899, 0.5904, 0.5890, 0.5838, np.nan],
        [0.5825, 0.5863, 0.5895, 0.5907, 0.5908, 0.5918, 0.5887, 0.5842],
    ]
)
SCORES = {"best_ten": "ten best epochs", "unbiased": "validated epoch"}
_FOLDS, _BEST = 20, 10
_SHORT = 100  # epochs: with fewer, high rates are still catching up, which favours low ones


@dataclass(frozen=True)
class Settings(Protocol):
    """The defaults are the paper's. A trial varies the rate at one ``site``; 0 is the input."""

    site: int = field(default=0, metadata={"least": 0})
    images: str = "cifar10"
    n_train: int = 50_000
    width: int = 1024
    epochs: int = 1000
    batch_size: int = 128
    learning_rate: float = 1e-4

    def check(self) -> None:
        checks.integer("site", self.site, least=0, most=2)
        checks.one_of("images", self.images, ("cifar10", "tiny"))
        checks.integer("n_train", self.n_train, least=1, most=50_000)
        checks.positive("learning_rate", self.learning_rate)

    def datasets(self) -> tuple[str, ...]:
        return (self.images,)

    def rates(self) -> list[float]:
        """The three sites share the setting with 0.2 everywhere, which site 0 trains."""
        return [rate for rate in RATES.tolist() if rate != USUAL or not self.site]

    def seconds(self) -> float:
        an_image = 5e-5 + 6e-8 * self.width * (3072 + self.width) / 1024
        n_images = 700 if self.images == "tiny" else self.n_train + 3000
        return 10 + len(self.rates()) * self.epochs * n_images * an_image


def trial(settings: Settings, job: Job) -> Output:
    """Train a stack, with one network for each rate. They share a start and an order of images."""
    from cplib import networks

    x, y, x_test, y_test, _ = datasets.load_cifar10(settings.images)
    models = [
        networks.dropout_perceptron(
            x.shape[1:],
            [settings.width] * 2,
            10,
            rates=[rate if site == settings.site else USUAL for site in SITES],
            dtype="uint8",
            seed=job.seed,
        )
        for rate in settings.rates()
    ]
    probes = [networks.Probe(model, "logits", batch_size=500) for model in models]
    fold = stream(0, "folds").permutation(len(y_test)) % _FOLDS

    def test(epoch: int, member: int) -> dict[str, float]:
        correct = probes[member](x_test)["logits"].argmax(axis=1) == y_test
        return {f"fold_{i}": correct[fold == i].mean() for i in range(_FOLDS)}

    history = networks.train_together(
        models,
        x[: settings.n_train],
        y[: settings.n_train],
        epochs=settings.epochs,
        batch_size=settings.batch_size,
        learning_rate=settings.learning_rate,
        after_epoch=test,
        **job.training,
    )
    history["rate"] = np.array(settings.rates())[history.member]
    by_fold = history.filter(like="fold_")
    scores = [
        pd.DataFrame({"rate": rate, "fold": range(_FOLDS), **scored(rows.to_numpy())})
        for rate, rows in by_fold.groupby(history.rate)
    ]
    curves = history[["rate", "epoch"]].assign(accuracy=by_fold.mean(axis=1).astype(np.float32))
    shown = curves[curves.epoch % -(-settings.epochs // 50) == 0]
    return Output({"scores": pd.concat(scores), "curves": shown})


def scored(accuracy: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """Score one network on each fold of the test images, from accuracies shaped (epochs, folds).

    ``best_ten`` is the paper's score, whose epochs are chosen on the images that score them. For
    ``unbiased``, each half of the folds is the validation set that picks the other half's epoch.
    """
    first, second = np.array_split(accuracy, 2, axis=1)
    return {
        "best_ten": accuracy[np.argsort(accuracy.mean(axis=1))[-_BEST:]].mean(axis=0),
        "unbiased": np.r_[first[second.sum(axis=1).argmax()], second[first.sum(axis=1).argmax()]],
    }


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


def estimate(statistic: Statistic, score: str) -> Callable[[Results], Estimate]:
    """Measure a statistic over seeds, or with only one, over folds of the test images."""

    def measure(results: Results) -> Estimate:
        seeds = scores(results)[score].to_numpy().reshape(-1, len(SITES), len(RATES), _FOLDS)
        values = [float(statistic(accuracy.mean(axis=2))) for accuracy in seeds]
        if len(values) > 1:
            return mean_interval(values, "networks")
        counts = resampled_counts(np.zeros(_FOLDS), 1000, stream(0, "folds"))
        draws = statistic(seeds[0] @ counts.T / _FOLDS)
        return percentile_interval(values[0], draws, "test images, one network")

    return measure


def best_rates(accuracy: NDArray[Any]) -> NDArray[Any]:
    """Return each site's best rate."""
    return np.asarray(RATES[np.nanargmax(accuracy, axis=1)])


def _too_small(least_epochs: int) -> Callable[[Results], str]:
    def shortfall(results: Results) -> str:
        asked, paper = Settings(**results.trials()[0].protocol), Settings()
        if asked.width < paper.width:  # fewer units leave fewer to spare, whatever the depth
            return "narrower layers"
        if asked.n_train < paper.n_train:
            return "fewer images"
        return f"under {least_epochs} epochs" if asked.epochs < least_epochs else ""

    return shortfall


def _claim(id: str, text: str, statistic: Statistic, score: str, epochs: int = _BEST) -> Claim:
    published = round(float(statistic(PUBLISHED)), 4) if score == "best_ten" else None
    id, text = f"cifar-{id}-{score}", f"{text}; {SCORES[score]}"
    return Claim(
        id,
        "D.1",
        "D.1",
        text,
        published,
        READ,
        Rule(low=0),
        estimate(statistic, score),
        _too_small(epochs),
    )


def _claims(score: str) -> list[Claim]:
    # Tolerance is compared at the highest rate for which the paper's figure shows both curves.
    return [
        _claim(
            "tolerance-1",
            "Layer 1 tolerates a rate of 0.5 better than the input does (gain in accuracy)",
            lambda accuracy: accuracy[1, 5] - accuracy[0, 5],
            score,
        ),
        _claim(
            "tolerance-2",
            "Layer 2 tolerates a rate of 0.6 better than layer 1 does (gain in accuracy)",
            lambda accuracy: accuracy[2, 6] - accuracy[1, 6],
            score,
        ),
        _claim(
            "best-1",
            "The best rate is higher in layer 1 than at the input (difference)",
            lambda accuracy: np.diff(best_rates(accuracy), axis=0)[0],
            score,
            epochs=_SHORT,
        ),
        _claim(
            "best-2",
            "The best rate is higher in layer 2 than in layer 1 (difference)",
            lambda accuracy: np.diff(best_rates(accuracy), axis=0)[1],
            score,
            epochs=_SHORT,
        ),
    ]


def _sweep(seeds: int, **settings: Any) -> dict[Settings, int]:
    return {Settings(site, **settings): seeds for site in SITES}


EXPERIMENT = Experiment(
    name="cifar_dropout",
    paper=PAPER,
    revision=1,
    trial=trial,
    scales={
        "smoke": _sweep(1, images="tiny", n_train=256, width=8, epochs=2, learning_rate=1e-3),
        "quick": _sweep(1, n_train=5000, width=128, epochs=15, learning_rate=5e-4),
        "reference": _sweep(1, epochs=30),
        "paper": _sweep(10),
    },
    claims=[claim for score in SCORES for claim in _claims(score)],
    recorded_on_copies=True,
)
