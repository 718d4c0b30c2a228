"""A team's own Python functions as tools."""

import asyncio
import inspect
import json
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import create_model

from bot.config.desk import tool_name
from bot.config.schema import Config
from bot.errors import SignoffError
from graphs.desk.tools import TeamsTool

FROM_SLACK = ("customer_id", "customer_email")
"""Parameters that Signoff fills in. The model never sees them, so it can't act for someone else."""
RESULT_CHARACTERS = 4000


@dataclass(frozen=True)
class OwnTool:
    function: Callable[..., Any]
    arguments: type[TeamsTool]

    async def call(self, arguments: dict[str, Any], customer_id: str, customer_email: str | None) -> str:
        known = dict(zip(FROM_SLACK, (customer_id, customer_email), strict=True))
        wanted = inspect.signature(self.function).parameters
        given = dict(self.arguments.model_validate(arguments)) | {name: known[name] for name in known if name in wanted}
        if inspect.iscoroutinefunction(self.function):
            result = await self.function(**given)
        else:
            result = await asyncio.to_thread(self.function, **given)
        text = result if isinstance(result, str) else json.dumps(result, default=str, ensure_ascii=False)
        return text[:RESULT_CHARACTERS]


def load_tools(config: Config) -> dict[str, OwnTool]:
    paths = sorted({path for agent in config.agents.values() for path in agent.own_tools})
    if len(set(map(tool_name, paths))) < len(paths):
        raise SignoffError(f"Two tools have one name: {', '.join(paths)}. Rename one of the functions.")
    if paths and str(config.file.parent) not in sys.path:
        sys.path.append(str(config.file.parent))
    return {tool_name(path): _load(path) for path in paths}


def _load(path: str) -> OwnTool:
    try:
        function = pkgutil.resolve_name(path)
        fields: dict[str, Any] = {
            name: (parameter.annotation, ... if parameter.default is parameter.empty else parameter.default)
            for name, parameter in inspect.signature(function, eval_str=True).parameters.items()
            if name not in FROM_SLACK
        }
        if not inspect.getdoc(function) or any(kind is inspect.Parameter.empty for kind, _ in fields.values()):
            raise TypeError("it needs a docstring, and a type for each parameter, which the model is shown")
        arguments = create_model(function.__name__, __base__=TeamsTool, __doc__=inspect.getdoc(function), **fields)
        arguments.model_json_schema()
    except Exception as error:
        raise SignoffError(f"The tool {path} can't be loaded: {type(error).__name__}: {error}.") from error
    return OwnTool(function, arguments)
