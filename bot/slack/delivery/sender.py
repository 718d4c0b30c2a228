"""Emptying the outbox into Slack. This is the only place that posts, and it owns every retry."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

import structlog
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from bot.actions import publishing
from bot.approvals import clock, records
from bot.approvals.team import Teams
from bot.base.notifications import to_customer, to_staff
from bot.base.thread import Thread
from bot.config.live import LiveConfig
from bot.config.schema import Config
from bot.conversations import alerts, conversations
from bot.jobs.attempts import RetryLater
from bot.slack.audience import Audience
from bot.slack.delivery import deleted_threads
from bot.slack.delivery.deleted_threads import ThreadGone
from bot.slack.delivery.poster import Poster
from bot.slack.delivery.private_channels import Exposed, PrivateChannels
from bot.slack.directory import Directory
from bot.slack.failures import BAD_TOKEN, refusal, retry_after
from bot.slack.render import alert_cards, cards, home, messages, payout_cards, reports
from bot.slack.render.blocks import Content
from bot.store import flags, named_posts, outbox, restores
from bot.store.backend import Unavailable
from bot.store.database import Database, Send, Tx
from bot.store.outbox import Delivery

log = structlog.get_logger()

SHORTEST_HOLD, LONGEST_HOLD = timedelta(seconds=5), timedelta(minutes=15)
TRIES = 10
"""About four minutes' worth."""
NOT_POSTS = ("edit", "whisper", "file", "home")
PERSON_GONE = ("user_disabled", "user_not_found", "user_not_visible", "channel_not_found", "is_archived")
ADMINS_TOLD_EVERY = timedelta(hours=6)
PRIVACY_EXPLAINED_EVERY = timedelta(days=30)


class CardMissing(Exception):
    """The error for a reply that has to wait for its card, which is being held."""


