"""What happens in channels: messages, and changes to who can read them."""

from dataclasses import dataclass

from slack_bolt.async_app import AsyncApp

from bot.config.live import LiveConfig
from bot.slack import arrivals, deleted_threads
from bot.slack.directory import Directory
from bot.slack.listeners import Payload
from bot.slack.private_channels import PrivateChannels
from bot.store.columns import Thread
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
        elif for_the_desk and event.get("subtype") == "message_deleted":
            # A first message that has replies isn't deleted, but left as a tombstone.
            await self.db.run(deleted_threads.note, Thread(event["channel"], event["deleted_ts"]))
        elif event.get("subtype") in CONVERSIONS:
            await self.on_readers_changed(event)

    async def on_readers_changed(self, event: Payload) -> None:
        self.directory.is_crowded.cache_invalidate(event["channel"])
        if event["channel"] in self.live.current.private_channels:
            await self.private_channels.watch()
