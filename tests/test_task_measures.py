from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.distance import cdist, pdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import f_classif
from sklearn.neighbors import NearestNeighbors

import cplib
from cplib.measures import complexity
from tests.test_categoricality import clusters, seeds, uneven


def mean_distances(x, labels):
    groups = [x[labels == label].astype(float) for label in np.unique(labels)]
    between = np.mean([cdist(a, b).mean() for a, b in combinations(groups, 2)])
    return np.array([between, np.mean([pdist(g).mean() for g in groups if len(g) > 1])])


@given(seeds, uneven)
def test_global_cp_matches_scipy(seed, sizes):
    before, labels = clusters(sizes, seed)
    after = np.tanh(before[:, :4]) + labels[:, None]
    between, within = mean_distances(after, labels) - mean_distances(before, labels)
    found = cplib.global_cp(before, after, labels)
    assert (found.between, found.within, found.value) == pytest.approx(
        (between, within, between - within)
    )


def test_global_cp_is_precise_for_many_tight_float32_items():
    before, labels = clusters([700, 600])
    before, after = (
        before.astype(np.float32),
        (0.01 * before + 50 * labels[:, None]).astype(np.float32),
    )
    expected = mean_distances(after, labels) - mean_distances(before, labels)
    found = cplib.global_cp(before, after, labels)
    assert (found.between, found.within) == pytest.approx(expected, rel=1e-5)


def test_only_the_relative_measure_ignores_growth():
    x, labels = clusters([20, 20], apart=3)
    found = cplib.global_cp(x, 3 * x, labels)
    assert found.value > 1
    assert found.relative == pytest.approx(0, abs=1e-12)
    assert cplib.global_cp(0 * x, 0 * x, labels).relative == 0


def test_global_cp_refuses_mismatched_or_missing_values():
    with pytest.raises(ValueError, match="4 items but after has 3"):
        cplib.global_cp(np.eye(4), np.eye(3), "aabb")
    with pytest.raises(ValueError, match="after holds NaN"):
        cplib.global_cp(np.eye(4), np.eye(4) * np.nan, "aabb")


@given(seeds)
def test_complexity_matches_scikit_learn(seed):
    x, labels = clusters([40, 40], seed, apart=0.4)
    found = complexity(x, labels)
    assert found["F1"] == pytest.approx(1 / (1 + f_classif(x, labels)[0].max() / 78))
    discriminant = LinearDiscriminantAnalysis(solver="lsqr").fit(x, labels)
    assert found["L2"] == pytest.approx(1 - discriminant.score(x, labels))
    assert found["F1v"] == pytest.approx(
        1 / (1 + discriminant.coef_[0] @ np.diff(discriminant.means_, axis=0)[0])
    )
    nearest = NearestNeighbors(n_neighbors=1).fit(x).kneighbors()[1][:, 0]
    assert found["N3"] == np.mean(labels[nearest] != labels)


def test_neighbour_measures_by_hand():
    found = complexity([[0], [0], [3], [5], [9]], "aaabb")
    assert (found["N1"], found["N2"], found["N3"]) == pytest.approx((2 / 5, 11 / (11 + 20), 2 / 5))


def test_an_input_that_gives_the_label_away_is_simple():
    x, labels = clusters([30, 30], apart=0)
    found = complexity(np.column_stack([x, labels]), labels)
    assert max(found["F1"], found["F1v"], found["L2"]) < 1e-6
