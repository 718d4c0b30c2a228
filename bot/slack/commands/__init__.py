"""`/signoff`. Every answer is for the caller alone."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from bot.config.schema import Config
from bot.slack.directory import Directory
from bot.store.database import Database
from bot.store.outbox import Content

USER = r"(?:<@|@)?([UW][A-Z0-9]+)(?:\|[^>]*)?>?"

Role = Literal["admins", "approvers and admins", "staff"]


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
    db: Database
    config: Config
    directory: Directory

    def commands(self) -> list[Command]:
        raise NotImplementedError
