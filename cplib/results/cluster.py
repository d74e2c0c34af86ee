"""Run trials on the workers of a Dask cluster. They need cplib and its data, and no shared disk."""

import multiprocessing
import sys
from concurrent.futures import BrokenExecutor, Future
from pathlib import Path
from socket import gethostname
from typing import Any

from cplib import datasets
from cplib.errors import CplibError
from cplib.files import cache_folder
from cplib.results import provenance, workers
from cplib.results.experiment import Task
from cplib.results.store import Output

_CONNECT_SECONDS = 10
# On a worker, trials run in child processes as they do locally, so that their rows are the same.
_POOL = workers.Pool(workers.default_jobs())


class Cluster:
    """A scheduler's workers, used as a :class:`cplib.results.workers.Pool` is."""

    room = sys.maxsize  # the scheduler keeps the queue, so workers may come and go

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise CplibError('--scheduler needs Dask: pip install ".[cluster]"') from error
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise CplibError(f"No Dask scheduler answers at {address}: {error}") from error
        self._executor = self._client.get_executor(pure=False)
        if not (threads := sum(self._client.nthreads().values())):
            print(f"{address} has no workers yet. Trials will wait for them.", file=sys.stderr)
        self.size = max(threads, 1)

    def submit(self, task: Task, parent: Output, inputs: dict[str, str], stem: Path) -> Future[Any]:
        """Queue a trial. If its worker dies, Dask gives it to another."""
        future: Future[Any] = self._executor.submit(_perform, task, parent, inputs, stem.name)
        return future

    def close(self) -> None:
        """Withdraw the trials that have not begun."""
        self._client.close()


def _perform(task: Task, parent: Output, inputs: dict[str, str], name: str) -> Any:
    multiprocessing.current_process().daemon = False  # or Dask's worker may have no children
    names = task.protocol.datasets()
    if provenance.code_fingerprint(task.experiment) != inputs["code"]:
        raise CplibError("A worker has another version of cplib. Install the same one everywhere.")
    if absent := " ".join(one for one in names if not datasets.is_present(one)):
        raise CplibError(f"{gethostname()} lacks data. Run `cplib fetch {absent}` on each worker.")
    if other := [one for one in names if datasets.fingerprint(one)[0] not in inputs.values()]:
        raise CplibError(f"A worker's copy of {other[0]} differs from the one on this machine.")
    stem = cache_folder() / "in-progress" / name
    try:
        outcome = _POOL.submit(task, parent, inputs, stem).result()
    except BrokenExecutor as error:
        raise CplibError(
            f"A trial died on {gethostname()}, perhaps for lack of memory; "
            f"{workers.log_path()} there may say why. Run again, with fewer --nthreads."
        ) from error
    workers.tidy(stem)
    return outcome
