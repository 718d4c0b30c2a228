"""What happens in channels: messages, and changes to who can read them."""

from dataclasses import replace

from slack_bolt.async_app import AsyncApp

from bot.config.live import LiveConfig
from bot.config.schema import Config
from bot.people import calls
from bot.slack.directory import Directory
from bot.slack.listeners import Payload
from bot.slack.private_channels import PrivateChannels
from bot.store import inbox
from bot.store.columns import Thread
from bot.store.database import Database, Tx

WRITTEN_BY_PEOPLE = (None, "file_share", "thread_broadcast")
CONVERSIONS = ("channel_convert_to_public", "channel_convert_to_private")
SLACKBOT = "USLACKBOT"


def listen(
    app: AsyncApp, db: Database, live: LiveConfig, directory: Directory, private_channels: PrivateChannels
) -> None:
    @app.event("message")
    async def on_message(event: Payload) -> None:
        from_a_person = event.get("user") not in (None, SLACKBOT) and not event.get("bot_id")
        for_the_desk = event["channel"] in live.current.channels or event.get("channel_type") == "im"
        if from_a_person and for_the_desk and event.get("subtype") in WRITTEN_BY_PEOPLE:
            if event.get("channel_type") == "im":
                await db.run(_add_direct, live.current, _incoming(event))
            else:
                await db.run(inbox.add, _incoming(event))
        elif event.get("subtype") in CONVERSIONS:
            await readers_changed(event["channel"])

    @app.event("channel_shared")
    async def on_shared(event: Payload) -> None:
        await readers_changed(event["channel"])

    async def readers_changed(channel: str) -> None:
        directory.is_crowded.cache_invalidate(channel)
        if channel in live.current.private_channels:
            await private_channels.watch()


def _add_direct(tx: Tx, config: Config, message: inbox.Incoming) -> None:
    if taken_over := calls.taken_over_in(tx, message.thread.channel):  # which no pause ends
        inbox.add(tx, replace(message, thread=taken_over))
    else:
        inbox.add_direct(tx, message, config.limits.direct_messages_idle)


def _incoming(event: Payload) -> inbox.Incoming:
    # A forwarded message comes as an attachment. It holds someone else's words, so it is treated like a file.
    files = [file.get("name") or "file" for file in [*event.get("files", ()), *event.get("attachments", ())]]
    return inbox.Incoming(
        thread=Thread(event["channel"], event.get("thread_ts") or event["ts"]),
        ts=event["ts"],
        writer=event["user"],
        text=event.get("text") or "",
        files=files or None,
        client_msg_id=event.get("client_msg_id"),
    )
