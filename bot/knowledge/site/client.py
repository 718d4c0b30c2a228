"""Polite requests to one site: its host alone, within robots.txt, one at a time and with a pause between them."""

import threading
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import httpx
from protego import Protego
from yarl import URL

from bot.base.errors import SignoffError
from bot.base.network import proxy_for
from bot.knowledge.formats import documents
from bot.knowledge.markup import LeftOut, Unreadable

AGENT = "Signoff"
USER_AGENT = f"{AGENT} (a support desk, reading its own team's help articles)"
PAUSE_SECONDS = 0.5
WAIT_SECONDS = 20
MOST_SECONDS_A_PAGE = 60
MOST_REDIRECTS = 5
MOST_TRIES = 3
LONGEST_RETRY_SECONDS = 120
USUAL_RETRY_SECONDS = 10
LONGEST_WAIT_SECONDS = 24 * 60 * 60
MOST_ROBOTS_BYTES = 500_000


class Down(Unreadable):
    """The site gave no answer, or an error that is likely to pass."""


class Elsewhere(LeftOut):
    """An address redirects to another host."""


class Busy(SignoffError):
    """The site has asked to be left alone for a while."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"The site asked me to wait for {seconds:,.0f} seconds.")
        self.seconds = seconds


class Stopped(Exception):
    """The bot is stopping, or the config no longer names the site."""


class Answer(NamedTuple):
    address: URL
    response: httpx.Response
    content: bytes


class Client:
    def __init__(self, url: URL, stopping: threading.Event) -> None:
        self._url, self._stopping = url, stopping
        self._http = httpx.Client(
            headers={"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"},
            timeout=WAIT_SECONDS,
            proxy=proxy_for(str(url)),
            transport=httpx.HTTPTransport(),  # With one of its own, httpx leaves the choice of proxy to us.
        )
        self._pause = 0.0
        self.robots = Protego.parse("")

    def close(self) -> None:
        self._http.close()

    def read_robots(self) -> None:
        """Fetch robots.txt. A site that has none allows everything, and one that fails to send it is down."""
        try:
            content = self.get(self._url.with_path("/robots.txt"), MOST_ROBOTS_BYTES).content
        except Elsewhere:
            raise
        except LeftOut:
            return
        self.robots = Protego.parse(content.decode("utf-8-sig", errors="replace"))

    def own(self, address: str, found_at: URL) -> URL | None:
        """Return a link as a whole address, if it is on the site's host and port."""
        try:
            url = found_at.join(URL(address.strip())).with_fragment(None)
            is_own = url.scheme in ("http", "https") and url.raw_host == self._url.raw_host and not url.user
            if not is_own or not (
                url.port == self._url.port or (url.is_default_port() and self._url.is_default_port())
            ):
                return None
            return url.with_port(None).with_scheme("https") if self._is_downgrade(url) else url
        except ValueError:
            return None

    def _is_downgrade(self, url: URL) -> bool:
        return self._url.scheme == "https" and url.scheme == "http" and url.is_default_port()

    def get(self, address: URL, most_bytes: int | None = None, headers: Mapping[str, str] | None = None) -> Answer:
        """Fetch an address. Raises `LeftOut` if it is gone or closed to us, and `Down` if it may come back."""
        for _ in range(MOST_REDIRECTS + 1):
            if not self.robots.can_fetch(str(address), AGENT):
                raise LeftOut("robots.txt forbids it")
            answer = self._when_allowed(address, most_bytes, headers)
            status = answer.response.status_code
            if answer.response.has_redirect_location:
                if not (target := self.own(location := answer.response.headers["Location"], address)):
                    raise Elsewhere(f"it redirects to another host, at {location[:200]}")
                address = target
            elif status >= 500 or status == 408:
                raise Down(f"the site answered {status}")
            elif status not in (200, 304):
                raise LeftOut(f"the site answered {status}")
            else:
                return answer
        raise Unreadable(f"it redirects over {MOST_REDIRECTS} times")

    def _when_allowed(self, address: URL, most_bytes: int | None, headers: Mapping[str, str] | None) -> Answer:
        for _ in range(MOST_TRIES):
            pause = max(self._pause, self.robots.crawl_delay(AGENT) or 0)
            if self._stopping.wait(min(pause, LONGEST_WAIT_SECONDS)):
                raise Stopped
            self._pause = PAUSE_SECONDS
            answer = self._request(address, most_bytes, headers)
            status, asked = answer.response.status_code, answer.response.headers.get("Retry-After", "")
            if not (status == 429 or (status == 503 and asked)):
                return answer
            self._pause = max(_seconds(asked), PAUSE_SECONDS)
            if self._pause > LONGEST_RETRY_SECONDS:
                break
        raise Busy(self._pause)

    def _request(self, address: URL, most_bytes: int | None, headers: Mapping[str, str] | None) -> Answer:
        content, deadline = bytearray(), time.monotonic() + MOST_SECONDS_A_PAGE
        try:
            with self._http.stream("GET", str(address), headers=headers) as response:
                is_pdf = "pdf" in response.headers.get("Content-Type", "") or address.suffix.lower() == documents.PDF
                most = most_bytes or (documents.MOST_PDF_BYTES if is_pdf else documents.MOST_ARTICLE_BYTES)
                for chunk in response.iter_bytes() if response.status_code == 200 else ():
                    content += chunk
                    if len(content) > most:
                        raise Unreadable(f"it is over {most / 10**6:g} MB")
                    if time.monotonic() > deadline:
                        raise Down(f"it took over {MOST_SECONDS_A_PAGE} seconds")
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Down(f"the request failed ({str(error) or type(error).__name__})") from None
        return Answer(address, response, bytes(content))


def _seconds(retry_after: str) -> float:
    try:
        if retry_after.isdecimal():
            return min(int(retry_after), LONGEST_WAIT_SECONDS)
        moment = parsedate_to_datetime(retry_after)
    except ValueError:
        return USUAL_RETRY_SECONDS
    return min((moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), LONGEST_WAIT_SECONDS)
