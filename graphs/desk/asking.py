"""Asking an agent's model, and getting it past the ways in which models get stuck."""

import asyncio
import re
from collections.abc import Collection
from typing import Any

from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, ToolCall
from langchain_core.runnables import Runnable
from langgraph.types import Overwrite

from graphs.answers import UnusableAnswer, is_cut_off, written
from graphs.desk import history
from graphs.desk.agents import Agent, system_prompt
from graphs.desk.state import DeskState, Message
from graphs.desk.turn import Turn
from graphs.turn_taking import alternating

MAX_NON_ANSWERS = 3
NOT_SHOWN = (
    "Your last answer did nothing, and the customer didn't see it. "
    "Either call a tool properly, with a JSON object as its arguments, or answer in plain words."
)
TOO_LONG = re.compile(r"context[ _](length|size|window)|too long", re.IGNORECASE)
"""Servers other than OpenAI's each word it their own way."""

WithTools = Runnable[LanguageModelInput, AIMessage]


async def ask(
    agent: Agent, with_tools: WithTools, tools: Collection[str], state: DeskState, turn: Turn, patience: float
) -> AIMessage | None:
    """Call the model once, and return its answer if that has tool calls.

    Otherwise this sets the turn's `answer` or its `model_failure`, or neither if the model is to be asked again.
    """
    assert agent.model
    turn.usage.model_calls += 1
    messages = history.since_customer(turn.history) if turn.history_too_long else turn.history
    model = agent.model if turn.is_without_tools else with_tools
    shown = history.in_words(messages) if turn.is_without_tools else history.shown_to(agent.model_id, messages)
    try:
        async with asyncio.timeout(patience):
            answer = await model.ainvoke(alternating(system_prompt(agent, state, turn), shown))
    except Exception as error:
        if turn.history_too_long or not _is_too_long(error):
            turn.model_failure = type(error).__name__
        turn.history_too_long = True
        return None

    turn.usage.count(answer)
    if is_cut_off(answer):  # one that ran on to the cap would take as long again
        turn.model_failure = "AnswerCutOff"
    elif answer.invalid_tool_calls:
        _note_non_answer(turn, meant_a_call=True)
    elif answer.tool_calls:
        return answer
    else:
        try:
            turn.answer = written(answer, tools)
        except UnusableAnswer:
            _note_non_answer(turn, meant_a_call=any(name in answer.text for name in tools))
    return None


def note_calls(turn: Turn, agent: Agent, calls: list[ToolCall], results: list[Message]) -> None:
    turn.tool_results += [f"{call['name']} gave: {its['content']}" for call, its in zip(calls, results, strict=True)]
    made = [(agent.name, call["name"], call["args"]) for call in calls]
    if made == turn.last_calls:
        _take_tools_away(turn)
    turn.last_calls = made


def take_in_result(turn: Turn, agent: Agent) -> dict[str, Any]:
    """Give the agent the result of a team's tool, if this turn is for one. Returns the state's update."""
    if turn.result is None:
        return {}
    if found := history.with_result(turn.history, turn.result, agent.model_id):
        everything, turn.history = found
        turn.tool_results.append(f"{turn.result.call.tool} gave: {turn.result.text}")
        return {"messages": Overwrite(everything)}
    # Its call has left the history. A model that can't see that it made one would make it again.
    turn.facts.append(f"{turn.result.call.tool} has just been done. Tell the customer its result: {turn.result.text}")
    turn.history, turn.may_call_teams_tools = history.until_customer(turn.history), False
    return {}


def _note_non_answer(turn: Turn, meant_a_call: bool) -> None:
    """A model that meant to call a tool keeps its tools. If it can't, guided mode serves better than its words."""
    turn.non_answers += 1
    if turn.non_answers == 1:
        turn.facts.append(NOT_SHOWN)
    elif turn.non_answers == MAX_NON_ANSWERS:
        turn.model_failure = "NoAnswer"
    elif not meant_a_call:
        _take_tools_away(turn)


def _take_tools_away(turn: Turn) -> None:
    """Leave a model that is stuck nothing to do but answer in words. A small one would go on as it is."""
    if not turn.is_without_tools:
        turn.is_without_tools = True
        turn.facts += dict.fromkeys(turn.tool_results)


def _is_too_long(error: Exception) -> bool:
    status = getattr(error, "status_code", None)
    return isinstance(error, ContextOverflowError) or status == 413 or bool(status and TOO_LONG.search(str(error)))
