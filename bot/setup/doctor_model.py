"""Real calls to the models: a whole round trip with a tool, and one that needs a structured answer."""

import asyncio
import os
import re
import time
from collections.abc import Iterator
from functools import partial

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage

from bot.base.errors import SignoffError
from bot.base.terminal import printable
from bot.config.environment import OPENAI, Settings
from bot.config.schema import Config, Limits
from bot.desk.routing.model import FAILED
from bot.desk.routing.router import Router
from bot.models.providers import open_models
from bot.setup.findings import Finding, Result, attempt, note, ok
from graphs.answers import UnusableAnswer, has_call, is_cut_off, written
from graphs.desk import history
from graphs.desk.agents import HOUSE_RULES
from graphs.desk.state import Message
from graphs.desk.tools import TOOLS, tool_schemas
from graphs.desk.turn import Usage
from graphs.turn_taking import alternating

SYSTEM = f"You are the order agent of a support desk. {HOUSE_RULES}"
QUESTION = "Where is my order ORD-4821? Please look it up."
RESULT = "Order ORD-4821: status shipped, tracking number ZX-4821."
FIXES = {
    r"/responses|responses api": "Set use_responses_api = true under {table}",
    r"thought.?signature|reasoning_content": "Use the provider's compatible endpoint, with OPENAI_BASE_URL",
    r"max_\w*tokens": "Set a lower max_tokens under {table}",
    r"enable-auto-tool-choice|--jinja": "Start the server with tool calling turned on",
}
"""By what a server says when it refuses a request."""


def examine(settings: Settings, config: Config | None) -> Iterator[Finding]:
    if not settings.model:
        yield Finding("note", "Model", "None is set, so the desk runs in guided mode. Set SIGNOFF_MODEL in .env.")
        return
    if problems := settings.model_problems():
        yield Finding("FAIL", "Model", "\n".join(problems.values()))
        return
    names = [None, *(config.agents_models if config else ())]
    findings = [attempt("Model", partial(_round_trip, settings, config, name)) for name in names]
    yield from findings
    if config and (config.routing.model or findings[0].verdict == "ok"):
        yield attempt("Routing model", lambda: asyncio.run(_try_routing(settings, config)))


def _round_trip(settings: Settings, config: Config | None, name: str | None) -> Result:
    started, patience = time.monotonic(), (config.limits if config else Limits()).model_timeout.total_seconds()
    table = f'[models."{name}"]' if name else "[models.default]"

    async def ask(model: BaseChatModel, messages: list[Message]) -> AIMessage:
        try:
            async with asyncio.timeout(patience):
                prompt = alternating(SYSTEM, history.shown_to("", messages))
                answer = await model.bind_tools(tool_schemas(TOOLS)).ainvoke(prompt)
        except Exception as error:
            when = "It called the tool, but failed when it was given the result. " if messages[1:] else ""
            raise SignoffError(when + _explain(error, settings, name, patience).replace("{table}", table)) from None
        if is_cut_off(answer):
            raise SignoffError(
                f"Its answer was cut off. Lower its reasoning effort, or raise max_tokens under {table}."
            )
        return answer

    async def there_and_back() -> None:
        async with open_models(settings) as models:
            model, question = models.get(config.models if config else {}, name), {"role": "user", "content": QUESTION}
            assert model
            _require_look_up(first := await ask(model, [question]))
            results = [{"role": "tool", "tool_call_id": call["id"], "content": RESULT} for call in first.tool_calls]
            if not (second := await ask(model, [question, history.from_model(first, ""), *results])).tool_calls:
                written(second, TOOLS)

    try:
        asyncio.run(there_and_back())
    except UnusableAnswer:
        raise SignoffError("It had no words for the tool's result. Check the server's chat template.") from None
    return ok(
        f"{name or settings.model} called lookup_order and took its result, in {time.monotonic() - started:.1f} s"
    )


