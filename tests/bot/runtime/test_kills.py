"""kill -9 after each step that leaves a trace: every commit, checkpoint, post and payment, one after another."""

import asyncio
import itertools
import re

import pytest

from tests.support import tills
from tests.support.kills import play_with_each_kill
from tests.support.model import refunds, says
from tests.support.servers import over_http
from tests.support.shop import ANN, DIRECTOR, MAY, until
from tests.support.slack import APPROVALS, buttons, shown


async def ask(shop, first_amount):
    """A small amount is the customer's own. For a large one, the model names more each time that it is asked."""
    is_small = first_amount < 500
    amounts = itertools.count(first_amount, step=0 if is_small else 1)

    def answer(request):
        return refunds("A-1", next(amounts)) if "Refund" in request["messages"][-1]["content"] else says("Bye.")

    shop.model.otherwise = answer
    thread = shop.compose(ANN, f"Refund {first_amount} on A-1" if is_small else "Refund A-1")
    await shop.deliver(thread)
    await until(lambda: shop.answers(thread))
    return thread, int(re.search(r"refund of \$(\d+)", shop.answers(thread)[0])[1])


async def click_until_it_counts(shop, click):
    card = (await until(lambda: shop.undecided))[0]
    while buttons(card) and not (shop.audit("approved") or shop.audit("rejected")):
        await click()
        await asyncio.sleep(0.01)


def is_at_rest(shop):
    return not shop.query("SELECT 1 FROM outbox UNION SELECT 1 FROM requests WHERE ready_since")


async def close(shop, thread, amount, *expected):
    """Once all is done, a last turn shows what the conversation remembers."""
    await until(lambda: len(shop.answers(thread)) >= len(expected) and not shop.undecided)
    await until(lambda: is_at_rest(shop))
    await shop.deliver(shop.compose(ANN, "One more thing", thread))
    await until(lambda: "Bye." in shop.answers(thread) and is_at_rest(shop))

    *answers, _ = shop.answers(thread)
    assert len(answers) == len(expected)
    for answer, words in zip(answers, expected, strict=True):
        assert re.search(rf"\${amount}.00 on order A-1 {words}", answer)
    assert shop.model.heard("user") == [thread.body["text"], "One more thing"]
    assert re.findall(r'"amount": (\d+)', str(shop.model.requests[-1]["messages"])) == [str(amount)]
    assert len(shop.audit("requested")) == 1


async def automatic(shop):
    thread, amount = await ask(shop, 100)
    await close(shop, thread, amount, "is recorded")
    assert (shop.paid(), shop.posts(APPROVALS)) == ({"A-1": amount}, [])


async def approved(shop):
    thread, amount = await ask(shop, 800)
    await click_until_it_counts(shop, lambda: shop.approve(MAY))
    await close(shop, thread, amount, "is waiting", "is recorded")
    [card] = shop.posts(APPROVALS)
    assert f"${amount}.00" in shown(card)
    assert (shop.paid(), len(shop.audit("refund_recorded"))) == ({"A-1": amount}, 1)


async def rejected(shop):
    thread, amount = await ask(shop, 800)
    await click_until_it_counts(shop, lambda: shop.reject(MAY))
    await close(shop, thread, amount, "is waiting", "was rejected")
    assert (shop.paid(), len(shop.posts(APPROVALS))) == ({}, 1)


async def expired(shop):
    thread, amount = await ask(shop, 800)
    card = (await until(lambda: shop.undecided))[0]
    for event in ("escalated", "expired"):
        await until(lambda: clock_is_running(shop))
        shop.clock.seconds.value += 24 * 3600
        await until(lambda event=event: shop.audit(event))
    await close(shop, thread, amount, "is waiting", "expired")
    assert [DIRECTOR in shown(reply) for reply in shop.replies(card)] == [True]
    assert (shop.paid(), len(shop.posts(APPROVALS)), len(shop.tickets())) == ({}, 1, 1)


async def lowered(shop):
    thread, _ = await ask(shop, 800)
    await click_until_it_counts(shop, lambda: shop.fill_in(MAY, "Lower", amount="600"))
    await until(lambda: len(shop.answers(thread)) > 1 and is_at_rest(shop))
    assert ["*Lowered*" in shown(card) for card in shop.posts(APPROVALS)] == [True, False]
    assert (shop.paid(), len(shop.answers(thread)), shop.open_cards) == ({"A-1": 600}, 2, [])


