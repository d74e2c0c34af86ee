import tracemalloc
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform
from scipy.stats import ks_2samp, permutation_test, t
from threadpoolctl import threadpool_limits

import cplib
from cplib.measures import separation
from cplib.measures.distance import Points
from cplib.measures.pairs import sampled_pairs

seeds = st.integers(0, 2**32)
uneven = st.lists(st.integers(1, 7), min_size=2, max_size=5).filter(lambda sizes: max(sizes) > 1)


def clusters(sizes, seed=0, apart=1.0, units=6):
    """Gaussian clusters in shuffled order. Their centres do not depend on the seed."""
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = apart * np.random.default_rng(99).normal(size=(len(sizes), units))
    return centres[labels] + random.normal(size=(len(labels), units)), labels


def scipy_index(x, labels, metric="cosine"):
    distances, same = pdist(x, metric), pdist(labels[:, None]) == 0
    return ks_2samp(distances[same], distances[~same], method="asymp").statistic


def by_category(x, labels):
    """The distances within each category, and between each two."""
    matrix = squareform(pdist(x, "cosine"))
    groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    within = [squareform(matrix[np.ix_(g, g)]) for g in groups if len(g) > 1]
    return within, [matrix[np.ix_(a, b)].ravel() for a, b in combinations(groups, 2)]


@given(
    seeds,
    st.integers(2, 5),
    st.integers(2, 12),
    st.sampled_from(["cosine", "correlation", "euclidean"]),
)
def test_equal_categories_match_scipy(seed, count, size, metric):
    x, labels = clusters([size] * count, seed)
    found = cplib.categoricality(x, labels, metric=metric)
    assert found.value == pytest.approx(scipy_index(x, labels, metric), abs=1e-8)
    assert 0 <= found.low <= found.value <= found.high <= 1


@given(seeds, uneven)
def test_uneven_categories_count_equally(seed, sizes):
    x, labels = clusters(sizes, seed)
    within, between = by_category(x, labels)
    grid = np.concatenate(within + between)[:, None]
    cdfs = [np.mean([(d <= grid).mean(axis=1) for d in kind], axis=0) for kind in (within, between)]
    assert cplib.categoricality(x, labels).value == pytest.approx(np.abs(cdfs[0] - cdfs[1]).max())


@given(seeds, uneven)
def test_clustering_index_matches_its_definition(seed, sizes):
    x, labels = clusters(sizes, seed)
    within, between = (np.mean([d.mean() for d in kind]) for kind in by_category(x, labels))
    assert cplib.clustering_index(x, labels) == pytest.approx(
        (between - within) / (between + within)
    )


@pytest.mark.parametrize("offset", [0, 1000])  # far from the origin, distances are about 1e-6
def test_binning_many_pairs_loses_almost_nothing(offset):
    x, labels = clusters([700] * 3)
    x = (x + offset).astype(np.float32)
    expected = scipy_index(x.astype(np.float64), labels)
    assert cplib.categoricality(x, labels).value == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize("active", [[(0, 8), (4, 12), (6, 16)], [(0, 8), (8, 16), (4, 12)]])
def test_units_that_are_silent_for_a_category_change_nothing(active, metric):
    x, labels = clusters([700] * 3, apart=0.3, units=20)
    for label, (start, stop) in enumerate(active):
        x[labels == label, :start] = x[labels == label, stop:] = 0
    found = cplib.categoricality(x, labels, metric=metric).value
    assert found == pytest.approx(scipy_index(x, labels, metric), abs=1e-4)


@pytest.mark.parametrize("size", [20, 1100])
def test_tied_distances_stay_tied(size):
    random = np.random.default_rng(0)
    labels = np.repeat([0, 1], size)
    x = np.eye(4)[random.integers(3, size=2 * size) + labels]
    scaled = x @ np.linalg.qr(random.normal(size=(4, 4)))[0] * random.uniform(1, 9, (2 * size, 1))
    assert cplib.categoricality(scaled, labels).value == pytest.approx(scipy_index(x, labels))


@pytest.mark.parametrize("x", [np.zeros((6, 3)), np.full((6, 3), 0.1), np.eye(6)])
def test_no_structure_gives_zero(x):
    found = cplib.categoricality(x, "aaabbb")
    assert (found.value, found.low) == (0, 0)
    assert cplib.clustering_index(x, "aaabbb") == pytest.approx(0, abs=1e-12)


def test_sampling_tends_to_all_pairs():
    x, labels = clusters([5, 40, 100, 1])
    sampled = cplib.categoricality(x, labels, n_pairs=100_000).value
    assert sampled == pytest.approx(cplib.categoricality(x, labels).value, abs=0.008)  # 4 SD


