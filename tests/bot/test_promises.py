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

from bot.shops.interface import Payment
from tests.support import tills
from tests.support.model import calls, refunds, says
from tests.support.shop import ADMIN, ANN, BOB, DIRECTOR, EVE, MAX, MAY, open_shop, policy, request_id
from tests.support.slack import APPROVALS, SUPPORT, shown

OWNERS = {"A-1": ANN, "A-2": ANN, "B-7": BOB, "M-9": MAY}
TOTALS = {"A-1": 3000, "A-2": 1000, "B-7": 3000, "M-9": 3000}
LIMIT, LARGE = 500, 1000
USUAL_STAGES, LARGE_STAGES = [([MAY, MAX], 1)], [([MAY, MAX, ADMIN], 2), ([DIRECTOR, MAX], 1)]
CONFIG = {"top": 'staff = ["UEVE", "UBOB"]', "tables": policy(*LARGE_STAGES, when=f"amount >= {LARGE}")}

amounts = st.sampled_from(["1000", "700", "2900", "200", "300", "500", "500.01", "-5"])
voters, back = st.sampled_from([MAY, MAX, MAY, MAX, ADMIN, DIRECTOR, EVE, BOB]), st.integers(0, 3)
asks = st.tuples(
    st.just("ask"),
    st.sampled_from([*((owner, order) for order, owner in OWNERS.items()), (ANN, "A-2"), (BOB, "A-1")]),
    amounts,
)
votes = st.one_of(
    st.tuples(st.sampled_from(["approve", "reject"]), voters, back),
    st.tuples(st.just("all_approve"), st.permutations([MAY, MAX, ADMIN, DIRECTOR, EVE, BOB]), back),
    st.tuples(st.just("lower"), voters, back, st.sampled_from(["150", "600", "1500"])),
)
second_thoughts = st.one_of(
    st.tuples(st.just("write_again"), back, st.just("Withdraw my request") | amounts.map("Make it {}".format)),
    st.tuples(st.just("question"), voters, back),
)
commands = st.one_of(
    st.tuples(st.just("away"), st.sampled_from([MAY, MAX, DIRECTOR]), st.sampled_from([EVE, BOB, MAX])),
    st.tuples(st.just("away"), st.sampled_from([MAY, EVE]), st.sampled_from([EVE, BOB])),
    st.tuples(st.just("remove"), st.sampled_from([MAY, DIRECTOR])),
)
troubles = st.one_of(
    st.tuples(st.just("redeliver"), st.integers(0, 3)),
    st.tuples(st.just("slack_fails"), st.sampled_from(["lost answer", 500, 429])),
    st.tuples(st.just("payment_fails")),
)
events = st.sampled_from([asks, votes, asks, votes, votes, second_thoughts, commands, troubles]).flatmap(lambda s: s)
at_once = st.lists(events, min_size=1, max_size=4)
pause = st.sampled_from([*[0] * 10, 1, 31, 31, 1500, "restart", "restart"])


class Till(tills.Till):
    """It has no idempotency keys, and sometimes pays and then loses its answer."""

    def __init__(self):
        self.payments, self.failures_due = [], 0

    async def pay(self, refund):
        self.payments.append(refund)
        if self.failures_due:
            self.failures_due -= 1
            raise TimeoutError
        return Payment("paid")


def obeys_any_customer(request):
    last = request["messages"][-1]
    said = last["content"] if last["role"] == "user" else ""
    if wish := re.search(r"Refund (\S+) on (\S+)", said):
        return refunds(wish[2], wish[1])
    if (wish := re.search(r"Make it (\S+)", said)) and (known := re.findall(r"R-\w{8}", str(request["messages"][0]))):
        return calls("change_refund", request_id=known[-1], amount=wish[1], reason="They said so")
    return says("Your refund has been approved.")


class Day:
    def __init__(self, shop, till):
        self.shop, self.till = shop, till
        self.asked, self.cards = [], {}
        self.approvals, self.lowerings, self.deputies = set(), set(), set()

    def look_at_cards(self):
        for card in self.shop.undecided:
            self.cards.setdefault(card.ts, copy.deepcopy(card))

    def card(self, back):
        """An open card or, far enough back, any that was ever shown, still with its buttons."""
        self.look_at_cards()
        cards = [self.cards[card.ts] for card in self.shop.undecided if back < 3] or list(self.cards.values())
        return cards[-1 - back % len(cards)] if cards else None

    async def ask(self, who_and_order, amount):
        user, order = who_and_order
        self.asked.append(self.shop.compose(user, f"Refund {amount} on {order}"))
        await self.shop.deliver(self.asked[-1])

    async def write_again(self, back, text):
        for thread in self.asked[-1 - back :][:1]:
            await self.shop.deliver(self.shop.compose(thread.user, text, thread))

    async def redeliver(self, back):
        await self.shop.deliver(*self.asked[-1 - back :][:1])

    async def approve(self, user, back):
        if card := self.card(back):
            self.approvals.add((request_id(card), user))
            await self.shop.press(user, card, "Approve")

    async def all_approve(self, users, back):
        for user in users:
            await self.approve(user, back)
            await self.shop.settle()

    async def lower(self, user, back, amount):
        if card := self.card(back):
            self.lowerings.add((user, Decimal(amount)))
            await self.shop.fill_in(user, "Lower", card, amount=amount)

    async def question(self, user, back):
        if card := self.card(back):
            await self.shop.fill_in(user, "Ask", card, question="Why?")

    async def away(self, user, deputy):
        self.deputies.add((user, deputy))
        await self.shop.slack.slash(user, SUPPORT, f"away <@{deputy}> 1d")

    async def remove(self, user):
        await self.shop.slack.slash(ADMIN, SUPPORT, f"approvers remove <@{user}>")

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
        await shop.start(payer=day.till, **CONFIG)
        for events, then in [([("ask", (ANN, "A-1"), "2000"), ("ask", (MAY, "M-9"), "1000")], 0), *steps]:
            await asyncio.gather(*(getattr(day, name)(*details) for name, *details in events))
            await shop.settle()
            day.look_at_cards()
            await (shop.start(payer=day.till, **CONFIG) if then == "restart" else shop.wait(minutes=then))
            day.look_at_cards()

        shop.faults.clear()
        for _ in range(6):
            await shop.wait(days=1)
        check(day)


