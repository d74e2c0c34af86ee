"""Quicker ways to compute Keras's own layers, which the trainer puts in place while it traces."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from cplib.networks import backend, noise
from cplib.networks.backend import Tensor

_LARGE = 48**2 * 32**2  # channels in, by channels out, by positions: below it oneDNN is as quick


@contextmanager
def taken(model: keras.Model) -> Iterator[None]:
    """Within this block, the model's layers take their shortcuts. Its variables stay the same."""
    swaps = [(one, *swap) for one in set(backend.all_layers(model)) if (swap := _shortcut(one))]
    for layer, method, function in swaps:
        vars(layer)[method] = partial(function, layer)
    try:
        yield
    finally:
        for layer, method, _ in swaps:
            del vars(layer)[method]


def _shortcut(layer: Any) -> tuple[str, Callable[..., Tensor]] | None:
    if type(layer) in (layers.Dropout, layers.GaussianDropout):
        plain = 0 < layer.rate < 1 and getattr(layer, "noise_shape", None) is None
        return ("call", noise.drop) if plain else None
    if type(layer) is layers.Conv2D and (backend.name(), backend.device()) == ("tensorflow", "cpu"):
        form = (
            layer.kernel_size,
            layer.strides,
            layer.dilation_rate,
            layer.groups,
            layer.data_format,
        )
        if form == ((3, 3), (1, 1), (1, 1), 1, "channels_last"):
            return "convolution_op", _convolve
    return None


def _convolve(layer: Any, x: Tensor, kernel: Tensor) -> Tensor:
    """Convolve as usual, but take the kernel's gradient as a matrix product.

    On large images, oneDNN's own runs at a third of the processor's rate.
    """

    @ops.custom_gradient
    def with_slope(y: Tensor, kernel: Tensor) -> Any:
        margin = int(layer.padding == "same")
        padded = ops.pad(x, [[0, 0], [margin] * 2, [margin] * 2, [0, 0]])
        return y, lambda upstream: (upstream, _kernel_slope(padded, upstream))

    if min(kernel.shape[2:]) < 48 or np.prod([*kernel.shape[2:], *x.shape[1:3]]) < _LARGE:
        return layers.Conv2D.convolution_op(layer, x, kernel)
    return with_slope(layers.Conv2D.convolution_op(layer, x, ops.stop_gradient(kernel)), kernel)


def _kernel_slope(x: Tensor, upstream: Tensor) -> Tensor:
    """Shift the input by each column and the slope by each row: one product has all nine taps."""
    (n, _, width, filters), channels = upstream.shape, x.shape[3]

    def add_image(index: Tensor, total: Tensor) -> Tensor:
        image, slope = ops.take(x, index, axis=0), ops.take(upstream, index, axis=0)
        columns = [image[:, j : j + width] for j in range(3)]
        rows = [ops.pad(slope, [[i, 2 - i], [0, 0], [0, 0]]) for i in range(3)]
        left = ops.reshape(ops.concatenate(columns, 2), (-1, 3 * channels))
        right = ops.reshape(ops.concatenate(rows, 2), (-1, 3 * filters))
        return total + ops.einsum("pc,pf->cf", left, right)

    total = ops.fori_loop(0, n, add_image, ops.zeros((3 * channels, 3 * filters), x.dtype))
    return ops.transpose(ops.reshape(total, (3, channels, 3, filters)), (2, 0, 1, 3))