async def withdrawn(shop):
    thread, _ = await ask(shop, 800)
    await shop.deliver(shop.compose(ANN, "Withdraw my request", thread))
    await until(lambda: len(shop.answers(thread)) > 1 and is_at_rest(shop))
    assert ["is withdrawn" in answer for answer in shop.answers(thread)] == [False, True]
    assert (shop.paid(), shop.open_cards) == ({}, [])


async def by_form(shop):
    shop.model.otherwise = 400
    thread = shop.compose(ANN, "Refund A-1")
    await shop.deliver(thread)
    await until(lambda: shop.answers(thread))
    while not (form := await shop.press(ANN, shop.menu(thread), "Request")):
        await asyncio.sleep(0.01)
    # Whoever is shown an error sends the form again.
    while len(shop.answers(thread)) < 2:
        await shop.slack.submit(ANN, form, {"amount": "100", "reason": "It broke"})
        await asyncio.sleep(0.05)
    await until(lambda: is_at_rest(shop))
    assert (shop.paid(), len(shop.audit("requested")), len(shop.answers(thread))) == ({"A-1": 100}, 1, 2)


async def taken_over(shop):
    shop.model.otherwise = says("Bye.")
    thread = shop.compose(ANN, "Can I talk to a real person?")
    await shop.deliver(thread)
    await until(lambda: shop.answers(thread) and shop.open_cards)
    for user, text in [(MAY, "May here"), (ANN, "Good")]:
        await shop.deliver(shop.compose(user, text, thread))
    await until(lambda: len(shop.query("SELECT 1 FROM transcripts")) == 2 and "Hand back" in shown(shop.card))
    card = shop.card
    while not shop.audit("handed_back"):
        await shop.press(MAY, card, "Hand back")
        await asyncio.sleep(0.01)
    await shop.deliver(shop.compose(ANN, "It crashes", thread))
    await until(lambda: "Bye." in shop.answers(thread) and is_at_rest(shop))
    assert (len(shop.answers(thread)), len(shop.posts(APPROVALS)), len(shop.tickets())) == (3, 1, 1)
    assert (str(shop.model.requests[-1]).count("May here"), shop.open_cards) == (1, [])


def clock_is_running(shop):
    return shop.query("SELECT 1 FROM approvals WHERE running_since")


async def paid_outside(shop):
    thread, amount = await ask(shop, 100)
    await close(shop, thread, amount, "(has been made|is being checked)")
    books = shop.folder / "till"
    payments = books.read_text().split() if books.exists() else []
    if shop.audit("refund_unknown"):
        assert len(payments) <= 1
        await until(lambda: ["unknown" in shown(post) for post in shop.posts(APPROVALS)] == [True])
    else:
        assert list(map(float, payments)) == [amount]


@pytest.mark.parametrize(
    ("story", "kind"),
    [
        *itertools.product([automatic, approved, rejected, expired], ["commit", "checkpoint", "post"]),
        (lowered, "commit"),
        (withdrawn, "commit"),
        (taken_over, "commit"),
        (taken_over, "post"),
        (by_form, "commit"),
        (by_form, "checkpoint"),
        (paid_outside, "commit"),
        (paid_outside, "payment"),
    ],
)
async def test_a_kill_at_any_step_loses_and_repeats_nothing(tmp_path, story, kind):
    await play_with_each_kill(tmp_path, story, kind, top=tills.SETTING if story is paid_outside else "")


@pytest.mark.parametrize("kind", ["commit", "tool"])
async def test_a_refund_that_an_mcp_server_pays_is_paid_once_or_else_is_unknown(tmp_path, kind):
    async def story(shop):
        before = len(server.effects)
        thread, amount = await ask(shop, 100)
        await close(shop, thread, amount, "(has been made|is being checked)")
        payments, is_unknown = (
            [effect["amount"] for effect in server.effects[before:]],
            bool(shop.audit("refund_unknown")),
        )
        assert payments == [amount] or (is_unknown and payments == [])
        assert (len(shop.open_cards), shop.paid()) == (is_unknown, {})

    async with over_http(tmp_path) as server:
        await play_with_each_kill(tmp_path, story, kind, files=server.files, tables=server.config)
