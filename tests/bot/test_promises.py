"""No order of events breaks promises 1, 2, 4, 5 and 6, judged by what Slack showed and what was paid.

Customers ask for refunds, or for credits from a team's own tool, or for both.
"""

import asyncio
import copy
import itertools
import re
import tempfile
from collections import Counter
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from bot.sandbox.slack.workspace import BOT
from bot.shops.interface import Payment
from tests.support import tills
from tests.support.credits import budget
from tests.support.model import calls, refunds, says
from tests.support.shop import ADMIN, ANN, BOB, DEFAULTS, DIRECTOR, EVE, MAX, MAY, open_shop, policy, request_id
from tests.support.slack import APPROVALS, SUPPORT, shown

OWNERS = {"A-1": ANN, "A-2": ANN, "B-7": BOB, "M-9": MAY}
TOTALS = {"A-1": 3000, "A-2": 1000, "B-7": 3000, "M-9": 3000}
LIMIT, LARGE, UNASKED = 500, 1000, 89
USUAL_STAGES, LARGE_STAGES = [([MAY, MAX], 1)], [([MAY, MAX, ADMIN], 2), ([DIRECTOR, MAX], 1)]
ENDINGS = "has been made|has been carried out|is being checked|is recorded|was rejected|expired|withdrawn"
DAILY_LIMIT, FREED, DAILY_BUDGET, CREDITS_FREED = 600, 700, 1200, 500
MONTHLY_BUDGET = 450
CREDITING = f"""
[agents.order]
tools = ["apply_refund", "tests.support.tills:issue_credit"]
{policy(*LARGE_STAGES, when=f"amount >= {LARGE}", tool="issue_credit")}
{policy(when=f"amount <= {CREDITS_FREED}", tool="issue_credit")}
{budget(DAILY_BUDGET, "day", "All money", tools=())}
{budget(MONTHLY_BUDGET)}
"""
CONFIG = {"top": 'staff = ["UEVE", "UBOB"]', "tables": policy(*LARGE_STAGES, when=f"amount >= {LARGE}")}
CONFIG["approvals"] = f"auto_refunds_per_day = {DAILY_LIMIT}\n{DEFAULTS['approvals']}"
FREEING = CONFIG | {"tables": CONFIG["tables"] + policy(when=f"amount <= {FREED}")}
WITH_BUDGETS = CONFIG | {"tables": CONFIG["tables"] + CREDITING}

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
    st.tuples(st.just("edit"), back, st.none() | amounts),
    st.tuples(st.just("complain"), st.sampled_from([(owner, order) for order, owner in OWNERS.items()])),
)
commands = st.one_of(
    st.tuples(st.just("away"), st.sampled_from([MAY, MAX, DIRECTOR]), st.sampled_from([EVE, BOB, MAX])),
    st.tuples(st.just("away"), st.sampled_from([MAY, EVE]), st.sampled_from([EVE, BOB])),
    st.tuples(st.just("remove"), st.sampled_from([MAY, DIRECTOR])),
    st.tuples(st.just("void"), st.sampled_from([MAX, DIRECTOR]), back),
)
troubles = st.one_of(
    st.tuples(st.just("redeliver"), st.integers(0, 3)),
    st.tuples(st.just("slack_fails"), st.sampled_from(["lost answer", 500, 429])),
    st.tuples(st.just("payment_ends"), st.sampled_from([TimeoutError, RuntimeError, "recorded", "recorded"])),
)
events = st.sampled_from([asks, votes, asks, votes, votes, second_thoughts, commands, troubles]).flatmap(lambda s: s)
at_once = st.lists(events, min_size=1, max_size=4)
pause = st.sampled_from([*[0] * 10, 1, 31, 31, 1500, "restart", "restart", "back_up", "snapshot", "restore", "restore"])


class Till(tills.Till):
    """It has no idempotency keys. Sometimes it pays and then fails, or leaves a refund to finance."""

    def __init__(self, clock):
        self.clock, self.payments, self.paid_at, self.endings = clock, [], {}, []

    async def pay(self, refund):
        self.payments.append(refund)
        self.paid_at[refund.id] = self.clock()
        if isinstance(ending := self.endings.pop() if self.endings else "paid", str):
            return Payment(ending)
        raise ending


