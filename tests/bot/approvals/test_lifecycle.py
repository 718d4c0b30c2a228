import pytest

from bot.approvals import lifecycle, records
from bot.approvals.states import State
from tests.support.shop import MAY, request_id


async def test_a_request_that_has_ended_cant_be_started_even_from_an_earlier_reading_of_it(shop):
    await shop.ask_refund(800)
    while_waiting = await shop.bot.db.read(records.get, request_id(shop.card))
    await shop.reject(MAY)
    with pytest.raises(lifecycle.IllegalTransition, match="can't go from rejected to running"):
        await shop.bot.db.run(lifecycle.start, while_waiting)
    assert [refund["state"] for refund in shop.refunds()] == [State.REJECTED]
