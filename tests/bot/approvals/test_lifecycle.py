import re
from pathlib import Path

import pytest

from bot.approvals import lifecycle, records
from bot.approvals.states import TRANSITIONS, State
from tests.support.shop import MAY, request_id


async def test_a_request_that_has_ended_cant_be_started_even_from_an_earlier_reading_of_it(shop):
    await shop.ask_refund(800)
    while_waiting = await shop.bot.db.read(records.get, request_id(shop.card))
    await shop.reject(MAY)
    with pytest.raises(lifecycle.IllegalTransition, match="can't go from rejected to running"):
        await shop.bot.db.run(lifecycle.start, while_waiting)
    assert [refund["state"] for refund in shop.refunds()] == [State.REJECTED]


def test_the_diagram_for_contributors_has_every_state_and_only_real_transitions():
    arrows = re.findall(r"(\S+) --> (\w+)", (Path(__file__).parents[3] / "docs/contributing.md").read_text("utf-8"))
    assert {after for _, after in arrows} == set(State)
    assert [(before, after) for before, after in arrows if before != "[*]" and after not in TRANSITIONS[before]] == []
