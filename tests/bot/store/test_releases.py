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

from bot.sandbox.slack.workspace import Message
from tests.bot.store.test_upkeep import ASKS_TWICE
from tests.support.model import says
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


async def put_in_place(shop, name):
    await shop.stop()
    release, data = Path(__file__).with_name("releases") / name, shop.settings.database.parent
    shutil.rmtree(data)
    data.mkdir()
    for dump in release.glob("*.sql"):
        with closing(sqlite3.connect(data / f"{dump.stem}.db")) as db:
            db.executescript(dump.read_text("utf-8"))
    shop.workspace.messages += [Message(**fields) for fields in json.loads((release / "slack.json").read_text("utf-8"))]


def threads_of(shop, user):
    return [message for message in shop.workspace.messages if message.user == user and not message.thread_ts]


async def test_a_waiting_refund_and_a_paused_graph_resume(closed_shop, cli, module):
    await put_in_place(shop := closed_shop, "0.1.0")
    shop.clock.now += timedelta(minutes=5)
    module("asking", ASKS_TWICE)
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
