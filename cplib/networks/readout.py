"""Read the activity of a Keras model's layers."""

from collections.abc import Iterator, Sequence
from typing import Any

import keras
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, softmax

from cplib import checks
from cplib.networks import backend
from cplib.networks.backend import Tensor
from cplib.networks.inspection import (
    NOISE_LAYERS,
    as_input,
    as_labels,
    gives_probabilities,
    hidden_layers,
    only_input,
)

Activity = dict[str, NDArray[Any]]


def truncated(model: keras.Model, layers: Sequence[str], *, noise: bool = False) -> keras.Model:
    """Return a model that shares ``model``'s weights and outputs the named layers.

    With ``noise``, its noise layers are always active. No other layer enters training mode.
    """
    known = [layer.name for layer in model.layers]
    if unknown := [name for name in layers if name not in known]:
        raise ValueError(f"{model.name!r} has no layer {unknown[0]!r}. Its layers are {known}.")
    if not layers:
        raise ValueError(f"No layers to read. The layers of {model.name!r} are {known}.")
    # `layer.output` is the layer's first use, which for a nested, shared or reloaded layer lies in
    # another graph. Replaying this model's graph finds the use that belongs to it.
    seen: dict[str, list[Tensor]] = {name: [] for name in known}

    def record(layer: Any, *args: Any, **kwargs: Any) -> Any:
        if noise and isinstance(layer, keras.Model) and _has_noise(layer):
            raise ValueError(f"Cannot switch on the noise inside the nested model {layer.name!r}.")
        if isinstance(layer, keras.Layer):  # augmentation layers are active unless told otherwise
            kwargs["training"] = noise and isinstance(layer, NOISE_LAYERS)
        output = layer(*args, **kwargs)
        seen.setdefault(layer.name, []).append(output)
        return output

    start = keras.Input(only_input(model).shape[1:], dtype=only_input(model).dtype)
    if isinstance(model, keras.Sequential):
        flowing = start
        for layer in model.layers:
            flowing = record(layer, flowing)
    else:
        keras.models.clone_model(
            model,
            input_tensors=keras.tree.pack_sequence_as(model.input, [start]),
            clone_function=lambda layer: layer,
            call_function=record,
        )
    for name in layers:
        if len(keras.tree.flatten(seen[name])) != 1:
            raise ValueError(
                f"Layer {name!r} is an input, is used twice or has several outputs, so it has no "
                "single activity to read. Name the layers that you want."
            )
    return keras.Model(start, [keras.tree.flatten(seen[name])[0] for name in layers])


def _has_noise(layer: keras.Layer) -> bool:
    return isinstance(layer, NOISE_LAYERS) or any(map(_has_noise, getattr(layer, "layers", [])))


class Probe:
    """A compiled reader of some layers, to call many times. It follows the model's weights.

    Parameters
    ----------
    model
        A Sequential or Functional model with one input.
    layers
        Layer names. By default, :func:`cplib.networks.hidden_layers`.
    noise
        Whether dropout and other noise layers are active. Batch normalisation always uses its
        running statistics, and reading never changes the model's weights.
    batch_size
        Items that go through the model at once.
    """

    def __init__(
        self,
        model: keras.Model,
        layers: str | Sequence[str] | None = None,
        *,
        noise: bool = False,
        batch_size: int = 256,
    ) -> None:
        only_input(model)
        names = hidden_layers(model) if layers is None else layers
        self.layers = [names] if isinstance(names, str) else list(dict.fromkeys(names))
        self._batch_size = checks.integer("batch_size", batch_size, least=1)
        self._model = truncated(model, self.layers, noise=noise)
        self._noise = noise
        self._call = backend.compiled(self._model.stateless_call, xla=False)

    def __call__(self, x: ArrayLike) -> Activity:
        """Return each layer's activity, shaped ``(n_items, ...)``, in the order of ``x``."""
        inputs = as_input(self._model, x)
        activity: Activity = {}
        for start, outputs in self._batches(inputs):
            for name, output in zip(self.layers, outputs, strict=True):
                if start == 0:
                    activity[name] = np.empty((len(inputs), *output.shape[1:]), output.dtype)
                activity[name][start : start + len(output)] = output
        return activity

    def _batches(self, inputs: NDArray[Any]) -> Iterator[tuple[int, list[NDArray[Any]]]]:
        model, convert = self._model, keras.ops.convert_to_tensor
        weights = [convert(variable.value) for variable in model.trainable_variables]
        others = [convert(variable.value) for variable in model.non_trainable_variables]
        for start in range(0, len(inputs), self._batch_size):
            batch = inputs[start : start + self._batch_size]
            # With oneDNN, TensorFlow 2.22 convolves one image hundreds of times slower than two.
            padded = np.repeat(batch, 2, axis=0) if len(batch) == 1 else batch
            outputs, others = self._call(weights, others, padded)
            yield start, [np.asarray(one)[: len(batch)] for one in keras.tree.flatten(outputs)]
        if self._noise:  # keep the advanced seeds, so that the next call draws new noise
            for variable, value in zip(model.non_trainable_variables, others, strict=True):
                variable.assign(value)


def activations(
    model: keras.Model,
    x: ArrayLike,
    layers: str | Sequence[str] | None = None,
    *,
    noise: bool = False,
    batch_size: int = 256,
) -> Activity:
    """Return ``{layer name: activity}`` for the items ``x``. See :class:`Probe` for the options.

    Examples
    --------
    >>> model = keras.Sequential([keras.Input([2]), keras.layers.ReLU(name="hidden")])
    >>> activations(model, [[-1, 2]], "hidden")["hidden"].tolist()
    [[0.0, 2.0]]
    """
    return Probe(model, layers, noise=noise, batch_size=batch_size)(x)


def posteriors(model: keras.Model, x: ArrayLike) -> NDArray[np.float64]:
    """Return the probability of each category, shaped ``(n_items, n_categories)``.

    The model may end in logits, a softmax or a sigmoid. One output unit means two categories.

    Examples
    --------
    >>> model = keras.Sequential([keras.Input([2]), keras.layers.Identity()])
    >>> posteriors(model, [[0, np.log(3)]]).round(2).tolist()
    [[0.25, 0.75]]
    """
    last = model.layers[-1]
    output = activations(model, x, last.name)[last.name].astype(np.float64)
    if output.shape[1] == 1:
        second = output if gives_probabilities(model) else expit(output)
        return np.hstack([1 - second, second])
    return output if gives_probabilities(model) else np.asarray(softmax(output, axis=1))


def accuracy(model: keras.Model, x: ArrayLike, labels: ArrayLike) -> float:
    """Return the share of items whose most probable category is their label, with noise off."""
    found = posteriors(model, x)
    return float(np.mean(found.argmax(axis=1) == as_labels(labels, *found.shape)))
