"""Read recorded activity, items by units, from CSV, TSV, xlsx or npz."""

import unicodedata
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cplib import checks
from cplib.analysis import columns, sheets
from cplib.errors import CplibError
from cplib.files import DAMAGED_ARCHIVE

_TEXT = (".csv", ".tsv", ".txt", ".tab", "")
_MOST_CLOCKS = 3


class Activity(NamedTuple):
    """``x`` is items by ``units``. ``left_out`` has every other column, with the reason."""

    x: NDArray[Any]
    labels: NDArray[Any]
    units: list[str]
    left_out: dict[str, str]


def read_activity(
    path: Path | str,
    label: str,
    *,
    units: Sequence[str] = (),
    ignore: Sequence[str] = (),
    sheet: str | None = None,
    decimal: str | None = None,
    exact_labels: bool = False,
) -> Activity:
    """Read a table with a row for each item, a column for each unit, and a column of labels.

    Parameters
    ----------
    path
        A UTF-8 ``.csv`` or ``.tsv``, an ``.xlsx``, or an ``.npz``, whose arrays are its columns.
    label
        The heading of the labels, in any letter case. Labels are text: "01" is not "1".
    units
        Headings or patterns such as ``"neuron_*"``. By default, every column of numbers that does
        not look like a row number or an id.
    ignore
        Headings or patterns to leave out.
    sheet
        The sheet of a workbook, if several have the labels' heading.
    decimal
        ``"."`` or ``","``. Needed only where the file is ambiguous.
    exact_labels
        Accept labels that differ only in letter case, as different categories.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "cells.csv")
    ...     _ = path.write_text("Trial;Animal;a;b\\n1;cat;0,5;2\\n2;cat;0,7;1\\n3;dog;3;0,1\\n")
    ...     found = read_activity(path, "animal")
    >>> found.units, found.left_out
    (['a', 'b'], {'Trial': 'named like an id'})
    """
    path = Path(path).expanduser()
    units, ignore = ([one] if isinstance(one, str) else one for one in (units, ignore))
    if decimal is not None:
        checks.one_of("decimal", decimal, (".", ","))
    if (suffix := path.suffix.lower()) == ".npz":
        table = _read_arrays(path, label, units, ignore)
    elif suffix == ".xlsx":
        table = sheets.read_workbook(path, label, decimal, sheet)
    elif suffix in _TEXT:
        table = sheets.read_text(path, label, decimal)
    else:
        raise CplibError(f"Cannot read {suffix} files. Use .csv, .tsv, .xlsx, .npz or .keras.")
    names = _distinct(list(table.columns))
    table.columns = names
    heading = next(name for name in names if sheets.same_name(name, label))
    table = table[~_blank(table, heading)]
    if table.empty:
        raise CplibError(f"{path.name} has no rows below its header.")
    labels = _labels(table[heading], exact_labels)
    if len(set(labels)) == len(labels) > 1:
        raise CplibError(
            f"Every label under {heading!r} is different. Choose the column of categories, in a "
            "table with one row for each item."
        )
    names.remove(heading)
    left_out = _left_out(table[names], pd.factorize(labels)[0], units, ignore)
    if not (used := [name for name in names if name not in left_out]):
        reasons = "; ".join(f"{name}: {why}" for name, why in list(left_out.items())[:8])
        raise CplibError(f"No column looks like a unit's activity ({reasons}). Name them: --units.")
    named = {n: why for n, why in left_out.items() if not (why == "empty" and n.startswith("("))}
    return Activity(np.ascontiguousarray(table[used].to_numpy(float)), labels, used, named)


def _left_out(
    table: pd.DataFrame, codes: NDArray[Any], units: Sequence[str], ignore: Sequence[str]
) -> dict[str, str]:
    """Give the reason for each column that is no unit, and check the numbers of the others."""
    names, left_out = list(table.columns), {}
    wanted, unwanted = _matching(names, units), _matching(names, ignore)
    for name in names:
        if name in unwanted or (units and name not in wanted):
            left_out[name] = "as asked"
        elif not units and (why := columns.reason_to_leave_out(name, table[name], codes)):
            left_out[name] = why
        else:
            columns.check_numbers(name, table[name])
    if units:
        return left_out
    # A few rising columns are clocks. Many are units, along a continuum.
    if list(left_out.values()).count(columns.RISING) > _MOST_CLOCKS:
        left_out = {name: why for name, why in left_out.items() if why != columns.RISING}
    dates = columns.dates_as_numbers(table.drop(columns=list(left_out)))
    return left_out | dict.fromkeys(dates, "looks like dates")


