"""Signoff's way of running a statement on SQLite must agree with SQLAlchemy's own."""

from contextlib import closing
from datetime import UTC

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import JSON, Boolean, Column, MetaData, Table, Text, bindparam, delete, insert, select
from sqlalchemy.exc import InvalidRequestError

from bot.base.thread import Thread
from bot.store.columns import Amount, Instant, Names, ThreadKey
from bot.store.database import Database

TYPES = {"text": Text, "flag": Boolean, "json": JSON, "at": Instant, "sum": Amount, "who": Names, "thread": ThreadKey}
samples = Table("samples", MetaData(), *(Column(name, kind) for name, kind in TYPES.items()))
THREADS = st.sampled_from([Thread("C1", "1.1"), Thread("D2", "2.2"), Thread("C1", "3.3")])
ROWS = st.fixed_dictionaries(
    {"thread": THREADS},
    optional={
        "text": st.none() | st.text(),
        "flag": st.none() | st.booleans(),
        "json": st.none() | st.lists(st.text()) | st.dictionaries(st.text(), st.integers()),
        "at": st.none() | st.datetimes(timezones=st.just(UTC)),
        "sum": st.none() | st.decimals(0, 10**9, places=4),
        "who": st.none() | st.tuples(st.just("U1")),
    },
)
ADD = insert(samples)
AMONG = select(samples).where(samples.c.thread.in_(bindparam("threads", expanding=True)), samples.c.flag.is_not(False))


@pytest.fixture(scope="module")
def tx(tmp_path_factory):
    with closing(Database(tmp_path_factory.mktemp("data") / "signoff.db")) as db, db.transaction() as tx:
        samples.create(tx.connection)
        yield tx


@given(st.lists(ROWS, max_size=5), st.lists(THREADS, max_size=4))
def test_the_same_is_stored_and_found_either_way(tx, rows, threads):
    def after(add):
        tx.run(delete(samples))
        for row in rows:
            add(ADD, **row)
        return tx.connection.exec_driver_sql("SELECT * FROM samples").all()

    assert after(tx.run) == after(tx.stream)
    assert tx.rows(AMONG, threads=threads) == tx.stream(AMONG, threads=threads).all()
    assert tx.run(delete(samples).where(samples.c.thread.in_(threads))) == sum(r["thread"] in threads for r in rows)


def test_a_value_that_is_missing_is_an_error(tx):
    with pytest.raises(InvalidRequestError, match="threads"):
        tx.rows(AMONG)
