"""Backups, retention, forgetting a person, and moving to PostgreSQL."""

import os
import stat
import subprocess
from pathlib import Path

import pytest

from bot.base.errors import SignoffError
from tests.support.model import refunds, says
from tests.support.postgres import needs_postgres, on_both_databases, on_sqlite, scratch_database
from tests.support.shop import ANN, BOB, MAY

ASKS_TWICE = """
    from dataclasses import dataclass

    from langgraph.graph import MessagesState, StateGraph
    from langgraph.types import interrupt

    @dataclass
    class Plan:
        name: str

    class State(MessagesState):
        plan: Plan

    def ask(state):
        interrupt("First?"), interrupt("Second?")
        return {"messages": [("ai", f"Did {state['plan'].name}")]}

    inner = StateGraph(State).add_node(ask).set_entry_point("ask").compile()
    graph = StateGraph(State).add_node("plan", lambda state: {"plan": Plan("the plan")}).add_node("inner", inner)
    graph.set_entry_point("plan").add_edge("plan", "inner")
"""


@on_both_databases
async def test_a_backup_of_a_running_bot_restores_with_its_waiting_request(shop, cli, tmp_path):
    thread = await shop.ask_refund(800)
    assert (await cli("backup", "saved")).exit_code == 0
    assert "exists already" in (await cli("backup", "saved")).stderr
    assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "saved").iterdir()} == {0o600}
    shop.model.will(says("Restart it."))
    later = await shop.write(BOB, "It crashes")

    await shop.restore(tmp_path / "saved")
    await shop.start()
    await shop.approve(MAY)
    shop.model.will(says("You're welcome."))
    await shop.write(ANN, "What now?", thread)
    assert (shop.paid(), shop.answers(later)) == ({"A-1": 800}, ["Restart it."])
    assert shop.model.heard("user")[0] == "Please refund 800 on A-1"
    assert (await cli("audit", "verify")).exit_code == 0


@on_both_databases
async def test_old_conversations_are_erased_unless_something_in_them_waits(shop):
    await shop.start(approvals='expire_after = "60d"', tables='[retention]\nconversations = "30d"')
    shop.model.otherwise = says("Go on.")
    old, waiting = await shop.write(ANN, "It crashes"), await shop.ask_refund(800)
    await shop.wait(days=29)
    recent = await shop.write(ANN, "It crashes too")
    await shop.wait(days=2)
    await shop.bot.tidy()
    remembered = []
    for thread in (old, waiting, recent):
        await shop.write(ANN, "Another error", thread)
        remembered.append(len(shop.model.heard("user")) > 1)
    assert remembered == [False, True, True]


@on_both_databases
async def test_forget_erases_a_persons_words_and_leaves_the_money_and_the_chain(shop, cli):
    shop.model.will(says("Go on."), says("Go on."))
    thread, others = await shop.write(ANN, "My teapot crashes"), await shop.write(BOB, "My kettle crashes")
    shop.model.will(refunds("A-1", 800, "The teapot leaks"))
    await shop.write(ANN, "Refund 800 on A-1 for the teapot", thread)
    await shop.fill_in(MAY, "Ask", question="Which one?")
    shop.model.will(says("Passed on."))
    await shop.write(ANN, "The blue teapot", thread)
    assert "teapot" in everything_stored(shop)

    assert "Conversations: 1" in (await cli("forget", ANN.lower(), "--yes")).stdout
    assert "teapot" not in everything_stored(shop)
    await shop.approve(MAY)
    assert (shop.paid(), (await cli("audit", "verify")).exit_code) == ({"A-1": 800}, 0)
    shop.model.will(says("Go on."))
    await shop.write(BOB, "Still", others)
    assert shop.model.heard("user") == ["My kettle crashes", "Still"]


def everything_stored(shop):
    if isinstance(place := shop.settings.database, Path):
        return str([path.read_bytes() for path in place.parent.iterdir()])
    return str(subprocess.check_output(["pg_dump", place], env=os.environ | {"PGOPTIONS": "-c bytea_output=escape"}))


async def test_forget_waits_for_a_request_that_runs_on_those_words(shop, cli, module):
    module("asking", ASKS_TWICE)
    await shop.start_workflow("asking:graph")
    thread = await shop.begin("Go")
    assert "still going on" in (await cli("forget", ANN, "--yes")).stderr
    assert "isn't a member id" in (await cli("forget", "ann@example.com", "--yes")).stderr
    for _ in range(2):
        await shop.approve(MAY)
    assert (await cli("forget", ANN, "--yes")).exit_code == 0
    await shop.write(ANN, "Again", thread)
    assert "First?" in str(shop.card.body)


@needs_postgres
@on_sqlite
async def test_db_copy_moves_everything_with_what_is_waiting(shop, cli, module):
    module("asking", ASKS_TWICE)
    await shop.start_workflow("asking:graph")
    run = await shop.begin("Go")
    await shop.approve(MAY)
    thread = await shop.ask_refund(800)
    await shop.write(BOB, "I want to talk to a human")
    before = shop.audit(), shop.tickets()
    with scratch_database() as url:
        assert "Stop it first" in (await cli("db", "copy", url)).stderr
        await shop.stop()
        assert (await cli("db", "copy", url)).exit_code == 0
        assert "Nothing was copied" in (await cli("db", "copy", url)).stderr
        shop.environment["DATABASE_URL"] = url
        assert (shop.audit(), shop.tickets()) == before

        await shop.start_workflow("asking:graph")
        for text in ("Second?", "800"):
            await shop.approve(MAY, shop.card_with(text))
        shop.model.will(says("You're welcome."))
        await shop.write(ANN, "What now?", thread)
        await shop.write(ANN, "I want to talk to a human")
        assert (shop.paid(), shop.answers(run)[-1], len(shop.tickets())) == ({"A-1": 800}, "Did the plan", 2)
        assert shop.model.heard("user")[0] == "Please refund 800 on A-1"
        await shop.stop()


@needs_postgres
@on_sqlite
async def test_no_bot_starts_on_the_files_that_were_copied_but_one_does_on_a_backup_of_them(shop, cli):
    await shop.stop()
    with scratch_database() as url:
        await cli("db", "copy", url)
    with pytest.raises(SignoffError, match="has been copied to PostgreSQL"):
        await shop.start()
    await shop.restore(shop.back_up())
    for _ in range(2):
        await shop.start()
    await shop.ask_refund(100)
    assert shop.paid() == {"A-1": 100}
