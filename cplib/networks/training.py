"""Train one Keras model: shuffling, schedules and checkpoints around a stack of one."""

import json
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import keras
import numpy as np
import pandas as pd
from keras import ops, tree
from numpy.typing import ArrayLike, NDArray
from tqdm import tqdm

from cplib import checks
from cplib.errors import Diverged
from cplib.files import DAMAGED_ARCHIVE, write_atomically
from cplib.networks.inspection import as_input, as_labels, gives_probabilities
from cplib.networks.stack import Loss, Stack, assign, squared_error
from cplib.seeds import stream

_CHECKPOINT_SECONDS = 2.0  # epochs shorter than this are not all worth saving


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
    rates = _rates(learning_rate, schedule, epochs, -(-len(inputs) // batch_size))

    stack = Stack(model, loss_function)
    stack.start([[variable.numpy() for variable in model.variables]])
    history = _resume(stack, checkpoint) if checkpoint and checkpoint.exists() else []
    data = ops.convert_to_tensor(inputs[None]), ops.convert_to_tensor(targets[None])
    saved = time.monotonic()
    todo = range(len(history) + 1, epochs + 1)
    for epoch in tqdm(todo, unit="epoch", delay=2, leave=False, disable=True if progress else None):
        order = stream(seed, f"epoch {epoch}").permutation(len(inputs))
        (mean_loss,) = stack.epoch(*data, order[None], batch_size, rates[epoch - 1])
        if not np.isfinite(mean_loss):
            raise Diverged(
                f"The loss became {mean_loss} in epoch {epoch}. Lower the learning rate."
            )
        assign(model, stack.members()[0])
        measured = (after_epoch(epoch) if after_epoch else None) or {}
        row = {"loss": mean_loss, **measured}
        history.append({"epoch": epoch, **{name: float(value) for name, value in row.items()}})
        if checkpoint and time.monotonic() - saved > _CHECKPOINT_SECONDS:
            _save(stack, checkpoint, history)
            saved = time.monotonic()
        if progress:
            progress(epoch / epochs)
    assign(model, stack.members()[0])
    return pd.DataFrame(history)


def _targets(model: keras.Model, y: ArrayLike, n: int, loss: str) -> tuple[NDArray[Any], Loss]:
    """Check the targets, and pair them with their loss function."""
    targets, shape = np.asarray(y), model.outputs[0].shape[1:]
    if targets.shape[:1] != (n,):
        raise ValueError(f"y must have one entry for each of {n} items; got shape {targets.shape}.")
    if loss == "mse":
        targets = np.asarray(targets, "float32").reshape(n, *shape)
        return targets, squared_error
    if loss != "crossentropy":
        raise ValueError(f"loss must be 'crossentropy' or 'mse'; got {loss!r}.")
    if gives_probabilities(model):
        raise ValueError("crossentropy needs logits: remove the model's last softmax or sigmoid.")
    labels = as_labels(targets, n, max(shape[-1], 2))
    if shape[-1] == 1:
        return labels.astype("float32")[:, None], lambda y, out: ops.softplus(out) - y * out
    return labels, lambda y, out: ops.sparse_categorical_crossentropy(y, out, from_logits=True)


def _rates(rate: float, schedule: str, epochs: int, steps: int) -> NDArray[np.float64]:
    """Return the learning rate of every update, shaped ``(epochs, steps)``."""
    checks.one_of("schedule", schedule, ("constant", "cosine"))
    done = (np.arange(epochs * steps).reshape(epochs, steps) + 0.5) / (epochs * steps)
    cosine = np.minimum(done / 0.02, 1) * (1 + np.cos(np.pi * done)) / 2
    share = cosine if schedule == "cosine" else np.ones_like(done)
    return np.asarray(checks.positive("learning_rate", rate) * share)


def _save(stack: Stack, checkpoint: Path, history: list[dict[str, float]]) -> None:
    with write_atomically(checkpoint) as file:
        arrays = map(np.asarray, tree.flatten(stack.state))
        np.savez(file, *arrays, about=json.dumps([stack.n_updates, history]))


def _resume(stack: Stack, checkpoint: Path) -> list[dict[str, float]]:
    """Restore the stack and return the history so far. A damaged checkpoint is passed over."""
    try:
        with checkpoint.open("rb") as file, np.lib.npyio.NpzFile(file) as saved:
            arrays = [saved[f"arr_{i}"] for i in range(len(tree.flatten(stack.state)))]
            stack.n_updates, history = json.loads(str(saved["about"]))
    except DAMAGED_ARCHIVE:
        return []
    stack.state = tree.pack_sequence_as(stack.state, list(map(ops.convert_to_tensor, arrays)))
    return list(history)