def test_sampled_pairs_draw_categories_uniformly():
    x, labels = clusters([2, 50, 1])
    pairs = sampled_pairs(Points(x), labels, 6000, np.random.default_rng(0))
    assert (pairs.first != pairs.second).all()
    assert ((labels[pairs.first] == labels[pairs.second]) == pairs.within).all()
    shares = [
        np.bincount(labels[pairs.first[kind]], minlength=3) / 6000
        for kind in (pairs.within, ~pairs.within)
    ]
    np.testing.assert_allclose(shares, [[1 / 2, 1 / 2, 0], [1 / 3] * 3], atol=0.025)  # 4 SD


@pytest.mark.parametrize(("size", "n_pairs"), [(30, None), (200, 1000)])
def test_interval_covers_the_truth_and_is_not_too_wide(size, n_pairs):
    truth = cplib.categoricality(*clusters([20_000] * 3, 1000), n_pairs=200_000).value
    found = [
        cplib.categoricality(*clusters([size] * 3, s), n_pairs=n_pairs, seed=s) for s in range(100)
    ]
    assert np.mean([e.low < truth < e.high for e in found]) >= 0.87  # 95% less 3.5 SD
    spread = np.std([e.value for e in found])
    assert np.mean([e.high - e.low for e in found]) / 3.92 == pytest.approx(spread, rel=0.3)


@pytest.mark.parametrize("sizes", [[5, 5], [10, 10], [5] * 8, [97, 3]])
@pytest.mark.parametrize("apart", [0.3, 1, 2.5])  # indices from under 0.1 to over 0.9
def test_the_interval_covers_the_truth_in_small_samples(sizes, apart):
    x, labels = clusters([30_000] * len(sizes), 1000, apart)
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    similar, same = np.sum(x[::2] * x[1::2], axis=1), labels[::2] == labels[1::2]
    truth = ks_2samp(similar[same], similar[~same], method="asymp").statistic  # no shared items
    found = [cplib.categoricality(*clusters(sizes, s, apart)) for s in range(60)]
    assert np.mean([e.low <= truth <= e.high for e in found]) >= 0.85  # 95% less 3.5 SD


@pytest.mark.parametrize(
    ("sizes", "n_pairs"), [([97, 3], None), ([5] * 4, None), ([30, 30, 1], None), ([20, 20], 200)]
)
def test_noise_seldom_shows_an_effect(sizes, n_pairs):
    found = [
        cplib.categoricality(*clusters(sizes, s, apart=0), n_pairs=n_pairs, seed=s)
        for s in range(100)
    ]
    assert np.mean([e.low > 0 for e in found]) <= 0.08  # 2.5% and 3.5 SD


@pytest.mark.parametrize("size", [10, 200])
def test_perfect_separation_gives_wilsons_interval(size):
    labels = np.repeat([0, 1], size)
    found = cplib.categoricality(np.eye(2)[labels], labels)
    k = t.ppf(0.975, 2 * size - 2) ** 2 / size  # an item is in 1 / size of the pairs
    assert (found.low, found.value, found.high) == pytest.approx((1 / (1 + k), 1, 1))


def test_shuffling_removes_a_planted_effect():
    x, labels = clusters([60] * 3, apart=3)
    assert cplib.categoricality(x, labels).low > 0.8
    assert cplib.shuffled_categoricality(x, labels).high < 0.05


def test_the_p_value_is_that_of_scipys_permutation_test():
    x, labels = clusters([4, 4], apart=0.7)
    expected = permutation_test(
        [np.flatnonzero(labels == label) for label in (0, 1)],
        lambda *groups: scipy_index(x[np.concatenate(groups)], np.repeat([0, 1], 4)),
        alternative="greater",
    ).pvalue  # from all 70 ways to split the items
    found = cplib.shuffled_categoricality(x, labels, n_shuffles=2000).p_value
    assert 0.02 < expected < 0.98
    assert found == pytest.approx(expected, abs=0.045)  # 4 SD


@pytest.mark.parametrize("n_pairs", [None, 30])
def test_the_p_value_of_noise_is_uniform(n_pairs):
    p = [
        cplib.shuffled_categoricality(
            *clusters([40, 6], s, apart=0), n_pairs=n_pairs, n_shuffles=9, seed=s
        ).p_value
        for s in range(60)
    ]
    assert np.mean(p) == pytest.approx(0.55, abs=0.15)  # 4 SD; ties raise it a little