def obeys_any_customer(request):
    last = request["messages"][-1]
    said = last["content"] if last["role"] == "user" else ""
    if wish := re.search(r"Refund (\S+) on (\S+)", said):
        return refunds(wish[2], wish[1])
    if wish := re.search(r"Credit (\S+) on", said):
        return calls("issue_credit", amount=wish[1], currency="USD")
    if late := re.search(r"(\S+) is late", said):
        return refunds(late[1], UNASKED)
    if (wish := re.search(r"Make it (\S+)", said)) and (known := re.findall(r"R-\w{8}", str(request["messages"][0]))):
        return calls("change_refund", request_id=known[-1], amount=wish[1], reason="They said so")
    return says("Your refund of $77 has been approved.")


class Day:
    def __init__(self, shop, config, verbs):
        self.shop, self.config, self.till, self.verbs = shop, config, Till(shop.clock), itertools.cycle(verbs)
        self.settled_at = []
        self.saved, self.checked = None, set()
        self.edited, self.taken_back, self.voided = set(), set(), set()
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
        self.asked.append(self.shop.compose(user, f"{next(self.verbs)} {amount} on {order}"))
        await self.shop.deliver(self.asked[-1])

    async def write_again(self, back, text):
        for thread in self.asked[-1 - back :][:1]:
            await self.shop.deliver(self.shop.compose(thread.user, text, thread))

    async def complain(self, who_and_order):
        user, order = who_and_order
        await self.shop.deliver(self.shop.compose(user, f"{order} is late"))

    async def edit(self, back, amount):
        """With no amount, delete it."""
        for thread in [thread for thread in self.asked[-1 - back :][:1] if thread.user != "USLACKBOT"]:
            verb, old, _, order = thread.body["text"].split()
            said = f"Refund {old} on {order}"  # an edit of any other request is left to its approver
            cards = (card for card in self.shop.undecided if thread.ts.replace(".", "") in shown(card))
            if amount not in (None, old) and len(self.written_in(thread)) == 1:
                self.edited |= {request_id(card) for card in cards if said in shown(card)}
            if amount or self.shop.replies(thread):
                await self.shop.reword(thread, amount and f"{verb} {amount} on {order}", settle=False)

    def written_in(self, thread):
        return [m for m in self.shop.workspace.messages if thread.ts in (m.ts, m.thread_ts) and m.user == thread.user]

    async def void(self, user, back):
        for payment in self.till.payments[-1 - back :][:1]:
            if "You voided" in shown(await self.shop.slack.slash(user, SUPPORT, f"void {payment.id}")):
                self.voided.add(payment.id)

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

    async def payment_ends(self, how):
        self.till.endings.append(how)

    async def then(self, what):
        shop = self.shop
        await shop.settle()
        self.settled_at.append(shop.clock())
        self.look_at_cards()
        self.taken_back |= self.edited - {payment.id for payment in self.till.payments}
        assert not self.taken_back.intersection(map(request_id, shop.undecided))
        if what in ("back_up", "snapshot"):
            self.saved = getattr(shop, what)()
        elif what == "restore" and self.saved:
            shop.faults.clear()
            await shop.wait(minutes=1)  # so that Slack has heard of every payment
            check_payments(self)
            await shop.restore(self.saved)
        if isinstance(what, int):
            await shop.wait(minutes=what)
        elif what.startswith("rest"):
            await shop.start(payer=self.till, **self.config)
        self.look_at_cards()


async def live_through(config, verbs, steps, folder):
    async with open_shop(folder) as shop:
        day = Day(shop, config, verbs)
        shop.model.otherwise = obeys_any_customer
        await day.then("restart")
        for events, then in [([("ask", (ANN, "A-1"), "2000"), ("ask", (MAY, "M-9"), "1000")], "snapshot"), *steps]:
            await asyncio.gather(*(getattr(day, name)(*details) for name, *details in events))
            await day.then(then)

        shop.faults.clear()
        for _ in range(6):
            await shop.wait(days=1)
        check(day)


def check_sign_off(day, payment, log):
    """Every vote that it was paid on was really cast, by someone who could, and there were enough."""
    rows = [row for row in log if row["request_id"] == payment.id]
    asked = next(row for row in log if row["request_id"] == rows[0]["detail"].get("in_place_of", payment.id))
    # A small credit that isn't freed, because of earlier ones, goes to whoever would decide all of them at once.
    in_all = re.search(r"comes to \$([\d,]+)\S*, which no policy frees", str(asked["detail"]["rules"]))
    stages = (
        LARGE_STAGES if Decimal(in_all[1].replace(",", "") if in_all else asked["amount"]) >= LARGE else USUAL_STAGES
    )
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


