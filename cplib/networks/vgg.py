"""VGG16 (Simonyan & Zisserman, 2015), with either of two sets of ImageNet weights."""

from pathlib import Path
from typing import Any

import keras
import numpy as np
from numpy.typing import ArrayLike, NDArray
from safetensors import SafetensorError, safe_open

from cplib import checks, datasets
from cplib.errors import CplibError
from cplib.seeds import stream

_MODES = {"timm": "torch", "keras": "caffe"}  # Keras's names for how each wants its pixels
_TIMM_LAYERS = (
    *(f"features.{i}" for i in (0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28)),
    *("pre_logits.fc1", "pre_logits.fc2", "head.fc"),
)


def vgg16(weights: str | None = "timm", *, size: int = 224, seed: int = 0) -> keras.Model:
    """Build Keras's VGG16. Give it images that have been through :func:`vgg16_input`.

    ``weights`` is ``"timm"`` (torchvision's, as published in ``timm/vgg16.tv_in1k``), ``"keras"``
    (the VGG group's, which the paper used), or None for Glorot-uniform ones drawn from ``seed``.
    Pretrained weights are a download of 553 MB, and need a ``size`` of 224.
    """
    path = None
    if weights is not None:
        checks.one_of("weights", weights, _MODES)
        path = datasets.fetch(f"vgg16_{weights}")
    shape = (checks.integer("size", size, least=32), size, 3)
    # Copied from a small one, since drawing weights only to replace them costs a gigabyte.
    small = keras.applications.VGG16(weights=None, input_shape=(32, 32, 3))
    model = keras.models.clone_model(small, keras.Input(shape), _with_zeros)
    if path is None:
        _randomise(model, stream(seed, "network"))
        return model
    try:
        _load_timm(model, path) if weights == "timm" else model.load_weights(path)
    except (SafetensorError, OSError, ValueError) as error:
        raise CplibError(
            f"{path} does not hold VGG16's weights for images of size {size}: {error}"
        ) from error
    return model


def vgg16_input(images: ArrayLike, weights: str = "timm") -> NDArray[Any]:
    """Turn RGB images, with pixels from 0 to 255, into what those weights were trained on."""
    checks.one_of("weights", weights, _MODES)
    given = np.asarray(images)
    if given.ndim != 4 or given.shape[-1] != 3 or not given.size:
        raise ValueError(f"images must have shape (n, height, width, 3); got {given.shape}.")
    low, high = given.min(), given.max()
    if low < 0 or high > 255 or (given.dtype.kind == "f" and 0 < high <= 1):
        raise ValueError(f"Pixels must run from 0 to 255; these run from {low:g} to {high:g}.")
    pixels = given.astype(np.float32)  # a copy, which Keras then overwrites
    prepare = keras.applications.imagenet_utils.preprocess_input
    return np.asarray(prepare(pixels, "channels_last", _MODES[weights]))


def _with_zeros(layer: keras.Layer) -> keras.Layer:
    zeros = {"kernel_initializer": "zeros"} if layer.weights else {}
    return type(layer).from_config(layer.get_config() | zeros)


def _randomise(model: keras.Model, random: np.random.Generator) -> None:
    for layer in model.layers:
        if layer.weights:
            # Glorot's range, drawn in place: TensorFlow would keep the memory of its copies.
            *taps, n_in, n_out = layer.kernel.shape
            kernel = random.random(layer.kernel.shape, np.float32)
            kernel -= 0.5
            kernel *= 2 * np.sqrt(6 / (np.prod(taps) * (n_in + n_out)))
            layer.kernel.assign(kernel)


def _load_timm(model: keras.Model, path: Path) -> None:
    for layer, name in zip((m for m in model.layers if m.weights), _TIMM_LAYERS, strict=True):
        with safe_open(path, "numpy") as file:  # closing it each time keeps memory down
            kernel, bias = (file.get_tensor(f"{name}.{part}") for part in ("weight", "bias"))
        # PyTorch's order is (out, in, row, column). Its fc1 and fc2 are convolutions, whose
        # (row, column, in) is then the order in which Keras flattens.
        kernel = kernel.transpose(*range(2, kernel.ndim), 1, 0).reshape(layer.kernel.shape)
        layer.set_weights([kernel, bias])
