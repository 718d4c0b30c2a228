"""The buttons and forms for accounts: on an invitation's card, on a draft, and on a warning that a reply is due."""

from functools import partial

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bot.accounts import details, invitations
from bot.accounts.details import BadDetail
from bot.approvals.team import Teams
from bot.base.notifications import to_staff
from bot.config.live import LiveConfig
from bot.conversations import staff_actions
from bot.conversations.drafts import Draft
from bot.slack.audience import Audience
from bot.slack.directory import Directory
from bot.slack.listeners import Payload, clicks
from bot.slack.render import account_cards, draft_cards, home, refusals, waiting
from bot.slack.render.blocks import entered
from bot.store import outbox
from bot.store.database import Database
from graphs.refusal import Refusal


def listen(
    app: AsyncApp,
    db: Database,
    live: LiveConfig,
    client: AsyncWebClient,
    directory: Directory,
    teams: Teams,
    audience: Audience,
) -> None:
    as_staff = partial(clicks.as_staff, db, live, directory)

    async def close_form(ack: AsyncAck, refusal: Refusal | None, field: str) -> None:
        await (ack(response_action="errors", errors={field: refusals.explain(refusal)}) if refusal else ack())

    @app.action(account_cards.LINK)
    async def on_link(ack: AsyncAck, body: Payload, action: Payload) -> None:
        if not await as_staff(body, invitations.objection, channel := action["value"]):
            view = account_cards.form_for(channel, await audience.outsiders(channel) or [])
            await client.views_open(trigger_id=body["trigger_id"], view=view)
        await ack()

    @app.view(account_cards.LINK)
    async def on_link_form(ack: AsyncAck, body: Payload, view: Payload) -> None:
        try:
            refusal = await as_staff(body, invitations.link, details.read(account_cards.typed_in(view)))
        except BadDetail as bad:
            await ack(response_action="errors", errors={bad.detail: f"{bad}."})
        else:
            await close_form(ack, refusal, "name")

    @app.action(account_cards.IGNORE)
    async def on_ignore(ack: AsyncAck, body: Payload, action: Payload) -> None:
        await as_staff(body, invitations.decline, action["value"])
        await ack()

    @app.action(draft_cards.SEND)
    @app.action(draft_cards.DISCARD)
    async def on_draft(ack: AsyncAck, body: Payload, action: Payload) -> None:
        job = staff_actions.send_draft if action["action_id"] == draft_cards.SEND else staff_actions.discard_draft
        await as_staff(body, job, *draft_cards.parse(action["value"]))
        await ack()

    @app.action(draft_cards.EDIT)
    async def on_edit(ack: AsyncAck, body: Payload, action: Payload) -> None:
        if isinstance(
            draft := await as_staff(body, staff_actions.draft_for, *draft_cards.parse(action["value"])), Draft
        ):
            await client.views_open(trigger_id=body["trigger_id"], view=draft_cards.form_for(draft))
        await ack()

    @app.view(draft_cards.EDIT)
    async def on_edited(ack: AsyncAck, body: Payload, view: Payload) -> None:
        text, refusal = entered(view)["answer"], Refusal("empty_answer")
        if text:
            refusal = await as_staff(body, staff_actions.send_draft, *draft_cards.parse(view["private_metadata"]), text)
        await close_form(ack, refusal, "answer")

    @app.action(waiting.NO_REPLY_NEEDED)
    async def on_no_reply_needed(ack: AsyncAck, body: Payload, action: Payload) -> None:
        user, refusal = body["user"]["id"], await as_staff(body, staff_actions.dismiss_wait, int(action["value"]))
        if "channel" not in body:
            notice = f":warning: {refusals.explain(refusal)}" if refusal else ""
            view = await teams.read(home.draw, user, directory.workspace_url, notice)
            await client.views_publish(user_id=user, view=view)
        elif not refusal:
            await db.run(
                outbox.edit, body["channel"]["id"], body["container"]["message_ts"], to_staff.WaitDismissed(user)
            )
        await ack()
