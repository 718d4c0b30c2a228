"""Who is who: users, their groups, and what may be asked about them. Slack's layer gives the answers."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Protocol

EMAIL = re.compile(r"[^@\s<>|,;]+@[^@\s<>|,;]+")


def is_group(user_or_group: str) -> bool:
    return user_or_group.startswith("S")


@dataclass(frozen=True)
class Roster:
    """The members of some user groups. A group that Slack wouldn't list is left out, and counts as empty."""

    members: Mapping[str, frozenset[str]]

    def users_in(self, users_and_groups: Iterable[str]) -> set[str]:
        return set[str]().union(*(self.members.get(n, ()) if is_group(n) else (n,) for n in users_and_groups))

    def names_of(self, user: str) -> set[str]:
        """Return the ids of the user and of their groups."""
        return {user, *(group for group, members in self.members.items() if user in members)}

    def lacks_any(self, users_and_groups: Iterable[str]) -> bool:
        return any(is_group(name) and name not in self.members for name in users_and_groups)


@dataclass(frozen=True)
class Person:
    id: str
    roster: Roster

    def is_among(self, users_and_groups: Iterable[str]) -> bool:
        return not self.roster.names_of(self.id).isdisjoint(users_and_groups)


@dataclass(frozen=True)
class Customer:
    """The person who is asking, according to Slack. Someone from another organisation has no email here."""

    id: str
    profile_email: str | None = None
    name: str | None = None
    organisations: frozenset[str] = frozenset()
    """The ids of their workspace and of its organisation on Enterprise Grid, unless those are ours."""
    is_ours: bool = False
    """Whether they are a full member of our workspace, and not a guest in it."""
    account: str | None = None
    """The account for which they speak in this conversation, if any."""

    @property
    def party(self) -> str:
        """Whose requests and complaints count as theirs: their account's, or else their own."""
        return self.account or self.id

    def speaking_for(self, account: str | None) -> "Customer":
        """Return them as one of an account's people, who brings no orders of their own into its threads."""
        return replace(self, account=account, profile_email=None) if account else self


class People(Protocol):
    bot_user: str

    async def roster(self, users_and_groups: Iterable[str]) -> Roster: ...

    async def person(self, user: str, users_and_groups: Iterable[str]) -> Person: ...

    async def customer(self, user: str) -> Customer: ...

    async def member_with(self, email: str) -> str | None: ...

    async def time_zone(self, user: str) -> tzinfo: ...

    async def with_names(self, text: str) -> str: ...

    async def starter(self, channel: str, ts: str) -> str | None: ...
