"""Choosing the agent for a thread: by key words where they leave no doubt, or else by the model."""

import logging
import re

from langchain_core.language_models import BaseChatModel

from graphs.desk.agents import AGENTS, GENERAL_AGENT

log = logging.getLogger(__name__)

COMPLAINT = re.compile(r"\bcomplain(t|ts|ing)?\b|投诉", re.I)
GENERAL = re.compile(
    r"\b(opening|business|office) hours\b|\b(refund|returns?|shipping|privacy) policy\b|营业时间|退货政策",
    re.I,
)
ORDER = re.compile(r"\brefund|\bmy (order|parcel|package|delivery)s?\b|\btracking (number|link)\b|退款|订单|快递", re.I)
REFUND = re.compile(r"\brefund|\breimburs|\bmoney back\b|退款|退钱", re.I)
TECH = re.compile(
    r"\b(crash(es|ed|ing)?|(re|un)?install(s|ed|ing|ation)?|firmware|error (code|message))\b|崩溃|安装|报错",
    re.I,
)


def is_complaint(said: str) -> bool:
    return bool(COMPLAINT.search(said))


def asks_about_refund(said: str) -> bool:
    return bool(REFUND.search(said)) and not GENERAL.search(said)


def route_by_key_words(said: str, names_an_order: bool) -> str | None:
    if is_complaint(said):
        return "complaint"
    general = GENERAL.search(said)
    signs = {
        GENERAL_AGENT: general,
        "order": names_an_order or (ORDER.search(said) and not general),
        "tech": TECH.search(said),
    }
    routes = [route for route, seen in signs.items() if seen]
    return routes[0] if len(routes) == 1 else None


ROUTE_SCHEMA = {
    "title": "route",
    "description": "The agent that should take the customer's message.",
    "type": "object",
    "properties": {"agent": {"type": "string", "enum": list(AGENTS)}},
    "required": ["agent"],
    "additionalProperties": False,
}
ROUTE_PROMPT = "\n".join(
    [
        'Choose the support agent for the customer\'s message. Answer in JSON, as {"agent": NAME}.',
        *(f"- {name}: {agent.handles}" for name, agent in AGENTS.items()),
    ]
)


class ModelRouter:
    def __init__(self, model: BaseChatModel) -> None:
        self._model = model.with_structured_output(ROUTE_SCHEMA)

    async def route(self, said: str) -> str:
        try:
            answer = await self._model.ainvoke([("system", ROUTE_PROMPT), ("user", said)])
        except Exception as error:
            # Prose, a refusal, a server without structured output: a wrong route costs only a handoff.
            log.warning("triage got no route from the model: %s", type(error).__name__)
            return GENERAL_AGENT
        chosen = answer.get("agent") if isinstance(answer, dict) else None
        return next((name for name in AGENTS if name == chosen), GENERAL_AGENT)
