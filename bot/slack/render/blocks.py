"""Block Kit. Whatever a customer, an approver or a model wrote goes through `plain`, and so stays text."""

from collections.abc import Iterable
from typing import Any

from bot.base.notifications import SECTION_CHARACTERS
from bot.slack.render.text import escape

Block = dict[str, Any]
View = dict[str, Any]
Content = dict[str, Any]
"""A message's `text` and `blocks`."""

TEXT_CHARACTERS = 40_000
TEXT_BOX_CHARACTERS = 3000


def plain_text(text: str) -> dict[str, Any]:
    return {"type": "plain_text", "text": _fit(text), "emoji": True}


def mrkdwn(text: str) -> dict[str, Any]:
    # Without verbatim, Slack makes a bare @here or address live.
    return {"type": "mrkdwn", "text": _fit(text), "verbatim": True}


def plain(text: str) -> Block:
    return _section(plain_text(text))


def marked(text: str) -> Block:
    """Draw a section of markup, for Signoff's own words. Values from the records must be escaped."""
    return _section(mrkdwn(text))


def _section(text: dict[str, Any]) -> Block:
    # Without expand, Slack folds a long one behind "see more", and someone could approve what they haven't seen.
    return {"type": "section", "text": text, "expand": True}


def sections(lines: Iterable[str]) -> list[Block]:
    """Pack lines of Signoff's own words into as few sections as hold them."""
    texts: list[str] = []
    for line in lines:
        if texts and len(texts[-1]) + len(line) < SECTION_CHARACTERS:
            texts[-1] += f"\n{line}"
        else:
            texts.append(line)
    return list(map(marked, texts))


def header(text: str) -> Block:
    return {"type": "header", "text": plain_text(text)}


def small(text: str) -> Block:
    return {"type": "context", "elements": [mrkdwn(text)]}


def button(action: str, label: str, value: str, style: str | None = None) -> dict[str, Any]:
    styled = {"style": style} if style else {}
    return {"type": "button", "action_id": action, "text": plain_text(label), "value": value, **styled}


def field(name: str, label: str, element: dict[str, Any], hint: str, optional: bool = False) -> Block:
    """Draw one input of a form. `entered` gives what it holds under this name."""
    labels = {"label": plain_text(label), "hint": plain_text(hint)}
    return {"type": "input", "block_id": name, "element": element | {"action_id": name}, "optional": optional, **labels}


def text_box(longest: int) -> dict[str, Any]:
    return {"type": "plain_text_input", "multiline": True, "max_length": longest}


def menu(labels: list[str]) -> dict[str, Any]:
    """Draw a drop-down menu whose value is the index of the chosen label."""
    options = [{"text": plain_text(label), "value": str(place)} for place, label in enumerate(labels)]
    return {"type": "static_select", "options": options}


def amount_box() -> dict[str, Any]:
    return {"type": "number_input", "is_decimal_allowed": True}


def form(callback: str, title: str, submit: str, metadata: str, *blocks: Block) -> View:
    labels = {"title": plain_text(title), "submit": plain_text(submit), "close": plain_text("Cancel")}
    return {"type": "modal", "callback_id": callback, "private_metadata": metadata, "blocks": list(blocks), **labels}


def entered(submitted: View) -> dict[str, str]:
    """Return what a submitted form holds, by field. An empty field holds an empty string."""
    states = ((name, block[name]) for name, block in submitted["state"]["values"].items())
    return {name: ((state.get("selected_option") or state).get("value") or "").strip() for name, state in states}


def message(*blocks: Block) -> Content:
    """Build a message whose `text`, which notifications and screen readers use, repeats its sections."""
    lines = (_as_markup(block) for block in blocks if block["type"] in ("section", "rich_text"))
    return {"text": "\n".join(lines)[:TEXT_CHARACTERS], "blocks": list(blocks)}


def _as_markup(block: Block) -> str:
    if block["type"] == "rich_text":
        return escape(words_in(block))
    return str(block["text"]["text"]) if block["text"]["type"] == "mrkdwn" else escape(block["text"]["text"])


def words_in(element: dict[str, Any]) -> str:
    """Return the words of a block or an element, one that a person wrote included, without their styles."""
    if inner := element.get("elements") or element.get("fields"):
        is_inline = element["type"] in ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
        return ("" if is_inline else "\n").join(map(words_in, inner))
    text = element.get("text") or element.get("url") or element.get("value", "")
    return words_in(text) if isinstance(text, dict) else str(text)


def note(text: str) -> Content:
    """Build a message that is only Signoff's own words."""
    return message(marked(text))


def _fit(text: str) -> str:
    return text if len(text) <= SECTION_CHARACTERS else text[: SECTION_CHARACTERS - 1] + "…"
