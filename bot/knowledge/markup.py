"""Markdown and HTML as the plain text that a customer may see."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from bot.knowledge.words import UNSPACED

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n")
FRONT_MATTER_END = re.compile(r"^(---|\+\+\+|\.\.\.)[ \t]*$", re.M)
SETTING = re.compile(r"""^[\w"' -]+[:：=]""", re.M)
COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.S)
SCRIPT = re.compile(r"<(script|style)\b(?:(?!<\1).)*?</\1>", re.S | re.I)
# Only real tags go, so that a placeholder such as <order number> stays.
BREAKING_TAG = re.compile(
    r"</?(blockquote|br|details|div|h[1-6]|hr|li|ol|p|pre|summary|table|tr|ul)(\s[^<>]*)?/?>", re.I
)
CELL_TAG = re.compile(r"</?t[dh](\s[^<>]*)?>", re.I)
OTHER_TAG = re.compile(
    r"</?(a|b|center|code|em|font|i|iframe|img|kbd|mark|small|span|strong|sub|sup|tbody|thead|u)(\s[^<>]*)?/?>", re.I
)
ANCHOR = re.compile(r"""<a\s[^<>]*?href=["'](https?://[^"'<>]+)["'][^<>]*>([^<]*)</a>""", re.I)
SPACE_IN_CHINESE = re.compile(f"(?<=[{UNSPACED}，。；：、]) (?=[{UNSPACED}])")


class MarkupError(Exception):
    """An unclosed comment or front matter, which leaves it unclear where a text's private part ends."""

    def __init__(self, cause: str, text_before: str) -> None:
        super().__init__(cause)
        self.line = text_before.count("\n") + 1


@dataclass(frozen=True)
class Block:
    text: str
    heading_level: int = 0


def without_front_matter(text: str) -> str:
    if start := FRONT_MATTER.match(text):
        if end := FRONT_MATTER_END.search(text, start.end()):
            # Prose between two rules is no front matter.
            return text[end.end() :] if SETTING.search(text, start.end(), end.start()) else text
        if SETTING.match(text, start.end()):
            raise MarkupError(f"the front matter never ends. Close it with {start[1]}", text[: start.start(1)])
    return text


def without_comments(text: str) -> str:
    def remove(comment: re.Match[str]) -> str:
        if not comment[1]:
            raise MarkupError("a comment never ends. Close it with -->", text[: comment.start()])
        return ""

    return COMMENT.sub(remove, text)


def without_html(text: str) -> str:
    text = ANCHOR.sub(lambda anchor: _link(anchor[2], anchor[1]), SCRIPT.sub("", text))
    text = OTHER_TAG.sub("", CELL_TAG.sub(" ", BREAKING_TAG.sub("\n", text)))
    # html.unescape alone would also take the "&copy" out of "?a=1&copy=2".
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)


def blocks(markdown: str) -> Iterator[Block]:
    for node in SyntaxTreeNode(MARKDOWN.parse(markdown)).children:
        if text := _plain(node).strip():
            yield Block(text, int(node.tag[1]) if node.type == "heading" else 0)


def _plain(node: SyntaxTreeNode) -> str:
    parts = [_plain(child) for child in node.children]
    match node.type:
        case "text" | "code_inline" | "fence" | "code_block":
            return node.content
        case "html_inline" | "html_block":
            return without_html(node.content)
        case "softbreak" | "hardbreak":
            return "\n"
        case "image" | "s":  # Struck-out words would read as true.
            return ""
        case "link":
            return _link("".join(parts), str(node.attrs["href"]))
        case "inline":
            return _unwrapped(node, parts)
        case "bullet_list":
            return "\n".join(f"- {part}" for part in parts)
        case "ordered_list":
            return "\n".join(f"{number}. {part}" for number, part in enumerate(parts, int(node.attrs.get("start", 1))))
        case "list_item" | "blockquote":
            return "\n".join(parts)
        case "table":
            return _table(node)
        case _:
            return "".join(parts)


def _unwrapped(node: SyntaxTreeNode, parts: list[str]) -> str:
    text = "".join(" " if child.type == "softbreak" else part for child, part in zip(node.children, parts, strict=True))
    return SPACE_IN_CHINESE.sub("", text) if "\n" in node.content else text


def _link(label: str, address: str) -> str:
    shown = address.removeprefix("mailto:")
    if shown == label or not address.startswith(("http://", "https://", "mailto:")):
        return label
    return f"{label} ({shown})"


def _table(node: SyntaxTreeNode) -> str:
    """Write a table as lines that each name their columns, so that a long one can be read wherever it is cut."""
    header, *rows = ([_plain(cell) for cell in row.children] for part in node.children for row in part.children)
    lines = (
        "; ".join(f"{title}: {cell}" if title else cell for title, cell in zip(header, row, strict=True) if cell)
        for row in rows
    )
    return "\n".join(lines) or "; ".join(header)
