"""Drawing Markdown as Slack's rich text. There a mention or a link is an element of its own, so text stays text."""

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from yarl import URL

from bot.base.notifications import LINK, links_in
from bot.slack.render.blocks import Block

Element = dict[str, Any]

# What looks like HTML, such as <order number>, stays as it is written. So does every address.
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("strikethrough").disable(["lheading", "code", "reference"])
MARKDOWN.normalizeLink = MARKDOWN.normalizeLinkText = str  # type: ignore[assignment]
STYLES = {"strong": "bold", "heading": "bold", "em": "italic", "s": "strike", "code_inline": "code"}
LISTS = {"bullet_list": "bullet", "ordered_list": "ordered"}
DEEPEST_INDENT = 8


def of_markdown(markdown: str, trusted: Collection[str]) -> Block:
    """Draw Markdown, with only the `trusted` links live. A quotation is prose, so it can't pass for the records."""
    elements = list(_blocks(SyntaxTreeNode(MARKDOWN.parse(markdown)).children, trusted, depth=0))
    return rich_text(*elements) if elements else of_text(markdown, ())


def of_text(plain: str, trusted: Collection[str]) -> Block:
    return rich_text(section(*_with_links(plain, trusted, {})))


def rich_text(*elements: Element) -> Block:
    return {"type": "rich_text", "elements": list(elements)}


def section(*elements: Element) -> Element:
    return {"type": "rich_text_section", "elements": list(elements) or [text(" ")]}


def code(source: str) -> Element:
    return {"type": "rich_text_preformatted", "elements": [text(source or " ")]}


def text(words: str, **style: bool) -> Element:
    return {"type": "text", "text": words, **({"style": style} if style else {})}


def _blocks(nodes: Iterable[SyntaxTreeNode], trusted: Collection[str], depth: int) -> Iterator[Element]:
    for is_prose, run in groupby(nodes, lambda node: node.type in ("paragraph", "heading")):
        if is_prose:  # in one section, because Slack puts no space between two
            gapped = (part for node in run for part in (text("\n\n"), *_inline(node, trusted, {})))
            yield section(*list(gapped)[1:])
            continue
        for node in run:
            if node.type in LISTS:
                yield from _list(node, trusted, depth)
            elif node.type == "fence":
                yield code(node.content.rstrip("\n"))
            else:
                yield from _blocks(node.children, trusted, depth)


def _list(node: SyntaxTreeNode, trusted: Collection[str], depth: int) -> Iterator[Element]:
    """Draw a list. Slack's lists don't nest, so whatever else an item holds cuts its list in two."""
    items: list[Element] = []
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        has_words = bool(item.children) and item.children[0].type == "paragraph"
        items.append(section(*(_inline(item.children[0], trusted, {}) if has_words else ())))
        if (rest := item.children[has_words:]) or item is node.children[-1]:
            place = {"indent": min(depth, DEEPEST_INDENT), "offset": max(number - len(items), 0)}
            yield {"type": "rich_text_list", "style": LISTS[node.type], "elements": items, **place}
            yield from _blocks(rest, trusted, depth + 1)
            items = []


def _inline(node: SyntaxTreeNode, trusted: Collection[str], style: dict[str, bool]) -> Iterator[Element]:
    style = style | {STYLES[node.type]: True} if node.type in STYLES else style
    if node.type in ("softbreak", "hardbreak"):
        yield text("\n")
    elif node.type in ("link", "image"):
        url = str(node.attrs.get("href") or node.attrs.get("src", ""))
        label = "".join(part.content for part in node.walk() if part.type in ("text", "code_inline"))
        if url in trusted:
            yield from _link(url, label, style)
        elif shown := f"{label} ({url})" if label and url and label != url else label or url:
            yield text(shown, **style)
    elif node.children:
        for child in node.children:
            yield from _inline(child, trusted, style)
    elif node.type in ("text", "code_inline"):
        yield from _with_links(node.content, trusted, style)


def _with_links(plain: str, trusted: Collection[str], style: dict[str, bool]) -> Iterator[Element]:
    start = 0
    for found in LINK.finditer(plain):
        if (url := links_in(found[0])[0]) in trusted:
            yield from [text(plain[start : found.start()], **style)] if found.start() > start else []
            yield from _link(url, url, style)
            start = found.start() + len(url)
    yield from [text(plain[start:], **style)] if plain[start:] else []


def _link(url: str, label: str, style: dict[str, bool]) -> Iterator[Element]:
    """Draw a live link, followed by the host that it really leads to unless it begins with that."""
    try:
        address = URL(url)
        host = address.raw_host
    except ValueError:
        host = None
    if not host:
        yield text(url, **style)
        return
    yield text(label or url, **style) | {"type": "link", "url": url}
    if (label or url) != url or not url.lower().startswith(f"{address.scheme}://{host}") or "@" in url:
        yield text(f" ({host})", **style)
