"""The buttons on a staff alert and on a link card, and a customer's rating."""

import re
from functools import partial

from slack_bolt.async_app import AsyncAck, AsyncApp

from bot.config.live import LiveConfig
from bot.conversations import staff_actions
from bot.orders import link_requests
from bot.orders.link_requests import LinkRequest
from bot.slack.directory import Directory
from bot.slack.listeners import Payload, clicks
from bot.slack.render import alert_cards, customer_messages, staff_messages
from bot.store.database import Database


def listen(app: AsyncApp, db: Database, live: LiveConfig, directory: Directory) -> None:
    as_staff = partial(clicks.as_staff, db, live, directory)

    @app.action(alert_cards.TAKE_OVER)
    async def on_take_over(ack: AsyncAck, body: Payload, action: Payload) -> None:
        await as_staff(body, staff_actions.take_over, int(action["value"]))
        await ack()

    @app.action(alert_cards.DISMISS)
    @app.action(alert_cards.HAND_BACK)
    async def on_release(ack: AsyncAck, body: Payload, action: Payload) -> None:
        await as_staff(body, staff_actions.release, int(action["value"]), action["action_id"] == alert_cards.HAND_BACK)
        await ack()

    @app.action(staff_messages.LINK)
    @app.action(staff_messages.DONT_LINK)
    async def on_link(ack: AsyncAck, body: Payload, action: Payload) -> None:
        request, linking = LinkRequest.parse(action["value"]), action["action_id"] == staff_messages.LINK
        card = body["channel"]["id"], body["container"]["message_ts"]
        await as_staff(body, link_requests.decide, request, linking, *card)
        await ack()

    @app.action(re.compile(f"^{customer_messages.RATE}[1-5]$"))
    async def on_rating(ack: AsyncAck, body: Payload, action: Payload) -> None:
        rating, message_ts = int(action["action_id"][-1]), body["container"]["message_ts"]
        customer = await directory.customer(body["user"]["id"])
        await db.run(staff_actions.rate, live.current, customer, action["value"], rating, message_ts)
        await ack()
