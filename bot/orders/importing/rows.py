"""Reading one order from its cells."""

import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple, TypeVar

from bot.base import money
from bot.base.people import EMAIL
from bot.base.sheet import NOT_UTF_8
from bot.base.terminal import printable
from bot.orders.book import UNKNOWN_STATUS, in_shop, key_of
from bot.orders.importing import cells
from bot.orders.importing.payment_words import ALL, NEVER_PAID, NO_DISPUTE, words_of
from bot.orders.twins import STRIPES_IDS
from bot.store.columns import stored_amount, stored_instant

T = TypeVar("T")

MOST_CHARACTERS = 254
ITEMS_CHARACTERS, ITEMS_APART = 120, "; "
ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d([.,]\d+)?E\+\d+", re.I)
FORMATTED_AS_A_NUMBER = re.compile(r"([1-9]\d{0,2}(?:[,. ]\d{3})+|\d+)(?:[.,]0{1,2})?")
STRIPE_PAYMENT = re.compile(rf"({'|'.join(STRIPES_IDS)})\w+", re.ASCII)


class Row(NamedTuple):
    """An order in the tables' own units, since a million of them pass through here."""

    order_id: str
    key: str
    email: str | None
    total: int
    currency: str
    status: str
    tracking_number: str | None
    placed_at: int | None
    refunded_by_shop: int
    unpaid: int
    payment_id: str | None
    tier: str | None
    items: str | None
    says_what_is_paid: bool = False
    """If not, an `unpaid` of nothing is only silence."""
    says_no_dispute: bool = False


STORED = Row._fields[:-2]


class RowReader:
    def __init__(self, currency: str | None = None, shop: str | None = None) -> None:
        """Make a reader that gives `currency` to rows that have none, and puts `shop` before each order's number."""
        self._currency, self._shop = currency, shop
        self.styles_seen: set[str] = set()
        self.has_seen_all = False
        self.has_guessed = False
        """Whether a cell of the last row had two readings. It must be read again once the whole file has been seen."""

    def order_id(self, cell: str) -> str:
        if not key_of(cell) or not cell.isprintable():
            raise ValueError("isn't an order number")
        return in_shop(self._shop, _identifier(cell))

    def read(self, row: Mapping[str, str]) -> Row:
        column = cell = ""
        self.has_guessed = False

        def take(name: str) -> str:
            nonlocal column, cell
            column, cell = name, row.get(name, "")
            if len(cell) > MOST_CHARACTERS:
                raise ValueError(f"is over {MOST_CHARACTERS} characters long")
            if "\ufffd" in cell:
                raise ValueError(NOT_UTF_8)
            return cell if cell.isascii() else unicodedata.normalize("NFKC", cell).strip()

        try:
            order_id, currency = self.order_id(take("order_id")), _currency(take("currency") or self._currency or "")
            email, total = _email(take("email")), self._amount(take("total"), currency)
            status = _status(take("status"))
            refunded = self._amount(cell, currency) if take("refunded") else total if status == "refunded" else 0
            if "also_refunded" in row:  # the same refunds, from a list
                refunded = max(refunded, stored_amount(Decimal(row["also_refunded"])))
            stated = [total if cell == ALL else self._amount(cell, currency)] if take("unpaid") else []
            if row.get("paid"):
                stated.append(max(total - self._amount(take("paid"), currency), 0))
            return Row(
                order_id,
                key_of(order_id),
                email,
                total,
                currency,
                status,
                _identifier(take("tracking_number")) or None,
                stored_instant(self._choose(cells.read_date(day), "2026-12-31"))
                if (day := take("created_at"))
                else None,
                refunded,
                max(stated, default=total if status in NEVER_PAID else 0),
                payment if STRIPE_PAYMENT.fullmatch(payment := take("payment_id")) else None,
                take("tier").lower() if "tier" in row else None,
                listed(row.get("items")),
                bool(stated) or status == "paid",
                words_of(row.get("dispute", "")) in NO_DISPUTE,
            )
        except ValueError as error:
            raise ValueError(f"{column} {cell[:40]!r} {error}") from None

    def _amount(self, cell: str, currency: str) -> int:
        stored, fits = self._choose(_amounts(cell, currency), "1234.50, or 1234")
        if not (fits or self.has_guessed):
            raise ValueError(f"has more decimals than {currency} does")
        return stored

    def _choose(self, readings: Mapping[str, T], example: str) -> T:
        if len(readings) == 1:
            self.styles_seen.update(readings)
        values = set(readings.values())
        if len(values) > 1 and not self.has_seen_all:
            self.has_guessed = True
        elif len(values) > 1:
            values = {value for style, value in readings.items() if style in self.styles_seen}
            if len(values) != 1:
                raise ValueError(f"could be written with {' or with '.join(readings)}. Write it like {example}")
        return values.pop()


@lru_cache(20_000)
def _amounts(cell: str, currency: str) -> dict[str, tuple[int, bool]]:
    """Read a cell in each style, giving the amount and whether the currency can have it."""
    readings = cells.read_amount(cell, currency)
    return {
        style: (stored_amount(amount), money.can_be_charged(amount, currency)) for style, amount in readings.items()
    }


def listed(*items: str | None) -> str | None:
    """Join what was bought into one short line. It is only shown, so no cell is worth refusing a file for."""
    line = printable(ITEMS_APART.join(dict.fromkeys(filter(None, items))))
    return f"{line[: ITEMS_CHARACTERS - 1]}…" if len(line) > ITEMS_CHARACTERS else line or None


def _identifier(cell: str) -> str:
    if "+" in cell and ROUNDED_BY_A_SPREADSHEET.fullmatch(cell):
        raise ValueError("was rounded by a spreadsheet. Export it again, with this column as text")
    # Or else 1,008 and 1008.0 would be orders of their own, each with money to refund.
    number = None if cell.isalnum() else FORMATTED_AS_A_NUMBER.fullmatch(cell)
    return re.sub(r"\D", "", number[1]) if number else cell


def _status(cell: str) -> str:
    if not (status := words_of(cell)).isprintable():
        raise ValueError("has a character that can't be shown")
    return status or UNKNOWN_STATUS


def _currency(cell: str) -> str:
    if cell.upper() not in money.known_currencies():
        raise ValueError("isn't a currency code. Write three letters, such as USD")
    return cell.upper()


def _email(cell: str) -> str | None:
    if cell and not (EMAIL.fullmatch(cell) and cell.isprintable()):
        raise ValueError("isn't an email address. Leave it empty if there is none")
    return cell.lower() or None
