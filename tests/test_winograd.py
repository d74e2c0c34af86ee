import keras
import numpy as np
import pytest
from keras import ops
from scipy.signal import correlate

from cplib.networks import backend, shortcuts, winograd

pytestmark = pytest.mark.skipif(backend.name() != "tensorflow", reason="only TensorFlow takes it")


@pytest.mark.parametrize("seed", range(4))
def test_any_shape_agrees_with_scipy(seed):
    random, margin = np.random.default_rng(seed), seed % 2
    n, channels, filters = random.integers(1, 4, 3)
    x = random.normal(size=(n, 3 + seed, random.integers(3, 14), channels)).astype("float32")
    kernel = random.normal(size=(3, 3, channels, filters)).astype("float32")
    padded = np.pad(x, [(0, 0), (margin, margin), (margin, margin), (0, 0)])
    maps = [correlate(padded, kernel[None, ..., f], "valid") for f in range(filters)]
    found = winograd.convolve(ops.convert_to_tensor(x), ops.convert_to_tensor(kernel), margin)
    np.testing.assert_allclose(found, np.concatenate(maps, axis=3), atol=2e-4)


@pytest.mark.parametrize(("padding", "at_once"), [("valid", 2**22), ("same", 2**18)])
def test_a_large_layer_takes_it_and_has_keras_own_gradients(padding, at_once, monkeypatch):
    calls, together = [], winograd._together
    monkeypatch.setattr(shortcuts, "_least_channels", lambda: 32)
    monkeypatch.setattr(winograd, "_AT_ONCE", at_once)
    monkeypatch.setattr(
        winograd, "_together", lambda *a: calls.append(a[0].shape[0]) or together(*a)
    )
    layer = keras.layers.Conv2D(50, 3, padding=padding, bias_initializer="ones")
    model = keras.Sequential([keras.Input((32, 35, 48)), layer])
    x = np.random.default_rng(0).normal(size=(6, 32, 35, 48)).astype("float32")

    def loss(values):
        return ops.mean(model.stateless_call(values[1:], [], values[0])[0] ** 3), 0

    values = list(map(ops.convert_to_tensor, [x, *layer.get_weights()]))
    with shortcuts.taken(model):
        quick = backend.compiled(backend.with_gradient(loss), xla=False)(values)[0]
    assert set(calls) == {6 if padding == "valid" else 3}
    for ours, theirs in zip(quick, backend.with_gradient(loss)(values)[0], strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4 * np.abs(theirs).max())


def test_a_processor_with_avx512_needs_more_channels():
    from numpy._core._multiarray_umath import __cpu_features__

    assert shortcuts._least_channels() == (64 if __cpu_features__.get("AVX512_SKX") else 32)
