"""Guided mode: the desk without a model.

A message gets the records or an article, and buttons. A button or a form is a tool call that the customer
makes themselves, so it passes the same checks as an agent's. An amount in a message only fills in a form.
"""

from langchain_core.messages import ToolCall

from graphs.desk import intents
from graphs.desk.intents import ABOUT_AN_ORDER
from graphs.desk.keywords import topics_in
from graphs.desk.state import DeskState, from_desk
from graphs.desk.tools import TOOLS, Step
from graphs.desk.triage import Router
from graphs.desk.turn import Choice, Guidance, Topic, Turn


async def take_turn(state: DeskState, turn: Turn, router: Router) -> DeskState:
    if turn.choice:
        return await _run_choice(state, turn, turn.choice)
    if turn.result:  # the customer has had the outcome, and there is nobody to put the rest into words
        return {"messages": [from_desk("That is done.")]}
    topic = await _topic_of(turn, router)
    if topic == "yes" and turn.offered:
        turn.choice = turn.offered
        return await _run_choice(state, turn, turn.offered)
    turn.found.complaint = topic == "complaint"
    lost_track = bool(turn.found.unknown_number) if topic in ABOUT_AN_ORDER else False
    lost_track = not turn.found.named and (lost_track or state.get("lost_track", False))
    earlier = state["orders"][-1:] if topic in ABOUT_AN_ORDER and not lost_track else []
    turn.proposed.guidance = Guidance(topic, turn.found.named or earlier)
    turn.proposed.lists_orders |= topic == "order" and not turn.proposed.guidance.orders
    quoted = [article.text for article in (turn.found.articles or [])[:1]]
    return {
        "messages": [from_desk("\n".join([*quoted, "Please choose one of the buttons."]))],
        "lost_track": lost_track,
    }


async def _topic_of(turn: Turn, router: Router) -> Topic:
    """Tell what a message wants, and find its article if it is a question."""
    found, topics = turn.found, topics_in(turn.said)
    found.articles = None  # an agent whose model has failed may have searched already
    if turn.is_answer and not found.complaint:
        return "answer"
    possible = intents.possible(found.has_waiting, bool(turn.offered and turn.offered["tool"] == "call_person"))
    if found.complaint or topics == ["faq"]:
        intent, is_sure = intents.Guess("complaint" if found.complaint else "question")
    else:
        by_meaning = await router.intent_of(turn.said, possible)
        intent, is_sure = by_meaning or intents.by_key_words(turn.said, possible, bool(found.named))
    # A doubtful reading gives way to an article that fits. But a complaint or a refund gets none, however alike.
    if intent == "question" or not (is_sure or found.named or intent in ("complaint", "refund")):
        articles = await turn.records.articles(turn.said)
        if articles or (intent == "question" and not turn.is_passed_on):
            found.articles = articles
            return "question"
    return "answer" if turn.is_passed_on and intent not in ("change", "withdraw") else intent


async def _run_choice(state: DeskState, turn: Turn, choice: Choice) -> DeskState:
    """Run the tool call that a button or a form stands for.

    No model made this call, so the history gets only words. An agent learns the rest from the records.
    """
    turn.found.complaint = choice["tool"] == "create_ticket"
    step = Step(state, turn, TOOLS)
    await step.run(ToolCall(name=choice["tool"], args=choice["args"], id=None))
    return {"messages": [from_desk(step.closing_words or "That can't be done.")], "orders": step.orders}
