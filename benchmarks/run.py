"""Time cplib beside its peers on the same work, and check that all find the same.

    python benchmarks/run.py [CASE...]

Each way runs in new processes, and has the whole machine. A peer is one process with every core.
cplib runs trials as `cplib run` does, one on each core, and its time is that of a round of them
over their number. `alone` is one trial with every core. The exit status is 1 if any results
disagree.

The peers are Keras's `fit` on TensorFlow, the same with `jit_compile` (`xla`) and on JAX, plain
TensorFlow (`tf`), PyTorch, SciPy, and scikit-learn's distances with SciPy's test.
"""

import importlib
import json
import os
import resource
import subprocess
import sys
from typing import NamedTuple

from joblib import cpu_count


class Case(NamedTuple):
    """Where a case's code is, its peers, how closely results must agree, and its arithmetic."""

    function: str
    peers: tuple[str, ...]
    tolerance: float
    gigaflop: float = 0
    is_trial: bool = True


def _dense(n: int, first: int, *later: int) -> float:
    """Count an epoch's operations from each layer's multiplications. The first needs no slope."""
    return 2 * n * (2 * first + 3 * sum(later)) / 1e9


def _epoch(gigaflop: float = 0, peers: tuple[str, ...] = ("fit", "xla", "jax")) -> Case:
    """Training draws other noise each way, so its losses agree only loosely."""
    return Case("epochs.epoch", peers, 0.15, gigaflop)


_PAIRS = Case("measures.categoricality", ("scipy", "sklearn"), 0.03, is_trial=False)
CASES = {
    "virtual_1d": Case("algorithms.virtual_inputs", ("tf", "xla"), 1e-4),
    "virtual_2d": Case("algorithms.virtual_inputs", ("tf", "xla"), 1e-3),
    "simulation": Case("algorithms.simulation", ("fit", "jax", "torch"), 0.15),
    "categoricality": _PAIRS,
    "categoricality_dense": _PAIRS,
    "small_perceptron": _epoch(_dense(60_000, 784 * 256, 2 * 256**2, 2560)),
    "large_perceptron": _epoch(_dense(60_000, 784 * 1024, 2 * 1024**2, 10240)),
    "cifar": _epoch(_dense(50_000, 3072 * 1024, 1024**2, 10240)),
    "convnet": _epoch(),
    "autoencoder": _epoch(),
    "cats_dogs": _epoch(peers=("fit", "jax")),  # TensorFlow's XLA cannot rotate an image
    "vgg16": Case("algorithms.vgg_profile", ("tf",), 1e-4, 100 * 30.9),
}
_RATE = Case("measures.matrix_products", (), 0, 2 * 2048**3 / 1e9, is_trial=False)


class Report(NamedTuple):
    """Seconds and CPU seconds for one piece of work, its result, and a process's peak memory."""

    wall: float
    cpu: float
    result: float
    megabytes: float


def _run(name: str, case: Case, way: str) -> Report:
    from cplib.results.workers import ONE_THREAD

    threads = {key for key in ONE_THREAD if "THREADS" in key or "NPROC" in key}
    environment = {k: v for k, v in (os.environ | ONE_THREAD).items() if k not in threads}
    environment["KERAS_BACKEND"] = "jax" if way == "jax" else "tensorflow"
    n = cpu_count() if case.is_trial and way == "cplib" else 1
    if way == "alone":
        environment |= dict.fromkeys(threads, str(cpu_count()))
    environment |= ONE_THREAD if n > 1 else {}
    function = f"{name}_torch.{name}" if way == "torch" else case.function
    command = [sys.executable, __file__, "--one", function, name, way.replace("alone", "cplib")]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen(command, env=environment, **pipes) for _ in range(n)]
    reports = []
    for process in processes:
        printed, errors = process.communicate()
        if process.returncode:
            sys.exit(f"{name} failed with {way}:\n{errors}")
        reports.append(json.loads(printed.splitlines()[-1]))
    wall, *rest = (max(column) for column in zip(*reports, strict=True))
    return Report(wall / n, *rest)


def _one(function: str, name: str, way: str) -> None:
    module, _, attribute = function.partition(".")
    timing = getattr(importlib.import_module(module), attribute)(name, way)
    unit = 1e6 if sys.platform == "darwin" else 1e3
    print(json.dumps([*timing, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit]))


def main(names: list[str]) -> bool:
    """Print a table, and tell whether every case agreed. A pair is the fastest peer / cplib."""
    if unknown := set(names) - set(CASES):
        sys.exit(f"Unknown case {unknown.pop()!r}. Choose from: {', '.join(CASES)}.")
    rate, agreed = _RATE.gigaflop / _run("rate", _RATE, "tf").wall, True
    print(f"{cpu_count()} cores multiply matrices at {rate:.0f} GFLOP/s.\n")
    print("| Case | Peers | cplib | Ratio | Alone | Of the rate | CPU | Peak MB | Result |")
    print("| --- " * 9 + "|")
    for name in names or CASES:
        case = CASES[name]
        peers, ours = {way: _run(name, case, way) for way in case.peers}, _run(name, case, "cplib")
        best = min(peers.values())
        unlike = [
            w for w, one in peers.items() if abs(ours.result / one.result - 1) > case.tolerance
        ]
        agreed &= not unlike
        cells = [
            name,
            ", ".join(f"{way} {one.wall:,.1f}" for way, one in peers.items()),
            f"{ours.wall:,.2f}",
            f"{best.wall / ours.wall:.1f}",
            f"{_run(name, case, 'alone').wall:,.1f}" if case.function == "epochs.epoch" else "",
            f"{case.gigaflop / ours.wall / rate:.0%}" if case.gigaflop else "",
            f"{best.cpu:,.1f} / {ours.cpu:,.1f}",
            f"{best.megabytes:,.0f} / {ours.megabytes:,.0f}",
            f"{best.result:.5g} / {ours.result:.5g}" + "".join(f" {way} DIFFERS" for way in unlike),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
    return agreed


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        _one(*sys.argv[2:])
    else:
        sys.exit(not main(sys.argv[1:]))
