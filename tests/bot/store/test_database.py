import asyncio
import sqlite3
from contextlib import closing

import pytest
from alembic import command

from bot.runtime.sweep import tidy
from bot.store import audit
from bot.store.database import Database
from bot.store.migrate import alembic_config
from tests.support.model import says
from tests.support.shop import ANN, MAY


def test_the_migrations_build_the_tables_that_the_code_describes(tmp_path):
    with closing(Database(tmp_path / "new.db")) as db, db.transaction() as tx:
        command.check(alembic_config(tx.connection))


async def test_a_job_that_fails_takes_no_other_in_its_commit_with_it(tmp_path):
    def job(tx, name):
        audit.record(tx, name, None)
        if name == "bad":
            raise KeyError

    with closing(Database(tmp_path / "new.db")) as db:
        results = await asyncio.gather(*(db.run(job, name) for name in ("one", "bad", "two")), return_exceptions=True)
        assert [type(result) for result in results] == [type(None), KeyError, type(None)]
        assert await db.run(lambda tx: [row["event"] for row in audit.export(tx)]) == ["one", "two"]


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE requests SET state = 'waiting'",
        "UPDATE requests SET amount = 0",
        "UPDATE orders SET payment_id = 'ch_1'",
        "INSERT INTO votes SELECT request_id, voter, 'UOTHER', stage + 1, approved, cast_at FROM votes",
        "INSERT INTO votes SELECT request_id, 'UOTHER', cast_by, stage + 1, approved, cast_at FROM votes",
        "UPDATE audit SET actor = 'UEVE'",
        "DELETE FROM audit",
        "INSERT OR REPLACE INTO audit SELECT * FROM audit",
        "UPDATE approvals SET due_at = NULL",
    ],
)
async def test_the_database_itself_refuses_what_would_break_a_promise(shop, change):
    await shop.ask_refund(800)
    await shop.approve(MAY)
    await shop.ask_refund(900)
    with pytest.raises(sqlite3.IntegrityError):
        shop.query(change)


async def test_a_handled_message_leaves_no_words_and_in_time_no_row(shop):
    shop.model.will(says("Hello."))
    await shop.write(ANN, "It crashes")
    for hours, rows in ((49, [(None,)]), (24, [])):
        await shop.wait(hours=hours)
        await shop.bot.db.run(tidy)
        assert shop.query("SELECT text FROM inbox") == rows
    assert shop.query("SELECT * FROM outbox") == []


async def test_a_message_that_cant_be_stored_isnt_acknowledged(shop):
    shop.query("ALTER TABLE inbox RENAME TO away")
    thread = shop.compose(ANN, "It crashes")
    delivery = asyncio.ensure_future(shop.deliver(thread))
    await shop.command(MAY, "pending")  # by now the message has had its turn
    await shop.stop()
    assert not delivery.done()

    shop.query("ALTER TABLE away RENAME TO inbox")
    shop.model.will(says("Got it."))
    await shop.start()
    await delivery
    await shop.settle()
    assert shop.answers(thread) == ["Got it."]
