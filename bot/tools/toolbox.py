"""Finding the tools that the config gives to someone. No other tool of a server can be called."""

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING

from bot.base.errors import SignoffError
from bot.config.schema import Config
from bot.config.workflows import REPLACEABLE, TICKET, TRAVEL, is_python, tool_name
from bot.store.database import Database
from bot.tools import built_ins, python
from bot.tools.own_tool import OwnTool
from bot.tools.tracker import Tracker

if TYPE_CHECKING:
    from bot.tools.mcp import Server


class Toolbox:
    def __init__(self, db: Database | None) -> None:
        self._db = db
        self._servers: dict[str, Server] = {}

    async def load(self, config: Config) -> dict[str, OwnTool]:
        """Load the config's tools, by name. A server whose settings haven't changed keeps its session."""
        offered = await self._offered(config)
        references = set(config.own_tools)
        for name, server in config.mcp.items():
            found = (tool for tool in REPLACEABLE if f"{name}/{tool}" in offered)
            references |= {f"{name}/{tool}" for tool in (found if server.performs is None else server.performs)}
        if TRAVEL in config.channels.values() and TRAVEL not in config.tools:
            references |= {reference for reference in offered if tool_name(reference) in config.tools_of(TRAVEL)}

        if config.tickets:  # which takes the place of any `create_ticket`
            references = {reference for reference in references if tool_name(reference) != TICKET}

        tools: dict[str, OwnTool] = {}
        for reference in sorted(references):
            if (name := tool_name(reference)) in tools:
                both = " and ".join(sorted(other for other in references if tool_name(other) == name))
                raise SignoffError(
                    f"Two tools have one name: {both}. Rename one, or choose with `performs` or [tools]."
                )
            tools[name] = _find(reference, config, offered)
            if name in REPLACEABLE:
                built_ins.check(reference, tools[name])
        if config.tickets:
            tools[TICKET] = Tracker.of(_find(config.tickets.tool, config, offered), config.tickets)
        return tools

    def listed(self, config: Config) -> set[str]:
        """Return the names of all the tools that the servers offer."""
        return {tool for name in config.mcp for tool in self._servers[_key(config, name)].tools}

    async def aclose(self, but_for: Config | None = None) -> None:
        needed = {_key(but_for, name) for name in but_for.mcp} if but_for else set()
        await asyncio.gather(*(self._servers.pop(key).close() for key in self._servers.keys() - needed))

    async def _offered(self, config: Config) -> dict[str, OwnTool]:
        async def connect(name: str) -> None:
            from bot.tools import mcp  # slow to import, and many teams have no server

            if (key := _key(config, name)) not in self._servers:
                self._servers[key] = await mcp.connect(config, name, self._db)

        for error in await asyncio.gather(*map(connect, config.mcp), return_exceptions=True):
            if error:
                raise error
        servers = {name: self._servers[_key(config, name)] for name in config.mcp}
        return {f"{name}/{its}": tool for name, server in servers.items() for its, tool in server.tools.items()}


def _key(config: Config, name: str) -> str:
    return repr((name, config.mcp[name], config.limits.tool_timeout))


def _find(reference: str, config: Config, offered: Mapping[str, OwnTool]) -> OwnTool:
    if is_python(reference):
        return python.load(reference, config.file.parent, config.limits.tool_timeout)
    if reference not in offered:
        raise SignoffError(f"No MCP server has the tool {reference}. There are: {', '.join(offered) or 'none'}.")
    return offered[reference]
