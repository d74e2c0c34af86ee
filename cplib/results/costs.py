"""The arithmetic of long experiments, and their time on the device at hand."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from cplib.results import settings, workers
from cplib.results.experiment import Task
from cplib.results.store import digest

_WORTH_TIMING = 600  # estimated CPU seconds


class Rehearsed(NamedTuple):
    """The networks' work in all of an experiment's missing trials, on one core or one GPU."""

    experiment: str
    operations: float
    seconds: float
    device: str


def rehearsed(tasks: Sequence[Task]) -> Iterator[Rehearsed]:
    """Time each condition of each long experiment that has a ``rehearsal``, in a worker."""
    with closing(workers.Pool(1)) as pool:
        for experiment in dict.fromkeys(task.experiment for task in tasks):
            own = [task for task in tasks if task.experiment is experiment]
            if not experiment.rehearsal or sum(task.seconds for task in own) < _WORTH_TIMING:
                continue
            counts = Counter(digest(task.protocol) for task in own)
            protocols = {digest(task.protocol): task.protocol for task in own}
            costs = [
                (counts[key] * operations, counts[key] * seconds, device)
                for key, protocol in protocols.items()
                for operations, seconds, device in pool.call(
                    _plainly, experiment.rehearsal, protocol
                ).result()
            ]
            operations, seconds, devices = zip(*costs, strict=True)
            yield Rehearsed(experiment.name, sum(operations), sum(seconds), devices[0])


def _plainly(rehearsal: Any, protocol: dict[str, Any]) -> list[tuple[float, float, str]]:
    """Return plain tuples, which the main process can read without importing Keras."""
    return [(*cost,) for cost in settings.applied(rehearsal, protocol)]
