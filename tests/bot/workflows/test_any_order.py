"""Seeded orders of messages, clicks on old and new cards, waits and restarts, on a graph with parallel interrupts."""

import asyncio
import copy
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.shop import ANN, BOB, MAX, MAY, open_shop
from tests.support.slack import APPROVALS, FLOW, buttons, shown

GRAPH = """
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt

ran = []

def asks(side):
    def node(state):
        question = f"{state['messages'][-1].text}-{side}"
        if interrupt(question, response_schema=bool):
            ran.append(question)
    return node

right = StateGraph(MessagesState).add_node("right", asks("right")).add_edge(START, "right").compile()
graph = StateGraph(MessagesState).add_node("left", asks("left")).add_node("right", right)
graph.add_node("reply", lambda state: {"messages": [("assistant", "ended " + state["messages"][-1].text)]})
graph.add_edge(START, "left").add_edge(START, "right").add_edge(["left", "right"], "reply")
"""

CLICK = st.tuples(
    st.sampled_from(["Approve", "Approve", "Reject"]), st.sampled_from([MAY, MAX, BOB]), st.integers(0, 3)
)
ACT = st.one_of(st.just(("write",)), CLICK, CLICK)
STEPS = st.lists(
    st.one_of(*[st.lists(ACT, min_size=1, max_size=3)] * 4, st.sampled_from(["restart", "wait"])),
    min_size=4,
    max_size=12,
)


async def play(steps, folder):
    async with open_shop(folder) as shop:
        await shop.start_workflow("sides:graph")
        sys.modules["sides"].ran.clear()
        thread, said, cards, pressed = await shop.begin("m0"), ["m0"], {}, set()

        async def act(kind, user=None, back=0):
            if kind == "write":
                said.append(f"m{len(said)}")
                await shop.deliver(shop.compose(ANN, said[-1], thread, FLOW))
                return
            card = list(cards.values())[-1 - back % len(cards)]
            pressed.add((kind, user, question_on(card)))
            await shop.fill_in(user, kind, card, reason="No")

        for step in steps:
            cards |= {card.ts: copy.deepcopy(card) for card in shop.posts(APPROVALS) if buttons(card)}
            if step == "restart":
                await shop.start_workflow("sides:graph")
            elif step == "wait":
                await shop.wait(days=1)
            else:
                await asyncio.gather(*(act(*each) for each in step))
                await shop.settle()
        while shop.open_cards:
            await shop.wait(days=1)

        ran, posted = sys.modules["sides"].ran, shop.posts(APPROVALS)
        assert sorted(map(question_on, posted)) == sorted(
            f"{text}-{side}" for text in said for side in ("left", "right")
        )
        assert sorted(ran) == sorted(question_on(card) for card in posted if "*Approved*" in shown(card))
        assert all({("Approve", MAY, question), ("Approve", MAX, question)} & pressed for question in ran)
        assert re.findall(r"ended (m\d+)", str(shop.answers(thread))) == said


def question_on(card):
    return re.search(r"m\d+-\w+", shown(card))[0]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(STEPS)
def test_each_message_runs_once_in_order_and_only_what_was_approved_happens(module, tmp_path, monkeypatch, steps):
    module("sides", GRAPH)
    monkeypatch.syspath_prepend(tmp_path)
    with TemporaryDirectory() as folder:
        asyncio.run(play(steps, Path(folder)))
