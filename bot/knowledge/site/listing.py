"""Finding a site's pages, from its sitemap or its llms.txt."""

import re
import zlib
from collections.abc import Iterator
from xml.etree import ElementTree

from yarl import URL

from bot.base.errors import SignoffError
from bot.knowledge.markup import LeftOut, Unreadable
from bot.knowledge.reading import Skipped
from bot.knowledge.site.client import Client

MOST_PAGES = 2000
MOST_SITEMAPS = 50
MOST_LIST_BYTES = 10_000_000
LISTS = (".xml", ".xml.gz", ".txt")
GZIP = b"\x1f\x8b"
# A Markdown link at the start of a list item, or an address on a line of its own.
LINK = re.compile(r"^[ \t]*+(?:(?:[-*+]|\d++\.)[ \t]++\[[^\n]{0,300}?\]\(<?([^\s()<>]++)|(https?://\S++)\s*$)", re.M)


def is_within(address: URL, url: URL) -> bool:
    """Tell whether a page is under the config's address. A list that is named outright covers its whole host."""
    return url.path.endswith(LISTS) or f"{address.path}/".startswith(f"{url.path.rstrip('/')}/")


def list_pages(client: Client, url: URL) -> tuple[list[URL], list[Skipped]]:
    """Return the pages in the first list that has any, and its links to other hosts."""
    tried = []
    for place in _places(client, url):
        try:
            links = dict(_links(client, place, {place}))
        except LeftOut as reason:
            tried.append(f"{place.path}: {reason}")
            continue
        pages = list(dict.fromkeys(page for page in links.values() if page and is_within(page, url)))
        if len(pages) > MOST_PAGES:
            raise SignoffError(f"{place} lists over {MOST_PAGES:,} pages. Give the address of a part of the site.")
        if pages:
            return pages, [Skipped(link[:200], "on another host") for link, page in links.items() if not page]
        tried.append(f"{place.path}: it lists no page under {url}")
    raise SignoffError(f"There is no sitemap or llms.txt to go by. I tried {'; '.join(tried)}.")


def _places(client: Client, url: URL) -> list[URL]:
    if url.path.endswith(LISTS):
        return [url]
    announced = list(filter(None, (client.own(sitemap, url) for sitemap in client.robots.sitemaps)))
    sitemaps = [url / "sitemap.xml", *announced[:MOST_SITEMAPS], url.with_path("/sitemap.xml")]
    return list(dict.fromkeys([*sitemaps, url / "llms.txt", url.with_path("/llms.txt")]))


def _links(client: Client, place: URL, seen: set[URL]) -> Iterator[tuple[str, URL | None]]:
    """Yield each link as it is written, with its whole address if it is on the site's host."""
    answer = client.get(place, MOST_LIST_BYTES)
    content = _unzipped(answer.content).removeprefix(b"\xef\xbb\xbf").lstrip()
    if not content.startswith(b"<"):
        links = [link or bare for link, bare in LINK.findall(content.decode(errors="replace"))]
        yield from ((link, client.own(link, answer.address)) for link in links)
        return
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError):
        raise LeftOut("it isn't a sitemap") from None
    for entry in root:
        if not (link := (entry.findtext("{*}loc") or "").strip()):
            continue
        address = client.own(link, answer.address)
        if not address or not root.tag.endswith("sitemapindex"):
            yield link, address
        elif address not in seen:
            seen.add(address)
            if len(seen) > MOST_SITEMAPS:
                raise SignoffError(f"{place} leads to over {MOST_SITEMAPS} sitemaps. Give the address of one of them.")
            yield from _links(client, address, seen)


def _unzipped(content: bytes) -> bytes:
    if not content.startswith(GZIP):
        return content
    try:
        content = zlib.decompressobj(wbits=31).decompress(content, MOST_LIST_BYTES + 1)
    except zlib.error:
        raise Unreadable("a zipped sitemap is damaged") from None
    if len(content) > MOST_LIST_BYTES:
        raise Unreadable(f"a sitemap is over {MOST_LIST_BYTES // 10**6} MB")
    return content
