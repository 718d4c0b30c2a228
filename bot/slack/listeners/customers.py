"""Guided mode's buttons and forms."""

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bot.desk import choices
from bot.slack import customer_messages, guided
from bot.slack.blocks import entered
from bot.slack.directory import Directory
from bot.slack.guided import Offer
from bot.slack.listeners import Payload
from bot.store import outbox
from bot.store.database import Database
from graphs.desk.turn import Choice

TOOL_OF_BUTTON = {guided.ORDERS: "list_orders", guided.PERSON: "call_person"}


def listen(app: AsyncApp, db: Database, client: AsyncWebClient, directory: Directory) -> None:
    @app.action(guided.ORDERS)
    @app.action(guided.PERSON)
    async def on_button(ack: AsyncAck, body: Payload, action: Payload) -> None:
        thread, name = Offer.parse(action["value"]).thread, action["action_id"]
        choice = Choice(tool=TOOL_OF_BUTTON[name], args={})
        await db.run(choices.choose, thread, body["user"]["id"], choice, guided.LABELS[name], body["trigger_id"])
        await ack()

    @app.action(guided.REFUND)
    async def on_refund_button(ack: AsyncAck, body: Payload, action: Payload) -> None:
        offer, user = Offer.parse(action["value"]), body["user"]["id"]
        if await db.run(choices.admit, offer.thread, user):
            customer = await directory.customer(user)
            if balances := await db.read(choices.orders_to_refund, customer, offer.order_id, guided.MOST_OPTIONS):
                await client.views_open(trigger_id=body["trigger_id"], view=guided.refund_form(offer, balances))
            else:
                await db.run(outbox.whisper, offer.thread, user, customer_messages.no_orders())
        await ack()

    @app.action(guided.COMPLAINT)
    async def on_complaint_button(ack: AsyncAck, body: Payload, action: Payload) -> None:
        offer = Offer.parse(action["value"])
        if await db.run(choices.admit, offer.thread, body["user"]["id"]):
            await client.views_open(trigger_id=body["trigger_id"], view=guided.complaint_form(offer))
        await ack()

    @app.view(guided.REFUND)
    async def on_refund_form(ack: AsyncAck, body: Payload, view: Payload) -> None:
        fields, customer = entered(view), await directory.customer(body["user"]["id"])
        errors = await db.read(choices.objections, customer, fields)
        if not fields["reason"]:
            errors["reason"] = "Tell us why."
        await submit(ack, body, Choice(tool="apply_refund", args=fields), fields["reason"], errors)

    @app.view(guided.COMPLAINT)
    async def on_complaint_form(ack: AsyncAck, body: Payload, view: Payload) -> None:
        summary = entered(view)["summary"]
        # No agent has judged how pressing it is, so the staff are called.
        choice = Choice(tool="create_ticket", args={"summary": summary, "priority": "high"})
        await submit(ack, body, choice, summary, {} if summary else {"summary": "Tell us what went wrong."})

    async def submit(ack: AsyncAck, body: Payload, choice: Choice, words: str, errors: dict[str, str]) -> None:
        if errors:
            await ack(response_action="errors", errors=errors)
            return
        view = body["view"]
        thread = Offer.parse(view["private_metadata"]).thread
        await db.run(choices.choose, thread, body["user"]["id"], choice, words, view["id"])
        await ack()
