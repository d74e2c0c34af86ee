"""Figs. 5 and B.1: neural distance by depth, over many continua aligned on the boundary."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import softmax

from cplib import checks
from cplib.datasets import load_digits
from cplib.experiments import digit_autoencoder
from cplib.experiments.common import PAPER, QUALITATIVE, READ, TEXT, DigitTraining, accuracy_claim
from cplib.experiments.morphing import EXAMPLES, FRAMES, LAYERS, MARGIN, Morpher, as_bytes
from cplib.measures import (
    Estimate,
    align,
    boundary_frame,
    clean_continua,
    crossings,
    mean_interval,
    neural_distance,
)
from cplib.measures.intervals import percentile_interval, resampled_counts
from cplib.results import Claim, Experiment, Job, NothingToMeasure, Output, Results, Rule
from cplib.seeds import stream

CURVES = (*LAYERS, *(f"untrained {layer}" for layer in LAYERS), "pixels")
PUBLISHED = pd.DataFrame(
    {
        "offset": [-9.5, -4.5, -2.5, -0.5, 0.5, 2.5, 4.5, 9.5],
        "dense_1": [0.0014, 0.0023, 0.0027, 0.0029, 0.0030, 0.0029, 0.0026, 0.0018],
        "dense_2": [0.0014, 0.0042, 0.0068, 0.0098, 0.0102, 0.0075, 0.0047, 0.0017],
        "dense_3": [0.0008, 0.0040, 0.0088, 0.0175, 0.0179, 0.0095, 0.0043, 0.0010],
    }
)
PUBLISHED_EXAMPLES = pd.DataFrame(
    {
        "crossing": [10.5, 5.5, 6.4, 5.6, 6.3],
        "largest_pixel_distance": [0.0037, 0.0083, 0.0088, 0.0076, 0.0063],
        "position": [9.5, 8.5, 7.5, 8.5, 7.5],
    }
)


@dataclass(frozen=True)
class Settings(DigitTraining):
    """The defaults are the paper's: ``per_pair`` continua for each of the 45 pairs of digits."""

    dropout: float = 0.2
    per_pair: int = 100
    threshold: float = 0.95

    def check(self) -> None:
        super().check()
        checks.rate("dropout", self.dropout)
        checks.rate("threshold", self.threshold)
        checks.integer("per_pair", self.per_pair, least=1, most=self.n_examples)

    def seconds(self) -> float:
        return 8 + self.training_seconds(1.8) + 0.3 * self.per_pair


def trial(settings: Settings, job: Job) -> Output:
    """Train one network, and pass every candidate continuum through it."""
    from cplib import networks

    x_train, y_train, x_test, y_test = load_digits(settings.digits)
    model, untrained = (
        networks.perceptron((28, 28, 1), [256] * 3, 10, dropout=settings.dropout, seed=job.seed)
        for _ in range(2)
    )
    networks.train(model, x_train, y_train, **settings.options(), **job.training)
    morpher = Morpher(job.parent)
    read = networks.Probe(model, [*LAYERS, "logits"], batch_size=10 * FRAMES)
    read_untrained = networks.Probe(untrained, LAYERS, batch_size=10 * FRAMES)

    pairs, distances, labelling = [], [], []  # summed over each pair of digits' kept continua
    for left, right in combinations(range(10), 2):
        start, end = morpher.codes[[left, right], : settings.per_pair]
        images = morpher.continua(start, end, FRAMES)
        *trained, logits = read(images).values()
        p = softmax(logits.astype(np.float64), axis=1)[:, [left, right]].T.reshape(2, -1, FRAMES)
        kept = clean_continua(*p, threshold=settings.threshold, margin=MARGIN)
        boundaries = boundary_frame(p[0])[kept]
        # Distances run on from one continuum into the next. Those joins fall outside every window.
        signals = (*trained, *read_untrained(images).values(), images)
        steps = [np.append(neural_distance(s), 0).reshape(-1, FRAMES) for s in signals]
        pairs.append((left, right, len(kept), kept.sum()))
        distances.append([_summed(rows[kept], boundaries, MARGIN - 1) for rows in steps])
        labelling.append([_summed(rows[kept], boundaries, MARGIN) for rows in p])

    examples = morpher.examples()
    tables = {
        "pairs": pd.DataFrame(pairs, columns=["left", "right", "candidates", "kept"]),
        "summary": pd.DataFrame({"accuracy": [networks.accuracy(model, x_test, y_test)]}),
        **_example_tables(examples, networks.posteriors(model, np.concatenate(examples))),
    }
    n_kept = tables["pairs"].kept.sum()
    tables["curves"] = _mean_curves(distances, n_kept, CURVES, "distance")
    tables["labelling"] = _mean_curves(labelling, n_kept, ("left", "right"), "posterior")
    return Output(tables, {"sums": np.array(distances, np.float32), "examples": as_bytes(examples)})


