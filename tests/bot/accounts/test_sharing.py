"""Who shares an account's orders and threads, and who reads along."""

import pytest

from bot.store import erasing
from tests.support.accounts import ACME, GLOBEX, GUEST, GUS, IVY, RAJ, ROY, import_accounts, third_organisation_joins
from tests.support.model import calls, refunds, says
from tests.support.postgres import on_both_databases
from tests.support.shop import ADMIN, MAY, request_id
from tests.support.slack import APPROVALS, SUPPORT, shown


async def asks_where(shop, user, order="C-1", thread=None, channel=ACME):
    """Return all that the model was given to answer with."""
    shop.model.will(says("Let me see."))
    await shop.write(user, f"Where is my order {order}?", thread, channel=channel)
    return str(shop.model.requests[-1]["messages"])


@on_both_databases
async def test_a_colleague_joins_a_thread_and_the_card_names_the_company_and_the_person(shop):
    shop.model.will(says("It has shipped."))
    thread = await shop.write(IVY, "Where is my order C-1?", channel=ACME)
    assert "ZX-ACME1" in shop.model.system_prompt
    await shop.ask_refund(800, "C-1", RAJ, thread)
    assert f"Asked by <@{RAJ}> of Acme Ltd" in shown(shop.card)
    assert "Tier: enterprise" in shown(shop.card)
    await shop.approve(MAY)
    assert shop.paid() == {"C-1": 800}
    assert "$800.00" in shop.answers(thread)[-1]
    assert [row.account for row in shop.ledger()] == ["Acme Ltd"]


@pytest.mark.parametrize(
    ("user", "channel"),
    [(IVY, SUPPORT), (IVY, f"D{IVY}"), (IVY, GLOBEX), (GUS, GLOBEX), (GUS, ACME), (ROY, ACME), (GUEST, ACME)],
)
async def test_nobody_else_gets_its_orders_and_its_people_get_them_nowhere_else(shop, user, channel):
    assert "ZX-ACME1" not in await asks_where(shop, user, channel=channel)
    await shop.wait(minutes=5)
    await shop.ask_refund(5, "C-1", user, then=[says("I can't find that.")], channel=channel)
    assert shop.refunds() == []


async def test_outside_its_channel_a_request_for_the_account_is_nothing_to_whoever_made_it(shop):
    await shop.ask_refund(800, "C-1", IVY, channel=ACME)
    shop.model.will(says("I see no request."))
    await shop.write(IVY, "Any news on my refund?", channel=f"D{IVY}")
    assert "C-1" not in shop.model.system_prompt + str(shop.answers(shop.workspace.messages[-2]))


async def test_in_its_channel_its_people_bring_no_orders_of_their_own(shop):
    await shop.command(ADMIN, f"link <@{IVY}> ann@example.com")
    assert "ZX-111" not in await asks_where(shop, IVY, "A-1")
    assert "ZX-111" in await asks_where(shop, IVY, "A-1", channel=SUPPORT)


async def test_a_colleague_can_change_and_withdraw_a_request_and_is_on_record_for_it(shop):
    thread = await shop.ask_refund(800, "C-1", IVY, channel=ACME)
    assert not await shop.choose(RAJ, thread, "Change", amount="700", reason="Less broke")
    assert "$700.00" in shown(shop.card)
    await shop.click(IVY, shop.menu(thread, "Withdraw"), "Withdraw")
    assert shop.open_cards == []
    assert [row["actor"] for row in shop.audit("withdrawn")] == [RAJ, IVY]


async def test_a_colleague_can_answer_an_approvers_question(shop):
    thread = await shop.ask_refund(800, "C-1", IVY, channel=ACME)
    await shop.fill_in(MAY, "Ask", question="Which seats?")
    shop.model.will(says("Thanks."))
    await shop.write(RAJ, "The ten from March", thread)
    assert f"<@{RAJ}> (the customer) wrote:\nThe ten from March" in shown(shop.card)


async def test_two_colleagues_who_write_at_once_each_get_their_own_request(shop):
    shop.model.will(says("Hello."))
    thread = await shop.write(IVY, "It crashes", channel=ACME)
    shop.model.will(refunds("C-1", 800), refunds("C-2", 900))
    await shop.stop()
    shop.compose(IVY, "Please refund 800 on C-1", thread)
    shop.compose(RAJ, "Please refund 900 on C-2", thread)
    await shop.start()
    assert [(row["actor"], row["order_id"]) for row in shop.audit("requested")] == [(IVY, "C-1"), (RAJ, "C-2")]


async def test_a_third_organisation_can_use_neither_a_thread_nor_its_buttons(shop):
    thread = await shop.ask_refund(800, "C-1", IVY, channel=ACME)
    await shop.write(ROY, "Make it 900", thread)
    await shop.click(ROY, shop.menu(thread, "Withdraw"), "Withdraw")
    assert ["someone else's" in whisper for whisper in shop.whispers(ROY)] == [True, True]
    assert "$800.00" in shown(shop.card)


async def by_a_member_joining(shop):
    shop.workspace.share(ACME, "TACME", "TRIVAL")
    await shop.slack.socket.announce({"type": "member_joined_channel", "channel": ACME, "user": ROY, "team": "TRIVAL"})


