"""The calls that write to Slack, for the sender. What may have got through is looked for before it is sent again."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.slack.delivery.deleted_threads import ThreadGone, thread_of
from bot.slack.delivery.private_channels import PrivateChannels
from bot.slack.failures import refusal, retry_after
from bot.slack.render.blocks import Content
from bot.slack.render.text import escape
from bot.store.outbox import Delivery

DELIVERY_EVENT = "signoff_delivery"
CLOCK_SKEW = timedelta(minutes=10)
UPDATE_BYTES = 4000
"""Slack refuses an edit whose `text` is longer. The blocks have all of it."""


def payload_of(post: dict[str, Any]) -> dict[str, str]:
    """Return what one of the bot's posts has in its metadata."""
    payload: dict[str, str] = (post.get("metadata") or {}).get("event_payload") or {}
    return payload


class Poster:
    def __init__(self, client: AsyncWebClient, bot_user: str, private: PrivateChannels) -> None:
        self._client, self._bot_user, self._private = client, bot_user, private
        self.maybe_posted: set[str] = set()

    async def direct_channel(self, user: str) -> str:
        return str((await self._client.conversations_open(users=user))["channel"]["id"])

    async def update(self, channel: str, ts: str, content: Content) -> bool:
        """Edit one of the bot's posts. Return False if somebody has deleted it."""
        await self._private.require_private(channel, for_new_post=False)
        text = content["text"].encode(errors="replace")[:UPDATE_BYTES].decode(errors="ignore")
        try:
            await self._client.chat_update(channel=channel, ts=ts, parse="none", **content | {"text": text})
        except SlackApiError as error:
            if refusal(error) != "message_not_found":
                raise
            return False
        return True

    async def post_once(
        self,
        delivery: Delivery,
        channel: str,
        content: Content,
        thread_ts: str | None = None,
        since: datetime | None = None,
        receipt: str | None = None,
    ) -> str:
        """Post, unless an earlier try got through. Slack has no idempotency key, so the post carries ours."""
        if channel.startswith(("U", "W")):
            channel = await self.direct_channel(channel)
        payload = {"id": delivery.delivery_id} | ({"receipt": receipt} if receipt else {})
        tag = {"event_type": DELIVERY_EVENT, "event_payload": payload}
        in_doubt = delivery.delivery_id in self.maybe_posted
        if in_doubt and (
            ts := await self._find(
                lambda found: payload_of(found).get("id") == delivery.delivery_id,
                channel,
                thread_ts,
                since or delivery.created_at,
            )
        ):
            return ts

        await self._private.require_private(channel, for_new_post=True)
        self.maybe_posted.add(delivery.delivery_id)
        try:
            posted = await self._client.chat_postMessage(
                channel=channel,
                thread_ts=thread_ts,
                # In direct messages people write one below the other, and look for the answer there.
                reply_broadcast=True if thread_ts and channel.startswith("D") else None,
                metadata=tag,
                unfurl_links=False,
                unfurl_media=False,
                **content,
            )
        except SlackApiError as error:
            if not in_doubt and (refusal(error) or retry_after(error)):
                self.maybe_posted.discard(delivery.delivery_id)
            raise
        if thread_of(delivery) and "message" in posted.data and "thread_ts" not in posted["message"]:
            await self._client.chat_delete(channel=channel, ts=posted["ts"])
            raise ThreadGone
        return str(posted["ts"])

    async def upload_once(
        self, delivery: Delivery, channel: str, thread_ts: str | None, file_name: str, text: str
    ) -> None:
        """Upload a file, unless an earlier try got through. Files can't carry metadata, so our id is in its message."""
        tag = f"(file {delivery.delivery_id})"
        in_doubt = delivery.delivery_id in self.maybe_posted
        if in_doubt and await self._find(lambda found: tag in found["text"], channel, thread_ts, delivery.created_at):
            return
        self.maybe_posted.add(delivery.delivery_id)
        comment = f"`{escape(file_name)}` {tag}"
        await self._client.files_upload_v2(
            channel=channel, thread_ts=thread_ts, filename=file_name, content=text, initial_comment=comment
        )

    async def _find(
        self, is_it: Callable[[dict[str, Any]], bool], channel: str, thread_ts: str | None, since: datetime
    ) -> str | None:
        query: dict[str, Any] = {"channel": channel, "include_all_metadata": True, "limit": 200}
        query["oldest"] = f"{(since - CLOCK_SKEW).timestamp():.6f}"
        if thread_ts:
            pages = await self._client.conversations_replies(ts=thread_ts, **query)
        else:
            pages = await self._client.conversations_history(**query)
        async for page in pages:
            for message in page["messages"]:
                if message.get("user") == self._bot_user and is_it(message):
                    return str(message["ts"])
        return None