class Sender:
    def __init__(
        self,
        db: Database,
        live: LiveConfig,
        client: AsyncWebClient,
        directory: Directory,
        teams: Teams,
        private: PrivateChannels,
        audience: Audience,
    ) -> None:
        self._db, self._live, self._client, self._directory = db, live, client, directory
        self._teams, self._poster = teams, Poster(client, directory.bot_user, private)
        self._audience = audience
        self._limited_until: dict[tuple[str, str], datetime] = {}

    @property
    def _config(self) -> Config:
        return self._live.current

    async def recover(self) -> None:
        """Release the held deliveries, and mark all in the outbox as maybe posted just before the last process died."""
        if not self._db.backend.is_shared:
            self._poster.maybe_posted = await self._db.read(outbox.delivery_ids)
        await self._db.run(outbox.release_held)  # the restart may have brought a new token

    async def send(self, lane: str, failures: int) -> None:
        deliveries, is_deleted = await self._db.read(_load, lane)
        for delivery in deliveries:
            try:
                await self._send(delivery, is_deleted)
            except (RetryLater, Unavailable):
                raise
            except (Exposed, CardMissing):
                await self._db.run(_hold, delivery, "the team's channel can't take cards")
            except Exception as error:
                thread, code = deleted_threads.thread_of(delivery), refusal(error)
                if thread and not is_deleted and (isinstance(error, ThreadGone) or code == "thread_not_found"):
                    await self._db.run(deleted_threads.note, thread)
                    return await self.send(lane, failures)
                if delivery.kind == "publication" and code and code not in BAD_TOKEN:
                    await self._db.run(_not_published, self._config, delivery, code)
                    return await self.send(lane, failures)
                # One that keeps failing is held too, or nothing behind it would ever go out.
                if code is None and failures + 1 < TRIES and not delivery.held_for:
                    raise
                channel, code, failures = self._channel_of(delivery), code or type(error).__name__, 0
                log.warning("delivery_refused", channel=channel, error=code)
                admins = await self._directory.users_in(self._config.admins)
                await self._db.run(_refused, delivery, channel, code, admins)
            else:
                if failures:  # they were this one's. The next starts afresh, with short pauses
                    return self._db.on_work(Send(lane))
        return None

    async def _send(self, delivery: Delivery, thread_is_deleted: bool) -> None:
        if thread_is_deleted and (thread := deleted_threads.thread_of(delivery)):
            if not (reader := await self._db.read(deleted_threads.reader_of, delivery, thread)):
                await self._db.run(outbox.remove, delivery)
                return
            elsewhere = {"channel": await self._poster.direct_channel(reader), "thread_ts": None}
            delivery = replace(delivery, payload=delivery.payload | elsewhere)

        # Slack limits each method apart, and posts by channel.
        limit = (delivery.kind if delivery.kind in NOT_POSTS else "post", self._channel_of(delivery))
        if (until := self._limited_until.get(limit)) and until > self._db.clock():
            raise RetryLater(until - self._db.clock())
        # Any replica may be the next to try. And if this one has been taken for dead, it finds out before it posts.
        if self._db.backend.is_shared and await self._db.run(outbox.mark_tried, delivery):
            self._poster.maybe_posted.add(delivery.delivery_id)
        try:
            await self._deliver(delivery)
        except SlackApiError as error:
            if wait := retry_after(error):
                self._limited_until[limit] = self._db.clock() + wait
                raise RetryLater(wait) from error
            raise
        self._poster.maybe_posted.discard(delivery.delivery_id)

    def _channel_of(self, delivery: Delivery) -> str:
        config = self._config
        if delivery.kind == "payout_card":
            return config.finance_channel or ""
        ours = config.alerts_channel if "alert_id" in delivery.payload else config.approvals.channel
        return str(delivery.payload.get("channel", ours))

    async def _deliver(self, delivery: Delivery) -> None:
        payload = dict(delivery.payload)
        if payload.pop("parts", None):
            payload["content"] = messages.draw(delivery.parts, self._config, self._directory.workspace_url)
        match delivery.kind:
            case "card":
                await self._draw_card(delivery, **payload)
                return
            case "card_reply" | "nudge":
                await self._reply_to_card(delivery, **payload)
            case "alert_card":
                await self._draw_alert(delivery, **payload)
            case "alert_reply":
                await self._reply_to_alert(delivery, **payload)
            case "named":
                await self._show_named(delivery, **payload | await self._out_of_a_crowd(delivery))
            case "named_reply":
                await self._reply_to_named(delivery, **payload)
            case "payout_card":
                if channel := self._channel_of(delivery):
                    content = await self._db.read(payout_cards.draw, payload["request_id"])
                    await self._show_named(delivery, delivery.delivery_id, content, channel)
            case "for_approvers":
                await self._poster.post_once(delivery, self._channel_of(delivery), **payload)
            case "digest":
                channel = payload.pop("channel")
                await self._poster.post_once(
                    delivery, channel, await self._db.read(reports.digest, self._config, **payload)
                )
            case "for_admins":
                await self._db.run(_hand_out, delivery, await self._directory.users_in(self._config.admins))
                return
            case "file":
                await self._poster.upload_once(delivery, **payload | await self._out_of_a_crowd(delivery))
            case "home":
                view = await self._teams.read(home.after, self._directory.workspace_url, **payload)
                await self._client.views_publish(user_id=payload["user"], view=view)
            case "publication":
                await self._poster.post_once(delivery, payload["channel"], payload["content"])
                await self._db.run(_published, self._config, delivery)
                return
            case "edit":
                await self._poster.update(**payload)
            case "whisper":
                await self._client.chat_postEphemeral(**payload.pop("content"), **payload)
            case "order_talk" | "outcome":
                user, thread = payload.pop("user"), Thread(payload["channel"], payload["thread_ts"])
                if await self._audience.is_crowded(thread, user):
                    await self._db.run(_make_private, self._config, delivery, thread, user)
                    return
                await self._poster.post_once(delivery, **payload)
            case "post":
                await self._poster.post_once(delivery, **payload)
        await self._db.run(outbox.remove, delivery)

    async def _out_of_a_crowd(self, delivery: Delivery) -> dict[str, Any]:
        """Return another address for a workflow's log or file, if other organisations would read it in its thread."""
        thread = deleted_threads.thread_of(delivery)
        if not thread or not await self._audience.is_crowded(thread):
            return {}
        owner = (await self._db.read(conversations.get, thread)).owner
        return {"channel": await self._poster.direct_channel(str(owner)), "thread_ts": None}

    async def _draw_card(self, delivery: Delivery, request_id: str, stage: int) -> None:
        card = await self._teams.read(lambda tx, team: cards.load(tx, team, records.get(tx, request_id), stage))
        approval, content = card.approval, cards.draw(card, self._directory.workspace_url)
        assert approval is not None
        channel, ts = approval.card_channel, approval.card_ts
        if not (channel and ts and await self._poster.update(channel, ts, content)):
            channel, since = self._config.approvals.channel, card.request.created_at
            if is_restored := restores.DOUBT in card.reasons:  # so it may have a card from before, with the same id
                self._poster.maybe_posted.add(delivery.delivery_id)
                since = datetime.fromtimestamp(float(min(card.request.terms.asked_in, default=since.timestamp())), UTC)
            ts = await self._poster.post_once(delivery, channel, content, since=since)
            if is_restored:
                await self._poster.update(channel, ts, content)

        def delivered(tx: Tx) -> None:
            if ts != approval.card_ts:
                records.change_approval(tx, approval, card_channel=channel, card_ts=ts)
            if approval.state == "open":
                clock.start(tx, request_id, stage, approval.rungs_climbed)
            outbox.remove(tx, delivery)

        await self._db.run(delivered)

    async def _reply_to_card(self, delivery: Delivery, request_id: str, stage: int, content: Content) -> None:
        approval = (await self._db.read(records.approvals_of, request_id))[stage]
        if approval.state == "open" or delivery.kind != "nudge":
            if approval.card_channel is None:
                raise CardMissing
            await self._poster.post_once(delivery, approval.card_channel, content, approval.card_ts)

    async def _draw_alert(self, delivery: Delivery, alert_id: int) -> None:
        alert, content = await self._db.read(alert_cards.draw, self._config, alert_id, self._directory.workspace_url)
        if not (
            alert.card_channel
            and alert.card_ts
            and await self._poster.update(alert.card_channel, alert.card_ts, content)
        ):
            channel = self._config.alerts_channel
            ts = await self._poster.post_once(delivery, channel, content, since=alert.created_at)
            await self._db.run(alerts.change, alert, card_channel=channel, card_ts=ts)

    async def _reply_to_alert(self, delivery: Delivery, alert_id: int, content: Content) -> None:
        alert = await self._db.read(alerts.get, alert_id)
        if alert.card_channel:
            await self._poster.post_once(delivery, alert.card_channel, content, alert.card_ts)

    async def _show_named(
        self, delivery: Delivery, name: str, content: Content, channel: str, thread_ts: str | None = None
    ) -> None:
        place = await self._db.read(named_posts.place_of, name)
        if not (place.channel and place.ts and await self._poster.update(place.channel, place.ts, content)):
            ts = await self._poster.post_once(delivery, channel, content, thread_ts)
            await self._db.run(named_posts.keep_place, name, channel, ts)

    async def _reply_to_named(self, delivery: Delivery, name: str, content: Content) -> None:
        if (place := await self._db.read(named_posts.place_of, name)).channel:
            await self._poster.post_once(delivery, place.channel, content, place.ts)


