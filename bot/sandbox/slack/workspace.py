"""What a workspace holds. People and channels are kept as the objects that Slack's API gives for them."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from bot.slack.manifest import BOT_SCOPES
from bot.store.database import Clock

Json = dict[str, Any]

TEAM, BOT, BOT_ID = "THOME", "UBOT", "BBOT"


class SlackError(Exception):
    """An answer with `ok` false. Its text is Slack's error code."""


@dataclass
class Message:
    channel: str
    ts: str
    user: str
    body: Json
    thread_ts: str | None = None
    only_for: str | None = None
    """Who sees it, if it is ephemeral."""

    def as_json(self) -> Json:
        is_marked = self.user == BOT and "files" not in self.body  # a bot's upload has no `bot_id`
        author = {"user": self.user} | ({"bot_id": BOT_ID} if is_marked else {})
        thread = {"thread_ts": self.thread_ts} if self.thread_ts else {}
        return {"type": "message", **author, **self.body, "channel": self.channel, "ts": self.ts, **thread}


@dataclass
class Home:
    user: str
    view: Json


@dataclass
class Status:
    """The status line that says what the app is doing in a thread."""

    channel: str
    thread_ts: str
    text: str


Change = Message | Home | Status


@dataclass
class Workspace:
    clock: Clock
    organisation: str | None = None
    """Its id on Enterprise Grid."""
    bot_token: str = field(default_factory=lambda: f"xoxb-{secrets.token_hex(16)}")
    app_token: str = field(default_factory=lambda: f"xapp-{secrets.token_hex(16)}")
    scopes: set[str] = field(default_factory=lambda: set(BOT_SCOPES))
    page_size: int = 3
    """Slack may send fewer items than were asked for. Here it nearly always does."""

    people: dict[str, Json] = field(default_factory=dict)
    groups: dict[str, Json] = field(default_factory=dict)
    channels: dict[str, Json] = field(default_factory=dict)
    members: dict[str, set[str]] = field(default_factory=dict)
    """By channel."""

    messages: list[Message] = field(default_factory=list)
    whispers: list[Message] = field(default_factory=list)
    deleted: set[str] = field(default_factory=set)
    homes: dict[str, Home] = field(default_factory=dict)
    statuses: dict[str, str] = field(default_factory=dict)
    """By thread."""
    triggers: dict[str, Json | None] = field(default_factory=dict)
    """For each click that is being handled, the modal that it has opened."""
    watchers: list[Callable[[Change], None]] = field(default_factory=list)
    _last_microsecond: int = 0

    def __post_init__(self) -> None:
        self.add_person(BOT, "Signoff", None)["is_bot"] = True

    def add_person(self, user: str, name: str, email: str | None, title: str = "") -> Json:
        profile = {"real_name": name, "display_name": "", "title": title} | ({"email": email} if email else {})
        handle = name.lower().replace(" ", ".")
        self.people[user] = {"id": user, "team_id": TEAM, "name": handle, "profile": profile}
        return self.people[user]

    def add_colleague(self, user: str, name: str, email: str, organisation: str) -> None:
        """Add someone from another workspace on Enterprise Grid."""
        grid = {"team_id": "TSIBLING", "enterprise_user": {"enterprise_id": organisation, "teams": ["TSIBLING"]}}
        self.add_person(user, name, email).update(grid)

    def add_outsider(self, user: str, name: str, organisation: str, title: str = "") -> None:
        """Add someone from another organisation, whose email Slack doesn't give."""
        self.add_person(user, name, None, title)["team_id"] = organisation

    def share(self, channel: str, *organisations: str) -> None:
        self.channels[channel] |= {"is_ext_shared": True, "connected_team_ids": [TEAM, *organisations]}

    def add_group(self, group: str, handle: str, *users: str) -> None:
        self.groups[group] = {"id": group, "handle": handle, "name": handle.title(), "users": list(users)}

    def add_channel(self, channel: str, name: str, *members: str, private: bool = False) -> None:
        self.channels[channel] = {"id": channel, "name": name, "is_private": private}
        self.members[channel] = {BOT, *members}

    def next_ts(self) -> str:
        self._last_microsecond = max(self._last_microsecond + 1, int(self.clock().timestamp() * 10**6))
        return "{}.{:06}".format(*divmod(self._last_microsecond, 10**6))

    def post(
        self, channel: str, user: str, body: Json, thread_ts: str | None = None, only_for: str | None = None
    ) -> Message:
        message = Message(channel, self.next_ts(), user, body, thread_ts, only_for)
        (self.whispers if only_for else self.messages).append(message)
        self.show(message)
        if user == BOT and not only_for and thread_ts and self.statuses.get(thread_ts):
            self.set_status(Status(channel, thread_ts, ""))
        return message

    def set_status(self, status: Status) -> None:
        self.statuses[status.thread_ts] = status.text
        self.show(status)

    def delete(self, ts: str) -> None:
        self.deleted.add(ts)
        self.messages[:] = [message for message in self.messages if message.ts != ts]

    def show(self, changed: Change) -> None:
        for watcher in self.watchers:
            watcher(changed)


def direct_channel(user: str) -> str:
    """Return the id of the channel in which this person and the bot write to each other."""
    return f"D{user}"
