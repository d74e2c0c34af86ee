"""Distances between patterns of activity."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist

from cplib import checks
from cplib.measures.inputs import Floats, Indices, finite_array

METRICS = ("cosine", "correlation", "euclidean")
STEP_METRICS = (*METRICS, "sqeuclidean")
_CHUNK = 2**17  # numbers handled at once, so that temporary arrays stay in the processor's cache
_ROWS_FOR_ORIGIN = 15
_WORTH_PICKING = 0.9  # with a larger share of units active, copying them costs more than it saves
# Euclidean distances may span many orders of size. These keep their squares within float32.
_EUCLIDEAN_RADIUS, _FARTHEST = 1e4, 1e15

Tiler = Callable[[int, int], NDArray[Any]]


class Points:
    """Rows of activity, placed so that half the squared gap between two is their distance.

    For the cosine distance the rows go on the unit sphere, where ``|u - v|^2 / 2 = 1 - cos``. The
    left side keeps its precision when rows are nearly the same, and the right side does not. A
    silent row has no direction, so it gets an extra axis of its own. For ``"euclidean"`` the
    result is an increasing function of the distance, which is all that a rank statistic needs.

    ``radius`` is the typical length of a placed row. Rows are converted a block at a time: the
    activations are never copied whole.
    """

    def __init__(self, activations: ArrayLike, metric: str = "cosine") -> None:
        checks.one_of("metric", metric, METRICS)
        self._rows, self._metric = activity_rows(activations), metric
        self.n_items, self.n_units = self._rows.shape
        if self.n_units == 1 and metric != "euclidean":
            raise ValueError(
                f"activations has one unit, and {metric} distance ignores how active it is. "
                'For one unit, pass metric="euclidean", or use unit_selectivity.'
            )
        self.chunk, self.radius = max(_CHUNK // self.n_units, 1), 1.0
        if metric == "euclidean":  # medians, so that an outlier sets neither origin nor scale
            some = self._rows[:: -(-self.n_items // _ROWS_FOR_ORIGIN)]
            self._origin = np.sort(some, axis=0)[len(some) // 2]
        starts = range(0, self.n_items, self.chunk)
        self._lengths = np.concatenate([self._measure(i) for i in starts])
        if metric == "euclidean":
            typical = np.median(self._lengths[self._lengths > 0]) if self._lengths.any() else 1
            self.radius = _EUCLIDEAN_RADIUS
            self._lengths = np.full(self.n_items, typical / self.radius)

    def _centred(self, which: Indices | slice) -> Floats:
        block = self._rows[which].astype(np.float64)
        if self._metric == "correlation":
            block -= block[:, :1].copy()  # first, so that a constant row becomes exactly zero
            block -= block.mean(axis=1, keepdims=True)
        elif self._metric == "euclidean":
            block -= self._origin
        return block

    def _measure(self, start: int) -> Floats:
        block = self._centred(slice(start, start + self.chunk))
        peak = np.abs(block).max(axis=1)  # dividing by it keeps the squares from overflowing
        block /= np.where(peak > 0, peak, 1)[:, None]
        return np.asarray(peak * np.sqrt(np.einsum("ij,ij->i", block, block)))

    def __getitem__(self, which: Indices | slice) -> Floats:
        lengths = self._lengths[which]
        placed = np.empty((len(lengths), self.n_units + 1))
        np.divide(self._centred(which), np.where(lengths > 0, lengths, 1)[:, None], placed[:, :-1])
        placed[:, -1] = lengths == 0
        if self._metric == "euclidean":
            np.clip(placed, -_FARTHEST, _FARTHEST, out=placed)
        return placed

    def tiler(self, blocks: list[Indices], dtype: type, n_kept: int) -> Tiler:
        """Return a function from two blocks' numbers to their distances, by products in ``dtype``.

        It keeps the last ``n_kept`` blocks that it placed.
        """

        @lru_cache(n_kept)
        def placed(number: int) -> tuple[NDArray[Any], ...]:
            u: NDArray[Any] = np.empty((len(blocks[number]), self.n_units + 1), dtype)
            for start in range(0, len(u), self.chunk):
                part = slice(start, start + self.chunk)
                u[part] = self[blocks[number][part]]
            return u, half_square(u), u.any(axis=0)

        def tile(one: int, other: int) -> NDArray[Any]:
            (u, of_u, in_u), (v, of_v, in_v) = placed(one), placed(other)
            # A unit that is silent in either block, as many ReLUs are for a category, adds nothing.
            if (shared := in_u & in_v).mean() < _WORTH_PICKING:
                u = u.compress(shared, axis=1)
                v = u if one == other else v.compress(shared, axis=1)
            distances: NDArray[Any] = u @ v.T
            np.subtract(of_u[:, None] + of_v, distances, out=distances)
            if self._metric == "euclidean":
                # Products lose the gap between near items far from the origin. Subtract those.
                if one == other:
                    np.fill_diagonal(distances, _FARTHEST**2)
                lost = distances.min(axis=1) < np.sqrt(np.finfo(u.dtype).eps) * of_u
                if lost.any():
                    rows, columns = self[blocks[one][lost]], self[blocks[other]]
                    distances[lost] = cdist(rows, columns, "sqeuclidean") / 2
            return distances

        return tile

    def between(self, first: Indices, second: Indices) -> Floats:
        """Return the distance of each pair ``(first[k], second[k])``."""
        distances = np.empty(len(first))
        for start in range(0, len(first), self.chunk):
            part = slice(start, start + self.chunk)
            distances[part] = half_square(self[first[part]] - self[second[part]])
        return distances


def activity_rows(activations: ArrayLike, name: str = "activations") -> NDArray[Any]:
    """Return checked activity as items by units, without a copy where possible."""
    array = finite_array(name, activations)
    if array.ndim < 2 or len(array) < 2:
        raise ValueError(
            f"{name} must have shape (n_items, n_units, ...) with at least 2 items; "
            f"got {array.shape}."
        )
    return array.reshape(len(array), -1)


def half_square(rows: Floats) -> Floats:
    """Return half the squared length of each row."""
    return np.asarray(np.einsum("ij,ij->i", rows, rows) / 2)


def squared_distances(u: NDArray[Any], v: NDArray[Any]) -> NDArray[Any]:
    """Return the squared gap of each row of ``u`` from each of ``v``. Move both near 0 first."""
    squares: NDArray[Any] = (-2 * u) @ v.T
    squares += np.einsum("ij,ij->i", u, u)[:, None]
    squares += np.einsum("ij,ij->i", v, v)
    np.abs(squares, out=squares)  # rounding can take a zero just below itself
    return squares


def neural_distance(
    activations: ArrayLike, *, metric: str = "cosine", circular: bool = False
) -> Floats:
    """Return the distance between each row of activity and the next.

    By default this is the discrimination measure of Bonnasse-Gahot & Nadal (2022, section 2.5):
    ``1 - cos(r[i], r[i + 1])``. It is not divided by the step between stimuli, and it shrinks with
    the square of that step, so only compare continua that have the same spacing.

    Parameters
    ----------
    activations
        Shape ``(n, ...)``: one row for each stimulus, in the continuum's order. Further axes are
        flattened. NaN and infinite values are refused.
    metric
        ``"cosine"``, ``"correlation"``, ``"euclidean"`` or its square, ``"sqeuclidean"``, as in
        SciPy. Only the last two serve a single unit.
    circular
        Add the step from the last row back to the first.

    Returns
    -------
    numpy.ndarray
        Shape ``(n - 1,)``, or ``(n,)`` on a circle. An all-zero row is at cosine distance 1 from
        any active row, and at 0 from another all-zero row.

    Examples
    --------
    >>> from cplib import neural_distance
    >>> neural_distance([[1, 0], [2, 0], [0, 3]]).tolist()
    [0.0, 1.0]
    """
    checks.one_of("metric", metric, STEP_METRICS)
    angular = metric in ("cosine", "correlation")
    rows = activity_rows(activations)
    points, chunk = Points(rows, metric) if angular else rows, max(_CHUNK // rows.shape[1], 1)
    parts: list[Any] = [slice(i, i + chunk + 1) for i in range(0, len(rows) - 1, chunk)]
    parts += [np.array([-1, 0])] if circular else []
    steps = (np.diff(points[part].astype(np.float64, copy=False), axis=0) for part in parts)
    halves = np.concatenate([half_square(step) for step in steps])
    return halves if angular else np.sqrt(2 * halves) if metric == "euclidean" else 2 * halves