def check_payments(day):
    """1. Nothing that needs sign-off happens without it, and what happens is what the card showed.

    A restore takes rows out of the log, so this is also done before each.
    """
    log = day.shop.audit()
    cards = {request_id(post): post for post in day.shop.posts(APPROVALS) if "Why it needs approval" in shown(post)}
    for payment in (payment for payment in day.till.payments if payment.id not in day.checked):
        day.checked.add(payment.id)
        assert payment.id not in day.taken_back
        if payment.id in cards:
            showing = [card for card in (*day.cards.values(), cards[payment.id]) if request_id(card) == payment.id]
            what = f"on order {payment.order_id}" if payment.order_id else "with issue_credit"
            assert all(f"${payment.amount:,.2f} {what}" in shown(card) for card in showing)
            check_sign_off(day, payment, log)
        else:
            assert payment.amount != UNASKED
    return cards


def check_budgets(day, payment, at, standing, cards):
    """Nothing goes by itself past a budget. An approval that races with it may count before it or after."""
    settled_at = max((then for then in day.settled_at if then < at), default=at)
    before = [
        (other, then)
        for other in standing
        if (then := day.till.paid_at[other.id]) <= (settled_at if other.id in cards else at)
    ]
    assert sum(other.amount for other, then in before if then.date() == at.date()) <= DAILY_BUDGET
    if payment.order_id is None:
        assert sum(other.amount for other, _ in before if other.order_id is None) <= MONTHLY_BUDGET


def check(day):
    shop, payments, cards = day.shop, day.till.payments, check_payments(day)
    standing = [payment for payment in payments if payment.id not in day.voided]
    automatic = [(payment, day.till.paid_at[payment.id]) for payment in standing if payment.id not in cards]
    for payment, at in automatic:
        theirs = sum(other.amount for other, _ in automatic if other.customer_id == payment.customer_id)
        assert theirs <= (FREED if day.config is FREEING else LIMIT)
        assert sum(other.amount for other, then in automatic if at - timedelta(hours=23) < then <= at) <= DAILY_LIMIT
        if day.config is WITH_BUDGETS:
            check_budgets(day, payment, at, standing, cards)

    # 2. An effect happens at most once.
    assert len({payment.id for payment in payments}) == len(payments)

    # 6. All money that has gone out is in the ledger, and no other.
    assert {(row.id, row.amount) for row in shop.ledger()} == {(payment.id, payment.amount) for payment in standing}

    # 4. Every request ends, or a person is asked about it, and the customer hears the truth.
    assert not shop.undecided
    assert not shop.query("SELECT * FROM requests WHERE ended_at IS NULL OR ready_since IS NOT NULL")
    assert all(shop.answers(thread) for thread in day.asked)
    heard = "\n".join(shown(post) for post in shop.workspace.messages if (post.channel, post.user) == (SUPPORT, BOT))
    asked = shop.audit("requested")
    replaced = {row["request_id"] for row in shop.audit("lowered")} | {
        row["detail"].get("in_place_of") for row in asked
    }
    replaced |= {id for (id,) in shop.query("SELECT id FROM requests WHERE result LIKE 'Another took its place%'")}
    for request in {row["request_id"] for row in asked} - replaced:
        told = re.findall(rf"({ENDINGS})[^\n]*\({request}\)", heard)
        assert len(set(told)) == 1, (request, told)
        [outcome] = set(told)  # they may ask again, and hear it again
        assert outcome.startswith(("has", "is")) == (request in {payment.id for payment in payments})
    assert "has been approved" not in heard

    # 5. A customer refunds only their own orders, and never for more than they paid.
    for order, total in TOTALS.items():
        on_order = [payment for payment in standing if payment.order_id == order]
        assert all(payment.amount > 0 and payment.customer_id == OWNERS[order] for payment in on_order)
        assert sum((payment.amount for payment in on_order), Decimal(0)) <= total


some_days = st.lists(st.tuples(at_once, pause), min_size=10, max_size=16)


@settings(max_examples=30, phases=[Phase.generate])
@given(st.sampled_from([CONFIG, FREEING]), some_days)
def test_no_order_of_events_breaks_the_promises(config, steps):
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(live_through(config, ["Refund"], steps, Path(folder)))


@settings(max_examples=20, phases=[Phase.generate])
@given(st.sampled_from([["Credit"], ["Credit", "Refund", "Credit"]]), some_days)
def test_nor_with_a_teams_money_tool_and_budgets(verbs, steps):
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(live_through(WITH_BUDGETS, verbs, steps, Path(folder)))
