"""Time cplib beside the plain way of doing the same work, and compare what each one finds.

    python benchmarks/run.py [CASE...]

Both sides get one thread, and are timed in CPU seconds.
"""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

# Thread counts are read when NumPy and TensorFlow load, so they are set before anything else.
for _name in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{_name}_NUM_THREADS"] = "1"
os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1")
os.environ.update(TF_ENABLE_ONEDNN_OPTS="1", TF_CPP_MIN_LOG_LEVEL="3", KERAS_BACKEND="tensorflow")

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from scipy.spatial.distance import pdist
from scipy.stats import ks_2samp

import cplib
from cplib import datasets, networks, stimuli
from cplib.experiments import digit_categoricality, toy_1d

Row = tuple[float, float, str]  # plain seconds, our seconds, and what each found


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.process_time()
    found = work()
    return time.process_time() - started, found


def virtual_inputs() -> Row:
    """Fig. 1's 500,000 inversions. The plain way does a fiftieth of them, and is scaled up."""
    model = networks.perceptron([1], [128], 1, activation="sigmoid", noise="gaussian", dropout=0.5)
    networks.train(model, *stimuli.gaussian_categories(2500), epochs=20, batch_size=32)
    start = np.repeat(toy_1d.PROBES, 10_000, axis=0)
    targets = networks.activations(model, start, "noise_1", noise=True, batch_size=4096)["noise_1"]
    hidden, some = model.get_layer("dense_1"), tf.constant(targets[::50])

    def errors(x: Any) -> Any:
        return tf.reduce_mean(tf.square(hidden(x) - some), axis=1)

    @tf.function
    def step(x: Any) -> Any:
        with tf.GradientTape() as tape:
            tape.watch(x)
            loss = errors(x)
        return x - tape.gradient(loss, x)

    def descend() -> Any:
        x = tf.constant(start[::50])
        for _ in range(1000):
            x = step(x)
        return x

    plain, slow = timed(descend)
    ours, fast = timed(
        lambda: networks.invert(model, "noise_1", targets, start, reach=toy_1d.REACH)
    )
    losses = [np.mean(errors(x), dtype=np.float64) for x in (slow, fast[::50])]
    return 50 * plain, ours, "loss {:.8f}, {:.8f}".format(*losses)


def categoricality() -> Row:
    """All pairs of MNIST's 10,000 test images. Ours adds an interval and weights digits equally."""
    _, _, x, labels = datasets.load_digits("mnist")

    def with_scipy() -> float:
        distances, same = pdist(x.reshape(len(x), -1), "cosine"), pdist(labels[:, None]) == 0
        return float(ks_2samp(distances[same], distances[~same]).statistic)

    plain, theirs = timed(with_scipy)
    ours, found = timed(lambda: cplib.categoricality(x, labels))
    return plain, ours, f"index {theirs:.3f}, {found.value:.3f}"


def _epoch(plain_model: keras.Model, model: keras.Model, loss: str, batch: int, n: int) -> Row:
    """Time the second of two epochs, so that neither side pays to compile; scale it to 60,000."""
    x, labels, _, _ = datasets.load_digits("mnist")
    x, y, ends = x[:n], x[:n] if loss == "mse" else labels[:n], []
    entropy = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    plain_model.compile("adam", "mse" if loss == "mse" else entropy)

    def clock(*_: object) -> None:
        ends.append(time.process_time())

    callbacks = [keras.callbacks.LambdaCallback(on_epoch_end=clock)]
    theirs = plain_model.fit(x, y, batch, epochs=2, verbose=0, callbacks=callbacks).history["loss"]
    history = networks.train(model, x, y, epochs=2, loss=loss, batch_size=batch, after_epoch=clock)
    plain, _, ours = np.diff(ends) * 60_000 / n
    return plain, ours, f"loss {theirs[-1]:.3f}, {history.loss.iloc[-1]:.3f}"


def small_perceptron() -> Row:
    """An epoch of the 3 x 256 network of Fig. 5."""
    first, second = (networks.perceptron((28, 28, 1), [256] * 3, 10, dropout=0.2) for _ in range(2))
    return _epoch(first, second, "crossentropy", 128, 60_000)


