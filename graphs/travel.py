"""Travel: a state machine in which the current step picks the prompt and the tools.

    intent ──▶ flight ──▶ hotel ──▶ sum up
       └──────▶ book from a form ─────▲

A step that lacks something asks, which ends the run. The traveller's answer starts the next one at the same step.
With no model, the traveller fills in a form for each booking. A trip can go on in either way.
"""

import json
import operator
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypedDict

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage, trim_messages
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
from pydantic import BaseModel, Field

from graphs.answers import Structured, UnusableAnswer, calls_in, is_cut_off, written
from graphs.sign_off import abridged, had_to_wait, local_time, run_tool
from graphs.turn_taking import alternating

FLIGHT, HOTEL = "buy_airplane_ticket", "book_hotel"
TOOLS = {"flight": FLIGHT, "hotel": HOTEL}
PROMPTS = {
    "intent": "Say what the traveller now wants booked that isn't booked yet. If it is nothing, say neither.",
    "flight": "Buy the flights, and nothing else. You need where from, where to and the dates, also of any return. "
    "A round trip is two legs: buy the way out and then the way back, unless one call covers both.",
    "hotel": "Book the hotel, and nothing else. You need the place and the dates, which may follow from the flights.",
}
RULES = "Ask for what is missing, and never guess. Write briefly, in plain text, in the traveller's language."
OFFER = "Shall I book the hotel anyway?"
USE_THE_FORMS = "To book a flight or a hotel, press its button. A round trip is two flights."
FROM_A_FORM = "from_a_form"
"""In a message's metadata. Its text is then a tool's `name` and `args`, as JSON."""
PLAIN_ANSWERS = {
    "hotel": r"(yes|yeah|yep|sure|ok|okay|好的?|要)(,? please)?",
    "neither": r"(no|nope|不用?)(,? thanks)?",
}
MESSAGES_SHOWN = 60
MOST_MODEL_CALLS = 12
"""Between two messages from the traveller."""


class Intent(BaseModel):
    """What the traveller wants booked."""

    intent: Literal["both", "flight", "hotel", "neither"]
    legs: int = Field(description="How many flights: 1 for one way, 2 for a round trip")


class AskTraveller(BaseModel):
    """Ask the traveller for something that is missing."""

    question: str


class MoveOn(BaseModel):
    """End this step: there is nothing more to book in it, or the traveller no longer wants it."""


class Booking(TypedDict):
    step: str
    arguments: dict[str, Any]
    result: str


class Trip(MessagesState):
    steps: list[str]
    """Those still to do. The first is the current one."""
    legs: int
    booked_in_step: int
    offered_hotel: bool
    calls: list[ToolCall]
    """The model's, still to be acted on."""
    model_calls: int
    bookings: Annotated[list[Booking], operator.add]