def _load(tx: Tx, lane: str) -> tuple[list[Delivery], bool]:
    deliveries = outbox.in_lane(tx, lane)
    thread = next(filter(None, map(deleted_threads.thread_of, deliveries)), None)
    return deliveries, bool(thread and deleted_threads.is_deleted(tx, thread))


def _hold(tx: Tx, delivery: Delivery, cause: str) -> None:
    outbox.hold(tx, delivery, tx.now + min(max(tx.now - delivery.created_at, SHORTEST_HOLD), LONGEST_HOLD), cause)


def _hand_out(tx: Tx, delivery: Delivery, admins: set[str]) -> None:
    for admin in admins:
        outbox.post(tx, admin, *delivery.parts)
    outbox.remove(tx, delivery)


def _published(tx: Tx, config: Config, delivery: Delivery) -> None:
    outbox.remove(tx, delivery)
    if delivery.payload["place"] == delivery.payload["of"]:
        publishing.succeed(tx, config, delivery.payload["request_id"])


def _not_published(tx: Tx, config: Config, delivery: Delivery, code: str) -> None:
    outbox.remove_all_for(tx, delivery.lane, delivery.payload["request_id"])
    publishing.fail(tx, config, delivery.payload["request_id"], delivery.payload["place"], code)


def _refused(tx: Tx, delivery: Delivery, channel: str, code: str, admins: set[str]) -> None:
    has_left = channel.startswith(("U", "W")) and code in PERSON_GONE and channel not in admins
    if delivery.kind in ("whisper", "home") or has_left:  # of no use later
        outbox.remove(tx, delivery)
        return
    _hold(tx, delivery, code)
    if channel not in admins and flags.first_in(tx, ADMINS_TOLD_EVERY, f"{channel} {code}"):
        outbox.tell_admins(tx, to_staff.Undeliverable(channel, code))


def _make_private(tx: Tx, config: Config, delivery: Delivery, thread: Thread, user: str) -> None:
    # This reply also opens the thread, without which Slack would show no private one in it.
    if flags.first_in(tx, PRIVACY_EXPLAINED_EVERY, f"private in {thread}"):
        say = conversations.wording(tx, config, thread)
        outbox.post(tx, thread, to_customer.line(say, "answered_privately"))
    outbox.whisper(tx, thread, user, *delivery.parts)
    if delivery.kind == "outcome":  # hours later the customer may be away, and a whisper isn't kept
        outbox.post(tx, user, *delivery.parts, receipt=delivery.payload.get("receipt"))
    outbox.remove(tx, delivery)
