"""Routing by a model, which counts only when the model is confident."""

import asyncio
from collections.abc import Mapping

import structlog
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage, SystemMessage

from bot.base import causes
from graphs.answers import Structured
from graphs.desk.triage import GENERAL, Decision
from graphs.desk.turn import Usage

log = structlog.get_logger()

CONFIDENT = 0.7
FAILED = "the model gave no route"
TEXT_CHARACTERS, REASON_CHARACTERS = 2000, 200
INSTRUCTION = "Choose the route for the customer's message, with a short reason and your confidence from 0 to 1."


class ModelRouter:
    def __init__(self, model: BaseChatModel, routes: Mapping[str, str], patience: float) -> None:
        self._routes, self._patience = list(routes), patience
        self._prompt = "\n".join([INSTRUCTION, *(f"- {route}: {handles}" for route, handles in routes.items())])
        properties = {
            "reason": {"type": "string"},
            "route": {"type": "string", "enum": self._routes},
            "confidence": {"type": "number"},
        }
        schema = {
            "title": "route",
            "description": "Where the customer's message should go.",
            "type": "object",
            "properties": properties,
            "required": list(properties),
        }
        self._model = Structured(model, schema)

    async def route(self, text: str, usage: Usage) -> Decision:
        usage.model_calls += 1
        async with asyncio.timeout(self._patience):
            try:
                fields, answer = await self._model.ask(
                    [SystemMessage(self._prompt), HumanMessage(text[:TEXT_CHARACTERS])]
                )
            except Exception as error:
                # A wrong route costs only a handoff.
                log.warning("no_route_from_model", error=type(error).__name__)
                return Decision(GENERAL, "unsure", f"{FAILED} ({causes.in_words(type(error).__name__)})")
        usage.count(answer)
        match fields:
            case {"route": str(route), "confidence": int() | float() as confidence, "reason": str(reason)} if (
                route in self._routes and 0 <= confidence <= 1
            ):
                reason = f"{route} at {confidence:.2f}: {reason[:REASON_CHARACTERS]}"
                return (
                    Decision(route, "model", reason) if confidence >= CONFIDENT else Decision(GENERAL, "unsure", reason)
                )
        return Decision(GENERAL, "unsure", f"{FAILED} (its answer didn't fit)")
