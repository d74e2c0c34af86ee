import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cosine

import cplib

seeds = st.integers(0, 2**32)


@given(seeds, st.integers(2, 30), st.integers(2, 20))
def test_matches_scipy(seed, n, units):
    rows = np.random.default_rng(seed).normal(size=(n, units))
    expected = [cosine(rows[i], rows[i + 1]) for i in range(n - 1)]
    np.testing.assert_allclose(cplib.neural_distance(rows), expected, atol=1e-12)


@given(seeds, st.integers(-200, 200))
def test_ignores_the_length_of_rows(seed, power):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(6, 5))
    scaled = rows * random.uniform(1, 9, (6, 1)) * 10.0**power
    np.testing.assert_allclose(cplib.neural_distance(scaled), cplib.neural_distance(rows))


@pytest.mark.parametrize("angle", [4e-3, 1e-4, 1e-6])
def test_is_accurate_for_nearly_equal_float32_rows(angle):
    # In float32, 1 - cos gives 0 for the last two.
    rows = np.tile(np.array([[1, 0], [1, angle]], np.float32), 64)
    exact = 2 * np.sin(np.arctan(float(rows[1, 1])) / 2) ** 2
    assert cplib.neural_distance(rows)[0] == pytest.approx(exact, rel=1e-8, abs=0)


def test_flattens_feature_maps_and_joins_its_chunks():
    maps = np.random.default_rng(0).random((40, 30, 30, 10))
    flat = maps.reshape(40, -1)
    expected = [cosine(flat[i], flat[i + 1]) for i in range(39)]
    np.testing.assert_allclose(cplib.neural_distance(maps), expected)


def test_silent_rows_follow_the_documented_rule():
    assert cplib.neural_distance([[3, 0], [0, 0], [0, 0], [0, 2]]).tolist() == [1, 0, 1]


def test_small_integers_do_not_overflow():
    rows = np.array([[-128, 0], [127, 0]], np.int8)
    assert cplib.neural_distance(rows).tolist() == [2]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[1, 2], [np.nan, 1]], "NaN or infinite values, first in row 1"),
        ([[1, np.inf], [1, 1]], "first in row 0"),
        ([[1, 2], [None, 1]], "NaN"),
        ([[1, 2]], "at least 2 items"),
        ([1, 2, 3], r"shape \(n_items, n_units"),
        ([[1, 2], [3]], "rectangular"),
        ([["a"], ["b"]], "real numbers"),
        (np.zeros((3, 0)), "non-empty"),
        (np.ma.masked_equal([[1, 2], [3, 4]], 4), "masked"),
    ],
)
def test_refuses(rows, message):
    with pytest.raises(ValueError, match=message):
        cplib.neural_distance(rows)
