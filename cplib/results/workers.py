"""The processes that run trials."""

import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import psutil
from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor, process_executor
from tqdm import tqdm

from cplib.files import cache_folder
from cplib.results import machine
from cplib.results.experiment import USUAL_GIGABYTES, Task
from cplib.results.performing import Request, perform

_THREADS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
    "PJRT_NPROC",
)
# One thread a worker is the quickest use of a CPU for networks this small. It also fixes the order
# of sums, so rows do not depend on the number of cores or workers.
ONE_THREAD = {
    **dict.fromkeys(_THREADS, "1"),
    "TF_ENABLE_ONEDNN_OPTS": "1",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    # Workers that share a GPU take memory as they need it.
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
}
# What an idle worker may keep, and what CUDA's libraries add to any worker.
_GIGABYTE, _KEPT_GIGABYTES, _CUDA_GIGABYTES = 2**30, 1.2, 3
_LONG_SECONDS, _MOST_THREADS = 300, 8


def default_jobs(tasks: Sequence[Task] = ()) -> int:
    """Return one worker a core, as far as the largest task fits in the memory, and the GPUs'."""
    each = max((task.gigabytes for task in tasks), default=USUAL_GIGABYTES) * _GIGABYTE
    limits = [cpu_count(), machine.memory() // each]
    if cards := machine.gpus():
        limits += [machine.memory() // (each + _CUDA_GIGABYTES * _GIGABYTE)]
        limits += [len(cards) * (min(cards.values()) // each)]
    return max(1, int(min(limits)))


def threads_each(tasks: Sequence[Task], cores: int | None) -> int:
    """Share out the cores that a few long trials would leave idle.

    ``tasks`` are all that were asked for, finished or not, so that a resumed run rounds alike.
    """
    if max(task.seconds for task in tasks) < _LONG_SECONDS:
        return 1
    return max(1, min((cores or int(cpu_count())) // len(tasks), _MOST_THREADS))


def log_path() -> Path:
    """Return the file that takes the chatter of the workers' libraries."""
    return cache_folder() / "in-progress" / "workers.log"


class Pool:
    """Processes on this machine, with ``room`` for ``size`` trials at once.

    One that a trial has left large is replaced, since TensorFlow does not give its memory back.
    Each process sees one GPU, and they are spread evenly over those that there are.
    """

    def __init__(self, size: int, threads: int = 1) -> None:
        self.size = self.room = size
        self._threads = dict.fromkeys(_THREADS, str(threads))
        self._workers: dict[Any, Future[Any]] = {}  # each process, and its last trial
        self._cards = list(machine.gpus())
        self._card_of: dict[Any, str] = {}
        self._lock = threading.Lock()

    def submit(self, request: Request, stem: Path) -> Future[Any]:
        """Start a trial."""
        return self.call(perform, request, stem)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """Start a function in an idle process, or in a new one."""
        with self._lock:
            worker = next(filter(self._is_free, list(self._workers)), None) or self._start()
            self._workers[worker] = worker.submit(function, *arguments)
            return self._workers[worker]

    def close(self) -> None:
        """Stop every process."""
        for worker in self._workers:
            worker.shutdown(kill_workers=True)

    def _is_free(self, worker: Any) -> bool:
        """Tell whether a process can take a trial. One that failed or has grown is stopped."""
        if not (last := self._workers[worker]).done():
            return False
        if last.exception() or worker.submit(_gigabytes_held).result() > _KEPT_GIGABYTES:
            del self._workers[worker]
            worker.shutdown(kill_workers=True)
        return worker in self._workers

    def _start(self) -> Any:
        log_path().parent.mkdir(parents=True, exist_ok=True)
        taken = [self._card_of[worker] for worker in self._workers]
        card = min(self._cards, key=taken.count, default="")
        sharing = -(-self.size // (len(self._cards) or 1))
        environment = ONE_THREAD | self._threads | {"CPLIB_WORKERS": str(sharing)}
        environment |= {"CUDA_VISIBLE_DEVICES": card} if card else {}
        worker = ProcessPoolExecutor(
            1, env=environment, initializer=_prepare, initargs=(log_path(), os.getpid())
        )
        self._card_of[worker] = card
        return worker


def _gigabytes_held() -> float:
    """Return this process's memory, apart from shared libraries and what a GPU's worker needs."""
    backend = sys.modules.get("cplib.networks.backend")
    on_gpu = backend is not None and backend.device() != "cpu"
    held = psutil.Process().memory_info()
    own = held.rss - getattr(held, "shared", 0)  # which only Linux reports
    return float(own / _GIGABYTE - on_gpu * _CUDA_GIGABYTES)


def _prepare(log: Path, owner: int) -> None:
    with log.open("ab") as file:
        os.dup2(file.fileno(), 2)
    tqdm.set_lock(threading.RLock())  # its default lock leaks when a worker is stopped
    # Loky takes any growth of 300 MB for a leak, and would import TensorFlow anew for each trial.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize

    def follow_owner() -> None:
        # A killed run cannot stop its workers, so they watch for it themselves.
        while psutil.pid_exists(owner) and os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    parent = os.getppid()
    threading.Thread(target=follow_owner, daemon=True).start()
