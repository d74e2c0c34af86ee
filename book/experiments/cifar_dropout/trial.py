"""Fig. D.1's trial. The defaults are the paper's."""

from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cplib import datasets, experiments
from cplib.experiments import Count, Positive, whole
from cplib.seeds import stream

RATES, USUAL, SITES = np.arange(8) / 10, 0.2, (0, 1, 2)
FOLDS, BEST = 20, 10  # parts of the test set, and epochs in the paper's score
SMOKE = {"images": "tiny", "n_train": 256, "width": 8, "epochs": 2, "learning_rate": 1e-3}
QUICK = {"n_train": 5000, "width": 128, "epochs": 15, "learning_rate": 5e-4}


def rates_at(site: int) -> list[float]:
    """The three sites share the setting with 0.2 everywhere, which site 0 trains."""
    return [rate for rate in RATES.tolist() if rate != USUAL or not site]


def rates_with(site: int, rate: float) -> list[float]:
    """Return the rates at the three sites, with this one's changed."""
    return [rate if place == site else USUAL for place in SITES]


def seconds(images: str, n_train: int, width: int, epochs: int, n: int = 1) -> float:
    """Estimate the time that ``n`` networks take."""
    an_image = 5e-5 + 6e-8 * width * (3072 + width) / 1024
    n_images = 700 if images == "tiny" else n_train + 3000
    return 10 + n * epochs * n_images * an_image


def rehearsal(n_train: int, width: int, epochs: int, batch_size: int, n: int = 1) -> list[Any]:
    """Describe the training of ``n`` networks, for a dry run."""
    from cplib.networks import dropout_perceptron
    from cplib.networks.rehearsal import rehearse

    model = dropout_perceptron((32, 32, 3), [width] * 2, 10, rates=[USUAL] * 3, dtype="uint8")
    return [rehearse(model, n_items=n_train, epochs=epochs, batch_size=batch_size, n_networks=n)]


@experiments.define(
    conditions=[{"site": site} for site in SITES],
    scales={
        "smoke": SMOKE,
        "quick": QUICK,
        "reference": {"epochs": 30},
        "paper": {"trials": 10},
    },
    data=lambda images: images,
    seconds=lambda site, images, n_train, width, epochs: seconds(
        images, n_train, width, epochs, len(rates_at(site))
    ),
    rehearsal=lambda site, n_train, width, epochs, batch_size: rehearsal(
        n_train, width, epochs, batch_size, len(rates_at(site))
    ),
    recorded_on_copies=True,
)
def cifar_dropout(
    seed: int,
    *,
    site: Annotated[int, whole(0, 2)] = 0,  # where the rate varies; 0 is the input
    images: Literal["cifar10", "tiny"] = "cifar10",
    n_train: Annotated[int, whole(1, 50_000)] = 50_000,  # training images
    width: Count = 1024,  # units in a hidden layer
    epochs: Count = 1000,
    batch_size: Count = 128,
    learning_rate: Positive = 1e-4,
) -> dict[str, Any]:
    """Train a stack, with one network for each rate. They share a start and an order of images."""
    rates = rates_at(site)
    settings = [rates_with(site, rate) for rate in rates]
    found = trained(seed, settings, images, n_train, width, epochs, batch_size, learning_rate)
    scores = [
        pd.DataFrame({"rate": rate, "fold": range(FOLDS), **scored(accuracy)})
        for rate, accuracy in zip(rates, found, strict=True)
    ]
    curves = pd.DataFrame(
        {
            "rate": np.tile(rates, epochs),
            "epoch": np.repeat(np.arange(1, epochs + 1), len(rates)),
            "accuracy": found.mean(axis=2).T.ravel().astype(np.float32),
        }
    )
    shown = curves[curves.epoch % -(-epochs // 50) == 0]
    return {"scores": pd.concat(scores, ignore_index=True), "curves": shown.reset_index(drop=True)}


def trained(
    seed: int,
    settings: list[list[float]],
    images: str,
    n_train: int,
    width: int,
    epochs: int,
    batch_size: int,
    learning_rate: float,
) -> NDArray[Any]:
    """Train a network for each three rates. Return accuracies shaped (networks, epochs, folds)."""
    from cplib import networks

    x, y, x_test, y_test, _ = datasets.load_cifar10(images)
    models = [
        networks.dropout_perceptron(
            x.shape[1:], [width] * 2, 10, rates=rates, dtype="uint8", seed=seed
        )
        for rates in settings
    ]
    probes = [networks.Probe(model, "logits", batch_size=500) for model in models]
    fold = stream(0, "folds").permutation(len(y_test)) % FOLDS

    def test(epoch: int, member: int) -> dict[str, float]:
        correct = probes[member](x_test)["logits"].argmax(axis=1) == y_test
        return {f"fold_{i}": correct[fold == i].mean() for i in range(FOLDS)}

    history = networks.train_together(
        models,
        x[:n_train],
        y[:n_train],
        epochs=epochs,
        batch_size=batch_size,
        learning_rate=learning_rate,
        after_epoch=test,
        seed=seed,
        checkpoint=experiments.checkpoint(),
    )
    return np.stack([rows.filter(like="fold_") for _, rows in history.groupby("member")])


def scored(accuracy: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """Score one network on each fold of the test images, from accuracies shaped (epochs, folds).

    ``best_ten`` is the paper's score, whose epochs are chosen on the images that score them. For
    ``unbiased``, each half of the folds is the validation set that picks the other half's epoch.
    """
    first, second = np.array_split(accuracy, 2, axis=1)
    return {
        "best_ten": accuracy[np.argsort(accuracy.mean(axis=1))[-BEST:]].mean(axis=0),
        "unbiased": np.r_[first[second.sum(axis=1).argmax()], second[first.sum(axis=1).argmax()]],
    }
