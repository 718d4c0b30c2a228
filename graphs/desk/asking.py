"""Asking an agent's model, and telling when it is getting nowhere."""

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
from graphs.desk import claims, history
from graphs.desk.agents import Agent, system_prompt
from graphs.desk.state import DeskState
from graphs.desk.turn import Turn
from graphs.turn_taking import alternating

MAX_NON_ANSWERS = 3
NOT_SHOWN = (
    "Your last answer did nothing, and the customer didn't see it. "
    "Either call a tool properly, with a JSON object as its arguments, or answer in plain words."
)
NOT_PAID = (
    "Your last answer spoke of a payment that the records don't have, so the customer didn't see it. "
    "Answer again, and don't say that money was or will be paid."
)
TOO_LONG = re.compile(r"context[ _](length|size|window)|too long", re.IGNORECASE)
"""Servers other than OpenAI's each word it their own way."""

WithTools = Runnable[LanguageModelInput, AIMessage]


async def ask(
    agent: Agent, model: WithTools, tools: Collection[str], state: DeskState, turn: Turn, patience: float
) -> AIMessage | None:
    """Call the model once, and return its answer if that has tool calls.

    Otherwise this sets the turn's `answer`, `is_withheld` or `model_failure`. With none of them, ask again.
    """
    turn.found.usage.model_calls += 1
    messages = history.since_customer(turn.found.history) if turn.found.history_too_long else turn.found.history
    prompt = alternating(system_prompt(agent, state, turn), history.shown_to(agent.model_id, messages))
    try:
        async with asyncio.timeout(patience):
            answer = await model.ainvoke(prompt)
    except Exception as error:
        if turn.found.history_too_long or not _is_too_long(error):
            turn.found.model_failure = type(error).__name__
        turn.found.history_too_long = True
        return None

    turn.found.usage.count(answer)
    if is_cut_off(answer):  # one that ran on to the cap would take as long again
        turn.found.model_failure = "an answer that ran on to the limit on its length"
    elif answer.invalid_tool_calls:
        _note_non_answer(turn)
    elif answer.tool_calls:
        return answer
    else:
        try:
            await _accept(written(answer, tools), state, turn)
        except UnusableAnswer:
            _note_non_answer(turn)
    return None


async def _accept(answer: str, state: DeskState, turn: Turn) -> None:
    """Take an answer, unless it claims a payment that nothing bears out. Then ask once more, and then do without."""
    if claimed := list(claims.claims_in(answer)):
        paid, results = (
            await turn.records.paid_back(state["orders"]),
            history.results_in(turn.found.history, turn.result),
        )
        articles = [article.text for article in (*(turn.found.articles or ()), *turn.found.earlier_articles)]
        if not all(claims.is_supported(claim, paid, articles, results) for claim in claimed):
            turn.found.false_claims += 1
            turn.proposed.is_withheld = turn.found.false_claims > 1
            turn.found.facts.append(NOT_PAID)
            return
    turn.proposed.answer = answer


def is_stuck(turn: Turn, agent: Agent, calls: list[ToolCall]) -> bool:
    """Tell whether a model has repeated its last calls, or lists orders for a customer who has just named theirs.

    A small one would go on like that. Made to answer without tools, it promises what it can't do.
    """
    made = [(agent.name, call["name"], call["args"]) for call in calls]
    is_repeat, turn.found.last_calls = made == turn.found.last_calls, made
    return is_repeat or turn.proposed.lists_orders


def take_in_result(turn: Turn, agent: Agent) -> dict[str, Any]:
    """Give the agent the result of a team's tool, if this turn is for one. Returns the state's update."""
    if turn.result is None:
        return {}
    if found := history.with_result(turn.found.history, turn.result, agent.model_id):
        everything, turn.found.history = found
        return {"messages": Overwrite(everything)}
    # Its call has left the history. A model that can't see that it made one would make it again.
    turn.found.facts.append(
        f"{turn.result.call.tool} has just been done. Tell the customer its result: {turn.result.text}"
    )
    turn.found.history, turn.found.may_call_teams_tools = history.until_customer(turn.found.history), False
    return {}


def _note_non_answer(turn: Turn) -> None:
    turn.found.non_answers += 1
    if turn.found.non_answers == 1:
        turn.found.facts.append(NOT_SHOWN)
    elif turn.found.non_answers == MAX_NON_ANSWERS:
        turn.found.model_failure = "an answer from the model that couldn't be used"


def _is_too_long(error: Exception) -> bool:
    status = getattr(error, "status_code", None)
    return isinstance(error, ContextOverflowError) or status == 413 or bool(status and TOO_LONG.search(str(error)))
