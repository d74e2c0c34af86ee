"""Turn what callers pass into checked arrays."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Labels = Iterable[Hashable]


def finite_array(name: str, values: ArrayLike) -> NDArray[Any]:
    """Return ``values`` as an array of real, finite numbers, without a copy where possible."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries. Fill them or drop their rows.")
    try:
        array = np.asarray(values)
        if array.dtype == object:
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from error
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers; got type {array.dtype}.")
    if array.ndim == 0 or array.size == 0:
        raise ValueError(f"{name} must be a non-empty array; got shape {array.shape}.")
    if not np.isfinite([array.min(), array.max()]).all():
        row = np.argwhere(~np.isfinite(array))[0, 0]
        raise ValueError(f"{name} holds NaN or infinite values, first in row {row}.")
    return array


def by_category(codes: Indices, order: Indices | None = None) -> list[Indices]:
    """Return each category's item numbers, in their own order or in ``order``."""
    ranks = np.arange(len(codes)) if order is None else order
    return np.split(np.lexsort([ranks, codes]), np.cumsum(np.bincount(codes))[:-1])


def category_codes(labels: Labels, n_items: int) -> Indices:
    """Number the categories in order of first appearance.

    There must be two categories or more, and one of them must have two items or more.
    """
    if getattr(labels, "ndim", 1) != 1:
        column = np.asarray(labels)
        if column.shape[1:] != (1,):
            raise ValueError(f"labels must hold one label for each item; got shape {column.shape}.")
        labels = column[:, 0]
    values = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    if len(values) != n_items:
        raise ValueError(f"There are {n_items} rows of activations but {len(values)} labels.")
    numbers: dict[Hashable, int] = {}
    try:
        codes = np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)
    except TypeError as error:
        raise TypeError(f"labels must be hashable, like numbers or strings: {error}.") from error
    for value, code in numbers.items():
        # NaN and pandas's missing values do not equal themselves.
        if value is None or not any((value == value) is true for true in (True, np.True_)):
            raise ValueError(f"labels has a missing value in row {np.argmax(codes == code)}.")
    if len(numbers) < 2:
        raise ValueError(f"labels must name at least two categories; all are {values[0]!r}.")
    if len(numbers) == n_items:
        raise ValueError("Every label is different, so there is no within-category pair.")
    return codes
