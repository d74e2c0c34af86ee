"""Load a user's Keras model safely, and give it a folder of images in the form that it takes."""

from pathlib import Path
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from cplib import checks, datasets
from cplib.datasets.images import Images
from cplib.errors import CplibError
from cplib.files import visible
from cplib.networks.backend import all_layers
from cplib.networks.inspection import only_input

_MAX_BYTES = 2**31  # of the images, as the model takes them
_GREY = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R 601, as in Pillow and Keras
_KERAS_MODES = {"centred": "tf", "caffe": "caffe", "torch": "torch"}


def load(path: Path) -> keras.Model:
    """Load a ``.keras`` file in safe mode, which runs no code from it."""
    path.stat()  # so that a missing file is reported as one
    try:
        return keras.saving.load_model(path, compile=False, safe_mode=True)
    except Exception as error:  # whatever a layer's constructor raises
        cause = str(error).rpartition("Exception encountered: ")[2].strip().split(". ")[0][:300]
        raise CplibError(
            f"Cannot load {path.name} in safe mode: {cause}. If it has Lambda or custom layers and "
            "you trust it, load it in Python and call cplib.layer_categoricality."
        ) from error


def usual_pixels(model: keras.Model) -> str:
    """Return ``"0-255"`` for a model that takes bytes or scales them down, else ``"0-1"``."""
    for layer in all_layers(model):
        if isinstance(layer, keras.layers.Rescaling):
            return "0-255" if np.max(layer.scale) < 0.1 else "0-1"
        if isinstance(layer, keras.layers.Normalization):
            return "0-255" if np.max(keras.ops.convert_to_numpy(layer.mean)) > 1 else "0-1"
        if layer.trainable_weights or hasattr(layer, "kernel"):
            break
    return "0-1" if "float" in str(only_input(model).dtype) else "0-255"


def grey(images: NDArray[Any]) -> NDArray[Any]:
    """Give RGB images one channel."""
    return np.asarray(np.round(images @ _GREY)[..., None])


def images_for(
    model: keras.Model, folder: Path, pixels: str, size: int | None, per_class: int | None
) -> tuple[NDArray[Any], Images]:
    """Return the folder's images as the model's input, and as they were read."""
    given = tuple(only_input(model).shape[1:])
    height, width, channels = (*given, 1)[:3] if len(given) in (2, 3) else (0, 0, 0)
    if channels not in (1, 3):
        raise CplibError(f"The model takes shape {given}, not (height, width, 1 or 3 channels).")
    if not (size or (height and width)):
        raise CplibError("The model takes images of any size. Choose one with --size.")
    if height and width and size and (size, size) != (height, width):
        raise CplibError(f"The model takes {height} by {width} pixels, so leave out --size.")
    shape = (int(height or size or 0), int(width or size or 0))
    n = sum(min(len(visible(one, "**/*")), per_class or np.inf) for one in visible(folder, "*"))
    if n > (most := _MAX_BYTES // (12 * shape[0] * shape[1])):
        raise CplibError(f"{folder} has {n:,} files; at this size {most:,} fit. Pass --per-class.")
    images = datasets.read_images(folder, shape, per_class=per_class)
    x = grey(images.x) if channels == 1 else images.x.astype(np.float32)
    checks.one_of("pixels", pixels, ("0-1", "0-255", *_KERAS_MODES))
    if pixels == "0-1":
        x /= 255
    elif pixels != "0-255":
        if channels == 1 and pixels != "centred":
            raise CplibError(f"--pixels {pixels} is for colour images.")
        prepare = keras.applications.imagenet_utils.preprocess_input
        x = prepare(x, "channels_last", _KERAS_MODES[pixels])
    return x.reshape(len(x), *shape, *given[2:]), images
