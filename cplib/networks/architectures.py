"""The networks of Bonnasse-Gahot & Nadal (2022).

Classifiers end in logits; :func:`cplib.networks.posteriors` turns those into probabilities.
Weights start Glorot-uniform and biases at zero. The seed fixes the weights and the noise.
"""

from collections.abc import Sequence

import keras
from keras import layers

from cplib import checks
from cplib.networks.dropout import ScheduledDropout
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

    def conv(self, filters: int, name: str, he: bool = False, **options: object) -> layers.Layer:
        start = (keras.initializers.HeUniform if he else keras.initializers.GlorotUniform)(
            self.seed()
        )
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


def dropout_perceptron(
    input_shape: Sequence[int],
    widths: Sequence[int],
    outputs: int,
    *,
    rates: Sequence[float],
    dtype: str = "float32",
    seed: int = 0,
) -> keras.Sequential:
    """Build a ReLU perceptron whose dropout rates can be changed, or differ within a stack.

    ``rates`` are those of the :class:`ScheduledDropout` layers ``noise_0``, on the input, and
    ``noise_1``, ... With one rate for each hidden layer, the input has none. With the ``dtype``
    ``"uint8"``, the network takes pixels from 0 to 255 and divides them by 255.
    """
    if len(rates) - len(widths) not in (0, 1):
        raise ValueError(f"rates needs {len(widths)} or {len(widths) + 1} values; got {rates}.")
    parts = _Parts(seed)
    stack = [keras.Input(tuple(input_shape), dtype=dtype), layers.Flatten(name="flatten")]
    stack += [layers.Rescaling(1 / 255, name="pixels")] if dtype == "uint8" else []
    for depth, rate in enumerate(rates, start=len(widths) + 1 - len(rates)):
        if depth:
            stack.append(parts.dense(widths[depth - 1], f"dense_{depth}", activation="relu"))
        stack.append(ScheduledDropout(rate, seed=parts.seed(), name=f"noise_{depth}"))
    return keras.Sequential([*stack, parts.dense(outputs, "logits")], name="perceptron")


def pet_convnet(
    size: int = 180, filters: int = 64, *, turn: float = 0.1, he: bool = False, seed: int = 0
) -> keras.Sequential:
    """Build the network of Fig. 7, which takes RGB pixels from 0 to 255 and tells dog (1) from cat.

    In training it flips its images, and rotates them by up to ``turn`` of a full turn. With ``he``
    the convolutions start He-uniform, which spares the slow first epochs.
    """
    size, parts = checks.integer("size", size, least=36), _Parts(seed)
    stack = [
        keras.Input((size, size, 3), dtype="uint8"),
        layers.Rescaling(2 / 255, offset=-1, name="pixels"),
        layers.RandomFlip("horizontal", seed=parts.seed(), name="flip"),
        layers.RandomRotation(turn, seed=parts.seed(), name="turn"),
    ]
    for block, rate in enumerate((0.1, 0.2, None), start=1):
        stack += [parts.conv(filters, f"conv_{block}.{i}", he, activation="relu") for i in (1, 2)]
        stack.append(layers.MaxPooling2D(name=f"pool_{block}"))
        stack += [parts.noise("gaussian", rate, f"noise_{block}")] if rate else []
    stack += [
        layers.GlobalAveragePooling2D(name="average"),
        parts.noise("gaussian", 0.4, "noise_3"),
    ]
    return keras.Sequential([*stack, parts.dense(1, "logits")], name="pet_convnet")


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
