"""Drawing a message from its notifications."""

from collections.abc import Iterable

from bot.base.notifications import Drawn, Heading, Notification, Text
from bot.config.schema import Config
from bot.slack.render import customer_messages, staff_messages
from bot.slack.render.blocks import Block, Content, marked, message, plain
from bot.slack.render.text import escape


def draw(parts: Iterable[Notification], config: Config, workspace_url: str) -> Content:
    return message(*(block for part in parts for block in _blocks(part, config, workspace_url)))


def _blocks(part: Notification, config: Config, workspace_url: str) -> list[Block]:
    match part:
        case Text(text):
            return [plain(text)]
        case Heading(text):
            return [marked(f"*{escape(text)}*")]
        case Drawn(blocks):
            return blocks
    if language := getattr(part, "language", None):
        return customer_messages.draw(part, config.wording(language))
    return staff_messages.draw(part, workspace_url)
