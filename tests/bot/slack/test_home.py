from bot.slack.home import REQUESTS_SHOWN
from tests.support.shop import ADMIN, ANN, BOB, DIRECTOR, MAX, MAY
from tests.support.slack import button, buttons, shown


def labels(view):
    return [button["text"]["text"] for button in buttons(view)]


async def press(shop, user, view, label):
    modal = await shop.slack.press(user, button(view, label), None)
    await shop.settle()
    return modal


async def test_a_customer_sees_no_requests(shop):
    await shop.ask_refund(800)
    for customer in (ANN, BOB):
        view = await shop.home(customer)
        assert ("A-1" in str(view), labels(view)) == (False, [])


async def test_only_those_who_may_decide_now_get_the_buttons(shop):
    await shop.ask_refund(800)
    assert labels(await shop.home(MAY)) == ["Refresh", "Approve $800.00", "Reject…"]
    for user in (ADMIN, DIRECTOR):
        view = await shop.home(user)
        assert ("A-1" in shown(view), labels(view)) == (True, ["Refresh"])
    await shop.wait(minutes=30)
    await press(shop, DIRECTOR, view, "Refresh")
    assert "Approve $800.00" in labels(shop.workspace.homes[DIRECTOR].view)


async def test_a_decision_there_counts_and_one_that_comes_too_late_is_explained_there(shop):
    await shop.ask_refund(800)
    mays, maxs = await shop.home(MAY), await shop.home(MAX)
    await press(shop, MAY, mays, "Approve")
    assert (shop.paid(), shop.open_cards) == ({"A-1": 800}, [])
    assert "Nothing is waiting" in shown(shop.workspace.homes[MAY].view)
    assert await press(shop, MAX, maxs, "Reject") is None
    assert "already approved" in shown(shop.workspace.homes[MAX].view)


async def test_a_rejection_there_takes_its_reason_to_the_customer(shop):
    thread = await shop.ask_refund(800)
    await shop.slack.submit(MAY, await press(shop, MAY, await shop.home(MAY), "Reject"), {"reason": "Too late"})
    await shop.settle()
    assert ("Too late" in shop.answers(thread)[-1], labels(shop.workspace.homes[MAY].view)) == (True, ["Refresh"])


async def test_a_long_queue_stays_within_slacks_limits_and_shows_what_falls_due_first(shop):
    shop.import_orders(*(f"C-{n},ann@example.com,900.00,USD,shipped" for n in range(22)))
    for n in range(22):
        await shop.ask_refund(600, f"C-{n}")
    text = shown(await shop.home(MAY))
    assert ("22 waiting" in text, text.count("Approve $")) == (True, REQUESTS_SHOWN)
    assert ("order C-0" in text, "order C-21" in text) == (True, False)
