"""A database that is restored from an earlier copy pays nothing twice, and learns from Slack what it has lost."""

import asyncio
import csv
import sys

import pytest

from bot.shops.interface import Payment
from tests.support import tills
from tests.support.model import calls, refunds, says
from tests.support.postgres import on_both_databases
from tests.support.shop import ANN, BOB, MAY, policy, until
from tests.support.slack import SUPPORT, shown
from tests.support.stripe import open_stripe

either_copy = pytest.mark.parametrize("copy", ["back_up", "snapshot"])
DEPLOYS = """
    from langgraph.graph import MessagesState, StateGraph
    from langgraph.types import interrupt

    done = []

    def deploy(state):
        interrupt("Deploy?")
        done.append(1)
        return {"messages": [("ai", "Deployed.")]}

    graph = StateGraph(MessagesState).add_node(deploy).set_entry_point("deploy")
"""


class Till(tills.Till):
    """It pays as often as it is told to, and can't be asked what it has paid."""

    def __init__(self):
        self.paid = []

    async def pay(self, payout):
        self.paid.append(payout.amount)
        return Payment("paid")


@pytest.fixture
async def till(shop):
    await shop.start(payer=(till := Till()))
    return till


async def exported(cli):
    return [row["amount"] for row in csv.DictReader((await cli("refunds", "export")).stdout.splitlines())]


async def copy_in_mid_turn(shop, copy):
    """Ask for 200, and copy the data while the model thinks."""
    may_answer = asyncio.Event()

    async def slowly(request):
        await may_answer.wait()
        return refunds("A-1", 200)

    shop.model.will(slowly)
    await shop.deliver(thread := shop.compose(ANN, "Please refund 200 on A-1"))
    await until(lambda: shop.model.requests)
    saved = getattr(shop, copy)()
    may_answer.set()
    return thread, saved


@on_both_databases
@either_copy
async def test_what_was_paid_since_is_in_the_ledger_and_nothing_is_answered_or_paid_again(shop, till, copy, cli):
    saved = getattr(shop, copy)()
    shop.model.will(says("Restart it."), 400)
    question, menu = await shop.write(BOB, "It crashes"), await shop.write(BOB, "It crashes too")
    await shop.ask_by_form(300, "B-7", BOB, menu)
    threads = [question, menu, await shop.ask_refund(200), await shop.ask_refund(700, "A-2")]
    await shop.fill_in(MAY, "Lower", amount="600")
    before, answers = shop.refunds(), [shop.answers(thread) for thread in threads]

    await shop.restore(saved)
    for _ in range(2):
        await shop.start(payer=till)
    assert till.paid == [300, 200, 600]
    assert {row["id"] for row in shop.refunds()} == {row["id"] for row in before if row["state"] == "paid"}
    assert [shop.answers(thread) for thread in threads] == answers
    assert len(shop.announced("has been restored")) == 1
    assert (await cli("audit", "verify")).exit_code == 0

    await shop.ask_refund(401, "A-2", then=[says("That is too much.")])
    assert "$400.00 left" in shop.model.heard("tool")[0]


@on_both_databases
@either_copy
async def test_a_copy_from_the_middle_of_a_turn_pays_nothing_again(shop, till, copy):
    thread, saved = await copy_in_mid_turn(shop, copy)
    await shop.settle()
    await shop.restore(saved)
    await shop.start(payer=till)
    assert till.paid == [200]
    assert len(shop.answers(thread)) == 1


async def test_if_slack_never_heard_of_the_payment_a_backup_asks_a_person(shop, till):
    shop.faults.otherwise = lambda method: 500 if method == "chat.postMessage" else None
    _, saved = await copy_in_mid_turn(shop, "back_up")
    await until(lambda: till.paid)
    await shop.restore(saved)
    shop.faults.otherwise = lambda method: None
    shop.model.will(refunds("A-1", 200))
    await shop.start(payer=till)
    assert till.paid == [200]
    assert "has been restored" in shown(shop.card)


async def test_a_refund_that_was_about_to_run_when_the_backup_was_made_has_an_unknown_outcome(shop, till):
    await shop.ask_refund(800)
    saved = []

    async def back_up_just_before_it_is_paid(order_id):
        saved.append(await asyncio.to_thread(shop.back_up))

    till.look_up = back_up_just_before_it_is_paid
    shop.faults.otherwise = lambda method: 500 if method == "chat.postMessage" else None
    await shop.approve(MAY)
    await shop.restore(saved[0])
    shop.faults.otherwise = lambda method: None
    await shop.start(payer=till)
    assert till.paid == [800]
    await shop.click(MAY, shop.card_with("outcome unknown"), "Try again")
    assert till.paid == [800, 800]


async def test_and_a_snapshot_gives_stripe_the_same_key(shop):
    async with open_stripe() as stripe:
        stripe.charge("ch_1", 300_000)
        shop.environment |= stripe.environment
        shop.import_orders(
            "A-1,ann@example.com,3000,USD,shipped,ch_1", header="order_id,email,total,currency,status,payment_id"
        )
        await shop.start()
        saved = shop.snapshot()
        shop.faults.otherwise = lambda method: 500 if method == "chat.postMessage" else None
        thread = await shop.ask_refund(200)
        await shop.restore(saved)
        shop.compose(ANN, "Hello, is anyone there", thread)
        stripe.keys.clear()
        shop.faults.otherwise = lambda method: None
        shop.model.will(refunds("A-1", 200))
        await shop.start()
        assert len(stripe.refunds) == 1
        assert [row["state"] for row in shop.refunds()] == ["paid"]


