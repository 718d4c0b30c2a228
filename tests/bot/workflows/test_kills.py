"""kill -9 in the middle of each workflow. The model never says a thing twice, so a repeated step shows."""

import asyncio
import itertools
import re

import pytest

from tests.support.kills import play_with_each_kill
from tests.support.model import calls, decides, says
from tests.support.servers import over_http
from tests.support.shop import ANN, DIRECTOR, MAY, until
from tests.support.slack import APPROVALS, BLOG, FLOW, buttons, shown

KINDS = ["commit", "checkpoint", "post"]


async def begin(shop, text):
    thread = shop.compose(ANN, text, channel=FLOW)
    await shop.deliver(thread)
    return thread


async def decide(shop, user, label, **entered):
    """Whoever is shown an error clicks again. Returns the card's text."""
    card = (await until(lambda: shop.undecided))[0]
    text, votes = shown(card), "SELECT 1 FROM votes"
    before = len(shop.query(votes))
    while len(shop.query(votes)) == before and buttons(card):
        await shop.fill_in(user, label, card, **entered)
        await asyncio.sleep(0.01)
    await until(lambda: not buttons(card))
    return text


async def ending(shop, thread, words):
    unfinished = "SELECT 1 FROM outbox UNION SELECT 1 FROM runs UNION SELECT 1 FROM inbox WHERE text IS NOT NULL"
    await until(lambda: words in str(shop.answers(thread)) and not shop.query(unfinished))
    assert sum(words in answer for answer in shop.answers(thread)) == 1
    return shop.answers(thread)[-1]


def bound(workflow):
    return f'{FLOW} = "{workflow}"'


@pytest.mark.parametrize("kind", [*KINDS, "tool"])
async def test_travel(tmp_path, kind):
    async def story(shop):
        cities, before = itertools.count(), len(server.effects)

        def answer(request):
            if "tool_choice" in request:
                return decides(intent="hotel", legs=0)
            return (
                says("Done")
                if request["messages"][-1]["role"] == "tool"
                else calls("book_hotel", city=f"Town{next(cities)}")
            )

        shop.model.otherwise = answer
        thread = await begin(shop, "A hotel")
        card = await decide(shop, MAY, "Approve")
        while "Booked:" not in str(shop.answers(thread)):
            for unknown in shop.open_cards:
                await shop.press(MAY, unknown, "It happened" if server.effects[before:] else "Try again")
            await asyncio.sleep(0.02)
        assert (await ending(shop, thread, "Booked:")).count("•") == 1
        assert [effect["city"] for effect in server.effects[before:]] == re.findall(r"Town\d", card)
        assert (len(shop.audit("requested")), shop.model.heard("user")) == (1, ["A hotel"])
        assert kind != "tool" or len(shop.audit("tool_unknown")) == (shop.folder.name == "1")

    async with over_http(tmp_path) as server:
        await play_with_each_kill(
            tmp_path, story, kind, files=server.files, channels=bound("travel"), tables=server.config
        )


@pytest.mark.parametrize("kind", KINDS)
async def test_pipeline(tmp_path, kind):
    async def story(shop):
        numbers = itertools.count()
        shop.model.otherwise = lambda request: says(
            f"Work{next(numbers)} " + "long " * 100 * ("analyst stage of" in str(request))
        )
        thread = await begin(shop, "Grams to cups")
        await until(lambda: len(shop.answers(thread)) == 3)
        await ending(shop, thread, "2. delivery: done")
        [(_, analysis)], (log, _, reply) = shop.files(thread), shop.answers(thread)
        assert (analysis in shop.model.system_prompt, reply in log) == (True, True)
        assert len(shop.model.requests) <= 3, "only the stage that was cut short is done again"

    stages = "[pipeline]\nstages = [{ name = 'analyst' }, { name = 'delivery' }]"
    await play_with_each_kill(tmp_path, story, kind, channels=bound("pipeline"), tables=stages)


@pytest.mark.parametrize("kind", KINDS)
async def test_review(tmp_path, kind):
    async def story(shop):
        numbers = itertools.count()
        shop.model.otherwise = lambda request: says(f"Text{next(numbers)}")
        thread = await begin(shop, "Write about the sale")
        await decide(shop, DIRECTOR, "Reject", reason="Too dull")
        card = await decide(shop, DIRECTOR, "Approve")
        await ending(shop, thread, "Version 2 is published")
        [post] = shop.posts(BLOG)
        assert (f"this text*\n{shown(post)}\n" in card, shown(post) in shop.answers(thread)) == (True, True)
        assert (len(shop.posts(APPROVALS)), shop.model.system_prompt.count("Too dull")) == (2, 1)

    review = "[review]\nstages = [{ approvers = ['UDIRECTOR'] }]\npublish_to = 'CBLOG'"
    await play_with_each_kill(tmp_path, story, kind, channels=bound("review"), tables=review)


TWO_QUESTIONS = """
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt

def ask(state):
    answers = [interrupt(question, response_schema=bool) for question in ("First?", "Second?")]
    return {"messages": [("assistant", f"{len(state['messages'])} message: {answers}")]}

inner = StateGraph(MessagesState).add_node(ask).add_edge(START, "ask").compile()
graph = StateGraph(MessagesState).add_node("inner", inner).add_edge(START, "inner")
"""


@pytest.mark.parametrize("kind", KINDS)
async def test_an_own_graph_gets_its_message_once_and_no_answer_is_taken_for_the_next_questions(tmp_path, kind):
    async def story(shop):
        thread = await begin(shop, "Go")
        await decide(shop, MAY, "Approve")
        await decide(shop, MAY, "Reject", reason="No")
        assert (await ending(shop, thread, "message:"), len(shop.posts(APPROVALS))) == ("1 message: [True, False]", 2)

    await play_with_each_kill(tmp_path, story, kind, files={"two.py": TWO_QUESTIONS}, channels=bound("two:graph"))
