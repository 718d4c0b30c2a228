"""In a channel that several outside organisations share, what is private in a thread stays private."""

from tests.support.model import calls, says
from tests.support.shop import ANN, MAX, policy
from tests.support.slack import FLOW, SUPPORT

TOOLS = '[agents.tech]\ntools = ["billing:my_invoice"]\n' + policy(tool="my_invoice")
WRITES_A_LOT = """
    from langgraph.graph import MessagesState, StateGraph

    class State(MessagesState):
        thread_posts: dict
        thread_files: dict

    def write(state):
        reply = [("ai", "SECRET " * 3000)]
        return {"thread_posts": {"log": "SECRET log"}, "thread_files": {"a.txt": "SECRET file"}, "messages": reply}

    graph = StateGraph(State).add_node(write).set_entry_point("write")
"""


def read_by_all(shop, channel):
    return str([message.body for message in shop.workspace.messages if message.channel == channel])


async def test_a_tools_result_is_private_in_every_later_turn_and_after_a_restart(closed_shop, module):
    shop = closed_shop
    module("billing", "def my_invoice():\n    'The invoice.'\n    return 'SECRET'")
    shop.workspace.share(SUPPORT, "TTHEIRS", "TRIVAL")
    await shop.start(tables=TOOLS)
    shop.model.will(says("Which screen?"), calls("my_invoice"), *[says("It is SECRET.")] * 3)
    thread = await shop.write(ANN, "It crashes")
    await shop.write(ANN, "The bill", thread)
    await shop.write(ANN, "What was that again?", thread)
    await shop.start(tables=TOOLS)
    await shop.write(ANN, "And once more?", thread)
    assert shop.answers(thread)[0] == "Which screen?"
    assert "SECRET" not in read_by_all(shop, SUPPORT)
    assert shop.whispers(ANN) == ["It is SECRET."] * 3


async def test_so_is_what_was_typed_in_a_form(closed_shop):
    shop = closed_shop
    shop.workspace.share(SUPPORT, "TTHEIRS", "TRIVAL")
    await shop.start()
    shop.model.otherwise = 400
    thread = await shop.write(ANN, "It crashes")
    await shop.choose(ANN, thread, "Make a complaint", summary="SECRET")
    await shop.click(MAX, shop.card, "Let the bot")
    shop.model.otherwise = says("You wrote SECRET.")
    await shop.write(ANN, "What did I write?", thread)
    assert "SECRET" not in read_by_all(shop, SUPPORT)
    assert shop.whispers(ANN)[-1] == "You wrote SECRET."


async def test_a_workflows_log_files_and_long_reply_go_to_its_owner_alone(closed_shop, module):
    shop = closed_shop
    module("writer", WRITES_A_LOT)
    shop.workspace.share(FLOW, "TTHEIRS", "TRIVAL")
    await shop.start_workflow("writer:graph")
    await shop.begin("Go")
    assert "SECRET" not in read_by_all(shop, FLOW)
    for secret in ("SECRET log", "SECRET file", "SECRET SECRET"):
        assert secret in read_by_all(shop, f"D{ANN}")
