"""A CSV, TSV or xlsx file as rows of text."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from assim.core.errors import InputError, unknown
from assim.core.files import read_bytes, read_text

MAX_BYTES = 20_000_000
MAX_UNPACKED = 100_000_000  # bytes, inside a workbook
MAX_SHEET_CELLS = 3_000_000
WORKBOOKS = (".xlsx", ".xlsm")

Row = tuple[int, list[str]]  # its number as an editor or spreadsheet shows it, and its cells


@dataclass(frozen=True)
class Grid:
    """One way to read the file: with one separator, or from one sheet."""

    rows: Callable[[], Iterator[Row]]  # without the blank ones
    separator: str = ""
    sheet: str = ""
    encoding: str = ""


def grids(path: Path, encoding: str | None, sheet: str | None) -> list[Grid]:
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: this format cannot be read. Save it as .xlsx or .csv.")
    if path.suffix.lower() in WORKBOOKS:
        return _sheets(path, sheet)
    text, found = read_text(path, encoding, MAX_BYTES)
    return [Grid(partial(_split, path, text, s), separator=s, encoding=found) for s in ",;\t| "]


def _split(path: Path, text: str, separator: str) -> Iterator[Row]:
    lines = io.StringIO(text)
    source = (line.strip() + "\n" for line in lines) if separator == " " else lines
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}, row {reader.line_num}: {error}. Is a quote left open?") from None


def _sheets(path: Path, wanted: str | None) -> list[Grid]:
    import openpyxl

    data = io.BytesIO(read_bytes(path, MAX_BYTES))
    try:
        unpacked = sum(member.file_size for member in zipfile.ZipFile(data).infolist())
        if unpacked <= MAX_UNPACKED:
            with warnings.catch_warnings(action="ignore"):  # about styles that it cannot keep
                values, formulas = (
                    openpyxl.load_workbook(data, data_only=x) for x in (True, False)
                )
    except Exception:
        raise InputError(f"{path}: this is not an xlsx workbook. Save it again as one.") from None
    if unpacked > MAX_UNPACKED:
        raise InputError(f"{path}: unpacked, it is over the limit of {MAX_UNPACKED // 10**6} MB.")
    sheets = {sheet.title: sheet for sheet in values.worksheets}
    if wanted and wanted not in sheets:
        raise unknown("sheet", wanted, sheets, str(path))
    return [
        Grid(partial(_cells, path, sheet, formulas[name]), sheet=name)
        for name, sheet in sheets.items()
        if name == wanted or (not wanted and sheet.sheet_state == "visible")
    ]


def _cells(path: Path, values: Any, formulas: Any) -> Iterator[Row]:
    if values.max_row * values.max_column > MAX_SHEET_CELLS:
        raise InputError(
            f'{path}: the sheet "{values.title}" spans {values.dimensions}, over the limit of '
            f"{MAX_SHEET_CELLS:,} cells. Copy the table to a new workbook."
        )
    # Only a merged range's first cell holds its value. The rest must not pass for don't-cares.
    merged = {
        place: values.cell(area.min_row, area.min_col).value
        for area in values.merged_cells.ranges
        for place in area.cells
    }
    for number, (row, written) in enumerate(zip(values.rows, formulas.rows, strict=True), start=1):
        cells = []
        for column, (cell, formula) in enumerate(zip(row, written, strict=True), start=1):
            value = merged.get((number, column), cell.value)
            if value is None and formula.data_type == "f" and cell.data_type == "n":
                value = formula.value  # never calculated, so it is a bad cell and not an empty one
            cells.append("" if value is None else str(value).strip())
        if any(cells):
            yield number, cells