def _summed(curves: NDArray[Any], boundaries: NDArray[Any], after: int) -> NDArray[Any]:
    if not len(curves):
        return np.zeros(MARGIN + after + 1)
    return np.asarray(align(curves, boundaries, before=MARGIN, after=after).sum(axis=0))


def _mean_curves(sums: list[Any], n_kept: int, names: tuple[str, ...], value: str) -> pd.DataFrame:
    """Return tidy mean curves by frames from the boundary; no rows if no continuum was kept."""
    means = np.sum(sums, axis=0) / max(n_kept, 1)
    offsets = np.arange(means.shape[1]) - (means.shape[1] - 1) / 2
    wide = pd.DataFrame({"offset": offsets, **dict(zip(names, means, strict=True))})
    return wide.melt("offset", var_name="curve", value_name=value).iloc[: None if n_kept else 0]


def _example_tables(images: NDArray[Any], posteriors: NDArray[Any]) -> dict[str, pd.DataFrame]:
    """Return the rows of Fig. B.1."""
    frames, steps = [], []
    for number, (left, right, _) in enumerate(EXAMPLES):
        p = np.split(posteriors, len(EXAMPLES))[number]
        where = {"continuum": number, "position": np.arange(len(p))}
        frames.append(pd.DataFrame({**where, "p_left": p[:, left], "p_right": p[:, right]}))
        where["position"] = np.arange(len(p) - 1) + 0.5
        steps.append(pd.DataFrame({**where, "distance": neural_distance(images[number])}))
    return {"example_frames": pd.concat(frames), "example_steps": pd.concat(steps)}


def peak(curves: NDArray[Any]) -> NDArray[Any]:
    """Return the mean of the two steps beside the boundary, for curves along the last axis."""
    middle = curves.shape[-1] // 2
    return np.asarray(curves[..., middle - 1 : middle + 1].mean(axis=-1))


def contrast(curves: NDArray[Any]) -> NDArray[Any]:
    """Return the peak over the mean of the window's two edges."""
    return np.asarray(peak(curves) / curves[..., [0, -1]].mean(axis=-1))


def estimate(statistic: Callable[[NDArray[Any]], Any]) -> Callable[[Results], Estimate]:
    """Measure a statistic of the mean curves, which are shaped ``(len(CURVES), n_steps)``.

    The interval is over networks, or with only one, over pairs of digits.
    """

    def measure(results: Results) -> Estimate:
        outputs = [trial.output for trial in results.trials()]
        found = [(o.arrays["sums"], o.tables["pairs"].kept.to_numpy()) for o in outputs]
        found = [(sums[kept > 0], kept[kept > 0]) for sums, kept in found if kept.any()]
        if not found:
            raise NothingToMeasure("No continuum passes the filter.")
        values = [float(statistic(sums.sum(axis=0) / kept.sum())) for sums, kept in found]
        sums, kept = found[0]
        if len(values) > 1 or len(kept) == 1:
            return mean_interval(values, "networks")
        counts = resampled_counts(np.zeros(len(kept)), 500, stream(0, "pairs of digits"))
        draws = np.array([statistic(np.tensordot(n, sums, 1) / (n @ kept)) for n in counts])
        return percentile_interval(values[0], draws, "pairs of digits, one network")

    return measure


