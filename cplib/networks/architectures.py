"""The networks of Bonnasse-Gahot & Nadal (2022).

Classifiers end in logits; :func:`cplib.networks.posteriors` turns those into probabilities.
Weights start Glorot-uniform and biases at zero. The seed fixes the weights and the noise.
"""

from collections.abc import Sequence

import keras
from keras import layers

from cplib import checks
from cplib.networks.upsampling import UpsampledConv2D
from cplib.seeds import stream

_NOISE = {"bernoulli": layers.Dropout, "gaussian": layers.GaussianDropout}
_DIGIT = (28, 28, 1)


class _Parts:
    """Makes layers, each with its own seed."""

    def __init__(self, seed: int) -> None:
        self._random = stream(seed, "network")

    def seed(self) -> int:
        return int(self._random.integers(2**31 - 2))

    def dense(self, units: int, name: str, **options: object) -> layers.Layer:
        start = keras.initializers.GlorotUniform(self.seed())
        return layers.Dense(units, kernel_initializer=start, name=name, **options)

    def conv(self, filters: int, name: str, **options: object) -> layers.Layer:
        start = keras.initializers.GlorotUniform(self.seed())
        return layers.Conv2D(filters, 3, kernel_initializer=start, name=name, **options)

    def noise(self, kind: str, rate: float, name: str) -> layers.Layer:
        checks.one_of("noise", kind, _NOISE)
        return _NOISE[kind](checks.rate("dropout", rate), seed=self.seed(), name=name)


def perceptron(
    input_shape: Sequence[int],
    widths: Sequence[int],
    outputs: int,
    *,
    dropout: float | Sequence[float] = 0.0,
    noise: str = "bernoulli",
    activation: str = "relu",
    bias_range: float = 0.0,
    seed: int = 0,
) -> keras.Sequential:
    """Build a multi-layer perceptron with layers ``dense_1``, ``noise_1``, ..., ``logits``.

    Parameters
    ----------
    input_shape
        Shape of one stimulus. Images are flattened.
    widths
        Units in each hidden layer.
    outputs
        Number of categories, or 1 for a single unit that tells two categories apart.
    dropout
        Rate after each hidden layer: one for all, or one for each.
    noise
        ``"bernoulli"`` zeroes units with probability ``rate``. ``"gaussian"`` multiplies them by
        noise of mean 1 and variance ``rate / (1 - rate)``.
    bias_range
        Hidden biases start uniform within plus or minus this.
    """
    rates = list(dropout) if isinstance(dropout, Sequence) else [dropout] * len(widths)
    if len(rates) != len(widths):
        raise ValueError(f"dropout needs one rate for each of {len(widths)} layers; got {rates}.")
    parts = _Parts(seed)
    stack = [keras.Input(tuple(input_shape)), layers.Flatten(name="flatten")]
    for depth, (width, rate) in enumerate(zip(widths, rates, strict=True), start=1):
        bias = keras.initializers.RandomUniform(-bias_range, bias_range, seed=parts.seed())
        stack += [
            parts.dense(width, f"dense_{depth}", activation=activation, bias_initializer=bias),
            parts.noise(noise, rate, f"noise_{depth}"),
        ]
    return keras.Sequential([*stack, parts.dense(outputs, "logits")], name="perceptron")


def digit_convnet(*, dropout: tuple[float, float] = (0.2, 0.5), seed: int = 0) -> keras.Sequential:
    """Build the convolutional network of Fig. 6b, with 95,018 parameters.

    ``dropout`` holds the Bernoulli rates after each pooling, and after the dense layer.
    """
    parts = _Parts(seed)
    stack = [
        keras.Input(_DIGIT),
        parts.conv(32, "conv_1", activation="relu"),
        parts.conv(32, "conv_2", activation="relu"),
        layers.MaxPooling2D(name="pool_1"),
        parts.noise("bernoulli", dropout[0], "noise_1"),
        parts.conv(32, "conv_3", activation="relu"),
        parts.conv(32, "conv_4", activation="relu"),
        layers.MaxPooling2D(name="pool_2"),
        layers.Flatten(name="flatten"),
        parts.dense(128, "dense", activation="relu"),
        parts.noise("bernoulli", dropout[1], "noise_3"),
        parts.dense(10, "logits"),
    ]
    # The second block's dropout goes in last, since the order of making layers fixes their seeds.
    stack.insert(8, parts.noise("bernoulli", dropout[0], "noise_2"))
    return keras.Sequential(stack, name="convnet")


def digit_autoencoder(*, output_bias: float = 0.0, seed: int = 0) -> keras.Sequential:
    """Build the autoencoder of Fig. 3: an ``encoder`` to a 4 x 4 x 8 code, and a ``decoder``."""
    parts = _Parts(seed)
    encoder = [keras.Input(_DIGIT)]
    for depth, filters in enumerate((32, 16, 8), start=1):
        # ReLU commutes with max pooling, and has a quarter of the work after it.
        encoder += [
            parts.conv(filters, f"conv_{depth}", padding="same"),
            layers.MaxPooling2D(padding="same"),
            layers.ReLU(),
        ]
    decoder = [
        keras.Input((4, 4, 8)),
        parts.conv(8, "conv_4", padding="same", activation="relu"),
        UpsampledConv2D(16, padding="same", activation="relu", seed=parts.seed()),
        UpsampledConv2D(32, padding="valid", activation="relu", seed=parts.seed()),
        UpsampledConv2D(1, padding="same", activation="sigmoid", seed=parts.seed()),
    ]
    halves = [keras.Sequential(encoder, name="encoder"), keras.Sequential(decoder, name="decoder")]
    decoder[-1].bias.assign([checks.number("output_bias", output_bias)])
    return keras.Sequential([keras.Input(_DIGIT), *halves], name="autoencoder")
