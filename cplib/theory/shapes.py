"""Let a line be written without its axis of length 1."""

import numpy as np
from numpy.typing import ArrayLike

from cplib.measures.inputs import Floats, finite_array


def as_points(name: str, values: ArrayLike, dimensions: int | None = None) -> Floats:
    """Return points shaped ``(n, K)``, from that or, on a line, from ``(n,)`` or one number."""
    array = finite_array(name, np.atleast_1d(values)).astype(np.float64)
    points = array[:, None] if array.ndim == 1 else array
    if points.ndim != 2 or dimensions not in (None, points.shape[1]):
        wanted = "(n,)" if dimensions == 1 else f"(n, {dimensions or 'K'})"
        raise ValueError(f"{name} must have shape {wanted}; got {array.shape}.")
    return points


def as_matrices(name: str, fisher: ArrayLike) -> Floats:
    """Return Fisher informations shaped ``(n, K, K)``."""
    array = finite_array(name, np.atleast_1d(fisher)).astype(np.float64)
    if array.ndim != 1 and (array.ndim != 3 or array.shape[1] != array.shape[2]):
        raise ValueError(f"{name} must have shape (n,) or (n, K, K); got {array.shape}.")
    return array[:, None, None] if array.ndim == 1 else array


def shaped_like(x: ArrayLike, matrices: Floats) -> Floats:
    """Return numbers where the stimuli were numbers, and otherwise the matrices."""
    return matrices[:, 0, 0] if np.ndim(x) < 2 else matrices


def positive_each(name: str, values: ArrayLike, n: int) -> Floats:
    """Return ``n`` positive numbers, from that many or from one."""
    array = finite_array(name, np.atleast_1d(values)).astype(np.float64)
    if array.shape not in ((1,), (n,)) or (array <= 0).any():
        raise ValueError(f"{name} must be one positive number, or {n}; got {values!r}.")
    return np.broadcast_to(array, n)
