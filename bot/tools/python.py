"""A team's own Python function as a tool."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from langchain_core.tools import ToolException
from pydantic import ValidationError, create_model

from bot.base.errors import SignoffError
from bot.tools import user_code, user_loop
from bot.tools.own_tool import Caller, NotDone, OwnTool
from graphs.desk.tools import TeamsTool, problems_in


@dataclass(frozen=True)
class PythonTool(OwnTool):
    function: Callable[..., Any]
    timeout: timedelta

    async def _call(self, arguments: dict[str, Any], ours: dict[str, Any]) -> str:
        try:
            given = dict(self.arguments.model_validate(arguments)) | ours
        except ValidationError as error:  # the function has been changed since the request
            raise NotDone(problems_in(error)) from None
        seconds = self.timeout.total_seconds()
        try:
            if inspect.iscoroutinefunction(self.function):
                result = await user_loop.run(lambda: self.function(**given), seconds)
            else:
                result = await user_loop.run_in_thread(self.function, given, seconds)
        except user_loop.NeverStarted:
            raise NotDone("it was never called, because earlier calls of your code haven't returned") from None
        except ToolException as error:
            raise NotDone(str(error)) from error
        return result if isinstance(result, str) else json.dumps(result, default=str, ensure_ascii=False)


def load(path: str, folder: Path, timeout: timedelta) -> PythonTool:
    try:
        function = user_code.load(path, folder)
        parameters = inspect.signature(function, eval_str=True).parameters
        fields: dict[str, Any] = {
            name: (parameter.annotation, ... if parameter.default is parameter.empty else parameter.default)
            for name, parameter in parameters.items()
            if name not in Caller._fields
        }
        if not inspect.getdoc(function) or any(kind is inspect.Parameter.empty for kind, _ in fields.values()):
            raise TypeError("it needs a docstring, and a type for each parameter, which the model is shown")
        arguments = create_model(function.__name__, __base__=TeamsTool, __doc__=inspect.getdoc(function), **fields)
        arguments.model_json_schema()
    except Exception as error:
        raise SignoffError(f"The tool {path} can't be loaded: {type(error).__name__}: {error}.") from error
    return PythonTool(arguments, frozenset(parameters).intersection(Caller._fields), function, timeout)
