import pytest

from bot.sandbox.slack.workspace import BOT
from tests.support.model import says
from tests.support.shop import ADMIN, ANN, BOB, EVE, MAX, MAY, request_id
from tests.support.slack import APPROVALS, shown

LINK_EVE = f"link <@{EVE}|eve> <mailto:Ann@example.com|Ann@example.com>"


async def test_help_shows_what_the_caller_may_use(shop):
    admin, approver, customer = [await shop.command(user, "help") for user in (ADMIN, MAY, ANN)]
    assert ("link" in admin, "link" in approver, "pending" in approver, "pending" in customer) == (
        True,
        False,
        True,
        False,
    )
    assert await shop.command(MAY, "") == approver
    assert "don't know that command" in await shop.command(MAY, "<!channel>")


async def test_pending_lists_what_waits_and_says_how_much_it_leaves_out(shop):
    assert "Nothing" in await shop.command(MAY, "pending")
    shop.import_orders(*(f"C-{n},ann@example.com,900.00,USD,shipped" for n in range(22)))
    for n in range(22):
        await shop.ask_refund(800, f"C-{n}")
    listing = await shop.command(ADMIN, "Pending")
    assert "22 waiting" in listing
    assert f"`{request_id(shop.open_cards[0])}` $800.00 on order C-0" in listing
    assert listing.count("$800.00") == 20


async def test_show_approve_and_reject_by_id(shop):
    thread = await shop.ask_refund(800)
    first = request_id(shop.card)
    assert "Waiting for" in await shop.command(MAY, f"show {first}")
    assert "You approved" in await shop.command(MAY, f"approve  `{first.lower()}`")
    assert f"already approved by <@{MAY}>" in await shop.command(MAX, f"reject {first} no")
    assert "recorded for finance" in await shop.command(ADMIN, f"show {first}")

    await shop.ask_refund(900, thread=thread)
    assert "You rejected" in await shop.command(MAX, f"reject {request_id(shop.card)} Used &amp; worn\nout")
    assert "Used & worn\nout" in shop.answers(thread)[-1]
    assert (shop.paid(), shop.open_cards) == ({"A-1": 800}, [])


async def test_show_knows_an_automatic_refund(shop):
    [answer] = shop.replies(await shop.ask_refund(5))
    assert "No approval was needed" in await shop.command(MAY, f"show {request_id(answer)}")


async def test_a_command_written_wrongly_does_nothing(shop):
    await shop.ask_refund(800)
    waiting = request_id(shop.card)
    for text, hint in {
        f"reject {waiting}": "reject ID REASON",
        f"reject {waiting} {'x' * 1001}": "1,000 characters",
        f"approve {waiting} 400": "lower ID AMOUNT",
        "approve R-NOSUCHID": "No request",
        "show R-NOSUCHID": "No request",
    }.items():
        assert hint in await shop.command(MAY, text)
    for text, hint in {
        "link eve ann@example.com": "link @user EMAIL",
        f"link <@{EVE}> ann": "isn't an email",
        f"link <@{BOT}> ann@example.com": "no such person",
        f"unlink <@{EVE}>": "isn't linked",
    }.items():
        assert hint in await shop.command(ADMIN, text)
    assert (len(shop.open_cards), shop.audit("linked")) == (1, [])


async def test_each_command_checks_the_role_and_a_refusal_is_audited(shop):
    await shop.ask_refund(800)
    waiting = request_id(shop.card)
    tries = [(BOB, text) for text in ("pending", f"show {waiting}", f"approve {waiting}", f"reject {waiting} no")]
    tries += [(MAY, LINK_EVE), (MAY, f"unlink <@{EVE}>")]
    for user, text in tries:
        assert "` is for " in await shop.command(user, text)
    assert "yourself" in await shop.command(ADMIN, f"link <@{ADMIN}> ann@example.com")
    assert "Only an approver" in await shop.command(ADMIN, f"approve {waiting}")
    assert (len(shop.audit("command_refused")), len(shop.open_cards), shop.audit("linked")) == (7, 1, [])


@pytest.mark.parametrize("doubt", [{"team_id": "TTHEIRS"}, {"is_email_confirmed": False}])
async def test_an_email_that_we_cant_vouch_for_owns_nothing(shop, doubt):
    shop.workspace.people[EVE] |= {"profile": {"email": "ann@example.com"}} | doubt
    await shop.ask_refund(5, user=EVE, then=[says("I can't find it.")])
    assert shop.paid() == {}
    assert "ZX-111" not in str(shop.model.requests)


async def test_the_first_refund_after_a_link_needs_someone_other_than_that_admin(shop):
    shop.workspace.people[EVE] |= {"team_id": "TTHEIRS", "profile": {}}
    await shop.start(approvers=[MAY, ADMIN])
    await shop.command(ADMIN, LINK_EVE)
    assert f"<@{ADMIN}> linked <@{EVE}> to the orders of ann@example.com" in shown(shop.posts(APPROVALS)[0])

    await shop.ask_refund(5, user=EVE)
    await shop.reject(MAY)
    await shop.ask_refund(6, "A-2", EVE)
    await shop.approve(ADMIN)
    assert "You linked this customer" in shop.whispers(ADMIN)[0]
    await shop.approve(MAY)
    await shop.ask_refund(7, "A-2", EVE)
    assert (shop.paid(), shop.open_cards) == ({"A-2": 13}, [])


async def test_unlinking_takes_the_orders_away_even_from_a_waiting_request(shop):
    await shop.command(ADMIN, LINK_EVE)
    thread = await shop.ask_refund(5, user=EVE)
    await shop.command(ADMIN, f"unlink <@{EVE}|eve>")
    assert "unlinked" in shown(shop.posts(APPROVALS)[-1])
    await shop.approve(MAY)
    assert shop.paid() == {}

    shop.model.will(says("I can't see it."))
    await shop.write(EVE, "Where is A-1?", thread)
    assert "ZX-111" not in shop.model.system_prompt
