"""CIFAR-10, Dogs vs. Cats, the loops of morphs between cats and dogs, and ImageNet.

The source ``"tiny"`` stands in for each with a few digits, for tests.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cplib import checks
from cplib.datasets.digits import load_digits
from cplib.datasets.downloads import DOWNLOADS, fetch
from cplib.datasets.images import Pixels, read_image, read_images
from cplib.errors import CplibError
from cplib.seeds import stream

LOOP_FRAMES, LEG_STEPS = 28, 7
_CIFAR_RECORD, _HELD_OUT, _IMAGENET_CLASSES = 1 + 3 * 32 * 32, 0.2, 1000

Numbers = NDArray[np.intp]


class Photographs(NamedTuple):
    """Images shaped ``(n, size, size, 3)`` with pixels from 0 to 255, and their class numbers."""

    x_train: Pixels
    y_train: Numbers
    x_test: Pixels
    y_test: Numbers
    n_skipped: int = 0


class Collection(NamedTuple):
    """Images that are read as they are needed. ``targets`` are ImageNet's class numbers, or -1."""

    read: Callable[[Numbers], Pixels]
    labels: NDArray[np.str_]
    targets: Numbers
    name: str
    n_skipped: int = 0


def load_cifar10(source: str = "cifar10") -> Photographs:
    """Load CIFAR-10 (Krizhevsky, 2009) from its binary version."""
    checks.one_of("source", source, ("cifar10", "tiny"))
    if source == "tiny":
        return _stand_in(32, range(10))
    folder = fetch("cifar10")
    train = np.concatenate([_records(folder / f"data_batch_{i}.bin") for i in range(1, 6)])
    test = _records(folder / "test_batch.bin")
    x_train, x_test = (
        np.ascontiguousarray(rows[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1))
        for rows in (train, test)
    )
    return Photographs(x_train, train[:, 0].astype(np.intp), x_test, test[:, 0].astype(np.intp))


def _records(path: Path) -> Pixels:
    data = np.fromfile(path, np.uint8) if path.is_file() else np.empty(0, np.uint8)
    if not data.size or data.size % _CIFAR_RECORD or data[::_CIFAR_RECORD].max() > 9:
        raise CplibError(
            f"{path} is missing, or is not a whole CIFAR-10 batch. Move {path.parent} away, and "
            "`cplib fetch cifar10` will download the original."
        )
    return data.reshape(-1, _CIFAR_RECORD)


def load_cats_dogs(
    size: int, source: str = "cats_dogs", *, per_class: int | None = None
) -> Photographs:
    """Load Dogs vs. Cats (Elson et al., 2007), with a fixed fifth held out. Cat is 0 and dog 1."""
    checks.one_of("source", source, ("cats_dogs", "tiny"))
    if source == "tiny":
        return _stand_in(size, range(2))
    folder = fetch("cats_dogs")
    images = read_images(folder, size, per_class=per_class)
    names = np.char.lower(images.labels)
    if set(names) != {"cat", "dog"}:
        found = ", ".join(dict.fromkeys(images.labels))
        raise CplibError(f"{folder} must hold images in two folders, Cat and Dog; it has {found}.")
    order = stream(0, "held-out pets").permutation(len(names))
    test, train = np.split(order, [max(round(_HELD_OUT * len(names)), 1)])
    y = (names == "dog").astype(np.intp)
    return Photographs(images.x[train], y[train], images.x[test], y[test], len(images.skipped))


def load_morphs(size: int, source: str = "morphs") -> Pixels:
    """Load Bonnasse-Gahot & Nadal's two loops, shaped ``(2, 28, size, size, 3)``.

    Frames 0 and 21 are dogs, and 7 and 14 are cats. Frame 27 leads back to frame 0.
    """
    checks.one_of("source", source, ("morphs", "tiny"))
    if source == "tiny":
        anchors = _stand_in(size, range(2)).x_test[[[1, 0, 2, 3, 1], [5, 4, 6, 7, 5]]]
        share = np.linspace(0, 1, LEG_STEPS, endpoint=False).reshape(-1, 1, 1, 1)
        legs = (1 - share) * anchors[:, :-1, None] + share * anchors[:, 1:, None]
        return np.asarray(legs.reshape(2, LOOP_FRAMES, size, size, 3), np.uint8)
    fetch("morphs")
    return np.array(
        [
            [read_image(loop / f"cat_dog_continua_{i}.png", size) for i in range(LOOP_FRAMES)]
            for loop in DOWNLOADS["morphs"].paths()
        ]
    )


def open_imagenet(
    size: int, source: str = "imagenet", *, fit: str, categories: int, per_class: int
) -> Collection:
    """List the readable images of some of ImageNet's classes, chosen at random but always alike.

    They come from ``imagenet/val`` in the data folder, or else from ImageNetV2 (Recht et al.,
    2019). Class numbers are known where folders are named by them, or are all 1,000 WordNet ids.
    """
    checks.one_of("source", source, ("imagenet", "tiny"))
    if source == "tiny":
        _, _, x, y, _ = _stand_in(size, range(min(categories, 10)))
        y = y[: per_class * len(set(y))]
        return Collection(x.__getitem__, y.astype(str), np.full(len(y), -1), "tiny")
    folder = fetch("imagenet")
    listed = read_images(folder, 1, per_class=per_class)  # one pixel shows that a file decodes
    names, number = np.unique(listed.labels, return_inverse=True)
    targets = np.full(len(names), -1)
    if all(name.isdecimal() for name in names):
        targets = names.astype(np.intp)
    elif len(names) == _IMAGENET_CLASSES and all(n[0] == "n" and n[1:].isdecimal() for n in names):
        targets = np.arange(len(names))
    kept = np.flatnonzero(stream(0, "classes").permutation(len(names))[number] < categories)

    def read(items: Numbers) -> Pixels:
        return np.array([read_image(listed.paths[i], size, fit=fit) for i in kept[items]])

    labels = listed.labels[kept]
    return Collection(read, labels, targets[number[kept]], folder.name, len(listed.skipped))


def _stand_in(size: int, classes: range) -> Photographs:
    def enlarged(images: NDArray[np.float32], labels: Numbers) -> tuple[Pixels, Numbers]:
        grey = (255 * images[np.isin(labels, classes), :, :, 0]).astype(np.uint8)
        pixels = [Image.fromarray(one).resize((size, size)).convert("RGB") for one in grey]
        return np.array(pixels), labels[np.isin(labels, classes)]

    digits = load_digits("tiny")
    return Photographs(*enlarged(*digits[:2]), *enlarged(*digits[2:]))
