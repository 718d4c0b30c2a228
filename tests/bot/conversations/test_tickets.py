from datetime import timedelta

import pytest

from tests.support.model import calls, says
from tests.support.shop import ANN, BOB, EVE, MAX, MAY
from tests.support.slack import buttons, shown


async def ticket(shop, priority, user=ANN):
    shop.model.will(calls("create_ticket", summary=f"A {priority} matter", priority=priority))
    return await shop.write(user, "It crashes")


async def test_the_list_has_the_most_pressing_first_with_owners_and_is_for_staff(shop):
    for priority in ("low", "urgent", "normal"):
        await ticket(shop, priority)
    await shop.command(MAY, f"assign t-3 <@{MAX}|max>")
    await shop.command(MAY, "assign 1")
    listed = [line for line in (await shop.command(MAY, "tickets")).splitlines() if line.startswith("`")]
    expected = ["`T-2` urgent, open", f"`T-3` normal, assigned to <@{MAX}>", f"`T-1` low, assigned to <@{MAY}>"]
    assert [line.partition(":")[0] for line in listed] == expected
    assert "T-3" in shown(shop.posts(f"D{MAX}")[0])

    assert "isn't on the staff" in await shop.command(MAY, f"assign T-2 <@{EVE}>")
    assert "No such ticket" in await shop.command(MAY, "resolve T-9")
    for command in ("tickets", "assign 1", "resolve 1", "stats", "gaps"):
        assert "is for staff" in await shop.command(ANN, command)


async def test_resolving_closes_the_call_and_asks_that_customer_for_one_rating(shop):
    thread = await ticket(shop, "high")
    await shop.command(MAY, "resolve T-1")
    assert "already" in await shop.command(MAX, "resolve T-1")
    [question] = [reply for reply in shop.replies(thread) if buttons(reply)]
    stars = buttons(question)
    for user, rating in [(BOB, 1), (ANN, 4), (ANN, 2)]:
        await shop.slack.press(user, stars[rating - 1], question)
    await shop.settle()
    [resolved] = shop.tickets()
    assert (resolved["status"], resolved["owner"], resolved["rating"]) == ("resolved", MAY, 4)
    assert (buttons(question), shop.open_cards, await shop.command(MAY, "tickets")) == (
        [],
        [],
        "No ticket is unresolved.",
    )


async def test_a_second_pressing_ticket_goes_under_the_threads_card(shop):
    thread = await ticket(shop, "high")
    shop.model.will(calls("create_ticket", summary="Now it smokes", priority="urgent"))
    await shop.write(ANN, "Oh no", thread)
    assert "Now it smokes" in shown(shop.replies(shop.card)[0])
    await shop.command(MAY, "resolve T-1")
    assert len(shop.open_cards) == 1


async def test_stats(shop):
    assert "no conversation" in await shop.command(MAY, "stats")
    await ticket(shop, "low")
    await shop.wait(days=31)

    async def slowly(request):
        shop.clock.now += timedelta(seconds=4)
        return says("Done.")

    shop.model.will(slowly)
    await shop.write(ANN, "It crashes")
    assert "First answer, median: 4.00 s" in await shop.command(MAY, "stats")

    shop.model.will(says("Done."), says("Done."))
    await shop.write(MAX, "Mine", await shop.write(ANN, "It crashes"))
    await shop.write(ANN, "It crashes")
    thread = await ticket(shop, "low", BOB)
    await shop.command(MAY, "resolve T-2")
    await shop.click(BOB, shop.menu(thread), "5")
    stats = await shop.command(MAY, "stats")
    assert all(part in stats for part in ("Conversations: 4", "gap): 50%", "5.0 of 5, from 1", "Tokens used: 400"))


async def test_the_calls_card_follows_its_tickets_owner(shop):
    await ticket(shop, "high")
    await shop.command(MAY, f"assign T-1 <@{MAX}>")
    assert f"T-1 · high · assigned to <@{MAX}>" in shown(shop.card)
    await shop.command(MAY, "assign T-1")
    assert f"T-1 · high · assigned to <@{MAY}>" in shown(shop.card)


@pytest.mark.parametrize("button", [None, "Take over", "Let the bot"])
async def test_in_every_state_the_calls_card_shows_its_ticket_resolved_and_rated(shop, button):
    thread = await ticket(shop, "high")
    card = shop.card
    if button:
        await shop.click(MAY, card, button)
    await shop.command(MAY, "resolve T-1")
    assert shown(shop.current(card)).endswith(f"T-1 · high · assigned to <@{MAY}> · resolved")
    await shop.click(ANN, shop.menu(thread), "4")
    assert shown(shop.current(card)).endswith("resolved · rated 4 of 5")


async def test_the_calls_card_shows_the_other_tickets_that_keep_it_open(shop):
    thread = await ticket(shop, "high")
    shop.model.will(calls("create_ticket", summary="And the lid is loose", priority="low"))
    await shop.write(ANN, "One more thing", thread)
    assert "/signoff resolve T-2" in shown(shop.card)
    await shop.command(MAX, "assign T-2")
    assert f"T-2 · low · assigned to <@{MAX}>" in shown(shop.card)
    await shop.command(MAY, "resolve T-1")
    assert "/signoff resolve T-1" not in shown(shop.card)
