import pytest

from tests.support.model import says
from tests.support.shop import ANN, BOB


@pytest.fixture
def write(shop):
    shop.model.otherwise = says("I see.")

    async def write(text, user=ANN, thread=None):
        return await shop.write(user, text, thread, channel=f"D{user}")

    return write


async def test_unthreaded_messages_are_one_conversation_until_it_has_been_idle(shop, write):
    first = await write("It crashes")
    await write("Bob's crashes too", BOB)
    for text in ("On start", "Every time"):
        await shop.wait(minutes=59)
        await write(text)
    assert shop.model.heard("user") == ["It crashes", "On start", "Every time"]
    assert [reply.body["reply_broadcast"] for reply in shop.replies(first)] == [True] * 3

    await shop.wait(minutes=61)
    await write("My other one crashes")
    assert shop.model.heard("user") == ["My other one crashes"]


async def test_a_reply_under_any_of_its_messages_belongs_to_it(shop, write):
    await write("It crashes")
    second = await write("On start")
    await shop.wait(hours=5)
    await write("About this", thread=second)
    assert shop.model.heard("user") == ["It crashes", "On start", "About this"]