@either_copy
@pytest.mark.parametrize("how", ["approve", "reject", "lower", "withdraw"])
async def test_a_request_that_has_ended_since_doesnt_wait_again(shop, till, copy, how):
    await shop.start(payer=till)
    thread, card = await shop.ask_refund(800), shop.card
    saved = getattr(shop, copy)()
    await {
        "approve": lambda: shop.approve(MAY),
        "reject": lambda: shop.reject(MAY),
        "lower": lambda: shop.fill_in(MAY, "Lower", amount="600"),
        "withdraw": lambda: shop.write(ANN, "Withdraw my request", thread),
    }[how]()
    paid = list(till.paid)
    await shop.restore(saved)
    await shop.start(payer=till)
    await shop.approve(MAY, card)
    assert till.paid == paid
    assert shop.undecided == []
    assert [row["state"] for row in shop.refunds() if row["state"] in ("waiting", "paid")] == ["paid"] * len(paid)


async def test_a_click_that_comes_before_the_history_has_been_read_pays_nothing_again(shop, till):
    await shop.ask_refund(800)
    card, saved = shop.card, shop.snapshot()
    await shop.approve(MAY)
    await shop.restore(saved)
    shop.faults["auth.test"] += [None, 500, 500]  # which puts off catching up
    await shop.start(payer=till)
    await shop.approve(MAY, card)
    assert len(shop.audit("approved")) == 1
    assert till.paid == [800]


async def test_an_outcome_that_went_by_direct_message_counts_too(shop, till):
    shop.workspace.share(SUPPORT, "TTHEIRS", "TRIVAL")
    saved = shop.snapshot()
    await shop.ask_refund(200)
    await shop.restore(saved)
    await shop.start(payer=till)
    assert till.paid == [200]


@either_copy
async def test_a_request_or_a_ticket_that_was_still_open_comes_back(shop, till, copy):
    saved = getattr(shop, copy)()
    await shop.ask_refund(800)
    card = shop.card
    await shop.write(BOB, "I want to talk to a person")
    await shop.restore(saved)
    await shop.start(payer=till)
    assert len(shop.tickets()) == 1
    await shop.approve(MAY, card)
    assert till.paid == [800]
    assert shop.undecided == []


@either_copy
@pytest.mark.parametrize("copied", ["before the refund", "before the export"])
async def test_finance_gets_no_refund_in_two_exports(shop, cli, copy, copied):
    await shop.start()
    saved = getattr(shop, copy)()
    await shop.ask_refund(200)
    saved = saved if copied == "before the refund" else getattr(shop, copy)()
    assert await exported(cli) == ["200.00"]
    await shop.wait(seconds=1)
    await shop.restore(saved)
    await shop.start()
    await shop.ask_refund(30, "B-7", BOB)
    assert await exported(cli) == ["30.00"]
    assert "may have had it already" in (await cli("refunds", "export")).stderr


async def test_nor_if_a_backup_is_exported_before_the_bot_has_run_on_it(shop, cli):
    await shop.start()
    await shop.ask_refund(200)
    await shop.restore(shop.back_up())
    assert await exported(cli) == []


async def test_a_refund_on_an_order_that_the_copy_lacks_makes_the_next_need_a_person(shop, till):
    saved, row = shop.snapshot(), "N-1,ann@example.com,300,USD,shipped"
    shop.import_orders(row)
    await shop.ask_refund(200, "N-1")
    await shop.restore(saved)
    await shop.start(payer=till)
    assert len(shop.announced("has no order N-1")) == 1
    shop.import_orders(row)
    await shop.ask_refund(250, "N-1")
    assert till.paid == [200]


async def test_a_freed_tool_doesnt_run_again(shop, module):
    module("trials", "ran = []\ndef extend_trial():\n    'Extend it.'\n    ran.append(1)")
    tables = '[agents.tech]\ntools = ["trials:extend_trial"]\n' + policy(tool="extend_trial")
    await shop.start(tables=tables)
    saved = shop.snapshot()
    shop.model.will(calls("extend_trial"), says("It is extended."))
    await shop.write(ANN, "It crashes")
    await shop.restore(saved)
    await shop.start(tables=tables)
    assert sys.modules["trials"].ran == [1]


@pytest.mark.parametrize("copied", ["before it began", "while it was paused"])
async def test_a_workflow_that_has_ended_since_doesnt_go_on_again(shop, module, copied):
    module("deploys", DEPLOYS)
    await shop.start_workflow("deploys:graph")
    saved = shop.snapshot()
    thread, card = await shop.begin("Ship it"), shop.card
    saved = saved if copied == "before it began" else shop.snapshot()
    await shop.approve(MAY)
    answers = shop.answers(thread)
    await shop.restore(saved)
    await shop.start_workflow("deploys:graph")
    await shop.approve(MAY, card)
    assert sys.modules["deploys"].done == [1]
    assert shop.answers(thread) == answers


async def test_a_restart_is_no_restore(shop, till):
    await shop.ask_refund(200)
    await shop.stop()
    shop.model.will(refunds("B-7", 100))
    shop.compose(BOB, "Please refund 100 on B-7")
    await shop.start(payer=till)
    assert till.paid == [200, 100]
    assert shop.audit("restored") == []
