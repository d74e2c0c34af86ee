"""Time cplib beside the plain way of doing the same work, and check that both find the same.

    python benchmarks/run.py [CASE...]

Each side runs in new processes, and has the whole machine. The plain way is one process with every
core. cplib runs trials as `cplib run` does, one on each core, and its time is that of a round of
them over their number. The exit status is 1 if any results disagree.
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
    """Where a case's code is, how closely the results must agree, and its arithmetic if known."""

    function: str
    tolerance: float
    gigaflop: float = 0
    is_trial: bool = True


def _dense(n: int, first: int, *later: int) -> float:
    """Count an epoch's operations from each layer's multiplications. The first needs no slope."""
    return 2 * n * (2 * first + 3 * sum(later)) / 1e9


# Training draws other noise on each side, so its losses agree only loosely.
CASES = {
    "virtual_1d": Case("algorithms.virtual_inputs", 1e-4),
    "virtual_2d": Case("algorithms.virtual_inputs", 1e-3),
    "simulation": Case("algorithms.simulation", 0.15),
    "categoricality": Case("measures.categoricality", 0.03, is_trial=False),
    "small_perceptron": Case("epochs.epoch", 0.15, _dense(60_000, 784 * 256, 2 * 256**2, 2560)),
    "large_perceptron": Case("epochs.epoch", 0.15, _dense(60_000, 784 * 1024, 2 * 1024**2, 10240)),
    "cifar": Case("epochs.epoch", 0.15, _dense(50_000, 3072 * 1024, 1024**2, 10240)),
    "convnet": Case("epochs.epoch", 0.15),
    "autoencoder": Case("epochs.epoch", 0.15),
    "cats_dogs": Case("epochs.epoch", 0.15),
    "vgg16": Case("algorithms.vgg_profile", 1e-4, 100 * 30.9),
}
_RATE = Case("measures.matrix_products", 0, 2 * 2048**3 / 1e9, is_trial=False)


def _side(name: str, case: Case, plain: bool) -> tuple[float, float, float, float]:
    """Return seconds and CPU seconds for one piece of work, its result, and a process's peak MB."""
    from cplib.results.workers import ONE_THREAD

    threads = {key for key in ONE_THREAD if "THREADS" in key or "NPROC" in key}
    environment = {k: v for k, v in (os.environ | ONE_THREAD).items() if k not in threads}
    n = cpu_count() if case.is_trial and not plain else 1
    environment |= ONE_THREAD if n > 1 else {}
    command = [sys.executable, __file__, "--one", case.function, name, "plain" * plain]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen(command, env=environment, **pipes) for _ in range(n)]
    reports = []
    for process in processes:
        printed, errors = process.communicate()
        if process.returncode:
            sys.exit(f"{name} failed:\n{errors}")
        reports.append(json.loads(printed.splitlines()[-1]))
    wall, cpu, result, megabytes = (max(column) for column in zip(*reports, strict=True))
    return wall / n, cpu, result, megabytes


def _one(function: str, name: str, plain: str) -> None:
    module, _, attribute = function.partition(".")
    timing = getattr(importlib.import_module(module), attribute)(name, bool(plain))
    unit = 1e6 if sys.platform == "darwin" else 1e3
    print(json.dumps([*timing, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit]))


def main(names: list[str]) -> bool:
    """Print a table, and tell whether every case agreed."""
    if unknown := set(names) - set(CASES):
        sys.exit(f"Unknown case {unknown.pop()!r}. Choose from: {', '.join(CASES)}.")
    rate, agreed = _RATE.gigaflop / _side("rate", _RATE, True)[0], True
    print(f"{cpu_count()} cores multiply matrices at {rate:.0f} GFLOP/s.\n")
    print("| Case | Seconds | CPU seconds | Ratio | Of the rate | Peak MB | Result |")
    print("| --- " * 7 + "|")
    for name in names or CASES:
        case = CASES[name]
        walls, cpus, results, peaks = zip(
            *(_side(name, case, p) for p in (True, False)), strict=True
        )
        same = abs(results[1] / results[0] - 1) <= case.tolerance
        agreed &= same
        cells = [
            name,
            *("{:,.1f} / {:,.2f}".format(*pair) for pair in (walls, cpus)),
            f"{walls[0] / walls[1]:.1f}",
            f"{case.gigaflop / walls[1] / rate:.0%}" if case.gigaflop else "",
            "{:,.0f} / {:,.0f}".format(*peaks),
            "{:.5g} / {:.5g}".format(*results) + ("" if same else " DIFFER"),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
    return agreed


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        _one(*sys.argv[2:])
    else:
        sys.exit(not main(sys.argv[1:]))
