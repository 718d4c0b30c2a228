"""Slack's limits on Block Kit, so that what the stand-in takes, Slack would take."""

import re
from collections.abc import Iterator

from bot.sandbox.slack.workspace import Json, SlackError

MESSAGE_BLOCKS, VIEW_BLOCKS = 50, 100
POST_CHARACTERS, UPDATE_BYTES = 40_000, 4000
LONGEST_LABEL = {"header": 150, "button": 75}
MOST_CHILDREN = {"context": 10, "actions": 25, "context_actions": 5}
INLINE = {"text", "link", "user", "usergroup", "channel", "emoji", "broadcast", "date"}
RICH_CHILDREN = {
    "rich_text": {"rich_text_section", "rich_text_list", "rich_text_preformatted", "rich_text_quote"},
    "rich_text_list": {"rich_text_section"},
    "rich_text_section": INLINE,
    "rich_text_preformatted": INLINE,
    "rich_text_quote": INLINE,
}
TEXT_STYLES = {"bold", "italic", "strike", "code"}
DEEPEST_INDENT = 8


def nodes(tree: object) -> Iterator[Json]:
    """Yield every object in the tree, outermost first."""
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    for child in tree if isinstance(tree, list) else ():
        yield from nodes(child)


def check_message(body: Json, is_update: bool) -> None:
    if _breaks_a_limit(body.get("blocks", []), MESSAGE_BLOCKS):
        raise SlackError("invalid_blocks")
    if len(body["text"].encode(errors="replace")) > UPDATE_BYTES if is_update else len(body["text"]) > POST_CHARACTERS:
        raise SlackError("msg_too_long")


def check_view(view: Json) -> None:
    labels = (view[part]["text"] for part in ("title", "submit", "close") if part in view)
    too_long = any(len(label) > 24 for label in labels) or len(view.get("private_metadata", "")) > 3000
    if too_long or _breaks_a_limit(view["blocks"], VIEW_BLOCKS):
        raise SlackError("invalid_arguments")


def _breaks_a_limit(blocks: list[Json], most: int) -> bool:
    return len(blocks) > most or _repeats(blocks, "block_id") or not all(map(_fits, nodes(blocks)))


def _fits(node: Json) -> bool:
    match node:
        case {"type": "mrkdwn" | "plain_text", "text": text}:
            return 0 < len(text) <= 3000
        case {"type": "header" | "button" as kind, "text": label}:
            return len(label["text"]) <= LONGEST_LABEL[kind] and len(node.get("value", "")) <= 2000
        case {"type": "context" | "actions" | "context_actions" as kind, "elements": elements}:
            return 0 < len(elements) <= MOST_CHILDREN[kind] and not _repeats(elements, "action_id")
        case {"type": "section", "fields": fields}:
            return len(fields) <= 10 and all(len(field["text"]) <= 2000 for field in fields)
        case {"type": "static_select", "options": options}:
            short = all(len(option["text"]["text"]) <= 75 and len(option["value"]) <= 150 for option in options)
            return short and 0 < len(options) <= 100 and node.get("initial_option", options[0]) in options
        case {"type": "feedback_buttons"}:
            return all(_is_feedback_button(node.get(side, {})) for side in ("positive_button", "negative_button"))
        case {"type": "plain_text_input", "initial_value": text}:
            return isinstance(text, str) and len(text) <= node.get("max_length", 3000)
        case {"type": "number_input", "initial_value": number}:
            shape = r"-?\d+(\.\d+)?" if node["is_decimal_allowed"] else r"-?\d+"
            return isinstance(number, str) and bool(re.fullmatch(shape, number))
        case {"type": str(kind)} if kind in RICH_CHILDREN:
            return _holds_rich_text(node, RICH_CHILDREN[kind])
        case {"type": "text" | "link" as kind}:
            return bool(node.get("text" if kind == "text" else "url")) and node.get("style", {}).keys() <= TEXT_STYLES
    return True


def _is_feedback_button(button: Json) -> bool:
    label = button.get("text", {})
    is_short = len(label.get("text", "")) <= 75 and len(button.get("accessibility_label", "")) <= 75
    return label.get("type") == "plain_text" and is_short and 0 < len(button.get("value", "")) <= 2000


def _holds_rich_text(node: Json, allowed: set[str]) -> bool:
    is_bad_list = node.get("style") not in ("bullet", "ordered") or not 0 <= node.get("indent", 0) <= DEEPEST_INDENT
    if node["type"] == "rich_text_list" and is_bad_list:
        return False
    return bool(node.get("elements")) and all(child.get("type") in allowed for child in node["elements"])


def _repeats(siblings: list[Json], key: str) -> bool:
    ids = [sibling[key] for sibling in siblings if key in sibling]
    return len(ids) > len(set(ids))
