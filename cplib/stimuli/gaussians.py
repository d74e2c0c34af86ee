"""Two equally likely, overlapping Gaussian categories: the toy problems of Figs. 1 and 2."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from cplib import checks
from cplib.seeds import stream


def gaussian_categories(
    n_each: int, *, dimensions: int = 1, variance: float = 0.25, centre: float = 0.0, seed: int = 0
) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    """Draw ``n_each`` points from each category, and return them with labels 0 and 1.

    The means are ``centre - 0.5`` and ``centre + 0.5`` in every coordinate, and the covariance is
    ``variance`` times the identity. The points are shaped ``(2 * n_each, dimensions)``.
    """
    labels = np.repeat(np.arange(2), checks.integer("n_each", n_each, least=1))
    shape = len(labels), checks.integer("dimensions", dimensions, least=1)
    means = checks.number("centre", centre) + labels[:, None] - 0.5
    x = stream(seed, "gaussians").normal(means, checks.positive("variance", variance) ** 0.5, shape)
    return x.astype(np.float32), labels


def gaussian_posterior(
    x: ArrayLike, *, variance: float = 0.25, centre: float = 0.0
) -> NDArray[np.float64]:
    """Return the true probability of category 1 at points shaped ``(..., dimensions)``.

    >>> gaussian_posterior([[0.0], [0.25]]).round(3).tolist()
    [0.5, 0.731]
    """
    offset = np.asarray(x, np.float64) - checks.number("centre", centre)
    return np.asarray(expit(offset.sum(axis=-1) / checks.positive("variance", variance)))
