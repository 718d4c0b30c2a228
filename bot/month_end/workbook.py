"""The ledger as an Excel workbook, with amounts as numbers and dates as dates. No cell is a formula."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, BinaryIO

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from bot.base import money
from bot.month_end.ledger import Entry, Total

MOST_ROWS = 1_048_575
"""Under a sheet's header."""
USUAL_WIDTH, WIDTHS = 19, {"reason": 50, "email": 30, "approved_by": 30, "reference": 30, "currency": 10, "state": 10}


def write(file: BinaryIO, entries: Iterable[Entry], totals: Sequence[Total], zone: str) -> None:
    book = Workbook(write_only=True)
    _add_sheet(book, "Ledger", Entry._fields, entries, zone)
    _add_sheet(book, "Totals", Total._fields, totals, zone)
    book.save(file)


def _add_sheet(book: Workbook, title: str, columns: Sequence[str], rows: Iterable[Entry | Total], zone: str) -> None:
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    header = []
    for place, column in enumerate(columns, 1):
        sheet.column_dimensions[get_column_letter(place)].width = WIDTHS.get(column, USUAL_WIDTH)
        header.append(WriteOnlyCell(sheet, f"date ({zone})" if column == "date" else column))
        header[-1].font = Font(bold=True)
    sheet.append(header)
    for row in rows:
        sheet.append([_cell(sheet, value, row.currency) for value in row])


def _cell(sheet: Any, value: Any, currency: str) -> Any:
    if isinstance(value, datetime):
        return value.replace(tzinfo=None, microsecond=0)  # a spreadsheet has no time zones
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, str):
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        cell.data_type = "s"  # or text that begins with = would be stored as a formula
        return cell
    cell = WriteOnlyCell(sheet, value)
    cell.number_format = f"#,##0.{'0' * money.decimals(currency)}".rstrip(".")
    return cell
