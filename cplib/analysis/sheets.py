"""Find the table in a file as a spreadsheet saved it: separator, header and decimal mark."""

import csv
import io
import re
import warnings
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import TextIO
from zipfile import BadZipFile, ZipFile

import pandas as pd
from python_calamine import CalamineError

from cplib.errors import CplibError, check_known

MAX_NUMBERS = 100_000_000
MAX_BYTES = {"text": 2 * 10**9, "xlsx": 300 * 10**6, "npz": 10**9}  # the last two when unpacked
_SEPARATORS, _SAMPLE_LINES = ",;\t|", 200

Opener = Callable[[], TextIO]


def refuse_if_large(path: Path, kind: str) -> None:
    """Refuse a file that is past its limit, without reading it."""
    size = path.stat().st_size
    if kind != "text":
        try:
            with ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
        except BadZipFile as error:
            raise CplibError(f"{path.name} is not an .{kind} file, or is damaged.") from error
    if size > MAX_BYTES[kind]:
        raise CplibError(
            f"{path.name} holds {size / 1e6:,.0f} MB, and the limit for {kind} files is "
            f"{MAX_BYTES[kind] / 1e6:,.0f} MB. "
            + ("Save it as CSV." if kind == "xlsx" else "Use fewer items or units.")
        )


def read_text(path: Path, label: str, decimal: str | None) -> pd.DataFrame:
    """Read a UTF-8 table. The index holds each row's line number, and empty rows are dropped."""
    refuse_if_large(path, "text")
    try:
        return _read(lambda: path.open(encoding="utf-8-sig", newline=""), label, decimal)
    except UnicodeDecodeError as error:
        raise CplibError(f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8".') from error


def read_workbook(path: Path, label: str, decimal: str | None, sheet: str | None) -> pd.DataFrame:
    """Read the named sheet, or the only one that has the label's column, as :func:`read_text`."""
    refuse_if_large(path, "xlsx")
    try:
        with pd.ExcelFile(path, engine="calamine") as workbook:
            names = list(map(str, workbook.sheet_names))
            check_known("sheet", [sheet] if sheet else [], names)
            cells = pd.read_excel(
                workbook, [sheet] if sheet else names, header=None, dtype=object, na_filter=False
            )
    except CalamineError as error:
        raise CplibError(f"Cannot read {path.name} as a workbook: {error}") from error
    texts = {name: one.to_csv(header=False, index=False) for name, one in cells.items()}
    holding = [name for name, text in texts.items() if _header(_lines(io.StringIO(text)), label)]
    if len(holding) > 1:
        raise CplibError(f"The sheets {', '.join(holding)} all have {label!r}. Pass --sheet.")
    text = texts[holding[0]] if holding else max(texts.values(), key=len)
    return _read(lambda: io.StringIO(text), label, decimal)


def same_name(one: str, other: str) -> bool:
    """Compare two headers, whatever their letter case and spaces, or the # that NumPy adds."""
    return one.lstrip("# ").casefold().split() == other.lstrip("# ").casefold().split()


def _lines(file: TextIO) -> list[str]:
    return list(islice(file, _SAMPLE_LINES))


def _rows(lines: list[str], separator: str) -> list[list[str]]:
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _header(lines: list[str], label: str) -> tuple[str, int] | None:
    """Return the separator, and the header's row: the first of the widest that has the label."""
    found = [
        (-_filled(row), number, separator)
        for separator in _SEPARATORS
        if any(separator in line for line in lines)
        for number, row in enumerate(_rows_if_any(lines, separator))
        if len(row) > 1 and any(same_name(cell, label) for cell in row)
    ]
    return (min(found)[2], min(found)[1]) if found else None


def _rows_if_any(lines: list[str], separator: str) -> list[list[str]]:
    try:
        return _rows(lines, separator)
    except csv.Error:  # with the wrong separator, a whole line is one overlong cell
        return []


def _read(opened: Opener, label: str, decimal: str | None) -> pd.DataFrame:
    with opened() as file:
        lines = _lines(file)
    if not (header := _header(lines, label)):
        rows = (row for separator in _SEPARATORS for row in _rows_if_any(lines[:20], separator))
        widest = [cell.strip()[:30] for cell in max(rows, key=_filled, default=[])]
        raise CplibError(
            f"No column is headed {label!r}. The columns seem to be: {', '.join(widest[:12])}"
            f"{', ...' if widest[12:] else ''}."
            if len(widest) > 1
            else "Found no table with commas, semicolons or tabs between its columns."
        )
    separator, above = header
    names, *sample = _rows(lines, separator)[above:]
    filled = [row for row in sample if _filled(row)]
    if filled and all(len(row) == len(names) + 1 and row[-1].strip() for row in filled):
        names = [""] * (len({row[0] for row in filled}) == len(filled)) + names  # R's row names
    labelled = [i for i, name in enumerate(names) if same_name(name, label)]
    if len(labelled) > 1:
        raise CplibError(f"{len(labelled)} columns are headed {label!r}. Rename all but one.")
    cells = [cell.strip() for row in sample for i, cell in enumerate(row) if i != labelled[0]]
    decimal = decimal or _decimal_mark(cells, separator)
    width = max(map(len, [names, *sample]))  # some programs end each row with a separator
    most = MAX_NUMBERS // max(width - 1, 1)
    with opened() as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # mixed columns are refused later
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
        for _ in range(above + 1):
            next(reader)
        try:
            table = pd.read_csv(
                file,
                sep=separator,
                decimal=decimal,
                names=range(width),
                dtype={labelled[0]: str},
                keep_default_na=False,  # "NA" and "None" can be categories
                na_values=[""],
                skipinitialspace=True,
                skip_blank_lines=False,
                nrows=most + 1,
            )
        except pd.errors.ParserError as error:
            raise CplibError(f"Counting from below the header: {str(error).strip()}") from error
    if len(table) > most:
        raise CplibError(f"The table holds over {MAX_NUMBERS:,} numbers, which is the limit.")
    table.index += reader.line_num + 1
    _refuse_stray_quotes(table, separator, len(names))
    table.columns = [" ".join(name.split()) for name in names] + [""] * (width - len(names))
    table = table.dropna(how="all")
    if len(unnamed := table.iloc[:, len(names) :].dropna(how="all")):
        raise CplibError(
            f"Row {unnamed.index[0]} has more cells than the header's {len(names)}. Give every "
            f"column a heading, and quote any cell that holds {separator!r}."
        )
    return table


def _refuse_stray_quotes(table: pd.DataFrame, separator: str, width: int) -> None:
    """A quotation mark that is not closed makes one cell of the rows after it."""
    for _, column in table.select_dtypes(exclude=["number", "bool"]).items():
        for row, cell in column.items():
            if isinstance(cell, str) and "\n" in cell and cell.count(separator) >= width - 1:
                raise CplibError(f'A stray " in row {row} swallows the rows after it. Remove it.')


def _decimal_mark(cells: list[str], separator: str) -> str:
    """Tell 0,5 from 0.5. If every mark could as well set off thousands, as in 1,234, ask."""
    marked = {
        mark: [cell for cell in cells if re.fullmatch(rf"[-+]?\d*[{mark}]\d+([eE][-+]?\d+)?", cell)]
        for mark in ".,"
    }
    mark = max(marked, key=lambda one: len(marked[one]))
    grouped = (re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", cell) for cell in marked[mark])
    hundreds = separator == "\t" and any(re.fullmatch(r"\d{3}", cell) for cell in cells)
    if marked[mark] and (mark == "," or separator == ";" or hundreds) and all(grouped):
        raise CplibError(
            f"{marked[mark][0]} could be a decimal or a number of thousands. If it is a decimal, "
            f"pass --decimal {mark} and otherwise save the file without thousands separators."
        )
    return mark
