"""A team's code that blocks or hangs, and what goes on meanwhile."""

import asyncio
import sys

import pytest

from bot.tools import user_loop
from tests.support.model import calls, says
from tests.support.postgres import on_both_databases
from tests.support.shop import ADMIN, ANN, BOB, MAY, policy, until
from tests.support.slack import FLOW, shown

MODULE = '''
import asyncio, sys, threading
from langgraph.graph import START, MessagesState, StateGraph
from bot.shops.interface import Payment

ran, released = [], threading.Event()

def block():
    ran.append("blocked")
    released.wait(45)
    ran.append("woke")

def say(text):
    return {"messages": [("assistant", str(text))]}

def line(*nodes):
    steps = [(f"n{i}", node) for i, node in enumerate(nodes)]
    return StateGraph(MessagesState).add_sequence(steps).add_edge(START, "n0")

async def blocking_node(state):
    block()
    return say("Late")

async def blocking_tool() -> str:
    """Block."""
    block()
    return "Late"

async def async_tool() -> str:
    """Leave a trace."""
    ran.append("async_tool")
    return "Done"

def sync_tool() -> str:
    """Leave a trace."""
    ran.append("sync_tool")
    return "Done"

class BlockingShop:
    async def look_up(self, order_id):
        return None

    async def pay(self, payout):
        block()
        return Payment("paid")

graph = line(blocking_node)
'''
TOOLS = ("blocking_tool", "async_tool", "sync_tool")
EVERYTHING = {
    "top": 'shop = "mine:BlockingShop"',
    "channels": f'{FLOW} = "mine:graph"',
    "tables": f"[agents.tech]\ntools = {[f'mine:{tool}' for tool in TOOLS]}\n"
    + "".join(policy(tool=tool) for tool in TOOLS),
}


@pytest.fixture
def shop(closed_shop):
    return closed_shop


@pytest.fixture
async def start(shop, module):
    async def start(more="", **changes):
        module("mine", MODULE + more)
        await shop.start(**EVERYTHING | changes)
        return sys.modules["mine"]

    yield start
    if mine := sys.modules.get("mine"):
        await release(mine)


async def release(mine):
    """Let the blocked code go, and give whatever follows from it time to happen."""
    mine.released.set()
    await user_loop.run(lambda: asyncio.sleep(0.3))


async def send(shop, text, user=ANN, **fields):
    """Write without waiting for the bot to finish."""
    await shop.deliver(message := shop.compose(user, text, **fields))
    return message


async def block_in(place, shop, mine):
    if place == "node":
        thread = await send(shop, "Go", channel=FLOW)
    elif place == "tool":
        shop.model.will(calls("blocking_tool"))
        thread = await send(shop, "It crashes")
    else:
        shop.model.will(calls("apply_refund", order_id="A-2", amount=5, reason="It broke"))
        thread = await send(shop, "Please refund 5 on A-2")
    await until(lambda: "blocked" in mine.ran)
    return thread


@on_both_databases
@pytest.mark.parametrize("place", ["node", "tool", "shop"])
async def test_the_desk_and_clicks_go_on_while_async_code_blocks(shop, start, place):
    mine = await start()
    waiting = await shop.ask_refund(800, order="B-7", user=BOB)
    card = shop.card
    shop.model.otherwise = says("Restart it.")
    await block_in(place, shop, mine)

    thread = await send(shop, "Mine crashes too", BOB)
    await shop.slack.submit(MAY, await shop.press(MAY, card, "Reject"), {"reason": "Too late"})
    await until(lambda: shop.answers(thread) and "Too late" in shop.answers(waiting)[-1])
    assert shop.answers(thread) == ["Restart it."]
    assert mine.ran == ["blocked"]


@pytest.mark.parametrize("place", ["tool", "shop"])
async def test_a_call_that_blocks_past_its_timeout_is_unknown(shop, start, place):
    mine = await start(limits='tool_timeout = "1s"')
    await block_in(place, shop, mine)
    await shop.settle()
    assert "unknown" in shown(shop.card)
    assert mine.ran == ["blocked"]


@on_both_databases
async def test_a_node_that_blocks_past_its_timeout_fails_the_run_which_goes_no_further_when_it_wakes(shop, start):
    mine = await start(
        """
async def stubborn(state):
    if state["messages"][-1].text == "Go":
        block()
        try:
            await asyncio.sleep(0.01)
        except asyncio.CancelledError:
            pass

graph = line(stubborn, lambda state: ran.append("next") or say(state["messages"][-1].text))
""",
        limits='step_timeout = "2s"',
    )
    thread = await shop.begin("Go")
    assert "no answer in time" in shop.answers(thread)[0]
    assert "no answer in time" in shop.direct_messages(ADMIN)[0]
    assert mine.ran == ["blocked"]

    await release(mine)
    assert mine.ran == ["blocked", "woke"]
    await shop.write(ANN, "Once more", thread)
    assert shop.answers(thread)[1:] == ["Once more"]


async def test_a_graph_that_a_sync_node_invokes_goes_no_further_once_the_run_has_failed(shop, start):
    mine = await start(
        """
inner = line(lambda state: block(), lambda state: ran.append("next")).compile()
graph = line(lambda state: inner.invoke(state))
""",
        limits='step_timeout = "2s"',
    )
    await shop.begin("Go")
    await release(mine)
    assert mine.ran == ["blocked", "woke"]


async def test_the_timeout_is_for_each_step_and_not_for_the_run(shop, start):
    await start(
        "async def slow(state):\n    await asyncio.sleep(0.4)\ngraph = line(*[slow] * 7, lambda state: say('Done'))",
        limits='step_timeout = "2s"',
    )
    assert shop.answers(await shop.begin("Go")) == ["Done"]


