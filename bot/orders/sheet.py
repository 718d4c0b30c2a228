"""Finding the table in a CSV file, however it was saved."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

REQUIRED = ("order_id", "email", "total", "currency", "status")
SPELLINGS = {
    "order_id": ["orderid", "ordernumber"],
    "email": ["email", "emailaddress", "customeremail"],
    "total": ["total"],
    "currency": ["currency"],
    "status": ["status"],
    "tracking_number": ["trackingnumber", "tracking"],
    "created_at": ["createdat", "created", "date", "orderdate", "orderedat", "placedat"],
    "refunded": ["refunded", "refundedamount", "amountrefunded"],
}
COLUMN_OF = {spelling: column for column, spellings in SPELLINGS.items() for spelling in spellings}
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50


class SheetError(Exception):
    """The file can't be read as orders. The message names the line and the cause."""


def rows(file: TextIO) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that holds anything, by the line on which it starts, as its cells in the known columns."""
    header_line, separator, header = _find_header(file)
    for column in SPELLINGS:
        if header.count(column) > 1:
            raise SheetError(f"line {header_line}: two columns give {column}. Rename or remove one")
    file.seek(0)
    reader = csv.reader(islice(file, header_line, None), delimiter=separator, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for padded in reader:
            cells = [unicodedata.normalize("NFKC", cell).strip() for cell in padded]
            if any(cells[len(header) :]):
                raise SheetError(f"line {line}: more cells than columns. Put quotes round any with {separator!r}")
            if any(cells) and not _repeats(header, cells):
                yield line, {column: cell for column, cell in zip(header, cells, strict=False) if column}
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise SheetError(f"line {line}: {error}. Check its quotes") from None


def _column(title: str) -> str | None:
    return COLUMN_OF.get(re.sub(r"[\W_]", "", title.lower()))


def _repeats(header: list[str | None], cells: list[str]) -> bool:
    """Exports that were pasted together have their header more than once."""
    return _column(cells[0]) == header[0] and list(map(_column, cells)) == header


def _find_header(file: TextIO) -> tuple[int, str, list[str | None]]:
    missing = list(REQUIRED)
    for line, text in enumerate(islice(file, HEADER_WITHIN), 1):
        for separator in SEPARATORS:
            titles = next(csv.reader([text[: csv.field_size_limit()]], delimiter=separator), [])
            header = list(map(_column, titles))
            missing = min(missing, [column for column in REQUIRED if column not in header], key=len)
            if not missing:
                return line, separator, header
    raise SheetError(f"no header with {', '.join(missing)}. It needs the columns {', '.join(REQUIRED)}")
