"""Categoricality in bounded memory."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from scipy.stats import ks_2samp

import cplib
from cplib.measures.blocks import Blocks, pair_distances


def planted(sizes, seed=0, centres=None):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    centres = np.random.default_rng(centres).normal(size=(len(sizes), 12))
    return np.random.default_rng(seed).normal(centres[labels], 1.3), labels


def measured(blocks, x):
    return np.concatenate([pdist(x[items], "cosine") for items in blocks.items])


def test_distances_match_scipy_across_chunks():
    x = np.random.default_rng(0).random((7, 100, 300)).astype("f")
    for metric, found in pair_distances(x).items():
        np.testing.assert_allclose(found, pdist(x.reshape(7, -1).astype(float), metric), rtol=1e-9)


def test_rows_with_no_direction():
    found = pair_distances(np.array([[0, 0, 0], [0, 0, 0], [0.1, 0.1, 0.1], [1, 2, 3]]))
    assert found["cosine"][:5].tolist() == [0, 1, 1, 1, 1]
    assert found["correlation"].tolist() == [0, 0, 1, 0, 1, 1]


@given(st.lists(st.integers(1, 30), min_size=1, max_size=9), st.integers(8, 30), st.integers(0, 99))
def test_every_item_is_in_one_small_block_and_meets_its_own_kind(sizes, size, seed):
    x, labels = planted([2, *sizes], centres=0)
    blocks = Blocks(labels, len(labels), size=size, seed=seed)
    assert sorted(np.concatenate(blocks.items)) == list(range(len(labels)))
    for items in blocks.items:
        met = np.bincount(labels[items], minlength=len(sizes) + 1)
        assert len(items) <= size
        assert ((met != 1) | (np.bincount(labels) == 1)).all()
    found = blocks.categoricality(measured(blocks, x))
    assert (found.low is None) == (len(blocks.items) < 10)
    assert 0 <= (found.low or 0) <= found.value <= (found.high or 1) <= 1


def test_chance_is_low_even_when_many_blocks_hold_one_category():
    x, labels = planted([500, 500], centres=0)
    blocks = Blocks(labels, 1000, size=8)
    assert blocks.shuffled(measured(blocks, x)).value < 0.07  # KS's 99.9% point for these pairs


def test_equal_categories_give_scipys_statistic_on_the_same_pairs():
    x, labels = planted([3] * 100, centres=0)
    blocks = Blocks(labels, 300, size=20)
    distance = measured(blocks, x)
    same = np.concatenate([pdist(labels[items, None]) == 0 for items in blocks.items])
    expected = ks_2samp(distance[same], distance[~same]).statistic
    assert blocks.categoricality(distance).value == pytest.approx(expected, abs=1e-6)
    assert blocks.shuffled(distance).value < 0.1 < 0.3 < expected


def test_unequal_categories_agree_with_all_pairs():
    x, labels = planted([1, 100, 200, 1600], centres=1)
    x[labels == 3] = x[labels == 3].mean(axis=0) + 0.1 * x[labels == 3]  # large, and tight
    deals = [Blocks(labels, len(x), size=32, seed=seed) for seed in range(20)]
    values = [blocks.categoricality(measured(blocks, x)).value for blocks in deals]
    indices = [blocks.clustering_index(measured(blocks, x)).value for blocks in deals]
    # The mean of 20 deals has a standard error of about 0.01. Unweighted pairs give over 0.9.
    assert np.mean(values) == pytest.approx(cplib.categoricality(x, labels).value, abs=0.04)
    assert np.mean(indices) == pytest.approx(cplib.clustering_index(x, labels), abs=0.02)


def test_the_interval_has_the_width_of_repeated_samples():
    found = []
    for seed in range(40):
        x, labels = planted([3] * 300, seed, centres=seed + 1000)
        blocks = Blocks(labels, 900, size=20, seed=seed)
        found.append(blocks.categoricality(measured(blocks, x)))
    width = np.mean([one.high - one.low for one in found])
    assert width == pytest.approx(3.92 * np.std([one.value for one in found], ddof=1), rel=0.3)


def test_layer_categoricality_streams_what_does_not_fit(monkeypatch):
    from cplib import networks
    from cplib.networks import profiles

    x, labels = planted([40] * 10, centres=0)
    model = networks.perceptron([12], [20_000, 30], 10)  # 32 MB in the first layer
    whole = [cplib.layer_categoricality(model, x, labels, n_pairs=n) for n in (None, 100)]
    monkeypatch.setattr(profiles, "_LARGEST_LAYER", 2**21)
    tracemalloc.start()
    streamed = [cplib.layer_categoricality(model, x, labels, n_pairs=n) for n in (None, 100)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16e6
    assert whole[0].categoricality.between(streamed[0].low, streamed[0].high).all()
    np.testing.assert_allclose(streamed[1].iloc[:, 1:], whole[1].iloc[:, 1:], atol=0.011)
