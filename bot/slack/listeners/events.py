"""What happens in channels: messages, and changes to who can read them."""

from dataclasses import dataclass

from slack_bolt.async_app import AsyncApp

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

    async def on_message(self, event: Payload) -> None:
        for_the_desk = event["channel"] in self.live.current.channels or event.get("channel_type") == "im"
        if for_the_desk and await self.directory.is_from_a_person(event):
            await self.db.run(arrivals.take_in, self.live.current, event["channel"], event)
        elif for_the_desk and event.get("subtype") in ("message_changed", "message_deleted"):
            await self.on_change(event)
        elif event.get("subtype") in CONVERSIONS:
            await self.on_readers_changed(event)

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

    async def on_readers_changed(self, event: Payload) -> None:
        self.directory.is_crowded.cache_invalidate(event["channel"])
        if event["channel"] in self.live.current.private_channels:
            await self.private_channels.watch()
