"""The clients for the model's server."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache

import openai
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from bot.config.environment import Settings

Models = Callable[[str | None], ChatOpenAI | None]
"""A model by name, or with none the default. In guided mode there is no model of any name."""


@asynccontextmanager
async def open_models(settings: Settings) -> AsyncIterator[Models]:
    """They have no timeout of their own. Whoever calls one sets one that covers the retries too."""
    async with openai.DefaultAioHttpClient() as http_client:

        @cache
        def model(name: str | None) -> ChatOpenAI | None:
            if not settings.openai_model:
                return None
            return ChatOpenAI(
                model=name or settings.openai_model,
                base_url=settings.openai_base_url,
                api_key=settings.openai_api_key or SecretStr("none"),  # the client wants one, if the server doesn't
                max_retries=2,
                use_responses_api=False,  # or some model names would switch it to an API that only OpenAI has
                http_async_client=http_client,
            )

        yield model