def _require_look_up(answer: AIMessage) -> None:
    if any(call["name"] == "lookup_order" and call["args"].get("order_id") for call in answer.tool_calls):
        return
    if has_call(answer.text, TOOLS):
        raise SignoffError(
            "It wrote its tool call as text. Turn on the server's tool calling, with a chat template and a parser "
            "that suit this model."
        )
    raise SignoffError(
        "It answered, but didn't call the tool that looks up an order. Choose a model that calls tools. "
        "On a server of your own, check that tool calling is turned on."
    )


async def _try_routing(settings: Settings, config: Config) -> Result:
    """Check that the routing model gives a route. If it fails, the router silently falls back on the general agent."""
    name, patience = config.routing.model, config.limits.model_timeout.total_seconds()
    async with open_models(settings) as models:
        try:
            decision = await Router(config, models.get(config.models, name)).by_meaning(QUESTION, Usage())
        except TimeoutError as error:
            raise SignoffError(_explain(error, settings, name, patience)) from None
    if not decision.reason.startswith(FAILED):
        return ok(f"{name or settings.model} gave a route")
    if name:
        raise SignoffError(f"Check that routing.model names a model that calls tools: {decision.reason}.")
    return note(f"What no rule routes will go to the faq agent, since {decision.reason}. Set routing.model to another.")


def _explain(error: Exception, settings: Settings, name: str | None, patience: float) -> str:
    provider = settings.provider_and_name(name)[0]
    key, address = ("OPENAI_API_KEY", "OPENAI_BASE_URL") if provider == OPENAI else (f"{provider}'s key", "its address")
    named_in = "its name in signoff.toml" if name else "SIGNOFF_MODEL" if settings.signoff_model else "OPENAI_MODEL"
    said, status = _without_secrets(str(error), settings), _status_of(error)
    if isinstance(error, TimeoutError):
        return f"No answer came in {patience:g} s. Use a quicker model, or raise limits.model_timeout."
    if re.search("Connect|Timeout", type(error).__name__):
        return f"The server can't be reached. Check the network and {address}."
    if status in (401, 403) or re.search(r"api.?key|credentials", said, re.IGNORECASE):
        return f"The key is missing or refused. Check {key} in .env, and that it may use this model."
    if status in (402, 429):
        return "The key is over its rate limit or out of credit. Check the account, and try again."
    if fix := next((fix for sign, fix in FIXES.items() if re.search(sign, said, re.IGNORECASE)), None):
        return f"The server refused the call. {fix}. It said: {said}"
    if status == 404:
        return f"The server has no such model or path. Check {named_in}, and {address}, which often ends in /v1."
    if status:
        fix = "Try again, or read its log" if status >= 500 else f"Check that {named_in} can call tools, and {{table}}"
        return f"The server failed the call. {fix}. It said: {said}"
    return f"The answer wasn't a chat completion ({type(error).__name__}). Check {address}."


def _status_of(error: BaseException | None) -> int | None:
    """Find an error's HTTP status. Each provider's client has its own name for it, and LangChain may wrap the error."""
    if error is None:
        return None
    response = getattr(error, "response", None)
    from_aws = response.get("ResponseMetadata", {}).get("HTTPStatusCode") if isinstance(response, dict) else None
    places = (getattr(error, "status_code", None), getattr(error, "code", None), getattr(response, "status_code", None))
    return next((status for status in (*places, from_aws) if isinstance(status, int)), None) or _status_of(
        error.__cause__
    )


def _without_secrets(text: str, settings: Settings) -> str:
    """Make an error's text short and safe to print, hiding any secret: a server may repeat the key that it was sent."""
    secrets = [value for name, value in os.environ.items() if re.search("KEY|TOKEN|SECRET", name) and len(value) > 7]
    for secret in filter(None, [settings.openai_api_key.get_secret_value(), *secrets]):
        text = text.replace(secret, "…")
    return printable(text)[:300]