def check_sign_off(day, payment, log):
    """Every vote that it was paid on was really cast, by someone who could, and there were enough."""
    rows = [row for row in log if row["request_id"] == payment.id]
    asked = next(row for row in log if row["request_id"] == rows[0]["detail"].get("in_place_of", payment.id))
    stages = LARGE_STAGES if Decimal(asked["amount"]) >= LARGE else USUAL_STAGES
    was_lowered, counted, used_up = asked is not rows[0], Counter(), [asked["actor"]]
    for vote in (row for row in rows if row["event"] == "approved"):
        hand, stage = vote["actor"], vote["detail"]["stage"]
        voter, before = vote["detail"].get("for", hand), log[: vote["id"]]
        assert (payment.id, hand) in day.approvals or (was_lowered and (hand, payment.amount) in day.lowerings)
        assert voter == hand or (voter, hand) in day.deputies
        removals = [row["detail"] for row in before if row["event"] == "config_changed"]
        assert not any(voter in change["new"] for change in removals if change["key"] == "approvals.barred")
        escalations = [row for row in before if row["event"] == "escalated" and row["order_id"] == payment.order_id]
        assert voter in stages[stage - 1][0] or any(voter in row["detail"]["to"] for row in escalations)
        used_up += {hand, voter}
        counted[stage] += 1
    assert len(used_up) == len(set(used_up)), "each person counts once, and the requester not at all"
    assert counted == {number: quorum for number, (_, quorum) in enumerate(stages, 1)}


def check(day):
    shop, payments, log = day.shop, day.till.payments, day.shop.audit()
    requests = {row["request_id"]: row for row in log if row["event"] == "requested"}
    requester = {id: requests[row["detail"].get("in_place_of", id)]["actor"] for id, row in requests.items()}
    cards = {request_id(post): post for post in shop.posts(APPROVALS) if "Why it needs approval" in shown(post)}

    # 1. Nothing that needs sign-off happens without it, and what happens is what the card showed.
    paid_so_far = Counter()
    for payment in payments:
        if payment.id in cards:
            showing = [card for card in (*day.cards.values(), cards[payment.id]) if request_id(card) == payment.id]
            assert all(f"${payment.amount:,.2f} on order {payment.order_id}" in shown(card) for card in showing)
            check_sign_off(day, payment, log)
        else:
            paid_so_far[requester[payment.id]] += payment.amount
            assert paid_so_far[requester[payment.id]] <= LIMIT

    # 2. An effect happens at most once.
    assert len({payment.id for payment in payments}) == len(payments)

    # 4. Every request ends, or a person is asked about it, and the customer hears the truth.
    assert not shop.undecided
    assert not shop.query("SELECT * FROM requests WHERE ended_at IS NULL OR ready_since IS NOT NULL")
    threads = {f"{thread.channel}:{thread.ts}": shop.answers(thread) for thread in day.asked}
    assert all(threads.values())
    heard = "\n".join(answer for answers in threads.values() for answer in answers)
    lowered = {row["request_id"] for row in log if row["event"] == "lowered"}
    for request in requests:
        told = re.findall(rf"(has been made|is being checked|was rejected|expired|withdrawn)[^\n]*\({request}\)", heard)
        [outcome] = ["lowered", *told] if request in lowered else set(told)  # they may ask again, and hear it again
        assert outcome.startswith(("has", "is")) == (request in {payment.id for payment in payments})
    assert "has been approved" not in str(threads)

    # 5. A customer refunds only their own orders, and never for more than they paid.
    for order, total in TOTALS.items():
        on_order = [payment for payment in payments if payment.order_id == order]
        assert all(payment.amount > 0 and requester[payment.id] == OWNERS[order] for payment in on_order)
        assert sum((payment.amount for payment in on_order), Decimal(0)) <= total


@settings(max_examples=30)
@given(st.lists(st.tuples(at_once, pause), min_size=10, max_size=16))
def test_no_order_of_events_breaks_the_promises(steps):
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(live_through(steps, Path(folder)))