async def by_a_message(shop):
    shop.workspace.share(ACME, "TACME", "TRIVAL")
    await shop.write(ROY, ":wave:", channel=ACME)


async def by_the_next_list(shop):
    shop.workspace.share(ACME, "TACME", "TRIVAL")
    await shop.bot.audience.survey()


async def while_the_bot_is_down(shop):
    await shop.stop()
    shop.workspace.share(ACME, "TACME", "TRIVAL")
    await shop.start()


async def in_place_of_the_account(shop):
    shop.workspace.share(ACME, "TRIVAL")
    await shop.slack.socket.announce({"type": "channel_shared", "channel": ACME})


@pytest.mark.parametrize(
    "joins",
    [
        third_organisation_joins,
        by_a_member_joining,
        by_a_message,
        by_the_next_list,
        while_the_bot_is_down,
        in_place_of_the_account,
    ],
)
async def test_a_third_organisation_makes_details_private_at_once(shop, joins):
    thread = await shop.ask_refund(5, "C-1", IVY, channel=ACME)
    assert "$5.00" in shop.answers(thread)[0]
    await joins(shop)
    await shop.ask_refund(6, "C-1", RAJ, thread)
    assert "$6.00" not in str(shop.answers(thread))
    assert "$6.00" in shop.whispers(RAJ)[0]


async def test_on_enterprise_grid_the_organisation_and_its_workspace_are_one(shop):
    shop.workspace.people[IVY]["enterprise_user"] = {"enterprise_id": "EACME"}
    shop.workspace.share(ACME, "EACME")
    await shop.start()
    assert "$5.00" in shop.answers(await shop.ask_refund(5, "C-1", IVY, channel=ACME))[0]


async def test_a_named_guest_shares_the_orders_until_they_are_dropped(shop):
    assert f"guests: <@{GUEST}>" in await shop.command(ADMIN, f"account <#{ACME}|acme> guest <@{GUEST}|guest>")
    thread = await shop.ask_refund(5, "C-1", GUEST, channel=ACME)
    assert "first payment since an admin linked" in shown(shop.card)
    await shop.command(ADMIN, f"account <#{ACME}> unguest <@{GUEST}>")
    await shop.write(GUEST, "And where is C-2?", thread)
    assert "someone else's" in shop.whispers(GUEST)[0]


async def test_one_of_our_own_people_cannot_be_named_a_guest(shop):
    assert "one of our own" in await shop.command(ADMIN, f"account <#{ACME}> guest <@UEVE>")
    assert shop.audit("account_changed")[-1]["actor"] is None


@pytest.mark.parametrize("change", ["unlink", "emails ap@acme.example"])
async def test_a_waiting_refund_is_not_paid_once_the_order_is_no_longer_that_channels(shop, change):
    await shop.ask_refund(800, "C-1", IVY, channel=ACME)
    card = shop.card
    await shop.command(ADMIN, f"account <#{ACME}> {change}")
    await shop.approve(MAY, card)
    assert shop.paid() == {}
    assert "no longer belongs" in shown(shop.current(card))


async def test_a_channel_that_passes_to_another_account_shows_it_nothing_of_the_old_one(shop):
    thread = await shop.ask_refund(800, "C-1", IVY, channel=ACME)
    card = shop.card
    await shop.command(ADMIN, f"account <#{ACME}> unlink")
    import_accounts(shop, f"Globex,{ACME},TGLOBEX")
    await shop.command(MAY, f"reject {request_id(card)} It was for the secret project")
    await shop.write(GUS, "What was that about?", thread)
    assert "secret project" not in str(shop.answers(thread))
    assert "someone else's" in shop.whispers(GUS)[0]


async def test_a_restore_gives_a_colleagues_refund_back_to_them_and_to_the_account(shop):
    saved = shop.back_up()
    thread = await shop.ask_refund(5, "C-1", IVY, channel=ACME)
    await shop.ask_refund(6, "C-2", RAJ, thread)
    await shop.restore(saved)
    await shop.start()
    assert [(row.customer, row.account, row.amount) for row in shop.ledger()] == [
        ("Ivy", "Acme Ltd", 5),
        ("Raj", "Acme Ltd", 6),
    ]


async def test_forgetting_someone_erases_the_threads_of_colleagues_in_which_they_wrote(shop):
    shop.model.will(says("Hello."), says("Noted."), says("Hello again."))
    thread = await shop.write(IVY, "It crashes", channel=ACME)
    await shop.write(RAJ, "My home number is 555 0100", thread)
    await shop.bot.db.run(erasing.forget, RAJ)
    await shop.write(IVY, "It still crashes", thread)
    assert "555 0100" not in str(shop.model.requests[-1])


async def test_a_colleague_can_rate_a_ticket_whose_card_names_the_account(shop):
    shop.model.will(calls("create_ticket", summary="It is down", priority="high"))
    thread = await shop.write(IVY, "It crashes", channel=ACME)
    assert f"<@{IVY}> of Acme Ltd needs a person" in shown(shop.posts(APPROVALS)[0])
    assert f"<@{IVY}> of Acme Ltd" in await shop.command(MAY, "tickets")
    await shop.command(MAY, "resolve T-1")
    await shop.click(RAJ, shop.menu(thread), "4")
    assert shop.tickets()[0]["rating"] == 4
