"""Giving a SQLite database a past, from copies of the rows that two real conversations left in it."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from itertools import islice

from sqlalchemy import insert, select

from bot.approvals import records
from bot.base.thread import Thread
from bot.runtime.kinds import KINDS
from bot.store import audit, tables
from bot.store.database import Database

YEAR, WEEK = timedelta(days=365), timedelta(days=7)
COPIED = (tables.conversations, tables.requests, tables.approvals, tables.votes, tables.texts)
ORDERS_FOR_EACH_THREAD = AUDIT_ROWS_FOR_EACH_THREAD = 10


def fill(shop, ended, waiting, threads, still_waiting):
    """`ended` and `waiting` are the conversations' customers. Each thread has a refund, and every third a ticket."""
    with closing(Database(shop.settings.database, kinds=KINDS)) as db, db.transaction() as tx:
        [order] = tx.stream(select(tables.orders).where(tables.orders.c.order_id == ended.order)).mappings()
        orders = ({**order, **_order(number, threads)} for number in range(threads * ORDERS_FOR_EACH_THREAD))
        _add(tx, tables.orders, orders)

        ages = {number: YEAR * (1 - number / threads) for number in range(threads - still_waiting)}
        copies = _copy(tx, ended, ages, threads)
        _add(tx, tables.tickets, (_ticket(tx, *copy) for copy in copies[::3]))
        summary = {"kind": "ticket_opened", "person": ended.id, "text": "The packaging was torn"}
        _add(tx, tables.texts, ({"subject": f"T-{n + 2}", **summary} for n in range(len(copies[::3]))))
        copies += _copy(tx, waiting, dict.fromkeys(range(len(ages), threads), timedelta(0)), threads)
        now = tx.now
        for request, age in copies:
            tx.now = now - age
            for _ in range(AUDIT_ROWS_FOR_EACH_THREAD):
                audit.record(tx, "approved", "UMAY", request, None, stage=1, thread=str(request.thread))

    with closing(sqlite3.connect(db.backend.checkpoints_path)) as file, file:
        _, *saved = file.execute("SELECT * FROM checkpoints WHERE thread_id LIKE 'C%'").fetchone()
        rows = ((str(request.thread), *saved) for request, _ in copies)
        file.executemany(f"INSERT INTO checkpoints VALUES (?{', ?' * len(saved)})", rows)
    return [request.id for request, _ in copies]


def _order(number, threads):
    return {"order_id": f"P-{number}", "key": f"p-{number}", "email": f"{number % threads}@example.com"}


def _copy(tx, customer, ages, threads):
    """Returns each copy's request, and its age."""
    [original] = tx.all(
        partial(records.from_row, tx), records.REQUESTS.where(tables.requests.c.requester == customer.id)
    )

    def swaps(number):
        order, thread = _order(number, threads), f"{(tx.now - ages[number]).timestamp():.0f}.{number % 10**6:06}"
        return {
            original.id: f"R-{number:08}",
            original.thread: Thread(original.thread.channel, thread),
            customer.id: f"UP{number}",
            customer.order: order["order_id"],
            original.email: order["email"],
        }

    def copied(row, number):
        new, age = swaps(number), ages[number]
        if "paid_at" in row and age > WEEK:
            row = {**row, "paid_at": row["ended_at"]}
        return {
            name: value - age if isinstance(value, datetime) else new.get(value, value) if value.__hash__ else value
            for name, value in row.items()
        }

    for table in COPIED:
        rows = tx.stream(select(table)).mappings()
        theirs = [row for row in rows if original.id in row.values() or original.thread in row.values()]
        _add(tx, table, (copied(row, number) for number in ages for row in theirs))
    return [
        (replace(original, id=(new := swaps(number))[original.id], thread=new[original.thread]), age)
        for number, age in ages.items()
    ]


def _ticket(tx, request, age):
    times = {"created_at": tx.now - age, "resolved_at": tx.now - age if age > WEEK else None}
    return {"thread": request.thread, "customer": request.requester, "priority": "normal", **times}


def _add(tx, table, rows):
    while some := list(islice(rows, 5000)):
        tx.connection.execute(insert(table), some)
