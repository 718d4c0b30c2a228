"""The desk as one flat graph: triage, then the active agent, again after each use of its tools, until it answers.

The guide takes the turn instead when there is no model, when the model fails or is stuck, and for a button or a form.
"""

from collections.abc import Mapping
from functools import cache
from typing import Literal

from langchain_core.messages import AIMessage
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command

from graphs.answers import calls_in
from graphs.desk import asking, history
from graphs.desk.agents import Agent
from graphs.desk.guide import take_turn
from graphs.desk.keywords import asks_about_refund, only_withdraws, says_yes
from graphs.desk.state import DeskState, from_desk, written_by_customer
from graphs.desk.tools import Step, Tool, tool_schemas, while_waiting, with_billing
from graphs.desk.triage import GENERAL, HUMAN, Router, Situation, Triage, decide
from graphs.desk.turn import Choice, Turn

MAX_HANDOFFS = 3
MAX_MODEL_CALLS = 8
MAX_STEPS = 20
"""The `recursion_limit` to run the graph with. The limits above stop a turn first."""

PERSON_FOLLOWS = from_desk("A person will follow up.")

DeskGraph = CompiledStateGraph[DeskState, Turn, DeskState, DeskState]


def build_desk(
    agents: Mapping[str, Agent], router: Router, checkpointer: BaseCheckpointSaver[str], patience: float
) -> DeskGraph:
    """Build the desk's graph. `patience` is how many seconds one model call may take, with the client's retries."""
    models = {name: agent.model for name, agent in agents.items() if agent.model}

    def tools_of(name: str, has_waiting: bool, has_billing: bool) -> Mapping[str, type[Tool]]:
        tools = while_waiting(agents[name].tools) if has_waiting else agents[name].tools
        return with_billing(tools) if has_billing else tools

    @cache
    def with_tools(name: str, has_waiting: bool, has_billing: bool) -> asking.WithTools:
        return models[name].bind_tools(tool_schemas(tools_of(name, has_waiting, has_billing)))

    def move(state: DeskState, turn: Turn, route: str, by: str, reason: str, summary: str = "") -> DeskState:
        assert turn.found.triage
        handoff = turn.found.triage.move(state.get("agent", ""), route, by, reason, summary)
        if handoff["target"] == HUMAN:
            turn.proposed.wants_person = True
            return {"handoffs": [handoff]}
        if agents[handoff["target"]].calls_staff:
            turn.proposed.escalated = f"it went to the {handoff['target']} agent ({handoff['reason']})"
        return {"agent": handoff["target"], "handoffs": [handoff]}

    async def triage(state: DeskState, runtime: Runtime[Turn]) -> Command[Literal["agent", "guide"]]:
        turn = runtime.context
        # What was said during a takeover is in the messages too, and may name an order.
        briefing = await turn.records.briefing("\n".join([*turn.during_takeover, turn.said]), state["orders"])
        turn.found.named = [str(order["id"]) for order in briefing.named]
        turn.found.facts = turn.found.facts + briefing.facts
        update: DeskState = {"orders": turn.found.named}
        update |= {"lost_track": False} if briefing.named else {}
        turn.found.waiting, turn.found.has_waiting = briefing.waiting, briefing.has_waiting
        turn.found.unknown_number, turn.found.tier = briefing.unknown_number, briefing.tier
        turn.found.has_billing = briefing.has_billing
        turn.choice = turn.choice or (turn.offered if says_yes(turn.said) else _plain_withdrawal(turn))
        if turn.choice:
            return Command(update=update, goto="guide")

        situation = Situation.of(turn.said, briefing, state)
        turn.found.triage = Triage(router, situation, turn)
        has_agent = situation.agent in models  # the config may have lost it since
        try:
            by_rule_only = has_agent or bool(turn.found.model_failure)
            decision = None if turn.result else await decide(router, situation, turn.found.usage, by_rule_only)
        except TimeoutError as error:
            turn.found.model_failure = type(error).__name__
            return Command(update=update, goto="guide")
        if decision and not (has_agent and decision.route == situation.agent):
            update |= move(state, turn, *decision)
        elif not has_agent:
            update["agent"] = GENERAL
        if turn.proposed.wants_person:
            return Command(update=update | {"messages": [PERSON_FOLLOWS]})
        if briefing.which and not set(briefing.which).intersection(state["orders"]):  # a model would pick one
            turn.proposed.which = briefing.which
            return Command(
                update=update | {"messages": [from_desk(f"Which order do you mean: {', '.join(turn.proposed.which)}?")]}
            )
        turn.found.history = state["messages"]
        answered = asking.take_in_result(turn, agents[update.get("agent", situation.agent)])
        return Command(
            update={**update, **answered}, goto="agent" if models and not turn.found.model_failure else "guide"
        )

    async def agent(state: DeskState, runtime: Runtime[Turn]) -> Command[Literal["agent", "guide"]]:
        turn, active = runtime.context, agents[state["agent"]]
        if turn.found.usage.model_calls >= MAX_MODEL_CALLS:
            turn.proposed.stalled = f"the {active.name} agent had no answer after {MAX_MODEL_CALLS} model calls"
            return Command(update={"messages": [PERSON_FOLLOWS]})
        if active.reads_articles and turn.found.articles is None and not turn.result:
            await _find_articles(state, turn)

        kind = active.name, bool(turn.found.waiting), turn.found.has_billing
        if answer := await asking.ask(active, with_tools(*kind), tools_of(*kind), state, turn, patience):
            return await use_tools(state, turn, answer)
        if turn.proposed.is_withheld:
            return Command(update={"messages": [from_desk("The records show where things stand.")]})
        if not turn.proposed.answer:
            return Command(goto="guide" if turn.found.model_failure else "agent")
        turn.proposed.answered_from_articles = active.reads_articles
        return Command(update={"messages": [from_desk(turn.proposed.answer)]})

    async def use_tools(state: DeskState, turn: Turn, answer: AIMessage) -> Command[Literal["agent", "guide"]]:
        """Run an answer's tool calls. A call only reads or proposes, so it needs no node or checkpoint of its own."""
        active, calls = agents[state["agent"]], calls_in(answer)
        step = Step(state, turn, tools_of(active.name, bool(turn.found.waiting), turn.found.has_billing))
        results = [await step.answer(call) for call in calls]
        messages = [history.from_model(answer, active.model_id), *results]
        turn.found.history = turn.found.history + messages
        update: DeskState = {"messages": messages, "orders": step.orders}
        if asked := step.handoff:
            update |= move(state, turn, asked["target"], "agent", asked["reason"], asked["summary"])
            if sum(routed.by == "agent" for routed in turn.found.routed) >= MAX_HANDOFFS:
                turn.proposed.stalled = "the agents kept handing it on"

        if closing := step.closing_words:
            messages.append(from_desk(closing))
            return Command(update=update)
        return Command(update=update, goto="guide" if asking.is_stuck(turn, active, calls) else "agent")

    async def guide(state: DeskState, runtime: Runtime[Turn]) -> DeskState:
        return await take_turn(state, runtime.context, router)

    graph = StateGraph(DeskState, context_schema=Turn)
    graph.add_node(triage).add_node(agent).add_node(guide)
    graph.add_edge(START, "triage")
    return graph.compile(checkpointer)


def _plain_withdrawal(turn: Turn) -> Choice | None:
    """Turn a bare “cancel my request” into a withdrawal that needs no model, if only one request can be meant."""
    if not (turn.found.waiting and only_withdraws(turn.said)):
        return None
    meant = [request for request in turn.found.waiting if request.order_id or not asks_about_refund(turn.said)]
    return Choice(tool="withdraw_request", args={"request_id": meant[0].id}) if len(meant) == 1 else None


async def _find_articles(state: DeskState, turn: Turn) -> None:
    turn.found.articles = await turn.records.articles(turn.said)
    # A follow-up such as "and then?" finds nothing by itself, but the question before it may.
    if turn.found.articles == [] and (earlier := written_by_customer(state)[-3:-1]):
        turn.found.earlier_articles = await turn.records.articles("\n".join(earlier)) or []
