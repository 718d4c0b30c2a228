"""`signoff orders import`. All of the file is checked first, and then it is saved in short transactions."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from sqlalchemy import select

from bot.base.errors import SignoffError
from bot.base.sheet import NoHeader, SheetError
from bot.base.table_files import open_table
from bot.orders.book import key_of
from bot.orders.importing import layouts, merging, unread, updates
from bot.orders.importing.layouts import NoOrder
from bot.orders.importing.payment_words import Cells
from bot.orders.importing.report import Report
from bot.orders.importing.rows import RowReader
from bot.orders.importing.staging import Staging
from bot.store import audit
from bot.store.database import Database, Tx
from bot.store.tables import orders, requests

PROBLEMS_SHOWN = 10
LINES_SAMPLED = 50
BATCH = 5000
BREATH_SECONDS = 0.025
"""Between two batches. SQLite has no queue for its write lock, and a waiting bot tries about this often."""
IF_IT_CONTRADICTS = (
    "If the file is from another shop, give that shop a name, as in --shop eu. "
    "If these are the same orders and the file is right, add --overwrite."
)


@dataclass(frozen=True)
class Options:
    mapped: Mapping[str, str] = field(default_factory=dict)
    currency: str | None = None
    encoding: str | None = None
    shop: str | None = None
    overwrite: bool = False
    dry_run: bool = False
    on_progress: Callable[[float], None] = lambda share: None


def import_orders(db: Database, path: Path, options: Options | None = None) -> Report:
    options, contradictions = options or Options(), []
    with closing(Staging()) as staged:
        try:
            report = _stage(path, options, staged)
            with db.transaction(reading=True) as tx:
                if (had_orders := bool(tx.rows(select(orders.c.key).limit(1)))) and not options.overwrite:
                    contradictions = list(islice(_contradictions(tx, staged), PROBLEMS_SHOWN))
                found = [*islice(staged.problems(), PROBLEMS_SHOWN), *islice(_clashes(tx, staged), PROBLEMS_SHOWN)]
            _refuse(found + contradictions)
        except SheetError as error:
            hint = ". Name any that has another title with --map, or give --currency" * isinstance(error, NoHeader)
            lines = ["Nothing was imported.", *(f"{path}: {problem}{hint}." for problem in error.args)]
            raise SignoffError("\n".join(lines + [IF_IT_CONTRADICTS] * bool(contradictions))) from None
        _save(db, staged, report, options, had_orders)
        return report


def _stage(path: Path, options: Options, staged: Staging) -> Report:
    is_described = {"email", "total"} <= options.mapped.keys()  # then nothing is left to know a layout by
    every = (*(() if is_described else layouts.KNOWN), layouts.OURS)
    sheets = {layout.sheet(options.mapped, bool(options.currency)): layout for layout in every}
    reader, problems = RowReader(options.currency, options.shop), list[tuple[int, str]]()

    def take(line: int, cells: Cells, is_translated: bool) -> None:
        try:
            if not is_translated:
                layout.translate(cells)
            if not (cells.get("total") or cells.get("refunded")) and key_of(cells["order_id"]):
                staged.add_item(line, key_of(reader.order_id(cells["order_id"])), cells.get("items"))
                return
            row = reader.read(cells)
            if reader.has_guessed:
                staged.put_off(line, cells)
            else:
                staged.add(line, row)
        except NoOrder:
            report.skipped += 1
        except ValueError as error:
            problems.append((line, str(error)))
            if len(problems) == PROBLEMS_SHOWN:
                _refuse(problems)

    with open_table(path, list(sheets), options.encoding) as table:
        layout, sample = sheets[table.header.sheet], list(islice(table.lines, LINES_SAMPLED))
        further = unread.check(table.header, [cells for _, cells in sample], layout, options.mapped)
        # The other columns of a known export are known not to matter.
        report = Report(layout.name, unread=further if layout is layouts.OURS else [])
        for count, (line, cells) in enumerate(table.header.read(chain(sample, table.lines))):
            take(line, cells, is_translated=False)
            if count % BATCH == 0:
                options.on_progress(min(table.share_read(line), 1) / 2)
    reader.has_seen_all = True
    for line, cells in staged.those_put_off():
        take(line, cells, is_translated=True)
    _refuse(problems)
    staged.gather_items()
    report.orders = len(staged)
    return report


def _contradictions(tx: Tx, staged: Staging) -> Iterator[tuple[int, str]]:
    for batch in staged.by_key(BATCH):
        known = merging.known_among(tx, [row for _, row in batch])
        for line, row in batch:
            if row.key in known and (problem := updates.contradiction(known[row.key], row)):
                yield line, problem


def _clashes(tx: Tx, staged: Staging) -> Iterator[tuple[int, str]]:
    """Yield the lines whose currency or payment clashes with the order records, each with its problem."""
    for key, currency in tx.rows(select(orders.c.key, orders.c.currency).select_from(requests).join(orders).distinct()):
        if (found := staged.find(key)) and found[1].currency != currency:
            yield found[0], merging.currency_is_fixed(found[1].order_id, currency)
    for keys in staged.payments(BATCH):
        known = select(*orders.c["order_id", "key", "payment_id"]).where(orders.c.payment_id.in_(keys))
        for order_id, key, payment in tx.rows(known):
            if keys[payment] != key and (found := staged.find(keys[payment])):
                yield found[0], f"the payment {payment} is that of order {order_id} already, and would count twice"


def _refuse(problems: list[tuple[int, str]]) -> None:
    if problems:
        raise SheetError(*(f"line {line}: {problem}" for line, problem in sorted(problems)[:PROBLEMS_SHOWN]))


def _save(db: Database, staged: Staging, report: Report, options: Options, had_orders: bool) -> None:
    authority: merging.Authority = "correction" if options.overwrite else "file"
    for number, batch in enumerate(staged.batches(BATCH)):
        with db.transaction(reading=options.dry_run) as tx:
            known = merging.known_among(tx, batch)
            changes = merging.changes_in(tx, batch, known, report.layout.lower(), authority)
            if had_orders:
                report.count_twins(tx, changes)
            report.doubts += [] if options.dry_run else merging.make(tx, changes)
        report.count(batch, known, changes)
        options.on_progress(0.5 + (number * BATCH + len(batch)) / report.orders / 2)
        if len(batch) == BATCH and not options.dry_run:
            time.sleep(BREATH_SECONDS)
    if not options.dry_run:
        how = {name: value for name in ("shop", "overwrite") if (value := getattr(options, name))}
        with db.transaction() as tx:
            audit.record(tx, "orders_imported", None, added=report.added, updated=report.changed, **how)
