"""The form in which a traveller books without a model, made from the booking tool's JSON schema."""

from typing import Any

from bot.base.catalogue.wording import Wording
from bot.base.json_schema import Schema
from bot.base.thread import Thread
from bot.slack.render import answer_form
from bot.slack.render.blocks import Block, View, entered, form, plain_text

TITLE_CHARACTERS, LINE_CHARACTERS = 24, 500


def draw(say: Wording, action: str, thread: Thread, schema: Schema) -> View:
    fields = [_field(block_id, one) for block_id, one in answer_form.fields_of(schema).items()]
    view = form(action, say(action)[:TITLE_CHARACTERS], say("button_send"), str(thread), *fields)
    return view | {"close": plain_text(say("button_cancel"))}


def read(schema: Schema, submitted: View) -> dict[str, Any]:
    """Return the tool's arguments that a submitted form holds, or raise `BadAnswer`."""
    states = {name: block[name] for name, block in submitted["state"]["values"].items()}
    days = {name: state["selected_date"] for name, state in states.items() if state.get("selected_date")}
    # The tool may have gained an argument since the form was opened.
    nothing = dict.fromkeys(answer_form.fields_of(schema), "")
    return dict(answer_form.read(schema, nothing | entered(submitted) | days))


def _field(block_id: str, one: answer_form.Field) -> Block:
    """Draw a field as an approver's form does, but a day as a calendar and a text as one line."""
    block = one.draw(block_id)
    if one.choices or one.shape.get("type") != "string":
        return block
    is_day = one.shape.get("format") == "date"
    element = {"type": "datepicker"} if is_day else {"type": "plain_text_input", "max_length": LINE_CHARACTERS}
    del block["hint"]
    described = one.shape.get("description", "")[: answer_form.LABEL_CHARACTERS]
    return (
        block | {"element": element | {"action_id": block_id}} | ({"hint": plain_text(described)} if described else {})
    )
