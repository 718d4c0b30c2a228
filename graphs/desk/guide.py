"""Guided mode: the desk without a model.

A message gets the records and buttons. A button or a form is a tool call that the customer makes
themselves, so it passes the same checks as an agent's. No amount is ever read out of a message.
"""

import secrets

from langchain_core.messages import ToolCall
from langgraph.runtime import Runtime

from graphs.desk.state import DeskState, from_desk, written_by_customer
from graphs.desk.tools import CUSTOMERS_TOOLS, Step
from graphs.desk.triage import asks_about_refund, is_complaint, route_by_key_words
from graphs.desk.turn import Choice, Guidance, Turn


async def guide(state: DeskState, runtime: Runtime[Turn]) -> DeskState:
    turn = runtime.context
    if turn.choice:
        return await _run_choice(state, turn, turn.choice)
    said = written_by_customer(state)[-1]
    if is_complaint(said):
        turn.guidance = Guidance("complaint", turn.named)
    elif asks_about_refund(said):
        turn.guidance = Guidance("refund", turn.named or state["orders"][-1:])
    elif turn.named or route_by_key_words(said, names_an_order=False) == "order":
        turn.guidance = Guidance("order", turn.named or state["orders"][-1:])
        turn.lists_orders = not turn.guidance.orders
    else:
        turn.guidance = Guidance("other", [])
    return {"messages": [from_desk("Please choose one of the buttons.")]}


async def _run_choice(state: DeskState, turn: Turn, choice: Choice) -> DeskState:
    """The history gets the call and its result, so an agent that takes the next turn knows of it."""
    call = ToolCall(name=choice["tool"], args=choice["args"], id=f"call_{secrets.token_hex(6)}")
    step = Step(state, turn, CUSTOMERS_TOOLS)
    result = await step.answer(call)
    closing = from_desk(step.closing_words or "That can't be done.")
    return {"messages": [from_desk("") | {"tool_calls": [call]}, result, closing], "orders": step.orders}
