"""A file's orders, kept in a scratch database while all of it is checked, so that memory doesn't grow with the file."""

import json
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from bot.orders.importing.payment_words import Cells
from bot.orders.importing.rows import ITEMS_APART, Row, listed

COLUMNS = ", ".join(Row._fields)
BATCHES_MIXED = 12
MUST_AGREE = ("email", "total", "currency", "status", "refunded_by_shop", "unpaid", "payment_id")


class Staging:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # a temporary file that nobody else can open, and that goes with the process
        self._db.executescript(f"""
            PRAGMA journal_mode = OFF;
            PRAGMA cache_size = -20000;
            CREATE TABLE orders (line, {COLUMNS}, UNIQUE (key));
            CREATE TABLE items (key, line, name, PRIMARY KEY (key, line)) WITHOUT ROWID;
            CREATE TABLE put_off (line, cells);
        """)
        self._add = f"INSERT OR IGNORE INTO orders VALUES ({', '.join('?' * (len(Row._fields) + 1))})"

    def close(self) -> None:
        self._db.close()

    def add(self, line: int, row: Row) -> None:
        """Stage an order. Its rows must agree, but a try at paying that came to nothing gives way to a payment."""
        if self._db.execute(self._add, (line, *row)).rowcount:
            return
        other_line, *values = self._db.execute("SELECT * FROM orders WHERE key = ?", (row.key,)).fetchone()
        other = Row(*values)
        if row.payment_id != other.payment_id and (row.unpaid == row.total or other.unpaid == other.total):
            if row.unpaid < row.total:
                self._db.execute(self._add.replace("IGNORE", "REPLACE"), (line, *row))
        elif differing := next((name for name in MUST_AGREE if getattr(row, name) != getattr(other, name)), None):
            what = differing.removesuffix("_by_shop")
            raise ValueError(f"order {row.order_id} is on line {other_line} too, and its {what} differs. Keep one row")
        else:
            self._add_bought(row.key, other.items, row.items)

    def add_item(self, line: int, key: str, name: str | None) -> None:
        """Note a row with no amounts, which must belong to an order that has them on another."""
        self._db.execute("INSERT INTO items VALUES (?, ?, ?)", (key, line, listed(name)))

    def gather_items(self) -> None:
        """Give each order what its further rows list. Those may have come before it."""
        further = "SELECT key, name FROM items WHERE name NOT NULL ORDER BY key, line"
        for key, rows in groupby(self._db.execute(further), itemgetter(0)):
            if found := self.find(key):
                self._add_bought(key, found[1].items, *(name for _, name in rows))

    def _add_bought(self, key: str, known: str | None, *more: str | None) -> None:
        if (items := listed(*(known or "").split(ITEMS_APART), *more)) != known:
            self._db.execute("UPDATE orders SET items = ? WHERE key = ?", (items, key))

    def put_off(self, line: int, cells: Cells) -> None:
        self._db.execute("INSERT INTO put_off VALUES (?, ?)", (line, json.dumps(cells)))

    def those_put_off(self) -> Iterator[tuple[int, Cells]]:
        return ((line, json.loads(cells)) for line, cells in self._db.execute("SELECT * FROM put_off"))

    def problems(self) -> Iterator[tuple[int, str]]:
        for key, line in self._db.execute(
            "SELECT key, min(line) FROM items WHERE key NOT IN (SELECT key FROM orders) GROUP BY key ORDER BY 2"
        ):
            yield line, f"order {key[:40]!r} has no total on any line"
        shared = "SELECT min(line), max(line), payment_id FROM orders WHERE payment_id NOT NULL GROUP BY 3"
        for first, line, payment in self._db.execute(f"{shared} HAVING count(*) > 1"):
            yield line, f"the payment {payment} is also that of another order, on line {first}"

    def __len__(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM orders").fetchone()[0])

    def by_key(self, size: int) -> Iterator[list[tuple[int, Row]]]:
        """Yield the orders in batches, sorted by key, each with its line."""
        rows = self._db.execute("SELECT * FROM orders ORDER BY key")
        while batch := rows.fetchmany(size):
            yield [(found[0], Row._make(found[1:])) for found in batch]

    def find(self, key: str) -> tuple[int, Row] | None:
        found = self._db.execute("SELECT * FROM orders WHERE key = ?", (key,)).fetchone()
        return found and (found[0], Row(*found[1:]))

    def payments(self, size: int) -> Iterator[dict[str, str]]:
        """Yield batches that map each payment to the key of its order."""
        rows = self._db.execute("SELECT payment_id, key FROM orders WHERE payment_id NOT NULL ORDER BY 1")
        while batch := rows.fetchmany(size):
            yield dict(batch)

    def batches(self, size: int) -> Iterator[list[Row]]:
        """Yield batches that are close in both key and email, so that saving one writes few pages of either index."""
        in_parts = f"SELECT *, row_number() OVER (ORDER BY key) / {size * BATCHES_MIXED} AS part FROM orders"
        rows = self._db.execute(f"SELECT {COLUMNS} FROM ({in_parts}) ORDER BY part, email, key")
        while batch := rows.fetchmany(size):
            yield list(map(Row._make, batch))
