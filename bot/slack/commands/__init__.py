"""`/signoff`. Every answer is for the caller alone."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import ClassVar, Literal

from bot.approvals.team import Teams
from bot.config.live import LiveConfig
from bot.config.schema import Config
from bot.knowledge.embeddings import Embedder
from bot.slack.directory import Directory
from bot.slack.render.blocks import Content
from bot.store.database import Database

USER = r"(?:<@|@)?([UW][A-Z0-9]+)(?:\|[^>]*)?>?"

Role = Literal["admins", "approvers and admins", "staff", "approvers, admins and finance", "staff and finance"]
READERS: Role = "approvers, admins and finance"


class Mistyped(Exception):
    """A mistake in what the caller typed. Its text is the command's answer."""


@dataclass(frozen=True)
class Command:
    usage: str
    purpose: str
    arguments: str
    """A pattern whose groups are passed to `run`, after the caller."""
    run: Callable[..., Awaitable[Content]]
    role: Role


@dataclass(frozen=True)
class CommandGroup:
    heading: ClassVar[str]
    """What its commands are listed under in the help."""

    db: Database
    live: LiveConfig
    directory: Directory
    teams: Teams
    embedder: Callable[[], Embedder | None]

    @property
    def config(self) -> Config:
        return self.live.current

    def commands(self) -> list[Command]:
        raise NotImplementedError
