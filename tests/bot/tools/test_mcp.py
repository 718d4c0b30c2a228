"""Against a real server, over both transports."""

import pytest

from bot.base.errors import SignoffError
from tests.support.model import calls, says
from tests.support.servers import OverStdio, over_http
from tests.support.shop import ANN, EVE, MAX, MAY, policy, request_id
from tests.support.slack import APPROVALS, shown

GIVEN = '[agents.tech]\ntools = ["shop/send_part"]\n'
FREED = GIVEN + policy(tool="send_part", when="count <= 2")


@pytest.fixture(params=["stdio", "http"])
async def server(request, tmp_path):
    if request.param == "stdio":
        yield OverStdio(tmp_path)
    else:
        async with over_http(tmp_path) as server:
            yield server


@pytest.fixture
async def shop(server, closed_shop):
    await closed_shop.start(tables=server.config + FREED)
    return closed_shop


on_stdio = pytest.mark.parametrize("server", ["stdio"], indirect=True)
on_http = pytest.mark.parametrize("server", ["http"], indirect=True)


async def ask_for_parts(shop, count, *then, user=ANN):
    shop.model.will(calls("send_part", count=count, customer_email="bob@example.com"), *then)
    return await shop.write(user, "It crashes")


async def test_a_call_needs_approval_unless_it_is_freed_and_the_session_is_held(shop, server):
    thread = await ask_for_parts(shop, 3, says("Three are coming."))
    assert (server.effects, "send_part" in shown(shop.card), "bob" in shown(shop.card)) == ([], True, False)
    await shop.approve(MAY)
    assert (shop.answers(thread)[-1], shop.model.heard("tool")[-1]) == ("Three are coming.", "REF1")
    await ask_for_parts(shop, 2, says("Two are coming."))
    assert server.effects == [{"tool": "part", "count": count, "email": "ann@example.com"} for count in (3, 2)]
    assert len(server.starts) == 1


@on_stdio
async def test_an_agent_is_offered_and_can_call_only_what_it_was_given(shop, server):
    shop.model.will(calls("book_hotel", city="Rome"), calls("send_part", count="many"), says("Sorry."))
    await shop.write(ANN, "It crashes")
    offered = {tool["function"]["name"]: tool["function"] for tool in shop.model.requests[0]["tools"]}
    assert {name for name in offered if not name.startswith("transfer")} == {"send_part", "call_person"}
    assert (list(offered["send_part"]["parameters"]["properties"]), offered["send_part"]["description"]) == (
        ["count"],
        "Send a spare part.",
    )
    no_such, wrong = shop.model.heard("tool")
    assert ("no such tool" in no_such, "count: 'many' is not of type 'integer'" in wrong) == (True, True)
    assert shop.audit("requested") == []


async def test_a_server_that_died_between_calls_is_opened_again_with_no_doubt(shop, server):
    await server.kill()
    await server.start()
    await ask_for_parts(shop, 1, says("Sent."))
    assert (len(server.effects), len(server.starts), shop.posts(APPROVALS)) == (1, 2, [])


@pytest.mark.parametrize("trouble", ["crash", "hang"])
async def test_a_call_that_is_cut_short_is_unknown_until_an_approver_has_it_tried_again(closed_shop, server, trouble):
    shop = closed_shop
    await shop.start(tables=f"{server.config}timeout = '4s'\n{FREED}")
    server.will(trouble)
    thread = await ask_for_parts(shop, 1)
    await server.start()
    await shop.wait(hours=1)
    assert (len(server.effects), "unknown" in shown(shop.card), "being checked" in shop.answers(thread)[-1]) == (
        1,
        True,
        True,
    )

    shop.model.will(says("Sent."))
    await shop.click(MAY, shop.card, "Try again")
    assert (len(server.effects), shop.answers(thread)[-1], shop.open_cards) == (2, "Sent.", [])


@on_stdio
async def test_a_servers_refusal_is_a_failure_for_staff_and_its_words_stay_out_of_the_log(shop, server):
    server.will("refuse")
    thread = await ask_for_parts(shop, 1)
    assert "could not be carried out" in shop.answers(thread)[-1]
    assert ("none left" in shop.tickets()[0]["summary"], "none left" in str(shop.audit())) == (True, False)


