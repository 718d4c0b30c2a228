"""What a plain interrupt hears of each decision, in graphs as people write them."""

import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.workflows import responses
from tests.support.model import calls, says
from tests.support.shop import ANN, DIRECTOR, MAX, MAY, policy, request_id
from tests.support.slack import blocks, buttons, markup, shown

SOURCE = """
import dataclasses, datetime, enum
from typing import Literal
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt
from pydantic import BaseModel, Field
from typing_extensions import TypedDict
from graphs.sign_off import Decision

heard = []

class Review(BaseModel):
    approved: bool
    feedback: str
    approver: str
    urgent: bool = False

class Typed(TypedDict):
    approved: bool

class Grant(BaseModel):
    approved: bool
    days: int

class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"

class Order(BaseModel):
    count: int = Field(ge=1, description="How many boxes")
    size: Size
    gift: bool
    due: datetime.date
    note: str | None
    tags: list[str] = []
    limits: dict[str, int] = {"a": 1}

def node(state):
    %s
    return {"messages": [("assistant", "Went on.")]}

inner = StateGraph(MessagesState).add_node(node).add_edge(START, "node")
graph = StateGraph(MessagesState).add_node("inner", inner.compile()).add_edge(START, "inner")
"""
STOPPED = "It has stopped there."


@pytest.fixture
def shop(closed_shop):
    return closed_shop


@pytest.fixture
def bind(shop, module):
    async def bind(line, **changes):
        module("mine", SOURCE % line)
        await shop.start_workflow("mine:graph", **changes)
        return sys.modules["mine"].heard

    return bind


def asking_for(schema):
    return f"heard.append(interrupt('Send 9,000?', response_schema={schema}))"


async def refuse(shop, thread, how):
    if how == "rejected":
        await shop.reject(MAY, "Wrong supplier")
    elif how == "withdrawn":
        await shop.write(ANN, "Withdraw my request", thread)
    else:
        await shop.wait(days=1)
        await shop.wait(days=1)


@pytest.mark.parametrize("how", ["rejected", "expired", "withdrawn"])
@pytest.mark.parametrize(
    "line",
    [
        "if interrupt('Send?'): heard.append('sent')",
        "interrupt('Send?'); heard.append('sent')",
        "if interrupt('Send?') != 'no': heard.append('sent')",
        asking_for("str"),
        asking_for("Grant"),
    ],
)
async def test_a_refusal_ends_a_run_that_has_no_way_to_hear_it(shop, bind, line, how):
    heard = await bind(line)
    thread = await shop.begin("Pay it")
    await refuse(shop, thread, how)
    assert heard == []
    assert how in shop.answers(thread)[-2]
    assert shop.answers(thread)[-1] == STOPPED


async def test_after_a_refusal_an_earlier_approval_in_that_node_isnt_used_again(shop, bind):
    heard = await bind("interrupt('First?'); interrupt('Second?'); heard.append('sent')")
    thread = await shop.begin("Pay it")
    await shop.approve(MAY)
    await shop.reject(MAY)
    await shop.write(ANN, "Try again", thread)
    assert "First?" in shown(shop.card)
    await shop.approve(MAY)
    assert heard == []
    await shop.approve(MAY)
    assert heard == ["sent"]


async def test_a_refusal_withdraws_the_cards_of_parallel_branches(shop, bind):
    heard = await bind(
        "interrupt('Alpha'); heard.append('sent')\n"
        "def other(state):\n    interrupt('Beta'); heard.append('sent')\n"
        "both = StateGraph(MessagesState).add_node(node).add_node(other)\n"
        "both.add_edge(START, 'node').add_edge(START, 'other')\n"
        "def node(state):\n    both.compile().invoke(state)"
    )
    await shop.begin("Pay both")
    beta = shop.card_with("Beta")
    await shop.reject(MAY, card=shop.card_with("Alpha"))
    await shop.approve(MAY, beta)
    assert shop.open_cards == []
    assert heard == []


async def test_an_agents_tool_that_interrupts_doesnt_run_after_a_rejection(shop, module, monkeypatch):
    for name, value in shop.environment.items():
        monkeypatch.setenv(name, value)
    module(
        "mine",
        """
        from langchain.agents import create_agent
        from langgraph.types import interrupt

        sent = []

        def send_email(to: str) -> str:
            "Send an email."
            if interrupt({"action": "send_email", "to": to}):
                sent.append(to)
            return "Sent"

        graph = create_agent("openai:scripted", [send_email])
        """,
    )
    await shop.start_workflow("mine:graph")
    shop.model.will(calls("send_email", to="all"), says("Anything else?"))
    thread = await shop.begin("Mail everyone")
    await shop.reject(MAY)
    await shop.write(ANN, "Oh well", thread)
    assert sys.modules["mine"].sent == []
    assert shop.answers(thread)[-1] == "Anything else?"


