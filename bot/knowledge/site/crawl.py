"""Fetching a site's pages, and reading those that have changed."""

import threading
import time
from contextlib import closing, suppress
from importlib.metadata import version

from yarl import URL

from bot.base.errors import SignoffError
from bot.knowledge import articles
from bot.knowledge.formats import documents
from bot.knowledge.markup import LeftOut, Unreadable
from bot.knowledge.reading import Skipped
from bot.knowledge.site.client import Answer, Client, Down
from bot.knowledge.site.copy import Copy, Page
from bot.knowledge.site.listing import is_within, list_pages

MOST_FAILURES_IN_A_ROW = 10
SUFFIX_OF_TYPE = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "application/pdf": documents.PDF,
    "text/markdown": ".md",
    "text/x-markdown": ".md",
    "text/plain": ".md",
}
CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


def crawl(url: str, old: Copy | None, stopping: threading.Event, only_first: int | None = None) -> Copy:
    """Return a new copy of the site. Raises `SignoffError` if its pages can't be listed, or it is down."""
    site, known = URL(url), old.pages if old else {}
    if old and old.read_by != version("signoff"):  # This version may read the same page differently.
        known = {name: Page(page.passages) for name, page in known.items()}
    with closing(Client(site, stopping)) as client:
        try:
            client.read_robots()
            addresses, skipped = list_pages(client, site)
        except (Unreadable, LeftOut) as error:
            raise SignoffError(f"Its pages can't be listed: {error}.") from None
        pages, failures, count = dict[str, Page](), 0, 0
        for address in addresses[:only_first]:
            name = str(address)
            page = known.get(name, Page())
            try:
                page, failures = _fetch(client, site, address, page), 0
            except LeftOut as reason:
                page, failures = Page(), 0
                skipped.append(Skipped(name, str(reason)))
            except Unreadable as error:
                # Broken pages further down the list mustn't stop every crawl at the same place.
                failures += isinstance(error, Down) and (bool(page.passages) or not pages)
                skipped.append(Skipped(name, str(error), is_fault=True))
                if failures >= MOST_FAILURES_IN_A_ROW:
                    raise SignoffError(f"It seems to be down: {error}.") from None
            if page.passages:
                pages[name] = page
            if (count := count + len(page.passages)) > articles.MOST_PASSAGES:
                raise SignoffError(
                    f"It has over {articles.MOST_PASSAGES:,} passages. Give the address of a part of it."
                )
    return Copy(time.time(), version("signoff"), pages, skipped)


def _fetch(client: Client, site: URL, address: URL, old: Page) -> Page:
    answer = client.get(address, headers=old.if_changed)
    headers = answer.response.headers
    if not is_within(answer.address, site):
        raise LeftOut(f"it redirects out of {site}")
    if "noindex" in headers.get("X-Robots-Tag", "").lower():
        raise LeftOut("marked noindex")
    if answer.response.status_code == 304:
        return old
    suffix = _suffix(answer)
    document = documents.read(_content(answer, suffix), suffix)
    if not (passages := list(articles.of_document(str(answer.address), document, str(answer.address)))):
        raise LeftOut("no text. A page that a script draws can't be read")
    return Page(
        passages,
        {ask: headers[given] for given, ask in CONDITIONS.items() if given in headers and headers[given].isascii()},
    )


def _suffix(answer: Answer) -> str:
    kind = answer.response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    named = answer.address.suffix.lower()
    if kind != "text/html" and named in (*documents.MARKDOWN, documents.PDF):
        return named
    if answer.address.name in ("llms.txt", "llms-full.txt") or kind not in SUFFIX_OF_TYPE:
        raise LeftOut("not an article")
    return SUFFIX_OF_TYPE[kind]


def _content(answer: Answer, suffix: str) -> bytes:
    """Return the body. A charset in the headers overrules the page's own, and so does a byte-order mark."""
    if suffix != documents.PDF and (charset := answer.response.charset_encoding):
        with suppress(LookupError):
            return answer.content.decode(charset, errors="replace").removeprefix("\ufeff").encode("utf-8-sig")
    return answer.content
