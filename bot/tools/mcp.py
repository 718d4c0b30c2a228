"""The tools of a team's MCP servers."""

import asyncio
from dataclasses import dataclass
from typing import Any, Self

import structlog
from pydantic import ConfigDict, model_validator
from sqlalchemy import select

from bot.base import causes
from bot.base.errors import SignoffError
from bot.base.json_schema import problem_with
from bot.config.schema import Config
from bot.config.workflows import TICKET, tool_name
from bot.store.database import Database, Tx, upsert
from bot.store.tables import mcp_listings
from bot.tools import mcp_results
from bot.tools.mcp_session import Session, cause_of
from bot.tools.own_tool import Caller, NotDone, OwnTool
from graphs.desk.tools import TeamsTool

log = structlog.get_logger()

Listing = dict[str, dict[str, Any]]

KNOWN_SERVER_SECONDS = 2
"""How long the start waits for a server whose tools were listed at an earlier one."""
RETRY_SECONDS = 1


@dataclass(frozen=True)
class McpTool(OwnTool):
    session: Session
    name: str

    async def reach(self) -> None:
        """Open the session, or raise `NotDone`. It retries, as nothing is sent yet and a server may be restarting."""
        loop = asyncio.get_running_loop()
        deadline, has_tried_twice = loop.time() + self.session.seconds, False
        while True:
            try:
                return await self.session.open()
            except Exception as error:
                if has_tried_twice and loop.time() >= deadline:
                    log.warning("mcp_server_down", server=self.session.name, error=cause_of(error))
                    why = causes.in_words(cause_of(error))
                    raise NotDone(f"the server {self.session.name} can't be reached ({why})") from error
            has_tried_twice = True
            await asyncio.sleep(min(RETRY_SECONDS, self.session.seconds))

    async def _call(self, arguments: dict[str, Any], ours: dict[str, Any]) -> str:
        return mcp_results.read(await self.session.call(self.name, arguments | ours))


@dataclass(frozen=True)
class Server:
    session: Session
    listing: asyncio.Task[Listing | str]
    tools: dict[str, McpTool]

    async def close(self) -> None:
        self.listing.cancel()
        await self.session.close()


async def connect(config: Config, name: str, db: Database | None) -> Server:
    """Connect to a server, and list its tools.

    With a database, a server that is down or slow doesn't hold up the start, if it was listed at an earlier one.
    """
    server = config.mcp[name]
    session = Session(name, server, config.file.parent, server.timeout or config.limits.tool_timeout)
    key = f"{name} {server.model_dump_json(include={'url', 'command', 'args'})}"

    async def list_tools() -> Listing | str:
        """Fetch, store and return the server's listing, or return why it can't be had."""
        try:
            listing = await session.list_tools()
        except Exception as error:
            log.warning("mcp_server_down", server=name, error=cause_of(error))
            return cause_of(error)
        if db:
            await db.run(_keep_listing, key, listing)
        return listing

    known = await db.read(_listing, key) if db else None
    named = [*config.own_tools, *([config.tickets.tool] if config.tickets else [])]
    needed = {tool_name(tool) for tool in named if tool.startswith(f"{name}/")}
    asking = asyncio.create_task(list_tools())
    await asyncio.wait([asking], timeout=KNOWN_SERVER_SECONDS if known and needed <= known.keys() else None)
    listing = answer if asking.done() and isinstance(answer := asking.result(), dict) else known
    if listing is None:
        await session.close()
        raise SignoffError(f"The MCP server {name} can't be reached: {asking.result()}. Check [mcp.{name}].")
    return Server(session, asking, {tool: _tool(session, tool, schema) for tool, schema in listing.items()})


def _tool(session: Session, name: str, whole: dict[str, Any]) -> McpTool:
    ours = frozenset(whole.get("properties", ())).intersection(Caller._fields)
    schema = {key: value for key, value in whole.items() if key != "readOnly"} | {
        "title": name,
        "properties": {key: value for key, value in whole.get("properties", {}).items() if key not in ours},
        "required": [key for key in whole.get("required", ()) if key not in ours],
    }

    class Arguments(TeamsTool):
        model_config = ConfigDict(extra="allow")

        @classmethod
        def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
            return dict(schema)

        @model_validator(mode="after")
        def _fits(self) -> Self:
            given = self.model_extra or {}
            for key in Caller._fields:
                given.pop(key, None)
            if problem := problem_with(given, schema):
                raise ValueError(problem)
            return self

    # To open a ticket is an effect, whatever the server says. A refund never goes by this.
    return McpTool(Arguments, ours, session, name, is_read_only=whole.get("readOnly") is True and name != TICKET)


def _listing(tx: Tx, server: str) -> Listing | None:
    found: Listing | None = tx.value(select(mcp_listings.c.tools).where(mcp_listings.c.server == server))
    return found


def _keep_listing(tx: Tx, server: str, tools: Listing) -> None:
    tx.run(
        upsert(mcp_listings).on_conflict_do_update(index_elements=["server"], set_={"tools": tools}),
        server=server,
        tools=tools,
    )
