"""Quicker ways to compute Keras's own layers, which the trainer puts in place while it traces."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from cplib.networks import backend, noise, winograd
from cplib.networks.backend import Tensor

_LARGE = 2**23  # images, by positions, by channels in, by channels out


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
    if type(layer) is layers.MaxPooling2D and backend.name() == "jax":
        pooling = layer.pool_size, layer.strides, layer.data_format
        return ("call", _pool) if pooling == ((2, 2), (2, 2), "channels_last") else None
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
    """Convolve by Winograd's method where it is quicker than oneDNN, and worth compiling."""
    if layer.compute_dtype == "float32" and None not in x.shape:
        margin, channels = int(layer.padding == "same"), kernel.shape[2:]
        size = [length + 2 * margin - 2 for length in x.shape[1:3]]
        work = math.prod([x.shape[0], *size, *channels])
        if min(channels) >= _least_channels() and min(size) >= 8 and work >= _LARGE:
            return winograd.convolve(x, ops.convert_to_tensor(kernel), margin)
    return layers.Conv2D.convolution_op(layer, x, kernel)


@cache
def _least_channels() -> int:
    """AVX-512 speeds up the products and not the tiling, which then takes more channels to pay."""
    simd = np.show_config(mode="dicts")["SIMD Extensions"]
    names = [*simd.get("baseline", ()), *simd.get("found", ())]
    return 64 if any(name.startswith(("AVX512", "X86_V4")) for name in names) else 32


def _pool(layer: Any, x: Tensor) -> Tensor:
    """Pool 2 x 2 and remember the winners, since XLA's own gradient searches for them again."""
    n, height, width, channels = x.shape
    if height % 2 or width % 2:
        return layers.MaxPooling2D.call(layer, x)

    @ops.custom_gradient
    def pooled(x: Tensor) -> Any:
        tiles = ops.reshape(x, (n, height // 2, 2, width // 2, 2, channels))
        a, b, c, d = (tiles[:, :, row, :, column] for row in (0, 1) for column in (0, 1))
        top = ops.maximum(ops.maximum(a, b), ops.maximum(c, d))
        first = ops.where(a == top, 0, ops.where(b == top, 1, ops.where(c == top, 2, 3)))
        winner = ops.cast(first, "int8")[:, :, None, :, None]
        places = np.arange(4, dtype=np.int8).reshape(2, 1, 2, 1)

        def back(slope: Tensor) -> Tensor:
            spread = ops.where(winner == places, slope[:, :, None, :, None], 0)
            return ops.reshape(spread, (n, height, width, channels))

        return top, back

    return pooled(x)
