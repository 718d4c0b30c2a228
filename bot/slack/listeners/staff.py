"""Approve and Reject, App Home and `/signoff`."""

from collections.abc import Callable

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bot.approvals import decisions
from bot.approvals.decisions import Ballot, Refused
from bot.config.schema import Config
from bot.slack import cards, home
from bot.slack.blocks import entered, note
from bot.slack.commands.dispatch import Commands
from bot.slack.directory import Directory
from bot.slack.listeners import Payload
from bot.store import outbox
from bot.store.database import Database

HOME = "home"

Voting = Callable[..., Ballot | Refused]


def listen(app: AsyncApp, db: Database, config: Config, client: AsyncWebClient, directory: Directory) -> None:
    commands = Commands(db, config, directory)

    async def show_home(user: str, notice: str = "") -> None:
        person = await directory.person(user, config.deciders)
        view = await db.read(home.draw, config, person, directory.workspace_url, notice)
        await client.views_publish(user_id=user, view=view)

    async def vote(user: str, place: str, stage: str, how: Voting, *args: str) -> Ballot | None:
        """`place` is where the button was, a channel or App Home. A refusal is explained there."""
        person = await directory.person(user, config.deciders)
        result = await db.run(lambda tx: how(tx, config, person, *cards.stage_named(stage), *args))
        if isinstance(result, Ballot):
            return result
        if place == HOME:
            await show_home(user, result.explanation)
        else:
            await db.run(outbox.whisper, place, user, note(result.explanation))
        return None

    async def decide(user: str, place: str, stage: str, *rejection: str) -> None:
        if await vote(user, place, stage, decisions.decide, *rejection) and place == HOME:
            await show_home(user)

    @app.action(cards.APPROVE)
    async def on_approve(ack: AsyncAck, body: Payload, action: Payload) -> None:
        await decide(body["user"]["id"], _place(body), action["value"])
        await ack()

    @app.action(cards.REJECT)
    async def on_reject(ack: AsyncAck, body: Payload, action: Payload) -> None:
        if ballot := await vote(body["user"]["id"], _place(body), action["value"], decisions.ballot_for):
            view = cards.rejection_form(ballot.request, f"{_place(body)} {action['value']}")
            await client.views_open(trigger_id=body["trigger_id"], view=view)
        await ack()

    @app.view(cards.REJECT)
    async def on_reason(ack: AsyncAck, body: Payload, view: Payload) -> None:
        if not (reason := entered(view)[cards.REASON]):
            await ack(response_action="errors", errors={cards.REASON: "Give the customer a reason."})
            return
        place, stage = view["private_metadata"].split()
        await decide(body["user"]["id"], place, stage, reason)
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


def _place(click: Payload) -> str:
    return str((click.get("channel") or {}).get("id", HOME))
