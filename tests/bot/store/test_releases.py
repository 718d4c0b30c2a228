"""What a release has stored opens in this one.

Each folder in `releases` was written by that release: its two SQLite files as SQL, and the Slack messages that go with
them. Never change one; add another.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from alembic import command
from sqlalchemy import MetaData, NullPool, create_engine, func, select

from bot.sandbox.slack.workspace import Message
from bot.store.copying import copy_checkpoints
from bot.store.migrate import alembic_config
from bot.store.postgres_checkpoints import open_checkpoints
from bot.store.sqlite_checkpoints import SqliteCheckpoints
from tests.bot.store.test_upkeep import ASKS_TWICE
from tests.support.model import says
from tests.support.postgres import on_both_databases
from tests.support.shop import ADMIN, ANN, BOB, MAX, MAY
from tests.support.slack import BLOG, shown

TRIALS = '''
    def extend_trial(days: int) -> str:
        """Extend the customer's trial."""
        return f"It ends in {days} days"
'''
TABLES = """
[agents.tech]
tools = ["trials:extend_trial"]
[review]
stages = [{ approvers = ["UMAY"] }]
publish_to = "CBLOG"
[[policies]]
tool = "apply_refund"
when = "amount > 500"
stages = [{ approvers = ["UMAY", "UMAX"], quorum = 2 }]
"""


OWN_CLASSES = [("asking", "Plan")]

pytestmark = on_both_databases


@pytest.fixture(autouse=True)
def teams_graph(module, monkeypatch, tmp_path):
    module("asking", ASKS_TWICE)
    monkeypatch.syspath_prepend(tmp_path)


async def put_in_place(shop, name):
    await shop.stop()
    release, data = Path(__file__).with_name("releases") / name, shop.folder / "data"
    shutil.rmtree(data, ignore_errors=True)
    data.mkdir()
    for dump in release.glob("*.sql"):
        with closing(sqlite3.connect(data / f"{dump.stem}.db")) as db:
            db.executescript(dump.read_text("utf-8"))
    if isinstance(url := shop.settings.database, str):
        shop.query("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        await put_in_postgres(data, url)
    shop.workspace.messages += [Message(**fields) for fields in json.loads((release / "slack.json").read_text("utf-8"))]


async def put_in_postgres(data, url):
    """Build the release's own tables there, and fill them with the rows of its SQLite files."""
    with closing(sqlite3.connect(data / "signoff.db")) as source:
        [(revision,)] = source.execute("SELECT * FROM alembic_version")
        with create_engine(url.replace("://", "+psycopg://"), poolclass=NullPool).begin() as target:
            command.upgrade(alembic_config(target), revision)
            (schema := MetaData()).reflect(target)
            for table in (t for t in schema.sorted_tables if t.name not in ("alembic_version", "audit_head")):
                casts = ", ".join(f"%s::text::{c.type}" if str(c.type) == "BOOLEAN" else "%s" for c in table.c)
                names = ", ".join(f'"{name}"' for name in table.c.keys())  # noqa: SIM118
                for row in source.execute(f"SELECT {names} FROM {table.name} ORDER BY 1"):
                    target.exec_driver_sql(f"INSERT INTO {table.name} VALUES ({casts})", row)
                if (serial := table.autoincrement_column) is not None:
                    sequence = func.pg_get_serial_sequence(table.name, serial.name)
                    target.execute(select(func.setval(sequence, func.max(serial))))
    with closing(SqliteCheckpoints(data / "signoff.checkpoints.db")) as old:
        async with open_checkpoints(url) as new:
            await copy_checkpoints(old.for_workflow(OWN_CLASSES), new.for_workflow(OWN_CLASSES))


def threads_of(shop, user):
    return [message for message in shop.workspace.messages if message.user == user and not message.thread_ts]


async def test_a_waiting_refund_and_a_paused_graph_resume(closed_shop, cli):
    await put_in_place(shop := closed_shop, "0.1.0")
    shop.clock.now += timedelta(minutes=5)
    await shop.start_workflow("asking:graph")

    for text in ("Second?", "800"):
        await shop.approve(MAY, shop.card_with(text))
    run, thread = threads_of(shop, ANN)
    shop.model.will(says("You're welcome."))
    await shop.write(ANN, "What now?", thread)
    assert shop.paid() == {"A-1": 800, "B-7": 20}
    assert shop.answers(run)[-1] == "Did the plan"
    assert shop.model.heard("user")[0] == "Please refund 800 on A-1"
    assert (await cli("audit", "verify")).exit_code == 0


@pytest.fixture
async def upgraded(closed_shop, cli, module):
    """Slack was refusing posts when 0.1.0 stopped. A refund, a tool call, a draft and a change of settings wait."""
    await put_in_place(closed_shop, "0.1.0-with-unsent-posts")
    closed_shop.clock.now += timedelta(minutes=10)
    module("trials", TRIALS)
    await closed_shop.start_workflow("review", tables=TABLES)
    await closed_shop.command(ADMIN, "resend")
    return closed_shop


async def test_unsent_posts_go_out_once(upgraded):
    question, refund = threads_of(upgraded, BOB)
    assert upgraded.answers(question) == ["Try <this> & that."]
    assert "$20.00" in upgraded.answers(refund)[-1]
    assert str(upgraded.answers(upgraded.card_with("extend_trial"))).count("Seems fair") == 1


async def test_each_kind_of_waiting_request_is_carried_out_as_its_kind(upgraded, cli):
    upgraded.model.will(says("It has been extended."))
    for approver, text in ((MAX, "700"), (MAY, "extend_trial"), (MAY, "Sale on Friday"), (MAY, "refunds_over")):
        await upgraded.approve(approver, upgraded.card_with(text))
    assert upgraded.paid() == {"A-1": 700, "B-7": 20}
    assert upgraded.answers(threads_of(upgraded, ANN)[0])[-1] == "It has been extended."
    assert [shown(post) for post in upgraded.posts(BLOG)] == ["Sale on Friday"]
    assert "900" in await upgraded.command(ADMIN, "config")
    assert (await cli("audit", "verify")).exit_code == 0


async def test_a_result_that_was_stored_as_markup_still_names_its_approver(upgraded):
    [lowered] = [refund for refund in upgraded.refunds() if refund["state"] == "lowered"]
    assert f"<@{MAY}> made it $700.00" in await upgraded.command(MAY, f"show {lowered['id']}")


async def test_two_orders_whose_numbers_differ_only_in_leading_zeros_both_stay(closed_shop):
    await put_in_place(shop := closed_shop, "0.1.0")
    for number, like, payment in (("000123", "A-1", "'ch_1'"), ("123", "B-7", "NULL"), ("0456", "A-2", "NULL")):
        kept = "email, total, currency, status, refunded_by_shop, unpaid"
        values = f"SELECT '{number}', '{number}', {payment}, {kept} FROM orders WHERE order_id = '{like}'"
        shop.query(f"INSERT INTO orders (order_id, key, payment_id, {kept}) {values}")
    shop.query("UPDATE requests SET order_id = '000123' WHERE order_id = 'A-1'")
    shop.clock.now += timedelta(minutes=5)
    await shop.start_workflow("asking:graph")

    await shop.approve(MAY, shop.card_with("800"))
    await shop.ask_refund(7, order="456")
    await shop.approve(MAY, shop.card_with("0456"))
    assert shop.paid() == {"padded3/000123": 800, "0456": 7, "B-7": 20}
    assert shop.query("SELECT order_id FROM orders WHERE payment_id = 'ch_1'") == [("padded3/000123",)]
    assert shop.query("SELECT email FROM orders WHERE key = '123'") == [("bob@example.com",)]


async def test_an_unsent_staff_alert_goes_out(closed_shop):
    await put_in_place(shop := closed_shop, "0.1.0")
    [(thread, at)] = shop.query("SELECT thread, started_at FROM conversations WHERE owner = 'UBOB'")
    columns = "id, thread, customer, trail, state, created_at, rungs_climbed"
    shop.query(f"INSERT INTO calls ({columns}) VALUES (1, '{thread}', 'UBOB', '[]', 'open', {at}, 0)")
    columns, payload = "lane, delivery_id, kind, payload, created_at, tried", json.dumps({"call_id": 1})
    shop.query(f"INSERT INTO outbox ({columns}) VALUES ('call 1', 'call 1', 'call_card', '{payload}', {at}, false)")
    await shop.start_workflow("asking:graph")
    await shop.click(MAY, shop.card_with("<@UBOB> needs a person"), "Take over")
    assert len(shop.audit("taken_over")) == 1


async def test_every_earlier_refund_is_in_the_ledger_with_its_approvers_names(upgraded):
    await upgraded.approve(MAX, upgraded.card_with("700"))
    await upgraded.wait(seconds=1)
    paid_before, approved_since = upgraded.ledger()
    assert (paid_before.order_id, paid_before.amount, paid_before.approved_by) == ("B-7", 20, "Automatic")
    assert (paid_before.customer, paid_before.reason) == ("bob@example.com", "It broke")
    assert (approved_since.amount, set(approved_since.approved_by.split(", "))) == (700, {"May", "Max"})


async def test_an_earlier_call_that_the_config_says_moves_money_enters_the_ledger(closed_shop, cli, module):
    await put_in_place(shop := closed_shop, "0.1.0-with-unsent-posts")
    shop.clock.now += timedelta(minutes=10)
    module("trials", TRIALS)
    await shop.start_workflow("review", tables=TABLES + '[money.extend_trial]\namount = "days"')
    await shop.command(ADMIN, "resend")
    shop.model.will(says("It has been extended."))
    await shop.approve(MAY, shop.card_with("Pay $30.00 with extend_trial"))
    assert [(entry.tool, entry.amount) for entry in shop.ledger()] == [("apply_refund", 20), ("extend_trial", 30)]
    assert (await cli("audit", "verify")).exit_code == 0
