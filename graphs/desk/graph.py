"""The desk as one flat graph: triage, then the active agent and its tools in turns until there is an answer.

The guide takes the turn instead when there is no model, when the model fails, and for a button or a form.
"""

import asyncio
import re
import secrets
from typing import Literal

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolCall
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command
from pydantic import ValidationError

from graphs.desk.agents import AGENTS, system_prompt
from graphs.desk.guide import guide
from graphs.desk.state import DeskState, Handoff, from_desk
from graphs.desk.tools import TOOLS_OF, Step, tool_schemas
from graphs.desk.triage import ModelRouter, is_complaint, route_by_key_words
from graphs.desk.turn import Turn

MAX_HANDOFFS = 3
MAX_MODEL_CALLS = 8
MAX_TOOL_CALLS = 10
MAX_STEPS = 20
"""The `recursion_limit` to run the graph with. The limits above stop a turn first."""

TOOL_MARKUP = re.compile(r"</?tool_(call|response)>|\[TOOL_CALLS]")
"""What is left in the text when a server fails to parse its model's tool call. It is no answer."""

DeskGraph = CompiledStateGraph[DeskState, Turn, DeskState, DeskState]


def build_desk(model: BaseChatModel | None, checkpointer: BaseCheckpointSaver[str], patience: float) -> DeskGraph:
    """`patience` is how many seconds one call to the model may take, with the client's retries."""
    router = ModelRouter(model) if model else None
    models = {name: model.bind_tools(tool_schemas(name)) for name in AGENTS} if model else {}

    async def triage(state: DeskState, runtime: Runtime[Turn]) -> Command[Literal["agent", "guide"]]:
        turn, said, active = runtime.context, state["messages"][-1]["content"], state.get("agent")
        turn.named, facts = await turn.records.briefing(said, state["orders"])
        turn.facts += facts
        update: DeskState = {"orders": turn.named}
        if router is None or turn.choice:
            return Command(update=update, goto="guide")

        # The active agent keeps the thread. A complaint would only be handed on, so it goes there directly.
        if active and (active == "complaint" or not is_complaint(said)):
            return Command(update=update, goto="agent")
        target, reason = route_by_key_words(said, bool(turn.named)), "key words"
        if target is None:
            turn.model_calls += 1
            try:
                async with asyncio.timeout(patience):
                    target, reason = await router.route(said), "the model's choice"
            except TimeoutError as error:
                turn.model_failure = type(error).__name__
                return Command(update=update, goto="guide")
        handoff = Handoff(source=active or "triage", target=target, reason=reason, summary="")
        return Command(update=update | {"agent": target, "handoffs": [handoff]}, goto="agent")

    async def agent(state: DeskState, runtime: Runtime[Turn]) -> Command[Literal["agent", "tools", "guide"]]:
        turn, name = runtime.context, state["agent"]
        if turn.model_calls >= MAX_MODEL_CALLS:
            turn.stalled = f"the {name} agent had no answer after {MAX_MODEL_CALLS} model calls"
            return Command(update={"messages": [from_desk("A person will follow up.")]})

        turn.model_calls += 1
        prompt = {"role": "system", "content": system_prompt(name, turn.facts, state["handoffs"])}
        try:
            async with asyncio.timeout(patience):
                answer = await models[name].ainvoke([prompt, *state["messages"]])
        except ValidationError:  # the client can't even hold a call whose arguments are a list or a string
            turn.facts.append("Your last tool call did nothing, because its arguments weren't a JSON object.")
            return Command(goto="agent")
        except Exception as error:
            turn.model_failure = type(error).__name__
            return Command(goto="guide")
        if calls := _tool_calls(answer):
            return Command(update={"messages": [from_desk("") | {"tool_calls": calls}]}, goto="tools")
        if not answer.text.strip() or TOOL_MARKUP.search(answer.text):
            return Command(goto="agent")
        turn.answer = answer.text.strip()
        return Command(update={"messages": [from_desk(turn.answer)]})

    async def tools(state: DeskState, runtime: Runtime[Turn]) -> Command[Literal["agent"]]:
        turn = runtime.context
        step = Step(state, turn, TOOLS_OF[state["agent"]])
        messages = [await step.answer(call) for call in state["messages"][-1]["tool_calls"]]
        update: DeskState = {"messages": messages, "orders": step.orders}
        if step.handoff:
            update |= {"agent": step.handoff["target"], "handoffs": [step.handoff]}
            turn.handoffs += 1
            if turn.handoffs >= MAX_HANDOFFS:
                trail = [handoff["source"] for handoff in state["handoffs"][1 - MAX_HANDOFFS :]]
                trail += [step.handoff["source"], step.handoff["target"]]
                turn.stalled = f"the agents kept handing it on ({' → '.join(trail)})"

        if closing := step.closing_words:
            messages.append(from_desk(closing))
            return Command(update=update)
        return Command(update=update, goto="agent")

    graph = StateGraph(DeskState, context_schema=Turn)
    graph.add_node(triage).add_node(agent).add_node(tools).add_node(guide)
    graph.add_edge(START, "triage")
    return graph.compile(checkpointer)


def _tool_calls(answer: AIMessage) -> list[ToolCall]:
    """Arguments that aren't JSON count as none: the tool then says what it lacks, and the history stays valid."""
    calls = [(call["name"], call["args"], call["id"]) for call in answer.tool_calls]
    calls += [(call["name"] or "unnamed", {}, call["id"]) for call in answer.invalid_tool_calls]
    return [
        ToolCall(name=name, args=args, id=call_id or f"call_{secrets.token_hex(6)}")
        for name, args, call_id in calls[:MAX_TOOL_CALLS]
    ]
