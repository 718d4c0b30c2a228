"""Opening the database for a command, and printing what it holds."""

import csv
import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from bot.base.errors import SignoffError
from bot.base.terminal import printable
from bot.config.environment import load_settings
from bot.store.backend import DATABASE_ERRORS, Unavailable
from bot.store.database import Database, Tx

Row = dict[str, Any]

ROWS_MEASURED = 1000
WIDEST_COLUMN = 40
FORMULA = re.compile(r'(?:^|[;\t\r\n])(?=[ "]{0,99}[-=+@＝＋－＠])|^(?=\s)')
"""Where a spreadsheet would see a formula start. One set to another separator starts a cell inside ours."""


def existing_database() -> None:
    if _is_missing(path := load_settings().database):
        raise SignoffError(f"There is no database at {path}. Run this in the bot's folder, or set DATABASE_URL.")


@contextmanager
def database(or_scratch: bool = False, kinds: Sequence[type] = ()) -> Iterator[Database]:
    """Open the database, or make one, which with `or_scratch` isn't kept. To read requests, give their `kinds`."""
    path = load_settings().database
    try:
        with (
            TemporaryDirectory() as scratch,
            closing(Database(Path(scratch, "db") if or_scratch and _is_missing(path) else path, kinds=kinds)) as db,
        ):
            yield db
    except (*DATABASE_ERRORS, Unavailable) as error:
        cause = getattr(error, "orig", error)
        raise SignoffError(f"Can't use the database: {cause}. Run the command again to finish it.") from error


def _is_missing(place: Path | str) -> bool:
    return isinstance(place, Path) and not place.exists()


@contextmanager
def transaction(reading: bool = False, kinds: Sequence[type] = ()) -> Iterator[Tx]:
    if reading:
        existing_database()
    with database(kinds=kinds) as db, db.transaction(reading) as tx:
        tx.connection.execution_options(stream_results=reading)
        yield tx


def show(
    export: Callable[[Tx], Iterator[Row]], form: str, columns: Sequence[str] = (), kinds: Sequence[type] = ()
) -> None:
    """Print rows as a "table", "json" or "csv" while they are read, so that a long listing takes no more memory."""
    with transaction(reading=True, kinds=kinds) as tx:
        print_rows(export(tx), form, columns)


def print_rows(rows: Iterator[Row], form: str, columns: Sequence[str] = ()) -> None:
    exact = {"encoding": "utf-8", "newline": ""} if form == "csv" else {}
    sys.stdout.reconfigure(errors="backslashreplace", **exact)  # type: ignore[union-attr]
    rows = ({name: row[name] for name in columns} for row in rows) if columns else rows
    if form == "csv":
        csv.writer(sys.stdout).writerows(chain([columns], (map(_csv_cell, row.values()) for row in rows)))
    else:
        sys.stdout.writelines((_json_lines if form == "json" else _table_lines)(rows))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file that only its owner can read. It takes an older one's place only once it is whole."""
    try:
        with TemporaryDirectory(dir=path.absolute().parent) as scratch:
            (unfinished := Path(scratch, "unfinished")).touch(0o600)
            with unfinished.open("wb") as file:
                yield file
            unfinished.replace(path)
    except OSError as error:
        raise SignoffError(f"{path} can't be written: {error.strerror}.") from None


def _csv_cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value
    return FORMULA.sub(r"\g<0>'", text) if isinstance(text, str) else text


def _json_lines(rows: Iterator[Row]) -> Iterator[str]:
    yield "["
    for place, row in enumerate(rows):
        yield f"{',' if place else ''}\n{json.dumps(row, default=datetime.isoformat)}"
    yield "\n]\n"


def _table_lines(rows: Iterator[Row]) -> Iterator[str]:
    if (first := next(rows, None)) is None:
        yield "None yet.\n"
        return
    lines = chain([list(first)], ([_cell(value) for value in row.values()] for row in chain([first], rows)))
    top = list(islice(lines, ROWS_MEASURED))
    widths = [min(max(map(len, column)), WIDEST_COLUMN) for column in zip(*top, strict=True)]
    for cells in chain(top, lines):
        yield "  ".join(map(str.ljust, cells, widths)).rstrip() + "\n"


def _cell(value: Any) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    return printable(json.dumps(value, ensure_ascii=False) if isinstance(value, dict) and value else str(value or ""))
