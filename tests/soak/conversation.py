"""One customer and the approvers, who know only what Slack and the payment service show them."""

import asyncio
import copy
import re
import time
from collections import Counter, defaultdict
from contextlib import suppress

from bot.sandbox.slack.workspace import BOT, Message
from tests.support.shop import MAX, MAY
from tests.support.slack import APPROVALS, buttons, shown

STORIES = {"question": None, "small refund": 20, "approved refund": 800, "rejected refund": 900}
OUTCOMES = {"paid": "has been made", "rejected": "Too late"}


class Witness:
    """The bot's posts, by the thread or the order that they are about."""

    def __init__(self, shop):
        self.shop, self.in_thread, self.cards = shop, defaultdict(list), defaultdict(list)
        self._seen = set()
        shop.workspace.watchers.append(self._see)

    def _see(self, post):
        if isinstance(post, Message) and post.user == BOT and post.ts not in self._seen:
            self._seen.add(post.ts)
            if post.thread_ts:
                self.in_thread[post.thread_ts].append(post)
            elif post.channel == APPROVALS and (order := re.search(r"\bS-\d+", shown(post))):
                self.cards[order[0]].append(post)

    def payments(self):
        """By order, the amount and time of each."""
        payments = defaultdict(list)
        for order, amount, at in map(str.split, (self.shop.folder / "books").read_text().splitlines()):
            payments[order].append((float(amount), float(at)))
        return payments

    def posted_twice(self):
        posts = (post for post in self.shop.workspace.messages if post.user == BOT)
        tags = Counter(post.body["metadata"]["event_payload"]["id"] for post in posts)
        return [tag for tag, count in tags.items() if count > 1]


class Conversation:
    def __init__(self, witness, number, chance):
        self.witness, self.shop, self.chance = witness, witness.shop, chance
        self.customer, self.order = f"UC{number}", f"S-{number}"
        self.story = chance.choice(list(STORIES))
        self.amount, self.thread, self.written = STORIES[self.story], None, 0
        self.approved_at, self.has_ended, self.was_unknown = None, False, False

    @property
    def replies(self):
        return self.witness.in_thread[self.thread.ts] if self.thread else []

    async def play(self, may_lose_events):
        asking = f"Please refund {self.amount} on {self.order}" if self.amount else f"Where is {self.order}?"
        for _ in range(1 if self.amount else 2):
            await self._write(asking, may_lose_events)
            while self._got_guided_mode():
                await self._write(asking, may_lose_events)
        while self.amount and not self._told():
            await self._decide()
            await asyncio.sleep(0.1)
        self.has_ended = True

    def _got_guided_mode(self):
        """The model failed, so the reply has buttons, and they aren't those of a waiting request."""
        labels = [button["text"]["text"] for button in buttons(self.replies[-1])]
        return bool(labels) and not any(label.startswith("Withdraw") for label in labels)

    async def _write(self, text, may_lose_events):
        before, message = len(self.replies), self.shop.compose(self.customer, text, self.thread)
        self.thread, self.written = self.thread or message, self.written + 1
        # Slack sends some events twice, and some never.
        copies = self.chance.choices([0, 1, 2], [2 * may_lose_events(), 88, 10])[0]
        with suppress(TimeoutError):
            await self.shop.deliver(*[message] * copies)
        while len(self.replies) == before:
            await asyncio.sleep(0.05)

    async def _decide(self):
        for card in map(copy.deepcopy, list(self.witness.cards[self.order])):
            labels = str(buttons(card))
            if "It happened" in labels:
                self.was_unknown = True
                await self._press([MAY], card, "It happened" if self.witness.payments()[self.order] else "Try again")
            elif "Approve" in labels and self.story == "rejected refund":
                await self._press([MAY], card, "Reject")
            elif "Approve" in labels:
                self.approved_at = self.approved_at or time.time()
                await self._press([MAY, MAX, MAY], card, "Approve")

    async def _press(self, people, card, label):
        with suppress(TimeoutError):
            await asyncio.gather(
                *(self.shop.fill_in(user, label, card, reason=OUTCOMES["rejected"]) for user in people)
            )
        await asyncio.sleep(0.5)

    def _told(self):
        return [outcome for reply in self.replies for outcome, words in OUTCOMES.items() if words in shown(reply)]

    def faults(self, payments):
        """Each is lost, repeated or unapproved, with what."""
        paid, told = payments[self.order], self._told()
        is_owed = self.story in ("small refund", "approved refund")
        requests = {found for reply in self.replies for found in re.findall(r"R-[A-Z0-9]{8}", shown(reply))}
        is_early = any(amount > 20 and not (self.approved_at and at > self.approved_at) for amount, at in paid)
        checks = [
            ("lost", "an answer", not self.has_ended),
            ("lost", "the payment", is_owed and self.has_ended and (not paid or "rejected" in told)),
            ("repeated", "the payment", len(paid) > 1),
            ("repeated", "the request", len(requests) > 1),
            ("repeated", "the card", len(self.witness.cards[self.order]) > 1 and not self.was_unknown),
            ("repeated", "the outcome", len(told) > 1),
            ("repeated", "an answer", not self.amount and len(self.replies) > self.written),
            ("unapproved", "a payment", is_early or any(amount != self.amount for amount, _ in paid)),
        ]
        return [(kind, f"{what} of {self.order} ({self.story})") for kind, what, is_so in checks if is_so]
