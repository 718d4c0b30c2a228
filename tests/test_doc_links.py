"""Every relative link in the README and the docs leads to a file, and to a heading if it names one."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MARKDOWN = MarkdownIt().enable("table")


def links_in(page):
    for block in MARKDOWN.parse(page.read_text("utf-8")):
        for token in block.children or ():
            if address := token.attrGet("href") or token.attrGet("src"):
                yield address


def anchors_in(page):
    """Yield the anchor that GitHub gives each heading. It numbers a heading that repeats."""
    tokens, seen = MARKDOWN.parse(page.read_text("utf-8")), Counter()
    for place, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(part.content for part in tokens[place + 1].children)
            anchor = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def is_broken(page, address):
    link = urlsplit(address)
    if link.scheme:
        return False
    target = page.parent / unquote(link.path) if link.path else page
    if not target.exists():
        return True
    return bool(link.fragment) and unquote(link.fragment) not in anchors_in(target)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_and_anchor_resolves(page):
    assert [address for address in links_in(page) if is_broken(page, address)] == []
