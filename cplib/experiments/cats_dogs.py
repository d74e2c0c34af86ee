"""Figs. 7 and C.1: neural distance around two loops of morphs between cats and dogs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import binomtest

from cplib import checks, datasets
from cplib.datasets.photographs import LEG_STEPS, LOOP_FRAMES
from cplib.experiments.common import PAPER, PRINTED, QUALITATIVE
from cplib.measures import Estimate, mean_interval, neural_distance
from cplib.results import Claim, Experiment, Job, NothingToMeasure, Output, Protocol, Results, Rule

if TYPE_CHECKING:
    import keras

LAYERS = ["conv_1.2", "conv_2.2", "conv_3.2", "average"]
LOOPS = ("a", "b")  # faces, and whole bodies
ANCHORS = {0: "corgi", 7: "tabby", 14: "Siamese", 21: "pug", 28: "corgi"}  # labelled by a model
PUBLISHED_ACCURACY = pd.Series(
    [0.618, 0.724, 0.8426, 0.8857, 0.908, 0.9257, 0.9416, 0.9505], [1, 5, 10, 15, 20, 30, 50, 100]
)
COMPETENT = 0.85  # a network that is less accurate is no test of what learning does
# Two networks give an interval of 13 standard errors either way, which decides nothing.
_ENOUGH, _FEW = 3, {1: "one network", 2: "mean of two networks"}
_WATCHED = 1000  # held-out images that are scored after each epoch


@dataclass(frozen=True)
class Settings(Protocol):
    """The defaults are the paper's. ``turn`` is the largest rotation, in whole turns."""

    images: str = "cats_dogs"
    per_class: int = 12_500
    size: int = 180
    filters: int = 64
    turn: float = 0.1
    start: str = "glorot"
    epochs: int = 100
    batch_size: int = 32
    learning_rate: float = 1e-3
    schedule: str = "constant"

    def check(self) -> None:
        checks.one_of("images", self.images, ("cats_dogs", "tiny"))
        checks.integer("per_class", self.per_class, least=5)
        checks.integer("size", self.size, least=36, most=256)
        checks.rate("turn", self.turn)
        checks.one_of("start", self.start, ("glorot", "he"))
        checks.positive("learning_rate", self.learning_rate)
        checks.one_of("schedule", self.schedule, ("constant", "cosine"))

    def datasets(self) -> tuple[str, ...]:
        return ("tiny",) if self.images == "tiny" else ("cats_dogs", "morphs")

    def seconds(self) -> float:
        share = (64 if self.images == "tiny" else self.per_class) / 12_500
        epoch: float = 34 * (self.size / 64) ** 2.4 * (self.filters / 16) ** 1.2
        return 10 + share * (40 + self.epochs * epoch)


def trial(settings: Settings, job: Job) -> Output:
    """Train one network, and take it around both loops before and after."""
    from cplib import networks

    data = datasets.load_cats_dogs(settings.size, settings.images, per_class=settings.per_class)
    loops = datasets.load_morphs(settings.size, settings.datasets()[-1])
    he = settings.start == "he"
    new = partial(networks.pet_convnet, settings.size, settings.filters, turn=settings.turn, he=he)
    model = new(seed=job.seed)
    read = networks.Probe(model, "logits", batch_size=32)

    def correct(n: int | None) -> NDArray[np.bool_]:
        return np.asarray((read(data.x_test[:n])["logits"][:, 0] > 0) == data.y_test[:n])

    history = networks.train(
        model,
        data.x_train,
        data.y_train,
        epochs=settings.epochs,
        batch_size=settings.batch_size,
        learning_rate=settings.learning_rate,
        schedule=settings.schedule,
        after_epoch=lambda epoch: {"accuracy": float(correct(_WATCHED).mean())},
        **job.training,
    )
    summary = {
        "accuracy": correct(None).mean(),
        "n_train": len(data.y_train),
        "n_test": len(data.y_test),
        "n_skipped": data.n_skipped,
    }
    steps = [
        around(model, new(seed=job.seed), frames, LAYERS).assign(loop=name)
        for name, frames in zip(LOOPS, loops, strict=True)
    ]
    tables = {"steps": pd.concat(steps), "history": history, "summary": pd.DataFrame([summary])}
    return Output(tables)


def around(
    model: "keras.Model", untrained: "keras.Model", frames: NDArray[Any], layers: list[str]
) -> pd.DataFrame:
    """Measure each step of a loop, from frame ``step`` to the next, the last one included.

    There is a column of distances for the pixels and for each layer, trained and untrained.
    ``p_dog`` is the posterior at the step's first frame, and ``p_change`` its change over the step.
    """
    from cplib import networks

    closed = np.concatenate([frames, frames[:1]])
    p_dog = networks.posteriors(model, closed)[:, 1]
    columns = {"step": np.arange(len(frames)), "p_dog": p_dog[:-1], "p_change": np.diff(p_dog)}
    columns["pixels"] = neural_distance(closed)
    for prefix, network in (("", model), ("untrained_", untrained)):
        for layer, activity in networks.each_layer(network, closed, layers):
            columns[prefix + layer] = neural_distance(activity)
    return pd.DataFrame(columns)


