"""Decide which columns are units. Row numbers, ids and text must not be measured as activity."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cplib.errors import CplibError

_BOOKKEEPING = re.compile(
    r"(.* )?(id|idx|index|no|nr|num|number)|t|mouse|rat|monkey|animal"
    r"|(trial|row|item|stimulus|stim|sample|image|subject|subj|participant|session|run|block|frame"
    r"|rep|repeat|repetition|order|time|timestamp|onset|date|day|year)s?(id|no|nr|num)?( [a-z]+)*"
)
RISING = "rises with every row"
# Not a number to pandas, yet plainly meant as one: 1,234.5 or 12% or (3.5).
_DRESSED_NUMBER = r"['(\s$€£]*[-+\u2212]?[\s$€£]*[.,]?\d[\d\s,.'\u2019]*([eE][-+]?\d+)?[-\s%)$€£]*"
_DATE = r"\d{1,4}\.\d{1,2}\.\d{2}(\d\d)?"
_MISSING = r"(?i)na|n/a|#.*[!?a]|[-+]?(nan|inf)|null|none"
_LONG_RUN = 8  # fewer whole numbers could be in order by chance


def reason_to_leave_out(name: str, values: pd.Series, codes: NDArray[Any]) -> str | None:
    """Say why a column does not look like a unit's activity. ``codes`` number the categories."""
    if values.isna().all():
        return "empty"
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*\)|\[\D*\]|Unnamed: 0", " ", name)
    words = " ".join(re.findall(r"[^\W_]+", spaced.lower()))
    named = bool(_BOOKKEEPING.fullmatch(words)) or name == "#"
    if values.dtype.kind not in "biuf":
        return "named like an id" if named else None if _meant_as_numbers(values).any() else "text"
    numbers = values.to_numpy(float)
    steps, whole = (
        np.diff(np.nan_to_num(numbers)),
        bool((numbers[np.isfinite(numbers)] % 1 == 0).all()),
    )
    if named and (whole or (steps >= 0).all()):  # noisy fractions are activity, whatever the name
        return "named like an id"
    if whole and (_counts(numbers) or _counts_in_each(numbers, codes)):
        return "counts the rows"
    if len(steps) >= _LONG_RUN and (steps > 0).all():
        return RISING
    if whole and values.is_unique:
        if re.fullmatch(r"\(column 1\)|Unnamed: 0", name):
            return "row names"
        if len(numbers) > 2 * _LONG_RUN and len(numbers) == np.ptp(numbers) + 1:
            return "numbers the rows, in another order"
    return None


def _counts(numbers: NDArray[Any]) -> bool:
    plausible = len(numbers) >= _LONG_RUN or (len(numbers) > 2 and numbers[0] in (0, 1))
    return plausible and set(np.diff(numbers).tolist()) in ({1}, {-1})


def _counts_in_each(numbers: NDArray[Any], codes: NDArray[Any]) -> bool:
    return all(_counts(numbers[codes == code]) for code in range(codes.max() + 1))


def _meant_as_numbers(values: pd.Series) -> pd.Series:
    text = values.dropna().astype(str).str.strip()
    return text.str.fullmatch(_DRESSED_NUMBER) & ~text.str.fullmatch(_DATE)


def check_numbers(name: str, values: pd.Series) -> None:
    """Refuse a unit's column unless every cell is a finite number. Name the first that is not."""
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(float)
    if np.isfinite(numbers).all() and values.dtype.kind in "biuf":
        return
    # In a column that failed to parse with decimal commas, the good cells are still text too.
    text = values.astype(str).str.strip()
    commas = text.str.fullmatch(r"[-+]?\d+,\d+([eE][-+]?\d+)?").to_numpy(bool, na_value=False)
    bad = ~np.isfinite(numbers)
    if (bad & ~commas).any():
        bad &= ~commas
    elif commas.any() and commas.sum() > (dots := text.str.contains(".", regex=False)).sum() > 0:
        bad = dots.to_numpy(bool)
    elif not bad.any():
        bad = text.str.contains(".", regex=False).to_numpy(bool)
    row, cell = values.index[bad.argmax()], values.iloc[bad.argmax()]
    absent = pd.isna(cell) or re.fullmatch(_MISSING, str(cell).strip())
    problem = "has no number" if absent else f"holds {str(cell)[:30]!r}, which is no plain number"
    raise CplibError(
        f"Row {row} of column {name!r} {problem}. Correct or remove that row, or pass "
        f"--ignore {name!r}." + ("" if absent else " All numbers need the same --decimal mark.")
    )


def dates_as_numbers(table: pd.DataFrame) -> list[str]:
    """Name the columns of spreadsheet days or Unix seconds, among far smaller numbers."""
    low, high = table.min().astype(float), table.max().astype(float)
    days, seconds = (low > 30_000) & (high < 60_000), (low > 5e8) & (high < 4e9)
    others = np.maximum(low.abs(), high.abs())[~(days | seconds)]
    return list(table.columns[(days | seconds) & (low > 10 * others.max())])


def dominant(units: NDArray[Any]) -> NDArray[np.bool_]:
    """Tell which units, if any, are few and yet hold nine tenths of the summed squares."""
    squares = np.einsum("ij,ij->j", units, units)
    loud = squares > 25 * np.median(squares)
    return np.asarray(loud & (loud.sum() <= 5) & (squares[loud].sum() > 0.9 * squares.sum()))


def repeats_label(units: NDArray[Any], codes: NDArray[Any]) -> NDArray[np.bool_]:
    """Tell which units have one value for each category, as a label in numbers would."""
    firsts = units[np.unique(codes, return_index=True)[1]]
    return np.array(
        [
            len(set(first.tolist())) > 1 and bool((unit == first[codes]).all())
            for unit, first in zip(units.T, firsts.T, strict=True)
        ]
    )


def abridged(names: Sequence[str]) -> str:
    """List names, with each run like ``unit_1``, ``unit_2``, ... given by its ends."""
    runs = [list(run) for _, run in groupby(names, lambda name: re.sub(r"\d+", "0", name))]
    return ", ".join(f"{r[0]} to {r[-1]} ({len(r)})" if r[3:] else ", ".join(r) for r in runs)