def build_travel(model: BaseChatModel | None, tools: Mapping[str, dict[str, Any]]) -> StateGraph[Trip]:
    """Build the travel workflow's graph. `tools` has the schemas of the two booking tools, by name."""
    classifier = Structured(model, Intent) if model else None
    agents = {step: model.bind_tools([tools[name], AskTraveller, MoveOn]) for step, name in TOOLS.items() if model}

    async def intent(state: Trip) -> Command[Literal["plan", "book_from_form", "sum_up"]]:
        fresh, said = {"calls": [], "model_calls": 0}, state["messages"][-1]
        if (is_form := said.response_metadata.get(FROM_A_FORM)) or classifier is None:
            update = fresh | {"steps": [], "offered_hotel": False}
            return Command(update=update, goto="book_from_form" if is_form else "sum_up")
        if state.get("steps"):
            return Command(update=fresh, goto="plan")
        if state.get("offered_hotel") and had_to_wait(said):
            return Command(update={"messages": [AIMessage(f"You wrote that before I asked. {OFFER}")]})
        wanted = _plain_answer(said) if state.get("offered_hotel") else None
        wanted = wanted or Intent.model_validate((await classifier.ask(_prompt("intent", state)))[0])
        steps = [step for step in TOOLS if wanted.intent in (step, "both")]
        update = fresh | {"steps": steps, "legs": wanted.legs, "booked_in_step": 0, "offered_hotel": False}
        return Command(update=update, goto="plan" if steps else "sum_up")

    async def plan(state: Trip) -> Command[Literal["act", "plan", "sum_up"]]:
        if model is None or state["model_calls"] >= MOST_MODEL_CALLS:
            return Command(update={"steps": []}, goto="sum_up")
        step, counted = state["steps"][0], {"model_calls": state["model_calls"] + 1}
        answer = await agents[step].ainvoke(_prompt(step, state))
        if is_cut_off(answer):
            raise UnusableAnswer
        if answer.invalid_tool_calls:
            return Command(update=counted, goto="plan")
        if answer.tool_calls:
            as_it_came = answer.model_copy(update={"id": None})  # a server that repeats an id would replace a message
            return Command(update=counted | {"messages": [as_it_came], "calls": calls_in(answer)}, goto="act")
        if state["booked_in_step"] >= (max(state["legs"], 1) if step == "flight" else 1):
            return _next_step(state, counted)
        return Command(
            update={
                "messages": [_question(state, written(answer, [TOOLS[step], AskTraveller.__name__, MoveOn.__name__]))]
            }
        )

    async def act(state: Trip) -> Command[Literal["act", "plan", "sum_up"]]:
        """Act on the model's next tool call. It takes only one, because a resumed node starts again from its top."""
        step, (call, *later) = state["steps"][0], state["calls"]

        def go_on(result: str, **update: Any) -> Command[Any]:
            update |= {"messages": [ToolMessage(result, tool_call_id=call["id"])], "calls": later}
            return Command(update=update, goto="act" if later else "plan")

        def stop(result: str) -> list[BaseMessage]:
            skipped = (ToolMessage("Not done.", tool_call_id=other["id"]) for other in later)
            return [ToolMessage(result, tool_call_id=call["id"]), *skipped]

        if call["name"] == AskTraveller.__name__ and (question := call["args"].get("question")):
            return Command(update={"messages": [*stop("Asked."), _question(state, str(question))]})
        if call["name"] == MoveOn.__name__:
            return _next_step(state, {"messages": stop("This step has ended.")})
        if call["name"] != TOOLS[step]:
            return go_on(f"Error: this step books only with {TOOLS[step]}.")
        if _is_booked(state, step, call["args"]):
            return go_on("Error: exactly that is booked already.")

        outcome = run_tool(call["name"], call["args"], show_result=True)
        if outcome["state"] == "invalid":
            return go_on(f"Error: {outcome['result']}")
        if outcome["state"] == "done":
            booking = Booking(step=step, arguments=call["args"], result=abridged(outcome["result"]))
            return go_on(booking["result"], bookings=[booking], booked_in_step=state["booked_in_step"] + 1)
        news = stop(f"Not booked: {outcome['state']}. {outcome['reason'] or outcome['result']}")
        return Command(update={"messages": news, "steps": [], "offered_hotel": len(state["steps"]) > 1}, goto="sum_up")

    async def sum_up(state: Trip) -> dict[str, Any]:
        """Tell the traveller what is booked. Code writes this, so it can't tell of a booking that didn't happen."""
        if model is None:
            closing = USE_THE_FORMS
        elif state["offered_hotel"]:
            closing = f"The flights aren't all booked, so I've stopped there. {OFFER}"
        else:
            closing = "Tell me if you need a flight or a hotel."
        return {"messages": [AIMessage(f"{_booked(state)}\n\n{closing}")]}

    graph = StateGraph(Trip).add_node(intent).add_node(plan).add_node(act).add_node(sum_up)
    return graph.add_node(book_from_form).add_edge(START, "intent")


async def book_from_form(state: Trip) -> Command[Literal["sum_up"]]:
    """Book what the traveller has put in a form. It needs the same approval as a model's call."""
    call = json.loads(state["messages"][-1].text)
    step = next(step for step, tool in TOOLS.items() if tool == call["name"])
    if _is_booked(state, step, call["args"]):
        return Command(update={"messages": [AIMessage(f"Exactly that is booked already.\n\n{_booked(state)}")]})
    outcome = run_tool(call["name"], call["args"], show_result=True)
    if outcome["state"] == "invalid":
        return Command(update={"messages": [AIMessage(outcome["result"])]})
    booking = Booking(step=step, arguments=call["args"], result=abridged(outcome["result"]))
    return Command(update={"bookings": [booking] if outcome["state"] == "done" else []}, goto="sum_up")


def _is_booked(state: Trip, step: str, arguments: Mapping[str, Any]) -> bool:
    return any((earlier["step"], earlier["arguments"]) == (step, arguments) for earlier in state["bookings"])


def _next_step(state: Trip, update: Mapping[str, Any]) -> Command[Any]:
    steps = state["steps"][1:]
    return Command(update={**update, "steps": steps, "booked_in_step": 0}, goto="plan" if steps else "sum_up")


def _prompt(step: str, state: Trip) -> list[BaseMessage]:
    today = f"For the traveller, today is {local_time():%A %Y-%m-%d (UTC%z)}."
    system = "\n\n".join([f"You book travel in Slack. {PROMPTS[step]} {RULES}", today, _booked(state)])
    recent = trim_messages(state["messages"], max_tokens=MESSAGES_SHOWN, token_counter=len, start_on="human")
    return alternating(system, recent or state["messages"])


def _plain_answer(said: BaseMessage) -> Intent | None:
    for intent, pattern in PLAIN_ANSWERS.items():
        if re.fullmatch(pattern, said.text.strip(" .!。！"), re.IGNORECASE):
            return Intent.model_validate({"intent": intent, "legs": 0})
    return None


def _question(state: Trip, question: str) -> AIMessage:
    """Write a question for the traveller, with what is booked under the model's words, whatever those claim."""
    return AIMessage(f"{question}\n\n{_booked(state)}")


def _booked(state: Trip) -> str:
    lines = [
        f"• {booking['step'].title()}: {booking['result'] or json.dumps(booking['arguments'], ensure_ascii=False)}"
        for booking in state["bookings"]
    ]
    return "\n".join(["Booked:", *lines]) if lines else "Nothing is booked."
