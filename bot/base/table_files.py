"""Opening a file that holds a table, whether it is CSV or a workbook."""

import os
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import chardet

from bot.base.sheet import HEADER_WITHIN, Header, Lines, NoHeader, Sheet, SheetError, find_header, read_csv

MOST_BYTES = 2 * 10**9
"""Of a workbook, once it is unpacked."""
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
"""Those in which Excel saves."""
SAMPLE_BYTES = 2**24
EXACT_DIGITS = 15
"""A spreadsheet keeps no more of a number."""


class Table(NamedTuple):
    header: Header
    lines: Lines
    share_read: Callable[[int], float]
    """From 0 to 1, at a given line."""


@contextmanager
def open_table(path: Path, sheets: Sequence[Sheet], encoding: str | None) -> Iterator[Table]:
    if path.suffix.lower() in (".xls", ".ods", ".numbers", ".zip"):
        raise SheetError(f"a {path.suffix} file can't be read. Save it as CSV or XLSX")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        with _workbook(path, sheets) as table:
            yield table
        return
    size = _within_limit(path.stat().st_size)
    # A name or an address in another encoding does no harm. A cell that is read is checked.
    with path.open(encoding=encoding or _encoding_of(path), errors="replace", newline="") as file:
        yield Table(*read_csv(file, sheets), lambda line: os.lseek(file.fileno(), 0, os.SEEK_CUR) / size)


def _encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        found = chardet.detect(file.read(SAMPLE_BYTES), max_bytes=SAMPLE_BYTES, include_encodings=ENCODINGS)
    return found["encoding"] or "utf-8"


def _within_limit(size: int) -> int:
    if size > MOST_BYTES:
        raise SheetError(f"it is over {MOST_BYTES // 10**9} GB. Split it, and import each part")
    return size


@contextmanager
def _workbook(path: Path, sheets: Sequence[Sheet]) -> Iterator[Table]:
    from openpyxl import load_workbook

    with _reading_workbook():
        with zipfile.ZipFile(path) as archive:
            _within_limit(sum(part.file_size for part in archive.infolist()))
        workbook = load_workbook(path, read_only=True, data_only=True)
    with closing(workbook):
        tables: dict[str, Table] = {}
        problem = NoHeader("it has no worksheet")
        for worksheet in reversed(workbook.worksheets):
            try:
                tables[worksheet.title] = _worksheet(worksheet, sheets)
            except NoHeader as error:
                problem = error
        if len(tables) > 1:
            raise SheetError(
                f"the worksheets {' and '.join(map(repr, reversed(tables)))} each have such a table. Keep one"
            )
        if not tables:
            raise problem
        yield tables.popitem()[1]


def _worksheet(worksheet: Any, sheets: Sequence[Sheet]) -> Table:
    height = worksheet.max_row or 2**20
    worksheet.reset_dimensions()  # some programs write wrong ones, and the rows past them would be lost

    def lines() -> Lines:
        with _reading_workbook():
            for line, values in enumerate(worksheet.iter_rows(values_only=True), 1):
                yield line, list(map(_as_text, values))

    rest = lines()
    header = find_header(((line, titles, "") for line, titles in islice(rest, HEADER_WITHIN)), sheets)
    return Table(header, rest, lambda line: line / height)


@contextmanager
def _reading_workbook() -> Iterator[None]:
    try:
        yield
    except SheetError:
        raise
    except Exception as error:
        raise SheetError(f"this isn't a sound XLSX file, or it has a password ({type(error).__name__})") from None


def _as_text(value: object) -> str:
    """Write a workbook's cell as text. A number or a date has one meaning there, so its text has only one too."""
    if value is None or isinstance(value, str | bool):
        return "" if value is None else str(value)
    if isinstance(value, int | float):
        text = f"{value:.{EXACT_DIGITS}G}"
        return f"{text}0" if text[-4:-3] == "." and "E" not in text else text
    return value.isoformat() if isinstance(value, date) else str(value)
