"""Slack's own shapes: Enterprise Grid, apps and notices, one-time socket URLs, limits, folding and the status."""

import asyncio

import pytest

from bot.sandbox.slack.block_kit import nodes
from bot.sandbox.slack.workspace import BOT, TEAM
from tests.support.model import says
from tests.support.shop import ADMIN, ANN, MAY, until
from tests.support.slack import SUPPORT, shown

UPLOAD = {"subtype": "file_share", "files": [{"name": "log.txt"}]}


@pytest.mark.parametrize(
    ("ours", "theirs", "is_member"), [("EOURS", "EOURS", True), ("EOURS", "ERIVAL", False), (None, None, False)]
)
async def test_on_enterprise_grid_a_colleague_is_a_member_and_nobody_else(closed_shop, ours, theirs, is_member):
    shop = closed_shop
    shop.workspace.organisation = ours
    shop.workspace.add_colleague(ANN, "Ann", "ann@example.com", theirs)
    await shop.start()
    shop.model.will(says("Let me see."))
    await shop.write(ANN, "Where is my order A-1?")
    assert ("ZX-111" in shop.model.system_prompt) == is_member


@pytest.mark.parametrize(("teams", "is_private"), [([TEAM, "EOURS", "TTHEIRS"], False), (["EOURS"], True)])
async def test_our_own_organisation_is_no_outsider_in_a_shared_channel(closed_shop, teams, is_private):
    shop = closed_shop
    shop.workspace.organisation = "EOURS"
    shop.workspace.channels[SUPPORT] |= {"is_ext_shared": True, "connected_team_ids": teams}
    await shop.start()
    shop.model.will(says("It has shipped."))
    await shop.write(ANN, "Where is my order A-1?")
    assert ("It has shipped." in shop.whispers(ANN)) == is_private


@pytest.mark.parametrize("while_down", [False, True])
async def test_of_notices_uploads_and_posts_through_apps_only_a_persons_gets_an_answer(shop, while_down):
    shop.workspace.add_person("UOTHERBOT", "Other", None)["is_bot"] = True
    shop.model.will(says("Restart it."))
    if while_down:
        await shop.stop()
    messages = [
        shop.compose("USLACK", "You were added to a channel", channel="DUSLACK"),
        shop.compose(BOT, "It crashes", **UPLOAD),
        shop.compose("UOTHERBOT", "It crashes", **UPLOAD),
        shop.compose("UOTHERBOT", "It crashes", bot_id="BOTHER"),
        shop.compose(ANN, "It crashes", bot_id="BZAPIER", app_id="AZAPIER"),
    ]
    await (shop.start() if while_down else shop.deliver(*messages))
    await shop.settle()
    assert [shop.answers(message) for message in messages] == [[], [], [], [], ["Restart it."]]
    assert shop.direct_messages(ADMIN) == []


async def test_after_a_failed_handshake_a_new_url_is_asked_for(closed_shop, monkeypatch):
    shop, socket = closed_shop, closed_shop.slack.socket
    monkeypatch.setattr("bot.slack.client.PING_SECONDS", 1)
    addresses, issue = [f"{socket.path}?ticket=spent"], socket.new_address
    monkeypatch.setattr(socket, "new_address", lambda: addresses.pop() if addresses else issue())
    await asyncio.wait_for(shop.start(), 30)
    addresses.append(f"{socket.path}?ticket=spent")
    await socket.hang_up()
    await until(lambda: not addresses and socket.is_connected)
    assert shop.faults.calls.count("apps.connections.open") >= 4


async def test_an_edit_in_chinese_fits_and_nothing_on_a_card_is_folded_away(closed_shop, module):
    shop = closed_shop
    module(
        "mine",
        """
        from langgraph.graph import START, MessagesState, StateGraph
        from langgraph.types import interrupt

        class State(MessagesState):
            thread_posts: dict[str, str]

        steps = {"a": lambda _: {"thread_posts": {"log": "好"}}, "b": lambda _: interrupt("长" * 2500) and None}
        steps["c"] = lambda _: {"thread_posts": {"log": "好" * 2000}}
        graph = StateGraph(State).add_sequence(list(steps.items())).add_edge(START, "a")
        """,
    )
    await shop.start_workflow("mine:graph")
    thread = await shop.begin("Go")
    assert {node["expand"] for node in nodes(shop.card.body) if node.get("type") == "section"} == {True}
    await shop.approve(MAY)
    assert shown(shop.replies(thread)[0]) == "好" * 2000


@pytest.mark.parametrize("fault", [None, 429, "missing_scope"])
async def test_a_slow_answer_shows_a_status_if_slack_takes_one(shop, monkeypatch, fault):
    monkeypatch.setattr("bot.slack.delivery.thinking.AFTER_SECONDS", 0)
    shop.faults["assistant.threads.setStatus"].append(fault)
    seen = []

    async def slowly(request):
        await until(lambda: "assistant.threads.setStatus" in shop.faults.calls and (fault or shop.workspace.statuses))
        seen.extend(shop.workspace.statuses.values())
        return says("Restart it.")

    shop.model.will(slowly)
    assert shop.answers(await shop.write(ANN, "It crashes")) == ["Restart it."]
    assert seen == ([] if fault else ["is thinking…"])


async def test_the_status_is_cleared_when_a_turn_posts_nothing(shop, monkeypatch):
    monkeypatch.setattr("bot.slack.delivery.thinking.AFTER_SECONDS", 0)
    thread = shop.compose(ANN, "It crashes")

    async def overtaken(request):
        await until(lambda: shop.workspace.statuses)
        await shop.deliver(shop.compose(MAY, "I'll take this", thread))
        return says("Restart it.")

    shop.model.will(overtaken)
    await shop.deliver(thread)
    await until(lambda: shop.workspace.statuses.get(thread.ts) == "")
    await shop.settle()
    assert shop.answers(thread) == []