def contrast(half: pd.DataFrame, column: str) -> float:
    """Compare the boundary with the inside of a category, in doublings of distance.

    Half a loop is a leg that changes species and then one that does not. The boundary is the step
    of the first where the posterior changes most, and the inside is the mean of the second.
    """
    across, within = half.iloc[:LEG_STEPS], half.iloc[LEG_STEPS:]
    boundary = across[column].iloc[across.p_change.abs().argmax()]
    if not (boundary > 0 and within[column].mean() > 0):
        raise NothingToMeasure(f"{column} does not respond to the morphs.")
    return float(np.log2(boundary / within[column].mean()))


def by_half(rows: pd.DataFrame, statistic: Callable[[pd.DataFrame], float]) -> pd.Series:
    """Take a statistic of each half of each loop, for each network."""
    halves = rows.groupby(["seed", "loop", rows.step // (LOOP_FRAMES // 2)])
    return pd.Series({key: statistic(half) for key, half in halves})


def estimate(statistic: Callable[[pd.DataFrame], float]) -> Callable[[Results], Estimate]:
    """Average a statistic of half loops: over networks, or with too few, over the four halves."""

    def measure(results: Results) -> Estimate:
        rows = results.table("steps")
        values = by_half(rows, statistic)
        if not np.isfinite(values).all():
            raise NothingToMeasure("A layer does not respond to the morphs.")
        if (n := rows.seed.nunique()) >= _ENOUGH:
            return mean_interval(values.groupby(level=0).mean(), "networks")
        return mean_interval(values.groupby(level=[1, 2]).mean(), f"half loops, {_FEW[n]}")

    return measure


def _right_species(half: pd.DataFrame) -> float:
    p_dog = half.p_dog.iloc[LEG_STEPS:].mean()
    return float(p_dog if half.step.iloc[0] else 1 - p_dog)


def _accuracy(results: Results) -> Estimate:
    rows = results.table("summary")
    if len(rows) >= _ENOUGH:
        return mean_interval(rows.accuracy, "networks")
    value, n = rows.accuracy.mean(), int(rows.n_test.iloc[0])
    low, high = binomtest(round(value * n), n).proportion_ci()
    return Estimate(value, low, high, f"{n} images, {_FEW[len(rows)]}")


def _incompetent(results: Results) -> str:
    fails = results.table("summary").accuracy.min() < COMPETENT
    return f"accuracy is under {COMPETENT:.0%}" if fails else ""


def _claim(id: str, text: str, rule: Rule, statistic: Callable[[pd.DataFrame], float]) -> Claim:
    figure, measure = "7, C.1" if "pixel" in text else "7", estimate(statistic)
    return Claim(
        f"pets-{id}", "3.3.1", figure, text, None, QUALITATIVE, rule, measure, _incompetent
    )


def _lead(column: str, over: str) -> Callable[[pd.DataFrame], float]:
    return lambda half: contrast(half, column) - contrast(half, over)


# One doubling is the least that could be called a strong effect, or that a reader would see as a
# peak which the pixels lack.
CLAIMS = [
    Claim(
        "pets-accuracy",
        "3.3.1",
        "7",
        "Accuracy on held-out photographs",
        0.9505,
        PRINTED,
        Rule.within(0.02, of=0.9505),
        _accuracy,
        lambda r: "" if r.trials()[0].protocol == vars(Settings()) else "another protocol",
    ),
    _claim(
        "labels",
        "Morphs within a species get its label (mean posterior)",
        Rule(low=0.5),
        _right_species,
    ),
    _claim(
        "average",
        "The last hidden layer is strongly categorical (contrast, in doublings)",
        Rule(low=1),
        partial(contrast, column="average"),
    ),
    _claim(
        "last-convolution",
        "The last convolution peaks at the boundary (contrast)",
        Rule(low=0),
        partial(contrast, column="conv_3.2"),
    ),
    _claim(
        "in-between",
        "The last hidden layer is more categorical than the last convolution (lead in contrast)",
        Rule(low=0),
        _lead("average", "conv_3.2"),
    ),
    _claim(
        "learned",
        "Learning makes the last hidden layer's peak (contrast, less the untrained one)",
        Rule(low=0),
        _lead("average", "untrained_average"),
    ),
    _claim(
        "first-block",
        "The first block adds no peak at the boundary (contrast, less that of the pixels)",
        Rule.within(1, of=0),
        _lead("conv_1.2", "pixels"),
    ),
    _claim(
        "tracks-pixels",
        "The first block's distances follow those of the pixels (r over steps)",
        Rule(low=0.5),
        lambda half: half["conv_1.2"].corr(half.pixels),
    ),
]


def _short(**changes: Any) -> Settings:
    return Settings(turn=0.03, start="he", learning_rate=2e-3, schedule="cosine", **changes)


EXPERIMENT = Experiment(
    name="cats_dogs",
    paper=PAPER,
    revision=1,
    trial=trial,
    scales={
        "smoke": {_short(images="tiny", size=36, filters=8, epochs=2): 1},
        "quick": {_short(per_class=4000, size=48, filters=16, epochs=15): 1},
        "reference": {_short(size=64, filters=16, epochs=30): 2},
        "paper": {Settings(): 10},
    },
    claims=CLAIMS,
    recorded_on_copies=True,
)