def _distinct(names: list[str]) -> list[str]:
    """Name each unnamed or repeated column by its place."""
    seen: dict[str, int] = {}
    return [
        name if name and seen.setdefault(name, i) == i else f"{name} (column {i})".strip()
        for i, name in enumerate(names, start=1)
    ]


def _blank(table: pd.DataFrame, heading: str) -> pd.Series:
    """Find the rows that hold nothing but spaces."""
    blank = table[heading].fillna("").str.strip() == ""
    for row in table.index[blank]:
        if any(str(cell).strip() for cell in table.loc[row].dropna()):
            raise CplibError(f"Row {row} has no label under {heading!r}. Label it or remove it.")
    return blank


def _labels(column: pd.Series, exact: bool) -> NDArray[Any]:
    labels = column.str.split().str.join(" ").str.normalize("NFC")
    spellings: dict[str, str] = {}
    for one in () if exact else labels.unique():
        bare = unicodedata.normalize("NFKC", one).casefold().rstrip(".")
        if (other := spellings.setdefault(bare, one)) != one:
            raise CplibError(
                f"The labels {other!r} and {one!r} differ only in letter case or a full stop. "
                "Spell them alike, or pass --exact-labels if they are two categories."
            )
    return np.asarray(labels, object)


def _matches(name: str, pattern: str) -> bool:
    name, pattern = name.casefold(), pattern.casefold()
    return pattern in (name, name.partition("[")[0]) or fnmatchcase(name, pattern)


def _matching(names: list[str], patterns: Sequence[str]) -> set[str]:
    found = set()
    for pattern in patterns:
        if not (matches := {name for name in names if _matches(name, pattern)}):
            raise CplibError(
                f"No column matches {pattern!r}. There are: {columns.abridged(names)}."
            )
        found |= matches
    return found


def _read_arrays(
    path: Path, label: str, units: Sequence[str], ignore: Sequence[str]
) -> pd.DataFrame:
    """Lay an archive's arrays side by side. Those without one row for each label are no columns."""
    sheets.refuse_if_large(path, "npz")
    try:
        with np.load(path, allow_pickle=False) as archive:
            arrays = {name: np.asarray(archive[name]) for name in archive}
    except DAMAGED_ARCHIVE as error:
        raise CplibError(
            f"Cannot read {path.name}: {error}. Pickled objects are never loaded, so save text as "
            "np.array(labels, dtype=str)."
        ) from error
    if not (heading := next((name for name in arrays if sheets.same_name(name, label)), None)):
        raise CplibError(f"No array is named {label!r}. There are: {', '.join(arrays)}.")
    labels = np.atleast_1d(arrays.pop(heading).squeeze())
    if labels.ndim != 1:
        raise CplibError(f"{heading} must hold one label an item; its shape is {labels.shape}.")
    fitting = {name: one for name, one in arrays.items() if one.shape[:1] == labels.shape}
    wide = [name for name, one in fitting.items() if one.ndim > 1]
    for name, one in arrays.items():
        if (
            name not in fitting
            and one.ndim > 1
            and (not wide or (len(labels) in one.shape and not units))
        ):
            raise CplibError(
                f"{name} is {one.shape}, and needs one row for each of {len(labels)} labels. "
                "Transpose it, or name the activity with --units."
            )
    if len([n for n in wide if not any(_matches(n, one) for one in ignore)]) > 1 and not units:
        raise CplibError(f"{', '.join(wide)} could each be the activity. Choose with --units.")
    if sum(one.size for one in fitting.values()) > sheets.MAX_NUMBERS:
        raise CplibError(
            f"The arrays hold over {sheets.MAX_NUMBERS:,} numbers, which is the limit."
        )
    text = np.strings.decode(labels) if labels.dtype.kind == "S" else labels.astype(str)
    parts = [pd.DataFrame({heading: np.where(labels == labels, text, "")})]
    for name, one in fitting.items():
        rows = one.reshape(len(labels), -1)
        names = [f"{name}[{i}]" for i in range(rows.shape[1])] if one.ndim > 1 else [name]
        parts.append(pd.DataFrame(rows, columns=names, copy=False))
    return pd.concat(parts, axis=1)
