"""Read the activity of a PyTorch model's layers, with forward hooks."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack
from difflib import get_close_matches
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from cplib.measures.inputs import finite_array
from cplib.networks.batches import (
    Activity,
    Items,
    Layers,
    Named,
    Pool,
    Reader,
    as_items,
    pooled,
    real_positions,
)
from cplib.networks.torch_state import device_of, evaluating

_LISTS = nn.Sequential, nn.ModuleList
_PASSIVE = nn.Identity, nn.Flatten, nn.Unflatten, nn.modules.dropout._DropoutNd
_UNITS_FIRST, _UNITS_LAST = (nn.modules.conv._ConvNd,), (nn.Linear, nn.Embedding, nn.RNNBase)


class Hooks(Reader):
    """A reader of a PyTorch model's layers. See :func:`cplib.networks.activations`."""

    def __init__(self, model: nn.Module, layers: Layers, *, pool: Pool, batch_size: int) -> None:
        super().__init__(batch_size, pool)
        self._model, self._modules = model, dict(model.named_modules(remove_duplicate=False))
        for module in self._modules.values():
            _check_readable(module)
        self._time_first = [m for m in model.modules() if not getattr(m, "batch_first", True)]
        names = () if layers is None else layers
        self.layers = [names] if isinstance(names, str) else list(dict.fromkeys(names))
        if layers is not None and not self.layers:
            raise ValueError(f"No layers to read. The model's blocks are {_blocks(model)}.")
        for name in self.layers:
            if name not in self._modules:
                near = get_close_matches(str(name), self._modules)
                raise ValueError(
                    f"{type(model).__name__} has no layer {name!r}. The nearest names in "
                    f"named_modules() are {near}, and its blocks are {_blocks(model)}."
                )

    def items(self, x: Any) -> Items:
        if isinstance(x, Named):
            return x
        if not isinstance(x, Mapping):
            return _checked("x", x)
        items = Named({name: _checked(f"x[{name!r}]", one) for name, one in x.items()})
        if (real := real_positions(items)) is not None and not real.any(axis=1).all():
            raise ValueError(f"Item {real.any(axis=1).argmin()} of x is nothing but padding.")
        return items

    def _outputs(self, batches: Iterator[Items]) -> Generator[Activity, None, None]:
        with evaluating(self._model):
            for i, batch in enumerate(batches):
                self.layers = self.layers or self._default_layers(batch)
                if self._time_first and not i:  # with as many items as steps, the axes look alike
                    self._run(batch[:1], [], lambda *_: None)
                yield self._read(batch)

    def _default_layers(self, batch: Items) -> list[str]:
        """Name the blocks that run once and give a row for each item, in the order they end."""
        shapes: dict[str, list[Any]] = defaultdict(list)

        def note(name: str, output: Any) -> None:
            shapes[name].append(getattr(output, "shape", ())[:1])

        # With two items, what all items share, such as a code for position, shows as one row.
        self._run(batch[np.zeros(2, int)], _blocks(self._model), note)
        if names := [name for name, seen in shapes.items() if seen == [(2,)]]:
            return names
        raise ValueError(
            "No block of the model runs once and gives a row for each item. Name a layer, or "
            'pass layers="" for the output of the model itself.'
        )

    def _read(self, batch: Items) -> Activity:
        found: Activity = {}
        real, latest = real_positions(batch), list[tuple[nn.Module, torch.Size]]()

        def keep(name: str, output: Any) -> None:
            if name in found:
                raise ValueError(
                    f"Layer {name!r} is used twice, so it has no single activity to read. Name "
                    "the block around it."
                )
            if not isinstance(output, torch.Tensor) or output.shape[:1] != (len(batch),):
                got = tuple(output.shape) if hasattr(output, "shape") else type(output).__name__
                raise ValueError(
                    f"Layer {name!r} must give a row for each of {len(batch)} items; got {got}."
                )
            if isinstance(self._pool, str) and output.ndim > 2:
                output = output.movedim(_unit_axis(name, self._modules[name], output, latest), -1)
            else:  # the next layer may work in place, and so may the caller's pool
                output = output.clone()
            found[name] = pooled(name, _array(output), self._pool, real)

        def track(module: nn.Module, _: Any, output: Any) -> None:
            if isinstance(tensor := _first(output), torch.Tensor) and tensor.ndim > 2:
                latest[:] = [(module, tensor.shape)]

        with ExitStack() as hooks:
            for module in self._model.modules() if isinstance(self._pool, str) else ():
                if isinstance(module, _UNITS_FIRST + _UNITS_LAST):
                    hooks.enter_context(module.register_forward_hook(track))
            self._run(batch, self.layers, keep)
        if idle := [name for name in self.layers if name not in found]:
            raise ValueError(f"Layer {idle[0]!r} did not run. If it is a list, name its members.")
        return {name: found[name] for name in self.layers}

    def _run(self, batch: Items, names: list[str], on_output: Callable[[str, Any], None]) -> None:
        """Run the model, and hand each named layer's output to a function."""
        model = self._model
        floats = (one.dtype for one in model.parameters() if one.is_floating_point())
        convert = partial(_tensor, device_of(model), next(floats, torch.float32))
        named = {k: convert(v) for k, v in batch.arrays.items()} if isinstance(batch, Named) else {}
        plain = () if isinstance(batch, Named) else (convert(batch),)

        def hook(name: str, _module: nn.Module, _inputs: Any, output: Any) -> None:
            on_output(name, _first(output))

        with ExitStack() as hooks:
            for name in names:
                hooks.enter_context(self._modules[name].register_forward_hook(partial(hook, name)))
            for module in self._time_first:
                hooks.enter_context(module.register_forward_hook(partial(_check_axes, len(batch))))
            # The model runs on copies of its buffers, since it may alter them.
            buffers = {name: one.clone() for name, one in model.named_buffers()}
            torch.func.functional_call(model, buffers, plain, named)


