"""Dropout whose rate is a variable, so that it can change in training and differ within a stack."""

from typing import Any

import keras
from keras import layers, ops

from cplib import checks
from cplib.networks.backend import Tensor
from cplib.networks.noise import uniform_like


@keras.saving.register_keras_serializable("cplib")
class ScheduledDropout(layers.Layer):
    """Bernoulli dropout whose rate goes in a line from ``start`` to ``end`` over ``steps`` batches.

    With no ``end``, the rate is constant. Every batch with the noise on is a step, even in reading.
    """

    def __init__(
        self, start: float, end: float | None = None, steps: int = 1, seed: int = 0, **options: Any
    ) -> None:
        super().__init__(**options)
        self._seed = seed
        self.seed_generator = keras.random.SeedGenerator(seed)
        self.line = self.add_weight((3,), "zeros", trainable=False, name="line")
        self.done = self.add_weight((), "zeros", trainable=False, name="done")
        self.set_rate(start, end, steps)

    def set_rate(self, start: float, end: float | None = None, steps: int = 1) -> None:
        """Begin a new schedule. Nothing needs compiling again."""
        rates = [checks.rate("dropout", rate) for rate in (start, start if end is None else end)]
        self.line.assign([*rates, max(checks.integer("steps", steps, least=1) - 1, 1)])
        self.done.assign(0.0)
        self._schedule = (float(start), None if end is None else float(end), int(steps))

    def call(self, x: Tensor, training: bool = False) -> Tensor:
        if not training:
            return x
        start, end, last = ops.unstack(ops.convert_to_tensor(self.line))
        rate = start + (end - start) * ops.minimum(self.done / last, 1)
        self.done.assign(self.done + 1)
        kept = uniform_like(x, self.seed_generator) >= rate
        return ops.where(kept, x * (1 / (1 - rate)), 0)

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return shape

    def get_config(self) -> dict[str, Any]:
        schedule = dict(zip(("start", "end", "steps"), self._schedule, strict=True))
        return {**super().get_config(), **schedule, "seed": self._seed}
