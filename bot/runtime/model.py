"""The client for the model's server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import openai
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from bot.config.environment import Settings


@asynccontextmanager
async def open_model(settings: Settings) -> AsyncIterator[ChatOpenAI]:
    """It has no timeout of its own. Whoever calls it sets one that covers the retries too."""
    async with openai.DefaultAioHttpClient() as http_client:
        yield ChatOpenAI(
            model=settings.openai_model,
            base_url=settings.openai_base_url,
            api_key=settings.openai_api_key or SecretStr("none"),  # the client wants one even if the server doesn't
            max_retries=2,
            use_responses_api=False,  # or some model names would switch it to an API that only OpenAI has
            http_async_client=http_client,
        )
