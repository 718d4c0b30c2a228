"""Drawing a message from its notifications."""

import html
from collections.abc import Iterable
from typing import get_args

from bot.base.catalogue.wording import Language
from bot.base.notifications import Answer, Drawn, Heading, Notification, Text
from bot.base.sheet import spelling_of
from bot.config.schema import Config
from bot.slack.render import customer_messages, rich_text, staff_messages
from bot.slack.render.blocks import Block, Content, marked, message, plain
from bot.slack.render.text import escape


def draw(parts: Iterable[Notification], config: Config, workspace_url: str) -> Content:
    return message(*(block for part in parts for block in _blocks(part, config, workspace_url)))


def _blocks(part: Notification, config: Config, workspace_url: str) -> list[Block]:
    match part:
        case Text(text):
            return [plain(text)]
        case Answer(text, trusted, is_markdown):
            # With styles, a model could imitate the block that only the ledger's statements get.
            headings = (_letters_of(config.wording(language)("records_heading")) for language in get_args(Language))
            is_styled = is_markdown and not any(heading in _letters_of(text) for heading in headings)
            return [(rich_text.of_markdown if is_styled else rich_text.of_text)(text, trusted)]
        case Heading(text):
            return [marked(f"*{escape(text)}*")]
        case Drawn(blocks):
            return blocks
    if language := getattr(part, "language", None):
        return customer_messages.draw(part, config.wording(language))
    return staff_messages.draw(part, workspace_url)


def _letters_of(text: str) -> str:
    return spelling_of(html.unescape(text))