async def test_a_call_that_times_out_behind_blocked_code_fails_and_is_never_made(shop, start):
    mine = await start(limits='tool_timeout = "1s"')
    await block_in("node", shop, mine)
    shop.model.will(calls("async_tool"))
    thread = await send(shop, "It crashes", BOB)
    await until(lambda: "could not be carried out" in str(shop.answers(thread)))
    await release(mine)
    assert mine.ran == ["blocked", "woke"]


async def test_a_sync_tool_and_an_edit_of_the_config_dont_wait_for_blocked_code(shop, start):
    mine = await start()
    await block_in("node", shop, mine)
    shop.model.will(calls("sync_tool"), says("It is done."))
    thread = await send(shop, "It crashes", BOB)
    shop.configure(**EVERYTHING, approvers=[MAY])
    await until(lambda: shop.answers(thread) and shop.announced("settings have changed"))
    assert mine.ran == ["blocked", "sync_tool"]


async def test_the_admins_are_told_of_code_that_stays_blocked(shop, start, monkeypatch):
    monkeypatch.setattr("bot.runtime.user_loop_watch.LOOK_SECONDS", 0.01)
    monkeypatch.setattr("bot.runtime.user_loop_watch.BLOCKED_AFTER_SECONDS", 1)
    mine = await start()
    await block_in("node", shop, mine)
    [told] = await until(lambda: shop.direct_messages(ADMIN))
    assert "has been blocking" in told


async def test_the_desk_goes_on_while_an_edit_of_the_config_imports_a_module_that_blocks(shop, start, module):
    mine = await start()
    module("slow", "from mine import block, graph\nblock()")
    shop.configure(**EVERYTHING | {"channels": f'{FLOW} = "slow:graph"'})
    await until(lambda: "blocked" in mine.ran)
    shop.model.will(says("Restart it."))
    assert shop.answers(await shop.write(BOB, "It crashes")) == ["Restart it."]
    assert mine.ran == ["blocked"]


async def test_hung_tools_take_no_threads_from_search_or_from_other_code(shop, start, monkeypatch):
    monkeypatch.setattr("bot.tools.user_loop.THREADS", 100)
    (shop.folder / "faq.csv").write_text("question,answer\nWhat are your opening hours?,Nine to five.")
    shop.model.otherwise = says("I see.")
    mine = await start(
        'def lookup_order(order_id: str) -> dict:\n    "Hang."\n    block()\ngraph = line(lambda state: say("Done"))',
        top="",
        tables='[knowledge]\npath = "faq.csv"\n[agents.order]\ntools = ["mine:lookup_order"]',
        limits='tool_timeout = "2s"\nmessages_per_user_per_minute = 1000',
    )
    while len(mine.ran) < 100:
        await shop.deliver(*(shop.compose(ANN, "Where are orders X-1, X-2 and X-3?") for _ in range(34)))
        await shop.settle()

    await shop.write(BOB, "What are your opening hours?")
    assert "Nine to five" in shop.model.system_prompt
    assert shop.answers(await shop.begin("Go")) == ["Done"]
    assert shop.direct_messages(ADMIN) == []
    assert "woke" not in mine.ran


async def test_hung_sync_nodes_take_no_threads_from_search(shop, start):
    (shop.folder / "faq.csv").write_text("question,answer\nWhat are your opening hours?,Nine to five.")
    mine = await start("graph = line(lambda state: block())", tables='[knowledge]\npath = "faq.csv"')
    await shop.deliver(*(shop.compose(ANN, "Go", channel=FLOW) for _ in range(110)))
    await until(lambda: len(mine.ran) >= 100)
    shop.model.will(says("Nine to five."))
    thread = await send(shop, "What are your opening hours?", BOB)
    await until(lambda: shop.answers(thread))
    assert "Nine to five" in shop.model.system_prompt
    assert "woke" not in mine.ran


async def test_a_client_that_is_made_on_import_serves_a_graph_a_tool_and_the_shop(shop, start):
    mine = await start(f'''
import aiohttp

session = aiohttp.ClientSession()

async def fetch(who):
    async with session.get("{shop.environment["OPENAI_BASE_URL"]}/nothing") as response:
        ran.append((who, response.status))

async def node(state):
    await fetch("node")

async def async_tool() -> str:
    """Fetch."""
    await fetch("tool")

class BlockingShop(BlockingShop):
    async def pay(self, payout):
        await fetch("shop")
        return Payment("paid")

graph = line(node)
''')
    await shop.begin("Go")
    shop.model.will(calls("async_tool"), says("It is done."))
    await shop.write(ANN, "It crashes")
    await shop.ask_refund(5)
    await user_loop.run(mine.session.close)
    assert mine.ran == [("node", 404), ("tool", 404), ("shop", 404)]


@on_both_databases
@pytest.mark.parametrize(
    "node", ["def outer(state):\n    return inner.invoke", "async def outer(state):\n    return await inner.ainvoke"]
)
async def test_a_graph_that_a_node_invokes_pauses_and_resumes(shop, start, node):
    await start(f"""
from langgraph.types import interrupt

inner = line(lambda state: say(interrupt("Go?", response_schema=bool))).compile()

{node}(state)

graph = line(outer)
""")
    thread = await shop.begin("Go")
    await shop.approve(MAY)
    assert shop.answers(thread)[-1] == "True"


async def test_a_shop_that_exits_is_like_one_that_is_down(shop, start):
    await start("async def leave(self, order_id):\n    sys.exit(3)\nBlockingShop.look_up = leave")
    shop.model.will(says("It has shipped."))
    assert "It has shipped." in shop.answers(await shop.write(ANN, "Where is A-1?"))[0]
