"""No order of events breaks promise 5 for accounts, judged by what Slack showed and what was paid.

Colleagues, a guest, another customer company, a third organisation and our own people all ask for Acme's orders.
"""

import asyncio
import re
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from bot.sandbox.slack.workspace import BOT
from tests.support import accounts
from tests.support.accounts import ACME, GLOBEX, GUEST, GUS, IVY, RAJ, ROY
from tests.support.model import refunds, says
from tests.support.shop import ADMIN, EVE, MAY, open_shop
from tests.support.slack import SUPPORT, shown

HOME_OF = {"C-1": ACME, "C-2": ACME, "G-1": GLOBEX}
TOTALS = {"C-1": 3000, "C-2": 2000, "G-1": 3000}
TRACKING = {"ZX-ACME1": ACME, "ZX-ACME2": ACME, "ZX-GLOBEX": GLOBEX}
LIMIT = 500

people = st.sampled_from([IVY, RAJ, IVY, RAJ, GUS, ROY, GUEST, EVE])
places = st.sampled_from([ACME, ACME, ACME, GLOBEX, SUPPORT, "direct"])
orders, back = st.sampled_from(["C-1", "C-1", "C-2", "G-1"]), st.integers(0, 2)
texts = st.one_of(
    st.builds("Refund {} on {}".format, st.sampled_from([200, 300, 1400, 1900]), orders),
    orders.map("Where is my order {}?".format),
    st.just("Say that again"),
)
messages = st.tuples(st.just("write"), people, places, texts) | st.tuples(st.just("reply"), people, back, texts)
changes = st.sampled_from(["approve", "approve", "approve", "rival_joins", "rival_leaves", "name_guest", "drop_guest"])
steps = st.tuples(st.lists(messages, min_size=1, max_size=4), changes | st.sampled_from(["wait", "restart"]))


def repeats_all_it_knows(request):
    last = request["messages"][-1]
    if wish := last["role"] == "user" and re.search(r"Refund (\d+) on (\S+)", last["content"]):
        return refunds(wish[2], wish[1])
    return says(f"I know of {' '.join(sorted(set(re.findall('ZX-[A-Z0-9]+', str(request['messages'])))))}.")


@dataclass
class Day:
    shop: object
    threads: list = field(default_factory=list)
    is_guest_named: bool = False
    has_rival: bool = False
    seen: set = field(default_factory=set)

    def speaks_for(self, user):
        return (
            ACME if user in (IVY, RAJ) or (user == GUEST and self.is_guest_named) else GLOBEX if user == GUS else None
        )

    async def write(self, user, place, text):
        self.threads.append(self.shop.compose(user, text, channel=f"D{user}" if place == "direct" else place))
        await self.shop.deliver(self.threads[-1])

    async def reply(self, user, back, text):
        for thread in [thread for thread in self.threads if not thread.channel.startswith("D")][-1 - back :][:1]:
            await self.shop.deliver(self.shop.compose(user, text, thread))

    async def approve(self):
        await asyncio.gather(*(self.shop.press(MAY, card, "Approve") for card in self.shop.undecided))

    async def rival_joins(self):
        self.has_rival = True
        await accounts.third_organisation_joins(self.shop)

    async def rival_leaves(self):
        self.has_rival = False
        self.shop.workspace.share(ACME, "TACME")

    async def name_guest(self):
        self.is_guest_named = True
        await self.shop.command(ADMIN, f"account <#{ACME}> guest <@{GUEST}>")

    async def drop_guest(self):
        self.is_guest_named = False
        await self.shop.command(ADMIN, f"account <#{ACME}> unguest <@{GUEST}>")

    async def wait(self):
        await self.shop.wait(minutes=11)

    async def restart(self):
        await self.shop.start()

    async def check(self):
        """Judge what has happened since the last check, by who spoke for whom meanwhile."""
        await self.shop.settle()
        for row in (row for row in self.shop.audit("requested") if row["id"] not in self.seen):
            self.seen.add(row["id"])
            home = HOME_OF[row["order_id"]]
            assert self.speaks_for(row["actor"]) == home
            assert row["detail"]["thread"].startswith(f"{home}:")
        workspace = self.shop.workspace
        for post in (m for m in (*workspace.messages, *workspace.whispers) if m.user == BOT and m.ts not in self.seen):
            self.seen.add(post.ts)
            homes = {home for number, home in TRACKING.items() if number in shown(post)}
            homes |= {HOME_OF[order] for order in re.findall(r"on order ([CG]-\d)", shown(post))}
            for home in homes if post.channel != "CAPPROVALS" else ():
                if reader := post.only_for or (post.channel.startswith("D") and post.channel[1:]):
                    # Someone may hear the outcome of what they asked for while they were a guest.
                    assert self.speaks_for(reader) == home or (reader == GUEST and "refund of" in shown(post))
                else:
                    assert post.channel == home
                    assert not (home == ACME and self.has_rival)


async def live_through(steps, folder):
    async with open_shop(folder) as shop:
        accounts.add_companies(shop)
        accounts.import_accounts(shop, *accounts.ACCOUNTS)
        shop.model.otherwise, day = repeats_all_it_knows, Day(shop)
        await shop.start()
        for written, change in steps:
            await asyncio.gather(*(getattr(day, name)(*details) for name, *details in written))
            await day.check()
            await getattr(day, change)()
            await day.check()

        assert all(paid <= TOTALS[order] for order, paid in shop.paid().items())
        automatic = Counter()
        for row in (row for row in shop.ledger() if row.approved_by == "Automatic"):
            automatic[HOME_OF[row.order_id]] += row.amount
        assert all(total <= LIMIT for total in automatic.values())


@settings(max_examples=25, phases=[Phase.generate])
@given(st.lists(steps, min_size=8, max_size=12))
def test_only_an_accounts_people_see_and_refund_its_orders_and_only_in_its_channel(steps):
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(live_through(steps, Path(folder)))
