"""Bolt's listeners. Each stores what happened and returns; only then is Slack acknowledged."""

import os
import re
from collections.abc import Callable
from typing import Any

import structlog
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient

from bot.approvals import decisions
from bot.approvals.decisions import Ballot, Refused
from bot.config.schema import Config
from bot.slack import cards
from bot.slack.blocks import note
from bot.slack.commands import Commands
from bot.slack.directory import Directory
from bot.store import inbox, outbox
from bot.store.columns import Thread
from bot.store.database import Database, Tx

log = structlog.get_logger()

Payload = dict[str, Any]

WRITTEN_BY_PEOPLE = (None, "file_share", "thread_broadcast")
SLACKBOT = "USLACKBOT"


def build_bolt_app(
    db: Database, config: Config, client: AsyncWebClient, directory: Directory, identity: AuthorizeResult
) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        # Left to itself, Bolt calls auth.test on a request, and if that fails acknowledges it unhandled.
        return identity

    # Bolt reads these itself. The first would switch it to OAuth, and it warns of any token beside `authorize`.
    for name in ("SLACK_CLIENT_SECRET", "SLACK_BOT_TOKEN"):
        os.environ.pop(name, None)
    app = AsyncApp(
        name="signoff",
        client=AsyncWebClient(base_url=client.base_url, session=client.session),
        authorize=authorize,
        process_before_response=True,
        request_verification_enabled=False,  # a socket's messages aren't signed
    )
    commands = Commands(db, config, directory)

    async def vote(body: Payload, value: str, how: Callable[..., Ballot | Refused], *args: str) -> Ballot | Refused:
        person = await directory.person(body["user"]["id"], config.deciders)
        where = body.get("channel", {}).get("id", config.approvals.channel)

        def commit(tx: Tx) -> Ballot | Refused:
            result = how(tx, config, person, *cards.stage_named(value), *args)
            if isinstance(result, Refused):
                outbox.whisper(tx, where, person.id, note(result.explanation))
            return result

        return await db.run(commit)

    @app.event("message")
    async def on_message(event: Payload) -> None:
        from_a_person = event.get("user") not in (None, SLACKBOT) and not event.get("bot_id")
        for_the_desk = event["channel"] in config.channels or event.get("channel_type") == "im"
        if from_a_person and for_the_desk and event.get("subtype") in WRITTEN_BY_PEOPLE:
            await db.run(inbox.add, _incoming(event))

    @app.event(re.compile(".*"))
    async def on_other_event() -> None:
        """Slack sends again whatever no listener takes."""

    @app.action(cards.APPROVE)
    async def on_approve(ack: AsyncAck, body: Payload, action: Payload) -> None:
        await vote(body, action["value"], decisions.decide)
        await ack()

    @app.action(cards.REJECT)
    async def on_reject(ack: AsyncAck, body: Payload, action: Payload) -> None:
        ballot = await vote(body, action["value"], decisions.ballot_for)
        if isinstance(ballot, Ballot):
            await client.views_open(
                trigger_id=body["trigger_id"], view=cards.rejection_modal(ballot.request, action["value"])
            )
        await ack()

    @app.view(cards.REJECT)
    async def on_reason(ack: AsyncAck, body: Payload, view: Payload) -> None:
        reason = (view["state"]["values"][cards.REASON][cards.REASON]["value"] or "").strip()
        if not reason:
            await ack(response_action="errors", errors={cards.REASON: "Give the customer a reason."})
            return
        await vote(body, view["private_metadata"], decisions.decide, reason)
        await ack()

    @app.command("/signoff")
    async def on_command(ack: AsyncAck, command: Payload) -> None:
        await ack(response_type="ephemeral", **await commands.run(command["user_id"], command.get("text", "")))

    @app.error
    async def on_error(error: Exception) -> None:
        # Unacknowledged, an event comes again, and whoever clicked sees an error.
        log.error("listener_failed", exc_info=error)

    return app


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