@on_http
async def test_the_bot_starts_while_a_known_server_is_down_and_a_call_to_it_fails_cleanly(shop, server):
    await server.kill()
    await shop.start(tables=f"{server.config}timeout = '0.2s'\n{FREED}")
    await ask_for_parts(shop, 1)
    assert ("can't be reached" in shop.tickets()[0]["summary"], shop.audit("tool_unknown")) == (True, [])
    await server.start()
    await shop.edit(tables=server.config + FREED)
    await ask_for_parts(shop, 1, says("Sent."))
    assert len(server.effects) == 1


@on_stdio
async def test_a_process_gets_its_own_secrets_and_no_others_and_none_is_announced(server, closed_shop, monkeypatch):
    shop = closed_shop
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-servers")
    await shop.start()
    await shop.edit(tables=server.config.replace("env = {", "env = { LITERAL = 'hunter2',"))
    environment = server.starts[0]["environment"]
    assert (environment["TOKEN"], "not-for-servers" in str(environment)) == ("open-sesame", False)
    told = str([shop.announced("settings"), shop.audit(), await shop.command(MAY, "config")])
    assert ("mcp.shop.env.LITERAL" in told, "hunter2" in told, "open-sesame" in told) == (True, False, False)


@on_http
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Bearer", "Basic", "shop can't be reached: HTTP 401"),
        ("SHOP_TOKEN", "UNSET_TOKEN", "mcp.shop needs UNSET_TOKEN"),
        ("shop/send_part", "shop/send_parts", "No MCP server has the tool shop/send_parts.*shop/send_part"),
        ("tool = 'send_part'", "tool = 'sendpart'", "'sendpart' isn't a tool that can need approval"),
        ("url =", "command = 'x'\nurl =", "either a url"),
    ],
)
async def test_a_wrong_setting_stops_the_start_with_the_cause(server, closed_shop, old, new, cause):
    with pytest.raises(SignoffError, match=cause):
        await closed_shop.start(tables=(server.config + FREED).replace(old, new))


@pytest.mark.parametrize(("command", "cause"), [("no-such-program", "No such file"), ("true", "can't be reached")])
async def test_so_does_a_command_that_isnt_a_server(closed_shop, command, cause):
    with pytest.raises(SignoffError, match=cause):
        await closed_shop.start(tables=f"[mcp.shop]\ncommand = '{command}'")


@on_stdio
async def test_a_servers_apply_refund_pays_behind_the_same_checks_and_rules(shop, server):
    await shop.ask_refund(10, order="B-7", then=[says("Sorry.")])
    small = await shop.ask_refund(19.99)
    await shop.ask_refund(800, order="A-2")
    card = shop.card
    assert len(server.effects) == 1
    await shop.fill_in(MAY, "Lower", amount="600")
    assert [(paid["order_id"], paid["amount"]) for paid in server.effects] == [("A-1", 19.99), ("A-2", 600)]
    assert server.effects[1]["key"] == request_id(shop.posts(APPROVALS)[-1]) != request_id(card)
    assert ("$19.99 on order A-1 has been made" in shop.answers(small)[0], shop.paid()) == (True, {})


@on_stdio
async def test_an_unknown_refund_stays_reserved_until_someone_else_says_that_it_happened(shop, server):
    server.will("crash")
    thread = await shop.ask_refund(2000, order="M-9", user=MAY)
    await shop.approve(MAX)
    card = shop.card
    await shop.ask_refund(1001, order="M-9", user=MAY, then=[says("Sorry.")])
    assert "$1,000.00 left" in shop.model.heard("tool")[0]
    for user in (MAY, EVE):
        await shop.click(user, card, "It happened")
        assert "settle" in shop.whispers(user)[-1]
    await shop.click(MAX, card, "It happened")
    await shop.click(MAX, card, "Try again")
    assert ("$2,000.00 on order M-9 has been made" in shop.answers(thread)[-1], len(server.effects)) == (True, 1)
    assert [(row["actor"], row["detail"]["finding"]) for row in shop.audit("settled")] == [(MAX, "happened")]


@on_stdio
async def test_a_servers_create_ticket_gets_a_copy_and_either_can_be_turned_off(shop, server):
    ticket = calls("create_ticket", summary="It leaks", priority="normal")
    shop.model.will(ticket, ticket)
    thread = await shop.write(ANN, "I want to complain")
    assert (server.effects, len(shop.answers(thread))) == ([{"tool": "ticket", "summary": "It leaks"}], 1)
    await shop.edit(tables=server.config + "performs = []")
    await shop.write(EVE, "I want to complain")
    await shop.ask_refund(5)
    assert (len(server.effects), len(shop.tickets()), shop.paid()) == (1, 2, {"A-1": 5})
