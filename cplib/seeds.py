"""Independent random streams from one seed."""

import numpy as np

from cplib import checks


def stream(seed: int, purpose: str) -> np.random.Generator:
    """Return a generator that depends on the seed and the purpose, and on nothing else.

    Two uses of one seed, such as drawing data and drawing weights, then share no numbers.
    """
    return np.random.default_rng([checks.integer("seed", seed, least=0), *purpose.encode()])
