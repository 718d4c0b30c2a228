"""A card's buttons and forms, App Home and `/signoff`."""

import re
from datetime import timedelta
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bot.actions import amendments, unknown
from bot.actions.amendments import Change
from bot.actions.refund import finance
from bot.approvals import decisions, lifecycle, questions, records
from bot.approvals.decisions import Ballot
from bot.approvals.request import Request
from bot.approvals.team import Teams
from bot.base.notifications import to_staff
from bot.base.typed_text import as_typed
from bot.slack.commands.dispatch import Commands
from bot.slack.listeners import Payload
from bot.slack.render import answer_form, card_forms, cards, home, payout_cards, refusals, unknown_cards
from bot.slack.render.blocks import entered
from bot.slack.render.card_forms import ANSWER, APPROVE, APPROVING, ASK, COMMENT, EDIT, HOME, LOWER, REJECT, Target
from bot.store import flags, outbox
from bot.store.database import Database
from graphs.desk.tools import Amount
from graphs.refusal import Refusal

AMOUNT: TypeAdapter[Decimal] = TypeAdapter(Amount)
DOUBLE_CLICK = timedelta(seconds=2)


def listen(
    app: AsyncApp, db: Database, teams: Teams, client: AsyncWebClient, commands: Commands, workspace_url: str
) -> None:
    async def show_home(user: str, notice: str = "") -> None:
        await client.views_publish(user_id=user, view=await teams.read(home.draw, user, workspace_url, notice))

    async def report(user: str, target: Target, result: Request | Refusal) -> None:
        """Explain a refusal where the button was, and redraw App Home, which unlike a card doesn't redraw itself."""
        if target.place != HOME:
            if isinstance(result, Refusal):
                await db.run(outbox.whisper, target.place, user, to_staff.Refused(result.code, result.values))
        elif isinstance(result, Request):
            await db.run(lifecycle.show_in_home, user, result)
        else:
            await show_home(user, f":warning: {refusals.explain(result)}")

    async def is_double_click(user: str, target: Target) -> bool:
        """Detect a quick second click in App Home, where the first puts the next request's button under the pointer."""
        return target.place == HOME and not await db.run(flags.first_in, DOUBLE_CLICK, f"click in home by {user}")

    @app.action(APPROVE)
    async def on_approve(ack: AsyncAck, body: Payload) -> None:
        user, target = _clicked(body)
        if not await is_double_click(user, target):
            await report(user, target, await teams.run(decisions.approve, user, target.request_id, target.stage))
        await ack()

    @app.action(ANSWER)
    @app.action(REJECT)
    @app.action(LOWER)
    @app.action(EDIT)
    @app.action(ASK)
    @app.action(COMMENT)
    async def on_form_button(ack: AsyncAck, body: Payload, action: Payload) -> None:
        (user, target), name = _clicked(body), action["action_id"]
        result: Ballot | Request | Refusal
        if name == COMMENT:
            result = await teams.run(questions.may_comment, user, target.request_id)
        else:
            result = await teams.run(decisions.ballot_for, user, target.request_id, target.stage, name in APPROVING)
        if isinstance(result, Refusal):
            await report(user, target, result)
        else:
            request = result.request if isinstance(result, Ballot) else result
            card = await teams.read(cards.load, request)
            view = card_forms.form_for(name, request, target, card.written, cards.for_deciding(card, workspace_url))
            await client.views_open(trigger_id=body["trigger_id"], view=view)
        await ack()

    @app.view(REJECT)
    @app.view(ASK)
    @app.view(COMMENT)
    async def on_words(ack: AsyncAck, body: Payload, view: Payload) -> None:
        user, target = body["user"]["id"], Target.parse(view["private_metadata"])
        [(name, text)] = entered(view).items()
        if not text:
            await ack(response_action="errors", errors={name: f"Write a {name}."})
            return
        if view["callback_id"] == COMMENT:
            await report(user, target, await teams.run(questions.comment, user, target.request_id, text))
        else:
            act = decisions.reject if view["callback_id"] == REJECT else questions.ask
            await report(user, target, await teams.run(act, user, target.request_id, target.stage, text))
        await ack()

    @app.view(ANSWER)
    async def on_answer(ack: AsyncAck, body: Payload, view: Payload) -> None:
        user, target = body["user"]["id"], Target.parse(view["private_metadata"])
        request = await db.read(records.get, target.request_id)
        try:
            answer = answer_form.read(request.answer_schema or {}, entered(view))
        except answer_form.BadAnswer as bad:
            await ack(response_action="errors", errors=bad.errors)
            return
        await report(user, target, await teams.run(decisions.approve_with, user, request.id, target.stage, answer))
        await ack()

    @app.view(LOWER)
    async def on_amount(ack: AsyncAck, body: Payload, view: Payload) -> None:
        user, target, fields = body["user"]["id"], Target.parse(view["private_metadata"]), entered(view)
        try:
            amount = AMOUNT.validate_python(fields["amount"])
        except ValidationError:
            await ack(response_action="errors", errors={"amount": "Write the amount as a number, such as 19.99."})
            return
        await amend(ack, user, target, "amount", amount, fields["comment"])

    @app.view(EDIT)
    async def on_edit(ack: AsyncAck, body: Payload, view: Payload) -> None:
        user, target = body["user"]["id"], Target.parse(view["private_metadata"])
        try:
            arguments = _arguments(entered(view)["arguments"])
        except ValueError as error:
            await ack(response_action="errors", errors={"arguments": f"That isn't a JSON object: {error}."})
            return
        await amend(ack, user, target, "arguments", arguments)

    async def amend(ack: AsyncAck, user: str, target: Target, field: str, change: Change, comment: str = "") -> None:
        if objection := await teams.read(amendments.objection, target.request_id, change):
            await ack(response_action="errors", errors={field: as_typed(refusals.explain(objection))})
            return
        await report(
            user, target, await teams.run(amendments.amend, user, target.request_id, target.stage, change, comment)
        )
        await ack()

    @app.action(re.compile(f"^({'|'.join(unknown_cards.FINDINGS)})$"))
    async def on_finding(ack: AsyncAck, body: Payload, action: Payload) -> None:
        user, target = _clicked(body)
        if not await is_double_click(user, target):
            result = await teams.run(unknown.settle, user, target.request_id, target.stage, action["action_id"])
            await report(user, target, result)
        await ack()

    @app.action(payout_cards.MARK_PAID)
    async def on_mark_paid(ack: AsyncAck, body: Payload) -> None:
        user, target = _clicked(body)
        await report(user, target, await teams.run(finance.mark_paid, user, target.request_id))
        await ack()

    @app.event("app_home_opened")
    async def on_home(event: Payload) -> None:
        if event.get("tab") == HOME:
            await show_home(event["user"])

    @app.action(home.REFRESH)
    async def on_refresh(ack: AsyncAck, body: Payload) -> None:
        await show_home(body["user"]["id"])
        await ack()

    @app.command("/signoff")
    async def on_command(ack: AsyncAck, command: Payload) -> None:
        await ack(response_type="ephemeral", **await commands.run(command["user_id"], command.get("text", "")))


def _arguments(typed: str) -> dict[str, Any]:
    if not isinstance(arguments := from_json(typed, allow_inf_nan=False), dict):
        raise ValueError("it must begin with {")
    return arguments


def _clicked(click: Payload) -> tuple[str, Target]:
    place = (click.get("channel") or {}).get("id", HOME)
    return click["user"]["id"], Target.parse(f"{click['actions'][0]['value']}/{place}")