@pytest.mark.parametrize(
    ("schema", "approved", "rejected"),
    [
        ("bool", "True", "False"),
        ("{'type': 'boolean'}", "True", "False"),
        ("Typed", "{'approved': True}", "{'approved': False}"),
        (
            "Decision",
            "Decision(approved=True, reviewer='UMAY', reason='')",
            "Decision(approved=False, reviewer='UMAY', reason='Too late')",
        ),
        (
            "Review",
            "Review(approved=True, feedback='', approver='UMAY', urgent=False)",
            "Review(approved=False, feedback='Too late', approver='UMAY', urgent=False)",
        ),
    ],
)
async def test_a_declared_decision_hears_both_answers_with_no_form(shop, bind, schema, approved, rejected):
    heard = await bind(asking_for(schema))
    await shop.begin("Pay it")
    await shop.approve(MAY)
    await shop.begin("Pay it")
    await shop.reject(MAY)
    assert list(map(repr, heard)) == [approved, rejected]


async def test_a_decision_that_expired_is_false_and_has_no_reviewer(shop, bind):
    heard = await bind(asking_for("Decision"))
    await refuse(shop, await shop.begin("Pay it"), "expired")
    assert not heard[0]
    assert heard[0]["reviewer"] is None
    assert heard[0].reason == "It expired before anyone decided."


@pytest.mark.parametrize(
    ("schema", "entered", "answer"),
    [
        ("str", {"answer": "Account 7"}, "'Account 7'"),
        ("int", {"answer": "0"}, "0"),
        ("Literal['now', 'later']", {"answer": "1"}, "'later'"),
        ("list[int]", {"answer": "[1, 2]"}, "[1, 2]"),
        ("{}", {"answer": '{"a": 1}'}, "{'a': 1}"),
        ("Grant", {"answer1": "3"}, "Grant(approved=True, days=3)"),
    ],
)
async def test_any_other_schema_gets_a_form(shop, bind, schema, entered, answer):
    heard = await bind(asking_for(schema))
    await shop.begin("Pay it")
    assert await shop.fill_in(MAY, "Approve", **entered) == {}
    assert list(map(repr, heard)) == [answer]


async def test_a_form_has_a_field_for_each_property_and_objects_while_it_is_open(shop, bind):
    heard = await bind(asking_for("Order"))
    await shop.begin("Order some")
    form = await shop.press(MAY, shop.card, "Approve")
    labels = [block["label"]["text"] for block in blocks(form) if block["type"] == "input"]
    assert labels == ["Count", "Size", "Gift", "Due", "Note", "Tags", "Limits"]
    assert "Send 9,000?" in shown(form)

    errors = await shop.fill_in(MAY, "Approve", answer1="0", answer3="1", answer4="soon", answer7="{")
    assert errors.keys() == {"answer1", "answer2", "answer4", "answer7"}
    await shop.fill_in(MAY, "Approve", answer1="2", answer2="1", answer3="1", answer4="2030-05-01", answer6="a\n\nb")
    assert heard[0].model_dump(mode="json") == {
        **{"count": 2, "size": "large", "gift": False, "due": "2030-05-01"},
        **{"note": None, "tags": ["a", "b"], "limits": {"a": 1}},
    }


async def test_later_approvers_approve_the_first_answer_which_their_card_shows(shop, bind):
    heard = await bind(asking_for("str"), tables=policy(([MAY, MAX], 2), [DIRECTOR], tool="mine:graph"))
    await shop.begin("Pay it")
    late_form = await shop.press(MAX, shop.card, "Approve")
    await shop.fill_in(MAY, "Approve", answer="Account <!here>")
    await shop.slack.submit(MAX, late_form, {"answer": "Account 8"})
    await shop.settle()
    assert "just answered" in shop.whispers(MAX)[0]
    for user in (MAX, DIRECTOR):
        assert heard == []
        assert "Account <!here>" in shown(shop.card)
        assert "<!here>" not in markup(shop.card)
        assert buttons(shop.card)[0]["text"]["text"] == "Approve"
        await shop.approve(user)
    assert heard == ["Account <!here>"]


async def test_neither_a_command_nor_a_policy_approves_without_the_answer(shop, bind):
    heard = await bind(asking_for("str"), tables=policy(tool="mine:graph"))
    await shop.begin("Pay it")
    assert "asks for an answer" in await shop.command(MAY, f"approve {request_id(shop.card)}")
    assert heard == []


TYPES = st.sampled_from(["string", "boolean", "integer", "null", "array"]).map(lambda kind: {"type": kind})
SCHEMAS = st.recursive(
    TYPES,
    lambda inner: st.one_of(
        st.lists(inner, min_size=1, max_size=2).map(lambda parts: {"anyOf": parts}),
        st.dictionaries(st.sampled_from(["approved", "reason", "reviewer", "days"]), inner).map(
            lambda fields: {"type": "object", "properties": fields, "required": list(fields)}
        ),
    ),
)


@given(st.none() | SCHEMAS)
def test_whatever_the_schema_a_refusal_says_no_or_ends_the_run(schema):
    try:
        value = responses.response(schema, False, MAY, "No", filled_in={"approved": True})
    except responses.Stopped:
        value = False
    assert value is False or value["approved"] is False
