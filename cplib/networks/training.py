"""The trainer: Adam on shuffled mini-batches, with a whole epoch compiled as one loop."""

import json
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import keras
import numpy as np
import pandas as pd
from keras import ops, tree
from numpy.typing import ArrayLike, NDArray
from tqdm import tqdm

from cplib import checks
from cplib.errors import Diverged
from cplib.files import DAMAGED_ARCHIVE, write_atomically
from cplib.networks import backend
from cplib.networks.backend import Tensor
from cplib.networks.inspection import as_input, gives_probabilities
from cplib.seeds import stream

_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-7  # Keras's defaults, which the paper used
_CHECKPOINT_SECONDS = 2.0  # epochs shorter than this are not all worth saving

Loss = Callable[[Tensor, Tensor], Tensor]


class _State(NamedTuple):
    """Everything that a step of training changes."""

    weights: list[Tensor]
    others: list[Tensor]  # noise seeds and running statistics
    mean: list[Tensor]  # Adam's running moments of the gradient
    square: list[Tensor]


def train(
    model: keras.Model,
    x: ArrayLike,
    y: ArrayLike,
    *,
    epochs: int,
    loss: str = "crossentropy",
    batch_size: int = 128,
    learning_rate: float = 1e-3,
    schedule: str = "constant",
    seed: int = 0,
    after_epoch: Callable[[int], Mapping[str, float] | None] | None = None,
    checkpoint: Path | None = None,
    progress: Callable[[float], None] | None = None,
) -> pd.DataFrame:
    """Train ``model`` in place, and return one row per epoch: ``epoch`` and training ``loss``.

    The updates are those of ``model.fit`` with Keras's Adam: noise on, items reshuffled every
    epoch, the last short batch kept. Layers' regularisation penalties are added to the loss.

    Parameters
    ----------
    loss
        ``"crossentropy"`` for a model that ends in logits, with labels 0, 1, ... in ``y``; or
        ``"mse"``, with targets shaped like the output.
    schedule
        ``"constant"``, or ``"cosine"``: a linear rise over the first 2% of steps, then a decay
        to zero.
    seed
        Fixes the order of the items. The model's own seeds fix its noise.
    after_epoch
        Called with the epoch's number, from 1, while ``model`` holds that epoch's weights. The
        numbers it returns join the epoch's row.
    checkpoint
        A file for this training alone. If it exists, training resumes from it, and ends exactly
        where an unbroken run would.
    progress
        Called with the share done. Without it, a terminal shows a progress bar.

    Raises
    ------
    cplib.errors.Diverged
        If the loss stops being finite.
    """
    inputs = as_input(model, x)
    targets, loss_function = _targets(model, y, len(inputs), loss)
    epochs = checks.integer("epochs", epochs, least=1)
    batch_size = checks.integer("batch_size", batch_size, least=1)
    sizes = _step_sizes(learning_rate, schedule, epochs, -(-len(inputs) // batch_size))
    backend.check_arithmetic()

    run_steps = _compile_steps(model, loss_function)
    data = ops.convert_to_tensor(inputs), ops.convert_to_tensor(targets)
    state, history = _start(model, checkpoint)
    saved = time.monotonic()
    todo = range(len(history) + 1, epochs + 1)
    for epoch in tqdm(todo, unit="epoch", delay=2, leave=False, disable=True if progress else None):
        order = stream(seed, f"epoch {epoch}").permutation(len(inputs)).astype("int32")
        whole = len(order) // batch_size
        total = 0.0
        for batches, steps in (
            (order[: whole * batch_size].reshape(whole, batch_size), sizes[epoch - 1, :whole]),
            (order[None, whole * batch_size :], sizes[epoch - 1, whole:]),
        ):
            if batches.size:
                state, summed = run_steps(state, *data, batches, steps)
                total += float(summed) * batches.shape[1]
        if not np.isfinite(total):
            raise Diverged(f"The loss became {total} in epoch {epoch}. Lower the learning rate.")
        _assign(model, state)
        measured = (after_epoch(epoch) if after_epoch else None) or {}
        row = {"loss": total / len(order), **measured}
        history.append({"epoch": epoch, **{name: float(value) for name, value in row.items()}})
        if checkpoint and time.monotonic() - saved > _CHECKPOINT_SECONDS:
            _save(checkpoint, state, history)
            saved = time.monotonic()
        if progress:
            progress(epoch / epochs)
    _assign(model, state)
    return pd.DataFrame(history)


def _targets(model: keras.Model, y: ArrayLike, n: int, loss: str) -> tuple[NDArray[Any], Loss]:
    """Check the targets, and pair them with their loss function."""
    targets, shape = np.asarray(y), model.outputs[0].shape[1:]
    if targets.shape[:1] != (n,):
        raise ValueError(f"y must have one entry for each of {n} items; got shape {targets.shape}.")
    if loss == "mse":
        targets = np.asarray(targets, "float32").reshape(n, *shape)
        return targets, lambda y, out: ops.square(out - y)
    if loss != "crossentropy":
        raise ValueError(f"loss must be 'crossentropy' or 'mse'; got {loss!r}.")
    if gives_probabilities(model):
        raise ValueError("crossentropy needs logits: remove the model's last softmax or sigmoid.")
    categories = max(shape[-1], 2)
    if targets.size != n or not np.isin(targets, np.arange(categories)).all():
        raise ValueError(f"y must hold one label from 0 to {categories - 1} for each item.")
    if shape[-1] == 1:
        return targets.astype("float32").reshape(n, 1), lambda y, out: ops.softplus(out) - y * out
    return (
        targets.astype("int32").reshape(n),
        lambda y, out: ops.sparse_categorical_crossentropy(y, out, from_logits=True),
    )


def _step_sizes(rate: float, schedule: str, epochs: int, steps: int) -> NDArray[np.float32]:
    """Return Adam's step size for every update, with its correction for starting from zero."""
    t = np.arange(1, epochs * steps + 1)
    sizes = checks.positive("learning_rate", rate) * np.sqrt(1 - _BETA_2**t) / (1 - _BETA_1**t)
    if schedule == "cosine":
        done = (t - 0.5) / len(t)
        sizes *= np.minimum(done / 0.02, 1) * (1 + np.cos(np.pi * done)) / 2
    elif schedule != "constant":
        raise ValueError(f"schedule must be 'constant' or 'cosine'; got {schedule!r}.")
    return np.asarray(sizes, np.float32).reshape(epochs, steps)


def _compile_steps(model: keras.Model, loss_function: Loss) -> Any:
    """Compile the loop that makes one update for each row of item numbers in ``batches``."""

    def objective(weights: list[Tensor], others: list[Tensor], x: Tensor, y: Tensor) -> Any:
        out, others, penalties = model.stateless_call(
            weights, others, x, training=True, return_losses=True
        )
        value = ops.mean(loss_function(y, out)) + sum(ops.sum(penalty) for penalty in penalties)
        return value, (value, others)

    gradient = backend.with_gradient(objective)

    def run_steps(state: _State, x: Tensor, y: Tensor, batches: Tensor, sizes: Tensor) -> Any:
        def step(i: Tensor, carried: tuple[_State, Tensor]) -> tuple[_State, Tensor]:
            (weights, others, mean, square), total = carried
            batch = ops.take(x, batches[i], axis=0), ops.take(y, batches[i], axis=0)
            slopes, (value, others) = gradient(weights, others, *batch)
            mean = tree.map_structure(lambda m, g: m + (g - m) * (1 - _BETA_1), mean, slopes)
            square = tree.map_structure(
                lambda v, g: v + (g * g - v) * (1 - _BETA_2), square, slopes
            )
            weights = tree.map_structure(
                lambda w, m, v: w - sizes[i] * m / (ops.sqrt(v) + _EPSILON), weights, mean, square
            )
            return _State(weights, list(others), mean, square), total + value

        return ops.fori_loop(0, batches.shape[0], step, (state, ops.zeros(())))

    return backend.compiled(run_steps, xla=backend.suits_xla(model))


def _start(model: keras.Model, checkpoint: Path | None) -> tuple[_State, list[dict[str, float]]]:
    """Return the state and the history so far: the checkpoint's if it is whole."""
    weights = [variable.numpy() for variable in model.trainable_variables]
    others = [variable.numpy() for variable in model.non_trainable_variables]
    zeros = [np.zeros_like(weight) for weight in weights]
    state, history = _State(weights, others, zeros, zeros), []
    if checkpoint and checkpoint.exists():
        try:
            with checkpoint.open("rb") as file, np.load(file) as saved:
                arrays = [saved[f"arr_{i}"] for i in range(len(tree.flatten(state)))]
                history = json.loads(str(saved["history"]))
            state = tree.pack_sequence_as(state, arrays)
        except DAMAGED_ARCHIVE:
            history = []
    return tree.map_structure(ops.convert_to_tensor, state), history


def _save(checkpoint: Path, state: _State, history: list[dict[str, float]]) -> None:
    with write_atomically(checkpoint) as file:
        np.savez(file, *map(np.asarray, tree.flatten(state)), history=json.dumps(history))


def _assign(model: keras.Model, state: _State) -> None:
    variables = model.trainable_variables + model.non_trainable_variables
    for variable, value in zip(variables, state.weights + state.others, strict=True):
        variable.assign(value)
