"""The stand-in takes the Block Kit that Slack takes, and sends what Slack sends."""

import pytest

from bot.sandbox.slack import block_kit
from bot.sandbox.slack.workspace import SlackError
from tests.bot.sandbox.blocks import FEEDBACK, PREFILLED, RICH_TEXT, section
from tests.support.shop import ANN


def rich(*elements):
    return {"type": "rich_text", "elements": list(elements)}


@pytest.fixture
def sent(closed_shop, monkeypatch):
    """The payloads that the stand-in sends the app."""
    payloads = []

    async def ask(kind, payload):
        payloads.append(payload)

    monkeypatch.setattr(closed_shop.slack.socket, "ask", ask)
    return payloads


@pytest.mark.parametrize(
    "block",
    [
        rich(section("")),
        rich(section()),
        rich({"type": "text", "text": "Outside a section"}),
        rich({"type": "rich_text_list", "style": "dashed", "elements": [section("One")]}),
        rich({"type": "rich_text_list", "style": "bullet", "indent": 9, "elements": [section("One")]}),
        rich(section({"type": "text", "text": "Loud", "style": {"blink": True}})),
        rich(section({"type": "link", "text": "Nowhere"})),
        {"type": "context_actions", "elements": [{"type": "feedback_buttons", "action_id": "no_buttons"}]},
        {"type": "input", "element": {"type": "number_input", "is_decimal_allowed": True, "initial_value": 800}},
        {"type": "input", "element": {"type": "plain_text_input", "max_length": 3, "initial_value": "Four"}},
    ],
)
def test_a_block_that_slack_would_refuse_spoils_a_message_that_it_would_take(block):
    good = [RICH_TEXT, FEEDBACK, *PREFILLED["blocks"]]
    block_kit.check_message({"text": "Hello", "blocks": good}, is_update=False)
    with pytest.raises(SlackError, match="invalid_blocks"):
        block_kit.check_message({"text": "Hello", "blocks": [*good, block]}, is_update=False)


async def test_a_field_that_is_left_alone_is_sent_as_it_opened_and_one_that_is_emptied_is_empty(closed_shop, sent):
    await closed_shop.slack.submit(ANN, PREFILLED, {"reason": ""})
    values = sent[0]["view"]["state"]["values"]
    assert values["amount"]["amount"]["value"] == "800.50"
    assert values["order"]["order"]["selected_option"]["value"] == "A-2"
    assert values["reason"]["reason"]["value"] is None
