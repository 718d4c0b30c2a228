"""Real calls to the models: one that needs a tool, and one that needs a route."""

import asyncio
import time

import openai

from bot.config.environment import Settings
from bot.config.schema import Config
from bot.errors import SignoffError
from bot.routing.model import FAILED
from bot.routing.router import Router
from bot.runtime.model import open_models
from bot.terminal import printable
from graphs.desk.agents import HOUSE_RULES
from graphs.desk.tools import TOOLS, tool_schemas
from graphs.desk.turn import Usage

QUESTION = "Where is my order ORD-4821? Please look it up."


async def try_tool_call(settings: Settings, name: str, patience: float) -> str:
    started = time.monotonic()
    messages = [("system", f"You are the order agent of a support desk. {HOUSE_RULES}"), ("user", QUESTION)]
    try:
        async with open_models(settings) as models, asyncio.timeout(patience):
            model = models(name)
            assert model
            answer = await model.bind_tools(tool_schemas(TOOLS)).ainvoke(messages)
    except Exception as error:
        raise SignoffError(_explain(error, settings, patience)) from None
    if not any(call["name"] == "lookup_order" and call["args"].get("order_id") for call in answer.tool_calls):
        raise SignoffError(
            f"{name} answered, but didn't call the tool that looks up an order. Set OPENAI_MODEL to a model that "
            "calls tools. On a server of your own, check that tool calling is turned on."
        )
    return f"{name} called lookup_order in {time.monotonic() - started:.1f} s"


async def try_routing(settings: Settings, config: Config) -> str:
    """The router falls back on the general agent without a word, so a wrong name would go unnoticed."""
    async with open_models(settings) as models:
        try:
            decision = await Router(config, models(config.routing.model)).by_meaning(QUESTION, Usage())
        except TimeoutError as error:
            raise SignoffError(_explain(error, settings, config.limits.model_timeout.total_seconds())) from None
    if decision.reason.startswith(FAILED):
        raise SignoffError(f"Check that routing.model names a model with structured output: {decision.reason}.")
    return f"{config.routing.model} gave a route"


def _explain(error: Exception, settings: Settings, patience: float) -> str:
    match error:
        case openai.APIConnectionError():
            return "The server can't be reached. Check the network and OPENAI_BASE_URL."
        case TimeoutError():
            return f"No answer came in {patience:g} s. Use a quicker model, or raise limits.model_timeout."
        case openai.APIStatusError(status_code=401 | 403):
            return "The server refused the key. Check OPENAI_API_KEY, and that it may use this model."
        case openai.APIStatusError(status_code=404):
            return "The server has no such model or path. Check OPENAI_MODEL, and that OPENAI_BASE_URL ends in /v1."
        case openai.APIStatusError(status_code=402 | 429):
            return "The key is over its rate limit or out of credit. Check the account, and try again."
        case openai.APIStatusError(status_code=status):
            key = settings.openai_api_key.get_secret_value()
            said = printable(error.message.replace(key, "…") if key else error.message)[:300]
            fix = "Try again, or read its log" if status >= 500 else "Check that OPENAI_MODEL can call tools"
            return f"The server failed the call. {fix}. It said: {said}"
    return f"The answer wasn't a chat completion ({type(error).__name__}). Check OPENAI_BASE_URL."
