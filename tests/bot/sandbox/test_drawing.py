"""The page draws Block Kit as Slack does. Here the test is the app, and posts the blocks itself."""

import asyncio

import pytest
from playwright.async_api import expect

from bot.config.environment import Settings
from bot.sandbox import demo
from bot.sandbox.slack.stand_in import StandIn
from bot.sandbox.slack.workspace import BOT
from tests.bot.sandbox.blocks import FEEDBACK, FIELDS, MARKUP, PREFILLED, RICH_TEXT
from tests.bot.sandbox.visitor import LAPTOP, browsing, needs_chromium

pytestmark = needs_chromium


@pytest.fixture
async def you(monkeypatch, tmp_path):
    """A visitor who has been sent the blocks. Any click opens a form, and `you.sent` gets what Slack sends the app."""
    sent = asyncio.Queue()

    class Posting(StandIn):
        def __init__(self, workspace):
            super().__init__(workspace)
            workspace.post("CSUPPORT", BOT, {"text": "Blocks", "blocks": [RICH_TEXT, FIELDS, FEEDBACK]})
            self.socket.ask = self.answer

        async def answer(self, kind, payload):
            self.workspace.triggers[payload.get("trigger_id")] = PREFILLED
            sent.put_nowait(payload)

    monkeypatch.setattr(demo, "StandIn", Posting)
    async with demo.open_sandbox(Settings(), 0, demo.sample.config()) as (at, _), browsing(at, LAPTOP) as visitor:
        visitor.sent = sent
        yield visitor


async def test_rich_text_has_its_styles_and_lists_and_its_text_stays_text(you):
    message = you.customer.locator(".message")
    await expect(message).to_contain_text(MARKUP)
    for selector, text in [("i b", "Both"), ("s", "Gone"), ("code", "E4"), ("blockquote", "Quoted"), ("a", "Help")]:
        await expect(message.locator(selector)).to_have_text(text)
    assert await message.locator("pre").inner_text() == "def brew():\n    pass"
    await expect(message.locator("ol[start='2']")).to_have_text("Second")
    outer, inner = [await message.get_by_text(item, exact=True).bounding_box() for item in ("First", "Inner")]
    assert inner["x"] > outer["x"]
    await expect(message.locator(".fields .text")).to_have_text(["*City*", "<#CBLOG>"])


async def test_feedback_is_a_block_action_and_a_form_opens_filled_in(you):
    await you.button("Bad").click()
    [action] = (await you.sent.get())["actions"]
    assert action["type"] == "feedback_buttons"
    assert action["action_id"] == "feedback"
    assert action["block_id"] == "was_it_useful"
    assert action["value"] == "down"

    for label, value in [("Order", "A-2"), ("Amount", "800.50"), ("Name", "One line"), ("Reason", "It broke")]:
        await expect(you.dialog.get_by_label(label)).to_have_value(value)
    await you.dialog.get_by_role("button", name="Send").click()
    assert (await you.sent.get())["view"]["state"]["values"]["amount"]["amount"]["value"] == "800.50"