def large_perceptron() -> Row:
    """An epoch of the 3 x 1024 network of Fig. 6a."""
    first, second = (digit_categoricality.build("perceptron") for _ in range(2))
    return _epoch(first, second, "crossentropy", 128, 12_800)


def convnet() -> Row:
    """An epoch of the network of Fig. 6b."""
    return _epoch(networks.digit_convnet(), networks.digit_convnet(), "crossentropy", 128, 5120)


def autoencoder() -> Row:
    """An epoch of the autoencoder of Fig. 3, against its plain layers with the same weights."""
    stack = [keras.Input((28, 28, 1))]
    for filters in (32, 16, 8):
        stack += [
            layers.Conv2D(filters, 3, padding="same", activation="relu"),
            layers.MaxPooling2D(padding="same"),
        ]
    for filters, padding in ((8, "same"), (16, "same"), (32, "valid")):
        stack += [
            layers.Conv2D(filters, 3, padding=padding, activation="relu"),
            layers.UpSampling2D(),
        ]
    plain = keras.Sequential([*stack, layers.Conv2D(1, 3, padding="same", activation="sigmoid")])
    ours = networks.digit_autoencoder(output_bias=-2)
    plain.set_weights(ours.get_weights())
    return _epoch(plain, ours, "mse", 64, 6400)


def simulation() -> Row:
    """Both phases of one task of the grid. We compile once for a sweep, so that is left out."""
    x, labels = cplib.microfeature_task(k=4, d=8, p_d=2, p_noise=0.1, variant="released")

    def block(units: int) -> list[layers.Layer]:
        dense = layers.Dense(units)
        return [dense, layers.BatchNormalization(momentum=0.9, epsilon=1e-5), layers.ReLU()]

    def fit(
        stack: list[layers.Layer], rate: float, decay: float, *data: Any, **options: Any
    ) -> Any:
        for layer in stack:
            for weight in layer.trainable_weights:
                weight.regularizer = keras.regularizers.L2(decay / 2)
        model = keras.Sequential([keras.Input([256]), *stack])
        model.compile(keras.optimizers.Adam(rate, epsilon=1e-8), "mse", metrics=["mse"])
        plateau = keras.callbacks.ReduceLROnPlateau("val_mse", patience=1, min_delta=0, mode="min")
        return model.fit(*data, 8, 15, 0, [plateau], shuffle=False, **options).history

    def with_keras() -> float:
        unit, random = x / np.linalg.norm(x, axis=1, keepdims=True), np.random.default_rng(0)
        encoder, order = (
            keras.Sequential([keras.Input([256]), *block(128)]),
            random.permutation(4096),
        )
        first = [layers.GaussianNoise(0.1), encoder, *block(256)]
        fit(first, 1e-4, 1e-4, unit, unit, validation_data=(unit[:8], unit[:8]))
        head = layers.Dense(2, "sigmoid")
        head.build((None, 128))
        data = unit[order], np.eye(2)[labels[order]]
        return float(min(fit([encoder, head], 0.1, 0.01, *data, validation_split=0.2)["val_mse"]))

    keras.utils.set_random_seed(0)
    simulator, problems = networks.Simulator(), [networks.Problem(x, labels, 0)]
    simulator.learn(problems, pretraining_epochs=1, epochs=1)
    plain, theirs = timed(with_keras)
    ours, (found,) = timed(lambda: simulator.learn(problems))
    return plain, ours, f"loss {theirs:.3f}, {found.test_loss.min():.3f}"


CASES = (
    virtual_inputs,
    categoricality,
    small_perceptron,
    large_perceptron,
    convnet,
    autoencoder,
    simulation,
)

if __name__ == "__main__":
    cases = {case.__name__: case for case in CASES}
    if unknown := set(sys.argv[1:]) - set(cases):
        sys.exit(f"Unknown case {unknown.pop()!r}. Choose from: {', '.join(cases)}.")
    print("| Work | Plain (s) | cplib (s) | Ratio | Result: plain, cplib |\n" + "| --- " * 5 + "|")
    for name in sys.argv[1:] or cases:
        plain_seconds, our_seconds, found = cases[name]()
        times = f"{plain_seconds:.1f} | {our_seconds:.2f} | {plain_seconds / our_seconds:.1f}"
        print(f"| {name} | {times} | {found} |", flush=True)
