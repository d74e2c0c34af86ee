"""Virtual inputs (Eq. 6): the stimuli that would give a noisy activity without any noise."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import ArrayLike, NDArray

from cplib import checks
from cplib.measures.inputs import finite_array
from cplib.networks import backend
from cplib.networks.backend import Tensor
from cplib.networks.inspection import as_input, only_input
from cplib.networks.readout import Probe, truncated

MAX_DIMENSIONS = 16
_BLOCK, _SMALL_BLOCK = 4096, 512  # inversions in one call; each size is compiled once
_NUMBERS_AT_ONCE = 2**23
_WORTH_XLA = 20_000  # inversions; fewer are done before it has compiled
_MAX_STEPS = 60
_TOLERANCE = 1e-3  # as a share of `reach`: a Newton step this short leaves an error of its square

Floats = NDArray[np.float32]


class _Inverter:
    """Minimises the mean squared error of a layer's noise-free activity, for many targets at once.

    Each target gets Newton steps of its own, inside a trust region that shrinks when a step fails.
    Targets drop out as they converge.
    """

    def __init__(self, model: keras.Model, layer: str, reach: float, n_targets: int) -> None:
        shape = only_input(model).shape[1:]
        if len(shape) != 1 or not shape[0] or shape[0] > MAX_DIMENSIONS:
            raise ValueError(
                f"Inversion serves inputs that are vectors of up to {MAX_DIMENSIONS} numbers; "
                f"this model takes shape {shape}."
            )
        self._reach = checks.positive("reach", reach)
        self._quiet = truncated(model, [layer])
        self._derivatives = backend.compiled(self._expand, xla=n_targets > _WORTH_XLA)

    def _expand(self, x: Tensor, targets: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return each row's error, with its gradient and Hessian."""

        def error(inputs: list[Tensor]) -> tuple[Tensor, Tensor]:
            activity = ops.reshape(keras.tree.flatten(self._quiet(inputs[0]))[0], targets.shape)
            errors = ops.mean(ops.square(activity - targets), axis=1)
            return ops.sum(errors), errors  # rows are independent, so one gradient serves them all

        def slope_along(axis: int) -> Callable[[list[Tensor]], Any]:
            def slope(inputs: list[Tensor]) -> tuple[Tensor, tuple[Tensor, Tensor]]:
                (gradient,), errors = backend.with_gradient(error)(inputs)
                return ops.sum(gradient[:, axis]), (errors, gradient)

            return slope

        rows = [backend.with_gradient(slope_along(axis))([x]) for axis in range(x.shape[1])]
        errors, gradient = rows[0][1]
        return errors, gradient, ops.stack([row[0][0] for row in rows], axis=1)

    def _evaluate(self, x: Floats, targets: Floats, which: NDArray[np.intp]) -> list[Floats]:
        blocks, size = (
            [],
            _BLOCK if len(targets) > _BLOCK and len(x) > _SMALL_BLOCK else _SMALL_BLOCK,
        )
        for start in range(0, len(x), size):
            rows = np.minimum(np.arange(start, start + size), len(x) - 1)
            blocks.append(self._derivatives(x[rows], targets[which[rows]]))
        return [np.concatenate(parts)[: len(x)] for parts in zip(*blocks, strict=True)]

    def solve(self, start: Floats, targets: Floats) -> Floats:
        x, active = start.copy(), np.arange(len(start))
        radius = np.full(len(x), self._reach / 4, np.float32)
        error, gradient, hessian = self._evaluate(x, targets, active)
        for _ in range(_MAX_STEPS):
            step = _shortened(_newton_step(gradient[active], hessian[active]), radius[active])
            offset = _shortened(x[active] + step - start[active], np.float32(self._reach))
            proposal = start[active] + offset
            length = np.linalg.norm(proposal - x[active], axis=1)
            moving = length > _TOLERANCE * self._reach
            x[active[~moving]] = proposal[~moving]
            active, proposal, length = active[moving], proposal[moving], length[moving]
            if not len(active):
                break
            found = self._evaluate(proposal, targets, active)
            better = found[0] < error[active]
            for current, new in zip((x, error, gradient, hessian), (proposal, *found), strict=True):
                current[active[better]] = new[better]
            radius[active[~better]] = length[~better] / 3
        return x


def _newton_step(gradient: Floats, hessian: Floats) -> Floats:
    """Return the Newton step, with curvatures made positive so that it always goes downhill."""
    curvature, axes = np.linalg.eigh(hessian)
    along = np.einsum("nij,ni->nj", axes, gradient) / np.maximum(np.abs(curvature), 1e-12)
    return np.asarray(-np.einsum("nij,nj->ni", axes, along))


def _shortened(vectors: Floats, limit: Any) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1)
    return np.asarray(vectors * (limit / np.maximum(lengths, limit))[:, None])


def invert(
    model: keras.Model, layer: str, targets: ArrayLike, start: ArrayLike, *, reach: float = 3.0
) -> Floats:
    """Find the inputs whose noise-free activity in ``layer`` is nearest to each target.

    Parameters
    ----------
    targets
        Activities, shaped ``(n, ...)`` like the layer's.
    start
        Where each search begins, shaped ``(n, dimensions)``, with at most 16 dimensions. The
        search goes downhill from there to a local minimum of the squared error.
    reach
        How far a search may go. With saturating units the error can fall for ever, and such
        searches end at this distance from their start.
    """
    x = as_input(model, start)
    inverter = _Inverter(model, layer, reach, len(x))
    wanted = finite_array("targets", targets).astype(np.float32, copy=False)
    shape = len(x), *truncated(model, [layer]).outputs[0].shape[1:]
    if wanted.shape != shape:
        raise ValueError(f"targets must have shape {shape}; got {wanted.shape}.")
    return inverter.solve(x, wanted.reshape(len(x), -1))


def virtual_inputs(
    model: keras.Model, x: ArrayLike, layer: str, *, n_samples: int = 100, reach: float = 3.0
) -> Floats:
    """Present each stimulus many times with noise on, and :func:`invert` each response.

    ``layer`` names the noise layer, or one after it. The noise comes from the model's own seeds,
    which advance. Returns shape ``(n_stimuli, n_samples, dimensions)``.
    """
    stimuli = as_input(model, x)
    starts = np.repeat(stimuli, checks.integer("n_samples", n_samples, least=1), axis=0)
    inverter = _Inverter(model, layer, reach, len(starts))
    noisy = Probe(model, layer, noise=True, batch_size=_BLOCK)
    units = int(np.prod(truncated(model, [layer]).outputs[0].shape[1:]))
    chunk = max(_NUMBERS_AT_ONCE // units // _BLOCK, 1) * _BLOCK
    found = [
        inverter.solve(part, noisy(part)[layer].reshape(len(part), units))
        for part in np.split(starts, range(chunk, len(starts), chunk))
    ]
    return np.concatenate(found).reshape(len(stimuli), n_samples, -1)
