"""With many channels, the calls to Slack don't grow with their number."""

import asyncio
from collections import Counter

import pytest

from tests.support.accounts import import_accounts
from tests.support.model import refunds, says

CHANNELS, BUSY = 1000, 60


@pytest.fixture
async def shop(closed_shop):
    shop, workspace = closed_shop, closed_shop.workspace
    workspace.page_size = 1000
    for n in range(CHANNELS):
        workspace.add_outsider(f"U{n:04}", f"Person {n}", f"T{n:04}")
        workspace.add_channel(f"C{n:04}", f"customer-{n}")
        workspace.share(f"C{n:04}", f"T{n:04}")
    import_accounts(shop, *(f"Company {n},C{n:04},T{n:04},ap@{n}.example" for n in range(CHANNELS)))
    shop.import_orders(*(f"N-{n},ap@{n}.example,3000,USD,shipped" for n in range(BUSY)))
    return shop


async def test_sixty_busy_channels_of_a_thousand_stay_within_slacks_allowances(shop):
    await shop.start()
    shop.model.otherwise = lambda request: refunds(request["messages"][-1]["content"].split()[-1], 800)
    threads = [shop.compose(f"U{n:04}", f"Please refund 800 on N-{n}", channel=f"C{n:04}") for n in range(BUSY)]
    await asyncio.gather(*map(shop.deliver, threads))
    await shop.settle()
    assert all("waiting for approval" in shop.answers(thread)[0] for thread in threads)
    assert len(shop.open_cards) == BUSY
    calls = Counter(shop.faults.calls)
    assert calls["conversations.info"] <= 30
    assert calls["conversations.history"] <= 50
    assert calls["conversations.list"] <= 10
    assert calls["users.info"] <= 100


async def test_a_channel_that_was_written_in_lately_is_caught_up_on_first(shop):
    await shop.start()
    shop.model.otherwise = says("Try again.")
    thread = await shop.write("U0999", "It crashes", channel="C0999")
    await shop.stop()
    shop.compose("U0999", "It still crashes", thread)
    await shop.start()
    assert len(shop.answers(thread)) == 2
