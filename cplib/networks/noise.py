"""Cheap noise for training. TensorFlow's generator can take longer than all the rest of a step."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from cplib.networks import backend
from cplib.networks.backend import Tensor


def uniform_like(x: Tensor, generator: keras.random.SeedGenerator) -> Tensor:
    """Draw a number between 0 and 1 for each entry of ``x``."""
    return _hashed(_key(generator), x)


def drop(layer: Any, x: Tensor, training: bool = False) -> Tensor:
    """Do the work of a ``Dropout`` or ``GaussianDropout`` layer, from its own seed."""

    def factors(key: Tensor, x: Tensor) -> Tensor:
        uniform, rate = _hashed(key, x), layer.rate
        if type(layer) is layers.Dropout:
            return ops.where(uniform >= rate, 1 / (1 - rate), 0.0)
        return 1 + (2 * rate / (1 - rate)) ** 0.5 * ops.erfinv(2 * uniform - 1)

    if not training:
        return x
    drawn = backend.fused(factors)(_key(layer.seed_generator), ops.stop_gradient(x))
    return x * ops.cast(drawn, x.dtype)


def _key(generator: keras.random.SeedGenerator) -> Tensor:
    return keras.random.randint((2,), 0, 2**31 - 1, seed=generator)


def _hashed(key: Tensor, x: Tensor) -> Tensor:
    """Hash each entry's index with Wellons's `lowbias32`, with the key's two words mixed in."""

    def word(value: int) -> Tensor:
        return ops.convert_to_tensor(np.uint32(value))

    def folded(bits: Tensor, shift: int) -> Tensor:
        return ops.bitwise_xor(bits, ops.right_shift(bits, word(shift)))

    key = ops.cast(key, "uint32")
    size = ops.size(x) if None in x.shape else int(np.prod(x.shape))
    bits = ops.cast(ops.arange(size), "uint32") * word(0x9E3779B9) + key[0]
    bits = folded(bits, 16) * word(0x7FEB352D) + key[1]
    bits = folded(folded(bits, 15) * word(0x846CA68B), 16)
    odd = ops.cast(ops.bitwise_or(ops.right_shift(bits, word(8)), word(1)), "int32")  # never 0
    return ops.reshape(ops.cast(odd, "float32") / 2**24, ops.shape(x))
