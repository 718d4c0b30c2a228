"""Making a model from its name and the config's options. Every model that Signoff calls is made here."""

import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import openai
from dotenv import dotenv_values
from langchain_core.language_models import BaseChatModel
from pydantic import ValidationError
from yarl import URL

from bot.base.errors import SignoffError
from bot.config.environment import OPENAI, Settings
from bot.config.models import DEFAULT, ModelOptions
from bot.models.compatible import CompatibleChat

ANSWER_TOKENS = 4096
"""Far more than an answer needs, because a model's reasoning counts too."""
WRITING_TOKENS = 16_000
"""For a long piece. A local model might never stop, and LangChain's default for Anthropic may be too low."""
RETRIES = 2
NEEDS_RESPONSES = re.compile(r"gpt-(5\.([6-9]|\d\d)|[6-9])")
"""These refuse tools on chat completions."""
REASONS_AT_OPENAI = re.compile(r"(?!.*-chat)(gpt-[5-9]|o\d|codex)")
EXTRAS = ("anthropic", "bedrock", "google", "ollama")
NOT_A_PROVIDERS = ("SLACK_", "STRIPE_", "DATABASE_", "LANGSMITH_", "LANGCHAIN_")


class Models:
    """A cache of chat models. They have no timeout, so each caller sets one that covers the retries too."""

    def __init__(self, settings: Settings, http_client: Any) -> None:
        self._settings, self._http_client = settings, http_client
        base_url = settings.openai_base_url
        self._is_at_openai = base_url is None or (URL(base_url).host or "").endswith(".openai.com")
        self._made: dict[str, BaseChatModel] = {}

    def get(self, options: ModelOptions, name: str | None = None, at_length: bool = False) -> BaseChatModel | None:
        """Return the model with this name, or with none the default. In guided mode there is no model of any name."""
        if not self._settings.model:
            return None
        provider, its_name = self._settings.provider_and_name(name)
        cap = {"num_predict" if provider == "ollama" else "max_tokens": WRITING_TOKENS if at_length else ANSWER_TOKENS}
        if at_length and not (provider in ("anthropic", "ollama") or (provider == OPENAI and not self._is_at_openai)):
            cap = {}  # a hosted model has its own, and may refuse a higher one
        chosen = options.get(name or DEFAULT, {})
        given = chosen if any(re.fullmatch("max_.*tokens", option) for option in chosen) else cap | chosen
        if (key := repr((provider, its_name, given))) not in self._made:
            made = self._of_openai(its_name, given) if provider == OPENAI else _of_another(provider, its_name, given)
            made.name = f"{provider}:{its_name}".lstrip(":")
            self._made[key] = made
        return self._made[key]

    def _of_openai(self, name: str, options: dict[str, Any]) -> BaseChatModel:
        base_url, options = self._settings.openai_base_url, dict(options)
        key = self._settings.openai_api_key.get_secret_value() or "none"  # the client wants one, if the server doesn't
        reasons = bool(REASONS_AT_OPENAI.match(name))
        by_default = bool(NEEDS_RESPONSES.match(name)) or (self._is_at_openai and reasons)
        uses_responses = options.pop("use_responses_api", by_default)
        if not (uses_responses or self._is_at_openai):
            client = openai.AsyncOpenAI(
                api_key=key, base_url=base_url, max_retries=RETRIES, timeout=None, http_client=self._http_client
            )
            return CompatibleChat(client=client, model=name, options=options)
        if uses_responses:  # by default OpenAI would keep each conversation, and only refer to its reasoning
            options = {"store": False, **({"include": ["reasoning.encrypted_content"]} if reasons else {}), **options}
        server = {"base_url": base_url, "api_key": key, "http_async_client": self._http_client, "max_retries": RETRIES}
        return _initialised(OPENAI, name, {"use_responses_api": uses_responses, **server, **options})


@asynccontextmanager
async def open_models(settings: Settings) -> AsyncIterator[Models]:
    async with openai.DefaultAioHttpClient() as http_client:
        yield Models(settings, http_client)


def _of_another(provider: str, name: str, options: dict[str, Any]) -> BaseChatModel:
    for variable, value in dotenv_values(".env", encoding="utf-8-sig").items():  # each integration reads its own
        if value and not variable.startswith(NOT_A_PROVIDERS):
            os.environ.setdefault(variable, value.strip())
    return _initialised(provider, name, options)


def _initialised(provider: str, name: str, options: dict[str, Any]) -> BaseChatModel:
    from langchain.chat_models import init_chat_model  # slow to import, and a compatible server doesn't need it

    try:
        model: BaseChatModel = init_chat_model(name, model_provider=provider or None, **options)
    except ImportError as error:
        extra = next((extra for extra in EXTRAS if extra in (provider or str(error).lower())), None)
        fix = f"It needs Signoff's extra `{extra}`: pip install '.[{extra}]'" if extra else str(error)
        raise SignoffError(f"The model {name} can't be loaded. {fix}.") from None
    except Exception as error:
        # Pydantic's own text repeats what it was given, and that may hold a key.
        problems = error.errors() if isinstance(error, ValidationError) else []
        cause = "; ".join(": ".join([*map(str, each["loc"]), each["msg"]]) for each in problems) or str(error)
        raise SignoffError(f"The model {name} can't be loaded: {cause.rstrip('.')}.") from None
    fields = type(model).model_fields
    # One with `model_kwargs` passes on what it doesn't know, for its server to judge. Another would ignore it.
    if "model_kwargs" not in fields and (unknown := options.keys() - {*fields, *(f.alias for f in fields.values())}):
        raise SignoffError(f"The model {name} has no option {min(unknown)}. See LangChain's {type(model).__name__}.")
    return model