def test_shuffled_baseline_of_sampled_pairs_is_kolmogorovs():
    x, labels = clusters([2000] * 2)
    chance = cplib.shuffled_categoricality(x, labels, n_pairs=1000, n_shuffles=60)
    assert chance.value == pytest.approx(
        np.sqrt(np.pi / 2) * np.log(2) * np.sqrt(2 / 1000), rel=0.15
    )


def peak_bytes(*data, **options):
    tracemalloc.start()
    with threadpool_limits(1):  # each thread holds a tile
        cplib.categoricality(*data, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_memory_does_not_grow_with_the_number_of_pairs():
    assert peak_bytes(*clusters([2000] * 3)) < 80e6  # its 18 million distances would take 144 MB


def test_items_outside_the_sampled_pairs_get_no_histogram():
    assert peak_bytes(*clusters([10_000] * 3), n_pairs=1000) < 45e6  # 30,000 would take 92 MB


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_counting_in_bins_gives_what_sorting_does(metric, monkeypatch):
    # A category in two blocks, one in a block of its own, and small ones that share a block.
    x, labels = clusters([1030, 350, 60, 9, 1], apart=0.5)
    measures = (cplib.categoricality, partial(cplib.shuffled_categoricality, n_shuffles=3))
    exact = [measure(x, labels, metric=metric) for measure in measures]
    monkeypatch.setattr(separation, "_EXACT_ITEMS", 0)
    monkeypatch.setattr(separation, "_LABELLINGS_AT_ONCE", 3)
    found, chance = (measure(x, labels, metric=metric) for measure in measures)
    assert found.value == pytest.approx(exact[0].value, abs=1e-4)
    assert chance.draws == pytest.approx(exact[1].draws, abs=1e-4)
    assert chance.p_value == exact[1].p_value
    # The coarse bins come from another sample of pairs.
    assert (found.low, found.high) == pytest.approx((exact[0].low, exact[0].high), abs=5e-3)
    assert found.draws == pytest.approx(exact[0].draws, abs=5e-3)


def test_the_number_of_threads_changes_nothing():
    x, labels = clusters([1100, 900, 100])
    found = []
    for threads in (1, 3):
        with threadpool_limits(threads):
            found.append(cplib.categoricality(x, labels))
    assert found[0] == found[1]


@pytest.mark.parametrize(
    "relabel",
    [
        lambda y: [("digit", int(v)) for v in y],
        lambda y: [[1, "1", 2.5][v] for v in y],
        lambda y: pd.Series(y, index=np.arange(len(y))[::-1]).astype(str).astype("category"),
        lambda y: y[:, None].astype(np.float32),
        lambda y: (frozenset([v]) for v in y),
    ],
)
def test_labels_may_be_any_hashable_values(relabel):
    x, labels = clusters([8] * 3)
    assert cplib.categoricality(x, relabel(labels), n_pairs=50) == cplib.categoricality(
        x, labels, n_pairs=50
    )


def test_seed_may_be_any_integer_type_and_inputs_are_untouched():
    x, labels = clusters([8] * 3)
    x.flags.writeable = labels.flags.writeable = False
    found = [cplib.categoricality(x, labels, n_pairs=99, seed=s) for s in (7, np.uint8(7), 2**70)]
    assert found[0] == found[1] != found[2]


@pytest.mark.parametrize(
    ("labels", "options", "error", "message"),
    [
        ("aaaa", {}, ValueError, "at least two categories"),
        ("abcd", {}, ValueError, "no within-category pair"),
        ("aab", {}, ValueError, "4 rows of activations but 3 labels"),
        ([0, 0, 1, np.nan], {}, ValueError, "missing value in row 3"),
        (["a", None, "a", "b"], {}, ValueError, "missing value in row 1"),
        (pd.array([1, 1, None, 2]), {}, ValueError, "missing value in row 2"),
        (np.eye(4), {}, ValueError, "one label for each item"),
        ([[0], [0], [1], [1]], {}, TypeError, "hashable"),
        ("aabb", {"n_pairs": 0}, ValueError, "n_pairs must be at least 1"),
        ("aabb", {"n_pairs": 10**9}, ValueError, "n_pairs must be at most"),
        ("aabb", {"seed": 1.5}, TypeError, "seed must be an integer"),
        ("aabb", {"metric": "manhattan"}, ValueError, "Unknown metric"),
    ],
)
def test_refuses(labels, options, error, message):
    with pytest.raises(error, match=message):
        cplib.categoricality(np.eye(4), labels, **options)


def test_refuses_all_pairs_past_the_limit():
    with pytest.raises(ValueError, match="n_pairs="):
        cplib.categoricality(np.ones((100_002, 2)), [0, 1] * 50_001)
