"""One run: the stand-ins, their faults, the kills, and the count."""

import asyncio
import random
import re
import time
from collections import Counter
from dataclasses import dataclass

from bot.store.database import system_clock
from tests.soak.conversation import Conversation, Witness
from tests.soak.replicas import Replica
from tests.support import tills
from tests.support.model import refunds, routes, says
from tests.support.shop import open_shop

AT_ONCE = 100
SLACK_FAULTS = {429: 1, 503: 1, "internal_error": 1, "lost answer": 2, None: 95}
FAULTY_METHODS = ("chat.", "users.", "conversations.history", "conversations.replies")
MODEL_FAULTS = {429: 2, 500: 2, 401: 1, "empty": 2, None: 93}
PATIENCE_SECONDS = 150
"""With no conversation ending for this long, the rest are lost."""


@dataclass
class Report:
    faults: list
    counts: Counter
    seconds: float

    def __str__(self):
        kinds = Counter(kind for kind, _ in self.faults)
        totals = [f"{kind}: {kinds[kind]}" for kind in ("lost", "repeated", "unapproved")]
        counts = [f"{name}: {count:,}" for name, count in self.counts.items()]
        return "\n".join([*counts, f"seconds: {self.seconds:.0f}", *(" ".join(f) for f in self.faults[:20]), *totals])


def _make_faulty(shop, chance, counts):
    def draw(weights, name):
        fault = chance.choices(list(weights), list(weights.values()))[0]
        counts[name] += fault is not None
        return fault

    def answer(request):
        if fault := draw(MODEL_FAULTS, "model faults"):
            return says("") if fault == "empty" else fault
        if "tool_choice" in request:
            return routes("order")
        last = request["messages"][-1]
        asked = last["role"] == "user" and re.search(r"refund (\d+) on (S-\d+)", last["content"])
        return refunds(asked[2], int(asked[1])) if asked else says("It is on its way.")

    shop.model.otherwise, shop.faults.retry_after = answer, "1"
    shop.faults.otherwise = lambda m: draw(SLACK_FAULTS, "Slack faults") if m.startswith(FAULTY_METHODS) else None


async def soak(folder, database_url, *, conversations, kills, replicas, seed, without=None):
    began, chance, counts = time.monotonic(), random.Random(seed), Counter(conversations=conversations)
    async with open_shop(folder, system_clock, database_url) as shop:
        witness = Witness(shop)
        everyone = [Conversation(witness, number, random.Random(f"{seed} {number}")) for number in range(conversations)]
        for each in everyone:
            shop.workspace.add_person(each.customer, each.customer, f"{each.customer}@example.com")
        shop.import_orders(*(f"{each.order},{each.customer}@example.com,3000.00,USD,shipped" for each in everyone))
        shop.configure(top=tills.SETTING)
        shop.workspace.page_size = 200
        (folder / "books").touch()

        bots = [Replica(shop, without) for _ in range(replicas)]
        try:
            await asyncio.gather(*(bot.start() for bot in bots))
            _make_faulty(shop, random.Random(seed), counts)
            await _play(everyone, bots, kills, chance, counts)
            await _wait_for_the_outbox(shop)
        finally:
            for bot in bots:
                bot.kill()

        payments = witness.payments()
        counts["payments"] = sum(map(len, payments.values()))
        counts["unknown outcomes settled by an approver"] = sum(each.was_unknown for each in everyone)
        faults = [fault for each in everyone for fault in each.faults(payments)]
        faults += [("repeated", f"the post {tag}") for tag in witness.posted_twice()]
    return Report(faults, counts, time.monotonic() - began)


async def _play(everyone, bots, kills, chance, counts):
    """A share of the conversations begins before each kill, so that every kill comes in the middle of work."""
    playing = set()

    def may_lose_events():  # which the next start finds
        return counts["kills"] < kills

    async def until_playing(most):
        while len(playing) > most:
            ended, _ = await asyncio.wait(playing, timeout=PATIENCE_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            if not ended:
                return
            playing.difference_update(ended)
            await asyncio.gather(*ended)

    for share in range(kills):
        await until_playing(AT_ONCE)
        for each in everyone[share::kills]:
            playing.add(asyncio.create_task(each.play(may_lose_events)))
            await asyncio.sleep(0.01)
        await asyncio.sleep(chance.uniform(0, 1))
        counts["kills"] += 1
        await chance.choice(bots).start()
    await until_playing(0)
    for task in playing:
        task.cancel()


async def _wait_for_the_outbox(shop):
    """A post whose answer was lost is tried again after its conversation has ended, and may be repeated then."""
    async with asyncio.timeout(PATIENCE_SECONDS):
        while shop.query("SELECT 1 FROM outbox UNION SELECT 1 FROM inbox WHERE handled IS NULL"):
            await asyncio.sleep(0.1)
