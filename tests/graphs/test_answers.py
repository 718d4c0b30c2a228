"""What a model writes that nobody else may read, and what its history holds."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from graphs.answers import has_call, without_reasoning
from graphs.turn_taking import alternating
from tests.support.model import ALTERNATING, calls, cut_off, refunds, says
from tests.support.shop import ADMIN, ANN, MAY, policy
from tests.support.slack import BLOG, buttons, shown

REVIEW = f'[review]\nstages = [{{ approvers = ["{MAY}"] }}]\npublish_to = "{BLOG}"'
AS_TEXT = '{"name": "apply_refund", "parameters": {"order_id": "A-1", "amount": 5}}'
TRIALS = 'def extend(days: int) -> str:\n    "Extend it."\n    return f"Now {days} days"'
GIVEN = '[agents.tech]\ntools = ["trials:extend"]\n'


@pytest.mark.parametrize(
    "text",
    [
        "<think>\nFraud?\n</think>\n\nRestart it.",
        "Fraud?</think>Restart it.",
        "<THINKING>Fraud?</THINKING>Restart <reasoning>Fraud?</reasoning>it.",
        "Restart it.<think>Fraud? And then",
        "[THINK]Fraud?[/THINK]Restart it.",
        "<|channel|>analysis<|message|>Fraud?<|end|><|start|>assistant<|channel|>final<|message|>Restart it.",
        [
            {"type": "thinking", "thinking": [{"type": "text", "text": "Fraud?"}]},
            {"type": "text", "text": "Restart it."},
        ],
    ],
)
async def test_a_customer_reads_no_reasoning(shop, text):
    shop.model.will(says(text))
    assert shop.answers(await shop.write(ANN, "It crashes")) == ["Restart it."]


@pytest.mark.parametrize(
    "text",
    [
        AS_TEXT,
        f"Sure, one moment.\n```json\n{AS_TEXT}\n```",
        '{\n  "name": "issue_credit",\n  "arguments": {}\n}',
        '[{"arguments": {"amount": 5}, "name": "issue_credit"}]',
        '<function=apply_refund>{"amount": 5}</function>',
        "<｜tool▁calls▁begin｜>refund",
        '[apply_refund(order_id="A-1", amount=5)]',
        'apply_refund\n{"order_id": "A-1"}',
        "<think>Only reasoning",
    ],
)
async def test_a_call_written_as_text_is_neither_shown_nor_made_and_the_model_is_asked_again(shop, text):
    shop.model.will(says(text), says("How much?"))
    [answer] = shop.answers(await shop.write(ANN, "Money back on my order A-1"))
    assert answer.splitlines()[0] == "How much?"
    assert shop.paid() == {}


@pytest.mark.parametrize("text", ['Put {"name": "Ann"} in the file.', "Call reset() first.", "I think <b> is a tag."])
def test_ordinary_code_is_no_call(text):
    assert not has_call(text, ["apply_refund"])


async def test_an_answer_that_runs_on_to_the_cap_isnt_sent(shop):
    shop.model.will(cut_off("And again. " * 500))
    [reply] = shop.replies(await shop.write(ANN, "It crashes"))
    assert "And again" not in shown(reply)
    assert buttons(reply)
    assert "ran on to the limit on its length" in shop.direct_messages(ADMIN)[0]


async def test_a_card_has_no_reasoning(shop):
    shop.model.will(refunds("A-1", 800, "<think>Fraud?</think>It leaks<tool_call>{}"))
    await shop.write(ANN, "Refund 800 on A-1")
    assert "\nIt leaks\n" in shown(shop.card)
    assert "Fraud" not in shown(shop.card)


async def test_a_published_post_has_neither(closed_shop):
    shop = closed_shop
    await shop.start_workflow("review", tables=REVIEW)
    shop.model.will(says(AS_TEXT), says("<think>Fraud?</think>Winter sale!"))
    thread = await shop.begin("Write about the sale")
    await shop.write(ANN, "Try again", thread)
    await shop.approve(MAY)
    assert list(map(shown, shop.posts(BLOG))) == ["Winter sale!"]
    assert "apply_refund" not in str(shop.workspace.messages)


async def test_nor_has_the_reply_of_a_teams_own_agent(closed_shop, module, monkeypatch):
    shop = closed_shop
    for name, value in shop.environment.items():
        monkeypatch.setenv(name, value)
    module("mine", 'from langchain.agents import create_agent\ngraph = create_agent("openai:scripted")')
    await shop.start_workflow("mine:graph")
    shop.model.will(says("<think>Fraud?</think>Hello."), says(AS_TEXT))
    thread = await shop.begin("Hi")
    await shop.write(ANN, "And now?", thread)
    assert shop.answers(thread) == ["Hello.", "It has ended, with nothing to say."]


async def test_a_late_result_answers_the_call_that_the_model_made(shop, module):
    module("trials", TRIALS)
    await shop.start(tables=GIVEN)
    shop.model.will(calls("extend", days=30), calls("extend", days=40), says("It is 30 now."), says("Bye."))
    thread = await shop.write(ANN, "It crashes")
    await shop.write(ANN, "Or more", thread)
    await shop.approve(MAY, shop.card_with("Days: 30"))
    assert shop.model.heard("tool") == ["Now 30 days"]
    await shop.write(ANN, "Goodbye then", thread)
    assert shop.model.heard("tool") == ["Now 30 days", "Submitted, not done. You will be given its result."]


async def test_a_new_model_is_told_a_late_result_and_cant_make_the_call_again(shop, module):
    module("trials", TRIALS)
    await shop.start(tables=GIVEN)
    shop.model.will(calls("extend", days=30), calls("extend", days=30), says("It is 30 now."))
    thread = await shop.write(ANN, "It crashes")
    await shop.start(tables=f'{GIVEN}model = "another"\n{policy(tool="extend")}')
    await shop.approve(MAY)
    assert "Now 30 days" in shop.model.system_prompt
    assert shop.answers(thread)[-1] == "It is 30 now."
    assert len(shop.audit("tool_ran")) == 1


STEP = [AIMessage("", tool_calls=[{"name": "t", "args": {}, "id": "1"}]), ToolMessage("Done", tool_call_id="1")]


@given(st.lists(st.sampled_from([[HumanMessage("Hi")], [AIMessage("Hello")], STEP])), st.booleans())
def test_any_history_alternates_and_keeps_the_users_words_and_the_calls(parts, desk_begins):
    middle = [message for part in parts for message in part]
    messages = [*[AIMessage("Welcome")] * desk_begins, HumanMessage("Hi"), *middle, HumanMessage("Hi")]
    prompt = alternating("Be brief.", messages)
    roles = " ".join({"human": "user", "ai": "assistant"}.get(message.type, message.type) for message in prompt)
    assert ALTERNATING.fullmatch(roles)
    assert sum(message.text.count("Hi") for message in prompt) == messages.count(HumanMessage("Hi"))
    assert prompt.count(STEP[0]) == parts.count(STEP)


@given(st.lists(st.sampled_from(["<think>Fraud?</think>", "Words. ", "<think>Fraud? <think>Fraud?</think>"])))
def test_reasoning_anywhere_goes_and_all_else_stays(parts):
    assert without_reasoning("".join(parts)) == ("Words. " * parts.count("Words. ")).strip()
