"""A held session with an MCP server. It is tried before each call, and opened again if it has died."""

import asyncio
import os
import re
import sys
from collections.abc import Coroutine, Mapping
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

import httpx
from dotenv import dotenv_values
from langchain_mcp_adapters.sessions import Connection, create_session
from langchain_mcp_adapters.tools import load_mcp_tools
from mcp import ClientSession, McpError
from mcp.types import METHOD_NOT_FOUND, CallToolResult

from bot.base.errors import SignoffError
from bot.config.workflows import McpServer
from bot.tools.own_tool import NotDone

T = TypeVar("T")

VARIABLE = re.compile(r"\$\{(\w+)\}")
GOODBYE_SECONDS = 2.5
"""The client gives a server's process two seconds to exit before it ends it."""


class Session:
    def __init__(self, name: str, server: McpServer, folder: Path, timeout: timedelta) -> None:
        self.name, self.seconds = name, timeout.total_seconds()
        self._connection = _connection(name, server, folder, timeout)
        self._session: ClientSession | None = None
        self._holder: asyncio.Task[None] | None = None
        self._closing, self._one_at_a_time = asyncio.Event(), asyncio.Lock()

    async def open(self) -> None:
        """Open the session unless the server still answers on it. Return once it has just answered, or raise."""
        async with self._one_at_a_time:
            if not await self._answers():
                await self.close()
                opened: asyncio.Future[ClientSession] = asyncio.get_running_loop().create_future()
                self._closing = asyncio.Event()
                self._holder = asyncio.create_task(self._hold(opened, self._closing))
                self._session = await self._while_held(asyncio.wait_for(opened, None))

    async def list_tools(self) -> dict[str, dict[str, Any]]:
        """Return the JSON schema of each tool's arguments by name, with its `description` and `readOnly` added."""
        await self.open()
        tools = await self._while_held(load_mcp_tools(self._session))
        return {
            tool.name: tool.args_schema
            | {"description": tool.description, "readOnly": (tool.metadata or {}).get("readOnlyHint") is True}
            for tool in tools
            if isinstance(tool.args_schema, dict)
        }

    async def call(self, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        # Another call may be opening the session again.
        async with self._one_at_a_time:
            session = self._session
        if session is None:
            raise NotDone(f"the server {self.name} went away before the call")
        return await self._while_held(session.call_tool(tool, arguments))

    async def close(self) -> None:
        holder, self._holder, self._session = self._holder, None, None
        self._closing.set()
        if holder:
            with suppress(Exception):
                await asyncio.wait_for(holder, GOODBYE_SECONDS)

    async def _hold(self, opened: asyncio.Future[ClientSession], closing: asyncio.Event) -> None:
        """Hold the session open until `closing` is set, in a task of its own.

        The client's scopes must be left by the task that entered them, and cancel it when the transport fails.
        """
        async with create_session(self._connection) as session:
            await session.initialize()
            if not opened.done():
                opened.set_result(session)
                await closing.wait()

    async def _answers(self) -> bool:
        if self._session is None:
            return False
        try:
            await self._while_held(self._session.send_ping())
        except Exception as error:
            return isinstance(error, McpError) and error.error.code == METHOD_NOT_FOUND
        return True

    async def _while_held(self, request: Coroutine[Any, Any, T]) -> T:
        """Await a request, but raise as soon as its transport fails, so as not to wait out the timeout."""
        holder, answer = self._holder, asyncio.create_task(request)
        assert holder
        try:
            await asyncio.wait([holder, answer], timeout=self.seconds, return_when=asyncio.FIRST_COMPLETED)
            if answer.done():
                return answer.result()
            raise (holder.exception() or ConnectionError()) if holder.done() else TimeoutError()
        finally:
            answer.cancel()


def cause_of(error: BaseException) -> str:
    """Describe an error in words that can't hold the server's address, which may have a secret in it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, httpx.HTTPStatusError):
        return f"HTTP {error.response.status_code}"
    if isinstance(error, McpError):
        return error.error.message[:200]
    return (isinstance(error, OSError) and error.strerror) or type(error).__name__


def _connection(name: str, server: McpServer, folder: Path, timeout: timedelta) -> Connection:
    variables = {**dotenv_values(folder / ".env", encoding="utf-8-sig"), **os.environ}

    def value_of(found: re.Match[str]) -> str:
        if not (value := variables.get(found[1])):
            raise SignoffError(f"mcp.{name} needs {found[1]}. Set it in the environment or in .env.")
        return value.strip()

    def filled(texts: Mapping[str, str]) -> dict[str, str]:
        return {key: VARIABLE.sub(value_of, text) for key, text in texts.items()}

    if server.command:
        # So that "python" is the one that Signoff runs on. Of the other variables it gets only HOME and the like.
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
        return {
            "transport": "stdio",
            "command": server.command,
            "args": [VARIABLE.sub(value_of, argument) for argument in server.args],
            "env": {"PATH": path} | filled(server.env),
            "cwd": folder,
            "session_kwargs": {"read_timeout_seconds": timeout},
        }
    return {
        "transport": "streamable_http",
        "url": VARIABLE.sub(value_of, server.url or ""),
        "headers": filled(server.headers),
        "sse_read_timeout": max(timeout, timedelta(minutes=5)),
        "session_kwargs": {"read_timeout_seconds": timeout},
    }
