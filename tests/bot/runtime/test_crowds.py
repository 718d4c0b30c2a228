import asyncio

from bot.jobs.load import CROWD
from tests.support.model import says
from tests.support.postgres import on_both_databases
from tests.support.shop import BOB, MAY, until


@on_both_databases
async def test_a_click_is_carried_out_while_a_crowd_waits_for_the_model_and_each_is_answered_once(shop):
    await shop.ask_refund(800)
    card, release, count = shop.card, asyncio.Event(), 3 * CROWD

    async def slowly(request):
        await release.wait()
        return says(f"About: {request['messages'][-1]['content']}")

    shop.model.will(*[slowly] * count)
    threads = [shop.compose(BOB, f"It crashes at step {number}") for number in range(count)]
    await shop.deliver(*threads)
    await until(lambda: not shop.model.script)
    await shop.press(MAY, card, "Approve")
    assert await until(shop.paid) == {"A-1": 800}

    release.set()
    await shop.settle()
    assert [shop.answers(thread) for thread in threads] == [[f"About: {thread.body['text']}"] for thread in threads]
