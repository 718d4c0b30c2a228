"""Guided mode's buttons and forms."""

import json

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bot.base.notifications import to_customer
from bot.base.people import Customer
from bot.base.thread import Thread
from bot.config.live import LiveConfig
from bot.conversations import conversations
from bot.desk import choices
from bot.slack.directory import Directory
from bot.slack.listeners import Payload
from bot.slack.render import guided
from bot.slack.render.blocks import entered
from bot.slack.render.guided import Carried
from bot.store import outbox
from bot.store.database import Database
from graphs.desk.turn import Choice

TOOL_OF_BUTTON = {
    to_customer.ORDERS: "list_orders",
    to_customer.PERSON: "call_person",
    to_customer.WITHDRAW: "withdraw_request",
}


def listen(app: AsyncApp, db: Database, live: LiveConfig, client: AsyncWebClient, directory: Directory) -> None:
    async def who(body: Payload) -> Customer:
        return await directory.customer(body["user"]["id"])

    @app.action(to_customer.ORDERS)
    @app.action(to_customer.PERSON)
    @app.action(to_customer.WITHDRAW)
    async def on_button(ack: AsyncAck, body: Payload, action: Payload) -> None:
        (thread, about, _), name = Carried.parse(action["value"]), action["action_id"]
        choice = Choice(tool=TOOL_OF_BUTTON[name], args={"request_id": about} if name == to_customer.WITHDRAW else {})
        await db.run(choices.press, live.current, thread, await who(body), choice, name, body["trigger_id"])
        await ack()

    @app.action(guided.CONFIRM)
    async def on_confirm(ack: AsyncAck, body: Payload, action: Payload) -> None:
        thread, about, _ = Carried.parse(action["value"])
        offered = json.loads(about)
        await db.run(
            choices.press,
            live.current,
            thread,
            await who(body),
            offered["choice"],
            to_customer.REFUND,
            offered["once"],
        )
        await ack()

    @app.action(guided.FEEDBACK)
    async def on_feedback(ack: AsyncAck, body: Payload, action: Payload) -> None:
        thread, about, _ = Carried.parse(action["value"])
        await db.run(choices.give_feedback, live.current, thread, await who(body), *json.loads(about))
        await ack()

    @app.action(to_customer.REFUND)
    async def on_refund_button(ack: AsyncAck, body: Payload, action: Payload) -> None:
        carried = Carried.parse(action["value"])
        if admitted := await db.run(choices.admit, live.current, carried.thread, await who(body)):
            customer, say = admitted
            if balances := await db.read(choices.orders_to_refund, customer, carried.about, guided.MOST_OPTIONS):
                named, said = carried.filled_in.get("order", carried.about), carried.filled_in.get("text") or ""
                view = guided.refund_form(say, carried, balances, choices.likeliest_order(balances, named, said))
                await client.views_open(trigger_id=body["trigger_id"], view=view)
            else:
                await db.run(outbox.whisper, carried.thread, customer.id, to_customer.line(say, "no_orders"))
        await ack()

    @app.action(to_customer.COMPLAINT)
    @app.action(to_customer.CHANGE)
    async def on_form_button(ack: AsyncAck, body: Payload, action: Payload) -> None:
        carried = Carried.parse(action["value"])
        if admitted := await db.run(choices.admit, live.current, carried.thread, await who(body)):
            form = guided.change_form if action["action_id"] == to_customer.CHANGE else guided.complaint_form
            await client.views_open(trigger_id=body["trigger_id"], view=form(admitted.say, carried))
        await ack()

    @app.view(to_customer.REFUND)
    @app.view(to_customer.CHANGE)
    async def on_refund_form(ack: AsyncAck, body: Payload, view: Payload) -> None:
        if not (admitted := await db.run(choices.admit, live.current, _thread(view), await who(body), True)):
            await ack()
            return
        fields, (customer, say) = entered(view), admitted
        if view["callback_id"] == to_customer.CHANGE:
            request_id = Carried.parse(view["private_metadata"]).about
            choice = Choice(tool="change_refund", args=fields | {"request_id": request_id})
            errors = await db.read(choices.objections_to_change, say, customer, request_id, fields)
        else:
            choice = Choice(tool="apply_refund", args=fields)
            errors = await db.read(choices.objections, say, customer, fields)
        if not fields["reason"]:
            errors["reason"] = say("form_reason_missing")
        await submit(ack, body, choice, fields["reason"], errors)

    @app.view(to_customer.COMPLAINT)
    async def on_complaint_form(ack: AsyncAck, body: Payload, view: Payload) -> None:
        summary, say = entered(view)["summary"], await db.read(conversations.wording, live.current, _thread(view))
        # No agent has judged how pressing it is, so the staff are alerted.
        choice = Choice(tool="create_ticket", args={"summary": summary, "priority": "high"})
        await submit(ack, body, choice, summary, {} if summary else {"summary": say("form_complaint_missing")})

    async def submit(ack: AsyncAck, body: Payload, choice: Choice, typed: str, errors: dict[str, str]) -> None:
        if errors:
            await ack(response_action="errors", errors=errors)
            return
        view = body["view"]
        await db.run(choices.submit, live.current, _thread(view), await who(body), choice, typed, view["id"])
        await ack()


def _thread(view: Payload) -> Thread:
    return Carried.parse(view["private_metadata"]).thread
