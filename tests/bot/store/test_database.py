import asyncio
import sqlite3
from contextlib import closing

import psycopg
import pytest
from alembic import command

from bot.config.environment import Settings
from bot.store import audit
from bot.store.database import Database
from bot.store.migrate import alembic_config
from tests.support.model import says
from tests.support.postgres import on_both_databases
from tests.support.shop import ANN, MAY

pytestmark = on_both_databases


@pytest.fixture
def place(database_url):
    return Settings(database_url=database_url).database


def test_the_migrations_build_the_tables_that_the_code_describes(place):
    with closing(Database(place)) as db, db.transaction() as tx:
        command.check(alembic_config(tx.connection))


async def test_a_job_that_fails_takes_no_other_in_its_commit_with_it(place):
    def job(tx, name):
        audit.record(tx, name, None)
        if name == "bad":
            raise KeyError

    with closing(Database(place)) as db:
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
        "INSERT INTO audit SELECT 0, at, event, actor, NULL, NULL, NULL, NULL, detail, hash FROM audit LIMIT 1",
        "UPDATE approvals SET due_at = NULL",
    ],
)
async def test_the_database_itself_refuses_what_would_break_a_promise(shop, change):
    await shop.ask_refund(800)
    await shop.approve(MAY)
    await shop.ask_refund(900)
    with pytest.raises((sqlite3.IntegrityError, psycopg.IntegrityError)):
        shop.query(change)


async def test_a_handled_message_leaves_no_words_and_in_time_no_row(shop):
    shop.model.will(says("Hello."))
    await shop.write(ANN, "It crashes")
    for hours, rows in ((49, [(None,)]), (24, [])):
        await shop.wait(hours=hours)
        for _ in range(2):  # the first catches up, until when nothing can be forgotten
            await shop.bot.tidy()
            await shop.settle()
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


async def test_a_character_that_postgresql_cant_store_stops_nothing(shop):
    shop.model.will(says("Odd\0 indeed."))
    thread = await shop.write(ANN, "It crashes\0 a lot")
    assert "indeed" in shop.answers(thread)[0]


async def test_a_conversation_keeps_one_checkpoint_and_remembers_through_it(shop):
    shop.model.otherwise = says("Go on.")
    thread = await shop.write(ANN, "It crashes")
    for text in ("On Mondays", "And Fridays"):
        await shop.write(ANN, text, thread)
    assert shop.model.heard("user") == ["It crashes", "On Mondays", "And Fridays"]
    saver, config = shop.bot.resources.parts.graph.checkpointer, {"thread_id": f"{thread.channel}:{thread.ts}"}
    assert len(await asyncio.to_thread(list, saver.list({"configurable": config}))) == 1
    if shop.bot.db.backend.is_shared:
        assert shop.query("SELECT count(*) FROM checkpoint_blobs WHERE channel = 'messages'") == [(1,)]


async def test_the_audit_log_finds_a_person_who_is_only_named_in_a_row(place):
    with closing(Database(place)) as db:
        for deputy in ("UMAY", "UMAYA"):
            await db.run(audit.record, "went_away", "UMAX", deputy=deputy)
        rows = await db.read(lambda tx: list(audit.export(tx, only=audit.Filter(person="UMAY"))))
    assert [row["detail"] for row in rows] == [{"deputy": "UMAY"}]
