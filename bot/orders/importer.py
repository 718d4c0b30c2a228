"""`signoff orders import`: the whole file is checked first, and then all of it is saved, or none."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import case, func, select

from bot import money
from bot.errors import SignoffError
from bot.orders import cells
from bot.orders.book import EMAIL, Order, key_of
from bot.sheet import Sheet, SheetError
from bot.store import audit
from bot.store.database import Tx, upsert
from bot.store.tables import orders, requests

T = TypeVar("T")

SHEET = Sheet(
    {
        "order_id": ["orderid", "ordernumber"],
        "email": ["email", "emailaddress", "customeremail"],
        "total": ["total"],
        "currency": ["currency"],
        "status": ["status"],
        "tracking_number": ["trackingnumber", "tracking"],
        "created_at": ["createdat", "created", "date", "orderdate", "orderedat", "placedat"],
        "refunded": ["refunded", "refundedamount", "amountrefunded"],
        "tier": ["tier", "customertier"],
    },
    required=("order_id", "email", "total", "currency", "status"),
)
MOST_BYTES = 200_000_000
MOST_CHARACTERS = 254
PROBLEMS_SHOWN = 10
SAVED_AT_ONCE = 5000
ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d[.,]\d+E\+\d+", re.I)


def read_orders(path: Path) -> list[Order]:
    if path.stat().st_size > MOST_BYTES:
        raise SignoffError(f"{path} is over {MOST_BYTES // 10**6} MB. Split it, and import each part.")
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = OrderReader()
            found, problems = reader.read_all(SHEET.rows(file))
            if reader.met_ambiguity:
                # Only now is it known which styles the whole file shows.
                file.seek(0)
                found, problems = reader.read_all(SHEET.rows(file))
    except UnicodeDecodeError:
        found, problems = [], ['this isn\'t UTF-8 text. In your spreadsheet, save it as "CSV UTF-8"']
    except SheetError as error:
        found, problems = [], [str(error)]
    if problems:
        raise SignoffError("\n".join(["Nothing was imported.", *(f"{path}: {problem}." for problem in problems)]))
    return found


class OrderReader:
    def __init__(self) -> None:
        self.met_ambiguity = False
        self._styles_seen: set[str] = set()

    def read_all(self, rows: Iterable[tuple[int, dict[str, str]]]) -> tuple[list[Order], list[str]]:
        found: dict[str, Order] = {}
        problems: list[str] = []
        for line, row in rows:
            try:
                order = self._order(row)
                if found.setdefault(order.key, order) != order:
                    raise ValueError(f"order {order.order_id} stands higher up with other values. Keep one row")
            except ValueError as error:
                if len(problems) < PROBLEMS_SHOWN:
                    problems.append(f"line {line}: {error}")
        return list(found.values()), problems

    def _order(self, row: dict[str, str]) -> Order:
        def read(column: str, parse: Callable[[str], T]) -> T:
            cell = unicodedata.normalize("NFKC", row.get(column, "")).strip()
            try:
                if len(cell) > MOST_CHARACTERS:
                    raise ValueError(f"is over {MOST_CHARACTERS} characters long")
                return parse(cell)
            except ValueError as error:
                raise ValueError(f"{column} {cell[:40]!r} {error}") from None

        order_id, currency = read("order_id", _order_id), read("currency", _currency)
        return Order(
            order_id=order_id,
            key=key_of(order_id),
            email=read("email", _email),
            total=read("total", lambda cell: self._amount(cell, currency)),
            currency=currency,
            status=read("status", lambda cell: " ".join(re.split(r"[\s_-]+", cell.lower())) or "unknown"),
            tracking_number=read("tracking_number", _unrounded) or None,
            placed_at=read("created_at", self._date),
            refunded_by_shop=read("refunded", lambda cell: self._amount(cell, currency) if cell else Decimal(0)),
            tier=read("tier", str.lower) if "tier" in row else None,
        )

    def _amount(self, cell: str, currency: str) -> Decimal:
        amount = self._choose(cells.read_amount(cell, currency), "1234.50, or 1234")
        if not money.is_whole(amount, currency):
            raise ValueError(f"has more decimals than {currency} does")
        return amount

    def _date(self, cell: str) -> datetime | None:
        return self._choose(cells.read_date(cell), "2026-12-31") if cell else None

    def _choose(self, readings: Mapping[str, T], example: str) -> T:
        values = set(readings.values())
        if len(readings) == 1:
            self._styles_seen.update(readings)
        elif len(values) > 1:
            self.met_ambiguity = True
            values = {value for style, value in readings.items() if style in self._styles_seen}
        if len(values) != 1:
            raise ValueError(f"could be written with {' or with '.join(readings)}. Write it like {example}")
        return values.pop()


def _unrounded(cell: str) -> str:
    if ROUNDED_BY_A_SPREADSHEET.fullmatch(cell):
        raise ValueError("was rounded by a spreadsheet. Export it again, with this column as text")
    return cell


def _order_id(cell: str) -> str:
    if not key_of(cell) or not cell.isprintable():
        raise ValueError("isn't an order number")
    return _unrounded(cell)


def _currency(cell: str) -> str:
    if cell.upper() not in money.known_currencies():
        raise ValueError("isn't a currency code. Write three letters, such as USD")
    return cell.upper()


def _email(cell: str) -> str | None:
    if cell and not EMAIL.fullmatch(cell):
        raise ValueError("isn't an email address. Leave it empty if there is none")
    return cell.lower() or None


def save_orders(tx: Tx, imported: list[Order]) -> int:
    """Add or update the orders, and return how many are new. Refunds made here are never touched."""
    count = select(func.count()).select_from(orders)
    before = tx.run(count).scalar_one()

    new = upsert(orders)
    changes: dict[str, Any] = {column: new.excluded[column] for column in ("email", "total", "currency", "status")}
    # A file without the optional columns must not lose them, or free money that was paid back.
    changes |= {
        "tracking_number": func.coalesce(new.excluded.tracking_number, orders.c.tracking_number),
        "tier": func.coalesce(new.excluded.tier, orders.c.tier),
        "placed_at": func.coalesce(new.excluded.placed_at, orders.c.placed_at),
        "refunded_by_shop": case(
            (new.excluded.refunded_by_shop > orders.c.refunded_by_shop, new.excluded.refunded_by_shop),
            else_=orders.c.refunded_by_shop,
        ),
    }
    statement = new.on_conflict_do_update(index_elements=["key"], set_=changes)
    names = [field.name for field in fields(Order)]
    for start in range(0, len(imported), SAVED_AT_ONCE):
        batch = imported[start : start + SAVED_AT_ONCE]
        tx.connection.execute(statement, [{name: getattr(order, name) for name in names} for order in batch])

    mismatched = select(requests.c.order_id, requests.c.currency).join(orders)
    if row := tx.run(mismatched.where(requests.c.currency != orders.c.currency)).first():
        raise SignoffError(
            f"Order {row.order_id} has refunds in {row.currency}, so its currency can't change.\nNothing was imported."
        )
    added = int(tx.run(count).scalar_one() - before)
    audit.record(tx, "orders_imported", None, added=added, updated=len(imported) - added)
    return added
