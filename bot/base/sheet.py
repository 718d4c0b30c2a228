"""Finding the table in a CSV file or a worksheet, however it was saved."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TextIO

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
NOT_UTF_8 = 'isn\'t UTF-8 text. In your spreadsheet, save it as "CSV UTF-8"'

Lines = Iterator[tuple[int, list[str]]]
"""The rows under a header, by the line on which each starts, as all their cells."""
Rows = Iterator[tuple[int, dict[str, str]]]
"""Each row that holds anything, by the line on which it starts, as its cells in the known columns."""


class SheetError(Exception):
    """The file can't be read as the table that is wanted. The message names the line and the cause."""


class NoHeader(SheetError):
    pass


def spelling_of(title: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", title).lower())


class Sheet:
    """A kind of table. Its columns' spellings are in lower case, with only letters and digits."""

    def __init__(self, spellings: Mapping[str, Sequence[str]], required: Sequence[str]) -> None:
        self.column_of = {spelling: column for column in spellings for spelling in spellings[column]}
        self.required = required

    def rows(self, file: TextIO) -> Rows:
        header, lines = read_csv(file, [self])
        return header.read(lines)


class Header(NamedTuple):
    sheet: Sheet
    line: int
    titles: list[str]
    separator: str

    @property
    def places(self) -> dict[str, int]:
        places: dict[str, int] = {}
        for place, title in enumerate(self.titles):
            if (column := self.sheet.column_of.get(spelling_of(title))) and places.setdefault(column, place) != place:
                raise SheetError(f"line {self.line}: two columns give {column}. Rename or remove one")
        return places

    def read(self, lines: Iterable[tuple[int, list[str]]]) -> Rows:
        places, width = self.places, len(self.titles)
        first, its_title = next((column, self.titles[place].strip()) for column, place in places.items())
        for line, cells in lines:
            if len(cells) != width:
                if self.separator and any(map(str.strip, cells[width:])):
                    raise SheetError(
                        f"line {line}: more cells than columns. Put quotes round any with {self.separator!r}"
                    )
                cells += [""] * (width - len(cells))
            row = {column: cells[place].strip() for column, place in places.items()}
            # Exports that were pasted together have their header more than once, each perhaps with its byte-order mark.
            if row[first].strip('\ufeff"') == its_title and self._is_repeated_in(cells):
                continue
            if any(row.values()):
                yield line, row

    def _is_repeated_in(self, cells: list[str]) -> bool:
        return all(spelling_of(cells[place]) == spelling_of(self.titles[place]) for place in self.places.values())


def find_header(candidates: Iterable[tuple[int, list[str], str]], sheets: Sequence[Sheet]) -> Header:
    """Find the first line with all of one sheet's required columns, or raise with what the last sheet lacks."""
    missing = list(needed := sheets[-1].required)
    for line, titles, separator in candidates:
        spellings = set(map(spelling_of, titles))
        for sheet in sheets:
            found = {sheet.column_of.get(spelling) for spelling in spellings}
            if not (lacking := [column for column in sheet.required if column not in found]):
                return Header(sheet, line, titles, separator)
        missing = min(missing, lacking, key=len)
    raise NoHeader(f"no header with {', '.join(missing)}. It needs the columns {', '.join(needed)}")


def read_csv(file: TextIO, sheets: Sequence[Sheet]) -> tuple[Header, Lines]:
    top = [file.readline(csv.field_size_limit()) for _ in range(HEADER_WITHIN)]
    if "\0" in top[0]:
        raise SheetError(f"this {NOT_UTF_8}")
    candidates = (
        (line, next(csv.reader([text], delimiter=separator, skipinitialspace=True), []), separator)
        for line, text in enumerate(top, 1)
        for separator in SEPARATORS
    )
    header = find_header(candidates, sheets)

    def lines() -> Lines:
        file.seek(0)
        below = islice(file, header.line, None)
        reader, line = (
            csv.reader(below, delimiter=header.separator, skipinitialspace=True, strict=True),
            header.line + 1,
        )
        try:
            for cells in reader:
                yield line, cells
                line = header.line + reader.line_num + 1
        except csv.Error as error:
            raise SheetError(f"line {line}: {error}. Check its quotes") from None

    return header, lines()
