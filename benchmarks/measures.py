"""The cases that need no Keras, so that its memory is not counted."""

import numpy as np
from scipy.spatial.distance import pdist
from scipy.stats import ks_2samp
from timing import Timing, timed

import cplib
from cplib import datasets


def categoricality(name: str, plain: bool) -> Timing:
    """All pairs of MNIST's 10,000 test images. Ours adds an interval and weights digits equally."""
    x, labels = datasets.load_digits("mnist")[2:]

    def with_scipy() -> float:
        distances, same = pdist(x.reshape(len(x), -1), "cosine"), pdist(labels[:, None]) == 0
        return float(ks_2samp(distances[same], distances[~same]).statistic)

    return timed(with_scipy if plain else lambda: cplib.categoricality(x, labels).value)


def matrix_products(name: str, plain: bool) -> Timing:
    """The best of ten products of 2,048 by 2,048, for the machine's rate."""
    a = np.random.default_rng(0).random((2048, 2048), np.float32)
    return min(timed(lambda: a @ a, np.mean) for _ in range(10))