def _check_readable(module: nn.Module) -> None:
    is_lazy = any(map(nn.parameter.is_lazy, module.parameters(recurse=False)))
    if is_lazy or isinstance(module, torch.jit.ScriptModule | nn.DataParallel):
        raise ValueError(
            f"Cannot read a {type(module).__name__}. Pass the plain module that was scripted or "
            "made parallel, and run a lazy one once first."
        )
    if isinstance(module, nn.modules.batchnorm._BatchNorm) and module.running_mean is None:
        raise ValueError(
            f"A {type(module).__name__} keeps no running statistics, so an item's activity would "
            "depend on the others in its batch."
        )


def _check_axes(n_items: int, module: nn.Module, _inputs: Any, output: Any) -> None:
    """Refuse a layer that takes time first, as PyTorch's do by default, and got items first."""
    shape: tuple[int, ...] = getattr(_first(output), "shape", ())
    if len(shape) == 3 and shape[0] == n_items != shape[1]:
        raise ValueError(
            f"The model's {type(module).__name__} has batch_first=False, so it would take the "
            "items of x for steps in time. Build it with batch_first=True; the weights still fit."
        )


def _blocks(module: nn.Module, name: str = "") -> list[str]:
    """Name the members of a model's outermost lists of layers, and whatever lies beside them."""
    found = []
    for own, child in module.named_children():
        path = f"{name}.{own}" if name else own
        is_member = bool(name) and isinstance(module, _LISTS) and type(child) is not nn.ModuleList
        lists = (k for k, one in child.named_modules() if isinstance(one, _LISTS))
        if not is_member and any("parametrizations" not in one for one in lists):
            found += _blocks(child, path)
        elif not isinstance(child, _PASSIVE):
            found.append(path)
    return found


def _unit_axis(
    name: str, layer: nn.Module, output: torch.Tensor, latest: list[tuple[nn.Module, torch.Size]]
) -> int:
    """Say whether a layer's units lie on axis 1, as a convolution's do, or on the last.

    It is the axis that has as many units as the ``latest`` weights to run. If both have, or
    neither, those weights and the layer's own must all be of one kind.
    """
    for source, shape in latest:
        axis = 1 if isinstance(source, _UNITS_FIRST) else -1
        fitting = [one for one in (1, -1) if output.shape[one] == shape[axis]]
        if len(fitting) == 1:
            return fitting[0]
        others = _UNITS_LAST if axis == 1 else _UNITS_FIRST
        if output.ndim == len(shape) and not any(isinstance(m, others) for m in layer.modules()):
            return axis
    raise ValueError(
        f"Cannot tell which axis of layer {name!r}, of shape {tuple(output.shape)}, holds its "
        "units. Make pool a function of a batch's activity, such as lambda a: a.mean(axis=1)."
    )


def _first(output: Any) -> Any:
    """Return the first of several outputs, which by convention is the hidden state."""
    while isinstance(output, Mapping | tuple | list) and len(output):
        output = next(iter(output.values() if isinstance(output, Mapping) else output))
    return output


def _checked(name: str, values: Any) -> NDArray[Any]:
    array = as_items(_array(values) if isinstance(values, torch.Tensor) else values)
    if array.dtype.kind in "US":
        raise ValueError(f"{name} holds text. Pass what the model's tokenizer makes of it.")
    return finite_array(name, array)


def _array(tensor: torch.Tensor) -> NDArray[Any]:
    is_short = tensor.is_floating_point() and tensor.element_size() < 4
    return np.asarray((tensor.float() if is_short else tensor).numpy(force=True))


def _tensor(device: torch.device, floats: torch.dtype, array: NDArray[Any]) -> torch.Tensor:
    """Copy a batch, since a model may work in place. Whole numbers stay whole, as tokens must."""
    tensor = torch.from_numpy(np.array(array, order="C"))
    return tensor.to(device, floats if tensor.is_floating_point() else None)
