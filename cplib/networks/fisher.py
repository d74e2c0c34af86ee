"""The Fisher information of a Keras layer, by automatic differentiation."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops
from numpy.typing import ArrayLike, NDArray

from cplib.measures.inputs import finite_array
from cplib.networks import backend
from cplib.networks.backend import Tensor
from cplib.networks.dropout import ScheduledDropout
from cplib.networks.inspection import as_input
from cplib.networks.inversion import MAX_DIMENSIONS
from cplib.networks.readout import truncated
from cplib.theory.noise import Gaussian, Noise, gaussian_dropout, neural_fisher

_BATCH = 256


def tuning(
    model: keras.Model, x: ArrayLike, layer: str, *, along: ArrayLike | None = None
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return a layer's noise-free activity, shaped ``(n, n_units)``, and its slopes.

    The slopes are shaped ``(n, n_units, K)``, for inputs of up to 16 numbers. With ``along``, a
    direction for each stimulus shaped like ``x``, they are ``(n, n_units)``, for any input.
    """
    inputs, quiet = as_input(model, x), truncated(model, [layer])
    if along is not None:
        directions = [finite_array("along", along).astype(inputs.dtype)]
        if directions[0].shape not in (inputs.shape, np.shape(x)):
            raise ValueError(f"along must have the shape of x; got {np.shape(along)}.")
    elif inputs[0].size <= MAX_DIMENSIONS:
        directions = [np.tile(axis, (len(inputs), 1)) for axis in np.eye(inputs[0].size, dtype="f")]
    else:
        raise ValueError(f"With inputs of over {MAX_DIMENSIONS} numbers, give directions: along=.")
    if inputs.dtype.kind != "f":
        raise ValueError(f"Slopes need a model with floating-point input; got {inputs.dtype}.")

    def activity(stimuli: Tensor) -> Tensor:
        return ops.reshape(keras.tree.flatten(quiet(stimuli))[0], (stimuli.shape[0], -1))

    def differentiate(stimuli: Tensor, direction: Tensor) -> tuple[Tensor, Tensor]:
        # The gradient of `weights . activity` is linear in the weights. Differentiating it again,
        # by them, gives every unit's slope in one pass.
        def slope(weights: list[Tensor]) -> tuple[Tensor, Tensor]:
            def weighted(at: list[Tensor]) -> tuple[Tensor, tuple[()]]:
                return ops.sum(weights[0] * activity(at[0])), ()

            return ops.sum(backend.with_gradient(weighted)([stimuli])[0][0] * direction), means

        means = activity(stimuli)
        return means, backend.with_gradient(slope)([ops.ones_like(means)])[0][0]

    call, cuts = backend.compiled(differentiate, xla=False), range(_BATCH, len(inputs), _BATCH)
    slopes = []
    for direction in directions:
        batches = map(call, np.split(inputs, cuts), np.split(direction.reshape(inputs.shape), cuts))
        means, found = map(np.concatenate, zip(*batches, strict=True))
        slopes.append(found)
    return means, np.stack(slopes, axis=2) if along is None else slopes[0]


def layer_fisher(
    model: keras.Model, x: ArrayLike, layer: str, *, along: ArrayLike | None = None
) -> NDArray[np.float64]:
    """Return ``F_code`` (Eq. A.11) at the output of a GaussianDropout or GaussianNoise layer.

    Only that layer's own noise counts: earlier noise would lower the information further. The
    result is ``(n, K, K)``, or ``(n,)`` with ``along``; see :func:`tuning`.
    """
    means, slopes = tuning(model, x, layer, along=along)
    return neural_fisher(means, slopes, _noise(model.get_layer(layer)))


def _noise(layer: keras.Layer) -> Noise:
    if isinstance(layer, layers.GaussianDropout):
        return gaussian_dropout(layer.rate)
    if isinstance(layer, layers.GaussianNoise):
        return Gaussian(layer.stddev)
    if isinstance(layer, layers.Dropout | layers.AlphaDropout | ScheduledDropout):
        raise ValueError(
            f"{layer.name!r} is Bernoulli dropout, which has no finite F_code: a unit that "
            "survives has no noise, so it gives the stimulus away exactly. Use Gaussian dropout."
        )
    raise ValueError(
        f"{layer.name!r} adds no noise. Name a GaussianDropout or GaussianNoise layer."
    )
