"""The cases that need no Keras, so that its memory is not counted."""

from collections.abc import Callable
from typing import Any

import numpy as np
from joblib import cpu_count
from scipy.spatial.distance import pdist
from scipy.stats import ks_2samp
from threadpoolctl import threadpool_limits
from timing import Timing, timed

import cplib
from cplib import datasets


def categoricality(name: str, way: str) -> Timing:
    """All pairs of MNIST's 10,000 test images. Ours adds an interval and weights digits equally."""
    from sklearn.metrics.pairwise import cosine_distances

    x, labels = datasets.load_digits("mnist")[2:]
    if name.endswith("dense"):  # no pixel is then blank in all of a digit's images
        x = x + np.random.default_rng(0).random(x.shape, np.float32) / 10
    rows = x.reshape(len(x), -1)

    def with_scipy() -> float:
        distances, same = pdist(rows, "cosine"), pdist(labels[:, None]) == 0
        return float(ks_2samp(distances[same], distances[~same]).statistic)

    def with_scikit_learn() -> float:
        distances = cosine_distances(rows)
        once, same = np.tri(len(x), k=-1, dtype=bool), labels[:, None] == labels
        return float(ks_2samp(distances[once & same], distances[once & ~same]).statistic)

    peers = {"scipy": with_scipy, "sklearn": with_scikit_learn}
    return timed(peers.get(way, lambda: cplib.categoricality(x, labels).value))


def matrix_products(name: str, way: str) -> Timing:
    """Time a product of 2,048 by 2,048 at the machine's rate: the best thread's, on every core.

    No one library is the quickest on all processors, and none shares a product between cores
    without loss. So each takes it on one thread, and the least CPU time is divided among the cores.
    """
    import tensorflow as tf

    tf.config.set_visible_devices([], "GPU")
    tf.config.threading.set_intra_op_parallelism_threads(1)
    a = np.random.default_rng(0).random((2048, 2048), np.float32)
    tensor, compiled = tf.constant(a), tf.function(tf.matmul, jit_compile=True)
    libraries: list[Callable[[], Any]] = [
        lambda: a @ a,
        lambda: tf.matmul(tensor, tensor).numpy(),  # oneDNN
        lambda: compiled(tensor, tensor).numpy(),  # XLA
    ]
    with threadpool_limits(1):
        timings = [timed(product, np.mean) for _ in range(6) for product in libraries]
    best = min(timings, key=lambda timing: timing.cpu)
    return best._replace(wall=best.cpu / cpu_count())
