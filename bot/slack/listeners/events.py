"""What happens in channels: messages, and changes to who can read them."""

from slack_bolt.async_app import AsyncApp

from bot.config.live import LiveConfig
from bot.slack import arrivals, deleted_threads
from bot.slack.directory import Directory
from bot.slack.listeners import Payload
from bot.slack.private_channels import PrivateChannels
from bot.store.columns import Thread
from bot.store.database import Database

CONVERSIONS = ("channel_convert_to_public", "channel_convert_to_private")


def listen(
    app: AsyncApp, db: Database, live: LiveConfig, directory: Directory, private_channels: PrivateChannels
) -> None:
    @app.event("message")
    async def on_message(event: Payload) -> None:
        for_the_desk = event["channel"] in live.current.channels or event.get("channel_type") == "im"
        if for_the_desk and arrivals.is_from_a_person(event):
            await db.run(arrivals.take_in, live.current, event["channel"], event)
        elif for_the_desk and event.get("subtype") == "message_deleted":
            # A first message that has replies isn't deleted, but left as a tombstone.
            await db.run(deleted_threads.note, Thread(event["channel"], event["deleted_ts"]))
        elif event.get("subtype") in CONVERSIONS:
            await readers_changed(event["channel"])

    @app.event("channel_shared")
    async def on_shared(event: Payload) -> None:
        await readers_changed(event["channel"])

    async def readers_changed(channel: str) -> None:
        directory.is_crowded.cache_invalidate(channel)
        if channel in live.current.private_channels:
            await private_channels.watch()
