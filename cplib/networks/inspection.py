"""What a Keras model takes, holds and gives."""

from typing import Any

import keras
import numpy as np
from keras import layers
from numpy.typing import ArrayLike, NDArray

from cplib.networks.dropout import ScheduledDropout

NOISE_LAYERS = (
    layers.Dropout,
    layers.GaussianDropout,
    layers.GaussianNoise,
    layers.AlphaDropout,
    ScheduledDropout,
)
_PASSIVE = (layers.InputLayer, layers.Flatten, layers.Reshape, layers.Identity, *NOISE_LAYERS)


def hidden_layers(model: keras.Model) -> list[str]:
    """Name the layers that compute something new: no input, reshaping, noise or last layer."""
    return [layer.name for layer in model.layers[:-1] if not isinstance(layer, _PASSIVE)]


def gives_probabilities(model: keras.Model) -> bool:
    """Tell whether the model ends in a softmax or a sigmoid."""
    last = model.layers[-1]
    if isinstance(last, keras.Model):
        return gives_probabilities(last)
    squashing = (keras.activations.softmax, keras.activations.sigmoid)
    return isinstance(last, layers.Softmax) or getattr(last, "activation", None) in squashing


def only_input(model: keras.Model) -> keras.KerasTensor:
    """Return the model's one input."""
    if not isinstance(model, keras.Model):
        raise TypeError(f"model must be a Keras model; got {type(model).__name__}.")
    inputs = getattr(model, "inputs", None) or []
    if len(inputs) != 1:
        raise ValueError(
            "model must be a Sequential or Functional model with one keras.Input; "
            f"{model.name!r} has {len(inputs)}."
        )
    return inputs[0]


def as_input(model: keras.Model, x: ArrayLike) -> NDArray[Any]:
    """Return ``x`` in the model's input type and shape. A last axis of length 1 may be left out."""
    wanted = only_input(model).shape[1:]
    with np.errstate(invalid="ignore"):
        array = np.asarray(x, dtype=only_input(model).dtype)
    if array.dtype.kind in "iu" and array is not x and not np.array_equal(array, x):
        raise ValueError(
            f"This model takes whole numbers of type {array.dtype}, such as pixels from 0 to 255; "
            f"x runs from {np.min(x):g} to {np.max(x):g}, and would be rounded."
        )
    if array.ndim == len(wanted) and wanted[-1:] == (1,):
        array = array[..., None]
    if array.ndim != len(wanted) + 1 or any(
        size not in (None, got) for size, got in zip(wanted, array.shape[1:], strict=True)
    ):
        raise ValueError(f"x must have shape {(None, *wanted)}; got {np.shape(x)}.")
    if len(array) == 0:
        raise ValueError("x holds no items.")
    if not np.isfinite([array.min(), array.max()]).all():
        raise ValueError("x holds NaN or infinite values.")
    return array


def as_labels(labels: ArrayLike, n_items: int, n_categories: int) -> NDArray[np.int32]:
    """Return labels that number a classifier's outputs."""
    array = np.asarray(labels)
    if array.size != n_items or not np.isin(array, np.arange(n_categories)).all():
        raise ValueError(f"Each of {n_items} items needs one label, from 0 to {n_categories - 1}.")
    return array.astype(np.int32).reshape(n_items)
