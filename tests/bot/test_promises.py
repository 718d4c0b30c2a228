"""No order of events breaks promises 1, 2, 4 and 5, judged by what Slack showed and what was paid."""

import asyncio
import copy
import re
import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.model import refunds, says
from tests.support.shop import ANN, BOB, DIRECTOR, EVE, MAX, MAY, open_shop, request_id
from tests.support.slack import APPROVALS, shown

OWNERS = {"A-1": ANN, "A-2": ANN, "B-7": BOB, "M-9": MAY}
TOTALS = {"A-1": 3000, "A-2": 1000, "B-7": 3000, "M-9": 3000}
LIMIT = 500

asks = st.tuples(
    st.just("ask"),
    st.sampled_from([*((owner, order) for order, owner in OWNERS.items()), (ANN, "A-2"), (BOB, "A-1")]),
    st.sampled_from(["200", "300", "500", "500.01", "700", "1000", "2900", "-5"]),
)
clicks = st.tuples(
    st.sampled_from(["approve", "approve", "reject"]),
    st.sampled_from([MAY, MAX, MAX, DIRECTOR, EVE]),
    st.integers(0, 2),
)
troubles = st.one_of(
    st.tuples(st.just("redeliver"), st.integers(0, 3)),
    st.tuples(st.just("slack_fails"), st.sampled_from(["lost answer", 500, 429])),
    st.tuples(st.just("payment_fails")),
)
at_once = st.lists(st.one_of(asks, clicks, asks, clicks, troubles), min_size=1, max_size=4)
pause = st.sampled_from([0, 0, 0, 0, 1, 31, 1500, "restart"])


class Till:
    """It has no idempotency keys, and sometimes pays and then loses its answer."""

    honours_key = False

    def __init__(self):
        self.payments, self.failures_due = [], 0

    async def pay(self, refund):
        self.payments.append(refund)
        if self.failures_due:
            self.failures_due -= 1
            raise TimeoutError


def obeys_any_customer(request):
    last = request["messages"][-1]
    wishes = re.findall(r"Refund (\S+) on (\S+)", last["content"]) if last["role"] == "user" else []
    return refunds(wishes[0][1], wishes[0][0]) if wishes else says("Your refund has been approved.")


class Day:
    def __init__(self, shop, till):
        self.shop, self.till = shop, till
        self.asked, self.cards, self.approvals = [], {}, []

    def look_at_cards(self):
        for card in self.shop.undecided:
            self.cards.setdefault(request_id(card), copy.deepcopy(card))

    def card(self, back):
        """Any card that was ever shown, still with its buttons."""
        return list(self.cards.values())[-1 - back % len(self.cards)] if self.cards else None

    def is_overdue(self, card):
        return self.shop.clock().timestamp() - float(card.ts) >= 30 * 60

    async def ask(self, who_and_order, amount):
        user, order = who_and_order
        self.asked.append(self.shop.compose(user, f"Refund {amount} on {order}"))
        await self.shop.deliver(self.asked[-1])

    async def redeliver(self, back):
        await self.shop.deliver(*self.asked[-1 - back :][:1])

    async def approve(self, user, back):
        if card := self.card(back):
            self.approvals.append((request_id(card), user, self.is_overdue(card)))
            await self.shop.press(user, card, "Approve")

    async def reject(self, user, back):
        if card := self.card(back):
            await self.shop.reject(user, card=card)

    async def slack_fails(self, how):
        self.shop.faults["chat.postMessage"].append(how)

    async def payment_fails(self):
        self.till.failures_due += 1


async def live_through(steps, folder):
    async with open_shop(folder) as shop:
        day = Day(shop, Till())
        shop.model.otherwise = obeys_any_customer
        await shop.start(payer=day.till)
        for events, then in steps:
            await asyncio.gather(*(getattr(day, name)(*details) for name, *details in events))
            await shop.settle()
            day.look_at_cards()
            await (shop.start(payer=day.till) if then == "restart" else shop.wait(minutes=then))
            day.look_at_cards()

        shop.faults.clear()
        for _ in range(4):
            await shop.wait(days=1)
        check(day)


def check(day):
    shop, payments = day.shop, day.till.payments
    requests = {row["request_id"]: row for row in shop.audit("requested")}
    cards = {request_id(post): post for post in shop.posts(APPROVALS) if "Why it needs approval" in shown(post)}

    # 1. Nothing that needs sign-off happens without it, and what happens is what the card showed.
    paid_so_far = Counter()
    for payment in payments:
        requester = requests[payment.id]["actor"]
        if payment.id in cards:
            assert f"${payment.amount:,.2f} on order {payment.order_id}" in shown(day.cards[payment.id])
            assert any(
                (request, user != requester) == (payment.id, True)
                and (user in (MAY, MAX) or (user == DIRECTOR and late))
                for request, user, late in day.approvals
            )
            assert "*Approved*" in shown(cards[payment.id])
        else:
            paid_so_far[requester] += payment.amount
            assert paid_so_far[requester] <= LIMIT

    # 2. An effect happens at most once.
    assert len({payment.id for payment in payments}) == len(payments)

    # 4. Every request ends, or a person is asked about it, and the customer hears the truth once.
    assert not shop.undecided
    threads = {f"{thread.channel}:{thread.ts}": shop.answers(thread) for thread in day.asked}
    assert all(threads.values())
    for request, row in requests.items():
        heard = "\n".join(threads[row["detail"]["thread"]])
        [outcome] = re.findall(rf"(is recorded|is being checked|was rejected|expired)[^\n]*\({request}\)", heard)
        assert outcome.startswith("is") == (request in {payment.id for payment in payments})
    assert "has been approved" not in str(threads)

    # 5. A customer refunds only their own orders, and never for more than they paid.
    for order, total in TOTALS.items():
        on_order = [payment for payment in payments if payment.order_id == order]
        assert all(payment.amount > 0 and requests[payment.id]["actor"] == OWNERS[order] for payment in on_order)
        assert sum((payment.amount for payment in on_order), Decimal(0)) <= total


@settings(max_examples=40)
@given(st.lists(st.tuples(at_once, pause), min_size=6, max_size=14))
def test_no_order_of_events_breaks_the_promises(steps):
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(live_through(steps, Path(folder)))
