from tests.support.model import says
from tests.support.shop import ADMIN, ANN, BOB, DIRECTOR, MAX, MAY, policy
from tests.support.slack import blocks, button, buttons, shown

MORE = ["Lower amount…", "Ask customer…", "Comment…"]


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
    assert labels(await shop.home(MAY)) == ["Refresh", "Approve $800.00", "Reject…", *MORE]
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
    assert "22 waiting" in text
    assert f"These {text.count('Approve $')} have the nearest deadlines" in text
    assert ("order C-0" in text, "order C-21" in text) == (True, False)


async def test_ones_own_queue_comes_first_however_much_waits_for_others(shop):
    await shop.start(tables=policy([DIRECTOR], when='order_id == "A-1"'))
    shop.import_orders(*(f"C-{n},ann@example.com,900.00,USD,shipped" for n in range(30)))
    for n in range(30):
        await shop.ask_refund(600, f"C-{n}")
    await shop.ask_refund(800)
    view = await shop.home(DIRECTOR)
    assert labels(view) == ["Refresh", "Approve $800.00", "Reject…", *MORE]
    assert ("1 waiting for you" in shown(view), "30 waiting for others" in shown(view)) == (True, True)


async def test_the_queue_is_by_deadline_and_leaves_out_what_one_cant_decide(shop):
    shop.workspace.add_group("SLEADS", "leads", MAY, MAX)
    urgent = policy(["SLEADS"], when='order_id == "B-7"', more='expire_after = "1h"')
    await shop.start(tables=urgent + policy((["SLEADS"], 2), when='order_id == "A-2"'))
    await shop.ask_refund(800)
    await shop.ask_refund(700, "B-7", BOB)
    await shop.ask_refund(900, "M-9", MAY)
    await shop.ask_refund(600, "A-2")
    await shop.approve(MAY, shop.open_cards[-1])
    approvals = [label for label in labels(await shop.home(MAY)) if label.startswith("Approve")]
    assert approvals == ["Approve $700.00", "Approve $800.00"]


async def test_admins_alone_get_the_weeks_figures(shop):
    await shop.ask_refund(40)
    await shop.wait(days=8)
    await shop.ask_refund(25, "B-7", BOB)
    assert "Money out: $25.00" in shown(await shop.home(ADMIN))
    assert "Money out" not in shown(await shop.home(MAY))


async def press_first_approve(shop, user):
    first = next(one for one in buttons(shop.workspace.homes[user].view) if one["text"]["text"].startswith("Approve"))
    await shop.slack.press(user, first, None)
    await shop.settle()


async def test_a_double_click_approves_one_refund_and_home_says_which(shop):
    await shop.ask_refund(800)
    await shop.ask_refund(700, "B-7", BOB)
    await shop.home(MAY)
    for _ in range(2):
        await press_first_approve(shop, MAY)
    assert shop.paid() == {"A-1": 800}
    notice = blocks(shop.workspace.homes[MAY].view)[2]["text"]["text"]
    assert "$800.00 on order A-1" in notice
    assert "It is recorded for finance" in notice

    await shop.wait(seconds=3)
    await press_first_approve(shop, MAY)
    assert shop.paid() == {"A-1": 800, "B-7": 700}


async def test_home_and_a_form_that_approves_show_all_that_the_card_does(shop):
    thread = await shop.ask_refund(800)
    await shop.fill_in(MAX, "Comment", comment="Don't approve")
    await shop.fill_in(MAX, "Ask", question="Which part?")
    shop.model.will(says("Thank you."))
    await shop.write(ANN, "The lid", thread)
    card, view = shop.card, await shop.home(MAY)
    facts = blocks(card)[: blocks(card).index({"type": "divider"})]
    assert "Don't approve" in str(facts)
    assert "The lid" in str(facts)
    for place in (view, await shop.press(MAY, card, "Lower")):
        assert [block for block in facts if block not in blocks(place)] == []
    assert f"p{card.ts.replace('.', '')}|Open its card" in shown(view)
    assert "Read its 3 comments" in await shop.command(MAY, "pending")


async def test_home_shows_the_figures_and_settings_that_follow_from_a_decision_there(shop):
    await shop.start(admins=[ADMIN, MAY])
    await shop.ask_refund(800)
    await shop.command(ADMIN, "pause")
    await press(shop, MAY, await shop.home(MAY), "Approve")
    assert "Money out: $800.00" in shown(shop.workspace.homes[MAY].view)

    await shop.command(ADMIN, "resume")
    await shop.wait(seconds=3)
    await press(shop, MAY, await shop.home(MAY), "Approve")
    assert "are paused" not in shown(shop.workspace.homes[MAY].view)
