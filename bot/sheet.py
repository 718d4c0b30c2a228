"""Finding the table in a CSV file, however it was saved."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import TextIO

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50


class SheetError(Exception):
    """The file can't be read as the table that is wanted. The message names the line and the cause."""


class Sheet:
    """A kind of table. Its columns' spellings are in lower case, with only letters and digits."""

    def __init__(self, spellings: Mapping[str, Sequence[str]], required: Sequence[str]) -> None:
        self._column_of = {spelling: column for column in spellings for spelling in spellings[column]}
        self.required = required

    def rows(self, file: TextIO) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row that holds anything, by the line on which it starts, as its cells in the known columns."""
        header_line, separator, header = self._find_header(file)
        for column in filter(None, header):
            if header.count(column) > 1:
                raise SheetError(f"line {header_line}: two columns give {column}. Rename or remove one")
        file.seek(0)
        reader = csv.reader(islice(file, header_line, None), delimiter=separator, skipinitialspace=True, strict=True)
        line = header_line + 1
        try:
            for padded in reader:
                cells = [cell.strip() for cell in padded]
                if any(cells[len(header) :]):
                    raise SheetError(f"line {line}: more cells than columns. Put quotes round any with {separator!r}")
                if any(cells) and not self._repeats(header, cells):
                    yield line, {column: cell for column, cell in zip(header, cells, strict=False) if column}
                line = header_line + reader.line_num + 1
        except csv.Error as error:
            raise SheetError(f"line {line}: {error}. Check its quotes") from None

    def _column(self, title: str) -> str | None:
        return self._column_of.get(re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", title).lower()))

    def _repeats(self, header: list[str | None], cells: list[str]) -> bool:
        """Exports that were pasted together have their header more than once."""
        return self._column(cells[0]) == header[0] and list(map(self._column, cells)) == header

    def _find_header(self, file: TextIO) -> tuple[int, str, list[str | None]]:
        missing = list(self.required)
        for line, text in enumerate(islice(file, HEADER_WITHIN), 1):
            for separator in SEPARATORS:
                titles = next(csv.reader([text[: csv.field_size_limit()]], delimiter=separator), [])
                header = list(map(self._column, titles))
                missing = min(missing, [column for column in self.required if column not in header], key=len)
                if not missing:
                    return line, separator, header
        raise SheetError(f"no header with {', '.join(missing)}. It needs the columns {', '.join(self.required)}")
