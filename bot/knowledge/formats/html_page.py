"""Finding what a reader sees of a web page: its main content, without the site around it or anything hidden."""

import html
import re
from collections import Counter
from contextlib import suppress
from functools import lru_cache

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from bot.knowledge.formats import code, html_text, tags
from bot.knowledge.formats.mdx import HIDING_STYLE
from bot.knowledge.markup import Block, Document, LeftOut, Unreadable

MOST_HIDING_RULES = 1000
MOST_UNCLOSED_TAGS = 1000
NEED_NO_END = tags.VOID | {"a", "dd", "dt", "li", "option", "p", "td", "th", "tr", "circle", "path", "rect", "use"}
NEVER_TEXT = (
    "script, style, template, noscript, svg, canvas, iframe, object, video, audio, select, textarea, title, "
    "dialog:not([open]), nav, footer, [role=navigation], [role=contentinfo], i[class*=fa-], "
    "s, del, strike"  # Struck-out words would read as true.
)
HIDDEN = (
    "[hidden]:not([hidden=until-found]), [aria-hidden=true], "
    ".hidden, .hide, .is-hidden, .invisible, .d-none, .sr-only, .visually-hidden, .screen-reader-text"
)
AROUND_THE_ARTICLE = (
    "[role=banner], [role=search], [role=dialog], [role=tablist], form[action*=search], aside:has(nav), "
    "button:not([aria-controls], [aria-expanded], p *, li *, td *), "
    ".breadcrumb, .breadcrumbs, .toc, #toc, .headerlink, .hash-link, .skip-link, .cookie-banner, #cookie-banner, "
    "#comments, .comments, .article-comments, .article-votes"
)
# On a page that marks no main content, these are the site's.
AROUND_THE_BODY = (
    "header:not(:has(h1)), aside, [role=complementary], .nav, #nav, .navbar, .navigation, .menu, #menu, "
    ".sidebar, #sidebar, .footer, #footer, .navheader, .navfooter"
)


def decode(content: bytes) -> str:
    """Return a page as text, in the encoding that it declares or else UTF-8."""
    _check_nesting(content.replace(b"\0", b"").decode("latin-1"))
    try:
        text = LexborHTMLParser(content, encoding=True).raw_html.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Unreadable("this isn't UTF-8 text, and it names no other charset. Save it as UTF-8") from None
    return text.replace("\r\n", "\n")


def read(text: str) -> Document:
    page = _parsed(text)
    if page.css_first("meta[name=robots i][content*=noindex i]"):
        raise LeftOut("marked noindex")
    title = page.css_first("head > title")
    name = " ".join(title.text().split()) if title else ""
    _remove_unseen(page)
    blocks = html_text.blocks(main) if (main := _main_content(page)) else []
    # The title of the browser's tab usually has the site's name too, so a heading is better.
    headings = [block for block in blocks if block.heading_level and block.text]
    top = [heading.text for heading in headings if heading.heading_level == 1]
    if not top and headings and name.startswith(headings[0].text):
        top = [headings[0].text]
    return Document(blocks, top[0] if len(top) == 1 else name)


def read_fragment(text: str) -> list[Block]:
    page = _parsed(f"<body>{text}")
    _remove_unseen(page)
    return html_text.blocks(page.body) if page.body else []


def without_html(text: str) -> str:
    """Return a text that may hold some HTML, such as a spreadsheet's cell, with its own line breaks kept."""
    text = code.without_html_comments(text)
    parts, position = [], 0
    for tag in tags.find(text):
        between = text[position : tag.start]
        parts += [between if between.isspace() else _escaped(between), text[tag.start : tag.end]]
        position = tag.end
    if not parts:
        return _unescaped(text)
    return "\n".join(block.text for block in read_fragment("".join([*parts, _escaped(text[position:])])))


def _escaped(text: str) -> str:
    return html.escape(_unescaped(text)).replace("\n", "<br>")


def _unescaped(text: str) -> str:
    # html.unescape alone would also take the "&copy" out of "?a=1&copy=2".
    return re.sub(r"&#?\w{1,32};", lambda entity: html.unescape(entity[0]), text)


def _parsed(text: str) -> LexborHTMLParser:
    _check_nesting(text)
    return LexborHTMLParser(text)


def _check_nesting(text: str) -> None:
    """Refuse a pile of unclosed tags, on which the parser's time would grow with their square."""
    unclosed, total = Counter[str](), 0
    for slash, name in re.findall(r"<(/?)([a-z][a-z0-9-]*+)[\s>]", text.lower()):
        if name not in NEED_NO_END and (not slash or unclosed[name]):
            unclosed[name] += -1 if slash else 1
            total += -1 if slash else 1
            if total > MOST_UNCLOSED_TAGS:
                raise Unreadable(f"it has over {MOST_UNCLOSED_TAGS:,} tags open at once. Close them")


def _main_content(page: LexborHTMLParser) -> LexborNode | None:
    _remove(page.css(AROUND_THE_ARTICLE))
    _remove([aside for aside in page.css("aside") if _is_mostly_links(aside)])
    main = page.css_first("main, [role=main]")
    if not (around := main or page.body):
        return None
    if len(articles := around.css("article")) == 1 and (articles[0].css_first("h1") or not around.css_first("h1")):
        return articles[0]
    if not main:
        _remove([node for node in page.css(AROUND_THE_BODY) if not node.css_first("h1")])
    return around


def _is_mostly_links(node: LexborNode) -> bool:
    return 2 * sum(len(link.text(strip=True)) for link in node.css("a")) > len(node.text(strip=True))


def _remove_unseen(page: LexborHTMLParser) -> None:
    hidden = [node for node in page.css("[style]") if HIDING_STYLE.search(node.attrs.sget("style"))]
    selectors = {selector for sheet in page.css("style") for selector in _hiding_selectors(sheet.text())}
    if len(selectors) > MOST_HIDING_RULES:
        raise Unreadable(f"its styles have over {MOST_HIDING_RULES:,} rules that hide something")
    for selector in [HIDDEN, *selectors]:
        with suppress(SelectolaxError):  # A browser also passes over a selector that it doesn't know.
            hidden += page.css(selector)
    # A reader can open a tab or a fold-out, so those count as seen.
    openers = page.css("[aria-controls][aria-expanded]")
    opened = {name for opener in openers for name in opener.attrs.sget("aria-controls").split()}
    _remove([node for node in hidden if node.id not in opened and node.attrs.get("role") != "tabpanel"])
    _remove(page.css(NEVER_TEXT))


@lru_cache(8)  # A site's pages share their styles.
def _hiding_selectors(sheet: str) -> list[str]:
    rules = tinycss2.parse_stylesheet(sheet) if HIDING_STYLE.search(sheet) else []
    return [
        tinycss2.serialize(rule.prelude)
        for rule in rules
        if rule.type == "qualified-rule" and HIDING_STYLE.search(tinycss2.serialize(rule.content))
    ]


def _remove(nodes: list[LexborNode]) -> None:
    for node in nodes:
        if node.tag not in ("html", "body"):  # Some sites hide the whole page until a script has run.
            node.decompose(recursive=False)
