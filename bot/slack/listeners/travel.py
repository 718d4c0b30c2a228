"""Travel's buttons and forms, which it offers when there is no model."""

import re
from collections.abc import Callable, Mapping

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bot.base.notifications import to_customer
from bot.base.thread import Thread
from bot.config.live import LiveConfig
from bot.conversations import conversations
from bot.slack.listeners import Payload
from bot.slack.render import travel_form
from bot.slack.render.answer_form import BadAnswer
from bot.slack.render.guided import Carried
from bot.store import outbox
from bot.store.database import Database
from bot.tools.own_tool import OwnTool
from bot.workflows import forms

EITHER_FORM = re.compile(f"^({'|'.join(forms.TOOL_OF_BUTTON)})$")


def listen(
    app: AsyncApp, db: Database, live: LiveConfig, client: AsyncWebClient, tools: Callable[[], Mapping[str, OwnTool]]
) -> None:
    async def tool_behind(button: str, thread: Thread, user: str) -> OwnTool | None:
        """Return a button's tool, or tell the user that the config no longer has it."""
        if (tool := tools().get(forms.TOOL_OF_BUTTON[button])) is None:
            say = await db.read(conversations.wording, live.current, thread)
            await db.run(outbox.whisper, thread, user, to_customer.line(say, "workflow_gone"))
        return tool

    @app.action(EITHER_FORM)
    async def on_button(ack: AsyncAck, body: Payload, action: Payload) -> None:
        button, thread, user = action["action_id"], Carried.parse(action["value"]).thread, body["user"]["id"]
        if await db.run(forms.admit, live.current, thread, user) and (tool := await tool_behind(button, thread, user)):
            say = await db.read(conversations.wording, live.current, thread)
            view = travel_form.draw(say, button, thread, tool.arguments.model_json_schema())
            await client.views_open(trigger_id=body["trigger_id"], view=view)
        await ack()

    @app.view(EITHER_FORM)
    async def on_form(ack: AsyncAck, body: Payload, view: Payload) -> None:
        button, thread, user = view["callback_id"], Thread.parse(view["private_metadata"]), body["user"]["id"]
        if tool := await tool_behind(button, thread, user):
            try:
                arguments = travel_form.read(tool.arguments.model_json_schema(), view)
            except BadAnswer as bad:
                await ack(response_action="errors", errors=bad.errors)
                return
            await db.run(forms.submit, live.current, thread, user, forms.TOOL_OF_BUTTON[button], arguments, view["id"])
        await ack()