def _crossing_gap(rows: pd.DataFrame) -> float:
    """Return how far, in frames, the examples' labels switch from where the paper's do."""
    gaps = []
    for number, frames in rows.groupby("continuum"):
        if not len(found := crossings(frames.p_left - frames.p_right, level=0)):
            raise NothingToMeasure("On one example, the posteriors never cross.")
        gaps.append(abs(found.mean() - PUBLISHED_EXAMPLES.crossing[number]))
    return float(np.mean(gaps))


def _claim(
    id: str, text: str, rule: Rule | None, statistic: Callable[[NDArray[Any]], Any]
) -> Claim:
    """Apply one statistic to the published curves and ours. With no rule, allow a quarter."""
    published = float(f"{statistic(PUBLISHED[list(LAYERS)].to_numpy().T):.3g}")
    rule = rule or Rule.within(published / 4, of=published)
    return Claim(f"depth-{id}", "3.2.3", "5", text, published, READ, rule, estimate(statistic))


def _layer_claims(depth: int) -> list[Claim]:
    return [
        _claim(
            f"contrast-{depth}",
            f"Layer {depth} stretches space at the boundary (peak / edge of the window)",
            Rule(low=1),
            lambda curves: contrast(curves[depth - 1]),
        ),
        _claim(
            f"height-{depth}",
            f"Layer {depth}'s distance at the boundary",
            None,
            lambda curves: peak(curves[depth - 1]),
        ),
    ]


def _control(id: str, text: str, curve: str, baseline: str) -> Claim:
    def ratio(curves: NDArray[Any]) -> Any:
        return contrast(curves[CURVES.index(curve)]) / contrast(curves[CURVES.index(baseline)])

    text = f"{text} (ratio of contrasts)"
    return Claim(
        f"control-{id}", "Control", "5", text, None, QUALITATIVE, Rule(low=1), estimate(ratio)
    )


CLAIMS = [
    accuracy_claim("depth-accuracy", "3.2.3", "5", 0.9861),
    Claim(
        "depth-kept",
        "3.2.3",
        "5",
        "Continua that pass the filter, per 4,500 candidates",
        1650,
        TEXT,
        Rule.within(1650 / 4, of=1650),
        lambda r: r.over_networks("pairs", lambda t: 4500 * t.kept.sum() / t.candidates.sum()),
    ),
    *(claim for depth in (1, 2, 3) for claim in _layer_claims(depth)),
    _claim(
        "deepens",
        "The effect grows with each layer (smallest ratio of successive contrasts)",
        Rule(low=1),
        lambda curves: (contrast(curves[1:3]) / contrast(curves[:2])).min(),
    ),
    Claim(
        "depth-example-crossings",
        "B",
        "B.1",
        "The five examples switch label where the paper's do (mean gap in frames)",
        0.0,
        READ,
        Rule(high=1.5),  # a tenth of the continuum
        lambda r: r.over_networks("example_frames", _crossing_gap),
    ),
    _control("pixels-1", "Even layer 1 peaks more than the pixels do", "dense_1", "pixels"),
    _control("pixels-3", "Layer 3 peaks more than the pixels do", "dense_3", "pixels"),
    _control("untrained", "Layer 3 peaks more than before training", "dense_3", CURVES[-2]),
]

EXPERIMENT = Experiment(
    name="digit_depth",
    paper=PAPER,
    revision=1,
    trial=trial,
    scales={
        "smoke": {Settings("tiny", epochs=10, per_pair=2, threshold=0.3): 1},
        "quick": {Settings("mlxtend", per_pair=20): 3},
        "reference": {Settings(): 10},
        "paper": {Settings(): 10},
    },
    claims=CLAIMS,
    builds_on=digit_autoencoder.EXPERIMENT,
)
