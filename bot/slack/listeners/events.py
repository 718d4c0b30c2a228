"""What happens in channels: messages, and changes to who can read them."""

from dataclasses import dataclass

from slack_bolt.async_app import AsyncApp

from bot.accounts import accounts, invitations, linking, readers
from bot.base.thread import Thread
from bot.config.live import LiveConfig
from bot.slack import arrivals
from bot.slack.delivery import deleted_threads
from bot.slack.delivery.private_channels import PrivateChannels
from bot.slack.directory import Directory
from bot.slack.listeners import Payload
from bot.store.database import Database

CONVERSIONS = ("channel_convert_to_public", "channel_convert_to_private")


@dataclass(frozen=True)
class ChannelEvents:
    db: Database
    live: LiveConfig
    directory: Directory
    private_channels: PrivateChannels

    def listen(self, app: AsyncApp) -> None:
        app.event("message")(self.on_message)
        app.event("channel_shared")(self.on_readers_changed)
        app.event("member_joined_channel")(self.on_member_joined)
        app.event("channel_id_changed")(self.on_new_id)

    async def on_message(self, event: Payload) -> None:
        channel = event["channel"]
        if event.get("subtype") in CONVERSIONS:
            await self.on_readers_changed(event)
        elif not (
            channel in self.live.current.channels
            or event.get("channel_type") == "im"
            or await self.db.read(accounts.has_channel, channel)
        ):
            return
        elif await self.directory.is_from_a_person(event):
            await self.db.run(arrivals.take_in, self.live.current, channel, event)
        elif event.get("subtype") in ("message_changed", "message_deleted"):
            await self.on_change(event)

    async def on_change(self, event: Payload) -> None:
        channel, before, now = event["channel"], event.get("previous_message", {}), event.get("message", {})
        if not now:
            await self.db.run(deleted_threads.note, Thread(channel, event["deleted_ts"]))
        # A first message that has replies isn't deleted, but left as a tombstone.
        is_gone = not now or now.get("subtype") == "tombstone"
        if is_gone or now.get("text") != before.get("text"):  # an unfurled link changes no text
            message = before if is_gone else {"edited": {"ts": event["ts"]}} | now
            if await self.directory.is_from_a_person(message):
                await self.db.run(arrivals.take_in_edit, self.live.current, channel, message, is_gone)

    async def on_member_joined(self, event: Payload) -> None:
        if event["user"] == self.directory.bot_user:
            await self.db.run(invitations.ask_admins, self.live.current, event["channel"], event.get("inviter"))
        elif event.get("team") not in self.directory.ours:
            known = await self.db.read(readers.get, event["channel"])
            if event.get("team") not in ((known and known.outsiders) or ()):
                await self.on_readers_changed(event)

    async def on_new_id(self, event: Payload) -> None:
        await self.db.run(linking.follow_new_id, self.live.current, event["old_channel_id"], event["new_channel_id"])

    async def on_readers_changed(self, event: Payload) -> None:
        await self.db.run(readers.note_change, event["channel"])
        if event["channel"] in self.live.current.private_channels:
            await self.private_channels.watch()
