"""Trials on disk: one compressed NumPy archive each, with no pickle."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cplib.errors import CplibError
from cplib.files import DAMAGED_ARCHIVE, write_atomically

FORMAT = 1


def digest(value: object) -> str:
    """Return a short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Output:
    """What a trial measured: tidy tables, and small arrays that a figure or later trial needs."""

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)

    def fingerprint(self) -> str:
        """Return a hash of the arrays, which are what other trials build on."""
        return digest({k: hashlib.sha256(v.tobytes()).hexdigest() for k, v in self.arrays.items()})


@dataclass(frozen=True)
class Trial:
    """One finished trial. ``failure`` says why it has no output, if it diverged.

    ``key`` says what was asked for. ``made_from`` holds fingerprints of the ``code``, the ``data``
    and the ``parent`` trial that answered it.
    """

    experiment: str
    key: str
    protocol: dict[str, Any]
    seed: int
    made_from: dict[str, str]
    provenance: dict[str, Any]
    failure: str | None
    output: Output


def read_trial(path: Path | str) -> Trial:
    """Open one stored trial, whatever code made it."""
    # Opening the file here closes it even when the archive is damaged.
    with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
        header = json.loads(archive["header"].tobytes())
        if header.pop("format") > FORMAT:
            raise CplibError(f"{path} was stored by a newer cplib. Upgrade to read it.")
        tables = {
            name: pd.DataFrame({column: archive[f"tables/{name}/{column}"] for column in columns})
            for name, columns in header.pop("tables").items()
        }
        arrays = {name: archive[f"arrays/{name}"] for name in header.pop("arrays")}
    return Trial(**header, output=Output(tables, arrays))


@dataclass(frozen=True)
class Store:
    """A folder of trials. Stores merge by copying files, and several runs may share one."""

    folder: Path

    def write(self, trial: Trial) -> None:
        """Add a trial, atomically. One made by other code or from other data stays beside it."""
        tables, arrays = trial.output.tables, trial.output.arrays
        header = {name: value for name, value in vars(trial).items() if name != "output"}
        header |= {"format": FORMAT, "arrays": list(arrays)}
        header |= {"tables": {name: list(table.columns) for name, table in tables.items()}}
        members: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
        members |= {f"arrays/{name}": array for name, array in arrays.items()}
        for name, table in tables.items():
            for column, series in table.items():
                kind = None if pd.api.types.is_numeric_dtype(series) else str
                members[f"tables/{name}/{column}"] = np.asarray(series.to_numpy(), kind)
        path = self.folder / trial.experiment / f"{trial.key}-{digest(trial.made_from)}.npz"
        with write_atomically(path) as file:
            np.savez_compressed(file, allow_pickle=False, **members)

    def trials(self, experiment: str, key: str = "*") -> Iterator[Trial]:
        """Yield an experiment's trials, or those with one key. Damaged files are passed over."""
        for path in sorted((self.folder / experiment).glob(f"{key}-*.npz")):
            try:
                yield read_trial(path)
            except DAMAGED_ARCHIVE:
                continue


RECORDED = Store(Path(__file__).parent / "recorded")
