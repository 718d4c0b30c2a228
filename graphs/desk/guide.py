"""Guided mode: the desk without a model.

A message gets the records or an article, and buttons. A button or a form is a tool call that the customer
makes themselves, so it passes the same checks as an agent's. No amount is ever read out of a message.
"""

from langchain_core.messages import ToolCall
from langgraph.runtime import Runtime

from graphs.desk.keywords import asks_about_refund, asks_for_status, asks_to_change, topics_in
from graphs.desk.state import DeskState, from_desk
from graphs.desk.tools import TOOLS, Step
from graphs.desk.turn import Choice, Guidance, Turn


async def guide(state: DeskState, runtime: Runtime[Turn]) -> DeskState:
    turn = runtime.context
    if turn.choice:
        return await _run_choice(state, turn, turn.choice)
    if turn.result:  # the customer has had the outcome, and there is nobody to put the rest into words
        return {"messages": [from_desk("That is done.")]}

    topics = {*topics_in(turn.said), *(routed.route for routed in turn.found.routed)}
    orders = turn.found.named or state["orders"][-1:]
    if turn.found.complaint:
        turn.proposed.guidance = Guidance("complaint", turn.found.named)
    elif turn.found.waiting and (turn.is_answer or _is_about_request(turn.said)):
        turn.proposed.guidance = Guidance("request", turn.found.named)
    elif asks_about_refund(turn.said):
        turn.proposed.guidance = Guidance("refund", orders)
    elif turn.found.named or "order" in topics:
        turn.proposed.guidance = Guidance("order", orders)
        turn.proposed.lists_orders = turn.proposed.lists_orders or not orders
    else:
        turn.proposed.guidance = Guidance("other", [])
    if turn.proposed.guidance.topic not in ("complaint", "request") and not turn.proposed.guidance.orders:
        turn.found.articles = await turn.records.articles(turn.said)
    quoted = [article.text for article in (turn.found.articles or [])[:1]]
    return {"messages": [from_desk("\n".join([*quoted, "Please choose one of the buttons."]))]}


def _is_about_request(said: str) -> bool:
    is_about_other_things = topics_in(said) and not asks_about_refund(said)
    return (asks_for_status(said) or asks_to_change(said)) and not is_about_other_things


async def _run_choice(state: DeskState, turn: Turn, choice: Choice) -> DeskState:
    """Run the tool call that a button or a form stands for.

    No model made this call, so the history gets only words. An agent learns the rest from the records.
    """
    turn.found.complaint = choice["tool"] == "create_ticket"
    step = Step(state, turn, TOOLS)
    await step.run(ToolCall(name=choice["tool"], args=choice["args"], id=None))
    return {"messages": [from_desk(step.closing_words or "That can't be done.")], "orders": step.orders}
