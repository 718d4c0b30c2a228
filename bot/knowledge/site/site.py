"""A published site as a source of passages. It is fetched in the background, and the last good copy is used."""

import threading
import time
from pathlib import Path

import structlog

from bot.base.errors import SignoffError
from bot.knowledge.articles import Passage
from bot.knowledge.notices import Notices
from bot.knowledge.reading import Reading
from bot.knowledge.site import copy
from bot.knowledge.site.copy import Copy

log = structlog.get_logger()

REFRESH_SECONDS = 6 * 60 * 60
RETRY_SECONDS = 15 * 60


class Site:
    def __init__(self, url: str, cache: Path | None, notices: Notices, stopping: threading.Event) -> None:
        self._url, self._cache, self._notices, self._stopping = url, cache, notices, stopping
        self._newest = copy.load(cache, url) if cache else None
        self._in_use: Copy | None = None
        self._due_at = min(self._newest.fetched_at, time.time()) + REFRESH_SECONDS if self._newest else 0
        self._fetcher: threading.Thread | None = None
        self._is_failing = False
        self.passages: list[Passage] = []
        self.reading = Reading(url, 0, 0, [])

    def refresh(self) -> bool:
        """Take up any new copy, and return whether there was one."""
        if (newest := self._newest) is None or newest is self._in_use:
            return False
        self._in_use, self.passages, self.reading = newest, newest.passages, newest.reading(self._url)
        return True

    @property
    def is_due(self) -> bool:
        return time.time() >= self._due_at

    def fetch_if_due(self) -> None:
        """Start to fetch the site in a thread of its own, since that takes minutes."""
        if self.is_due and not (self._fetcher and self._fetcher.is_alive()):
            self._fetcher = threading.Thread(target=self._fetch_or_tell, daemon=True)
            self._fetcher.start()

    def fetch(self) -> None:
        """Fetch the site now, or raise `SignoffError` and keep the old copy."""
        from bot.knowledge.site.crawl import crawl

        newest = crawl(self._url, self._newest, self._stopping)
        if self._cache:
            copy.save(self._cache, self._url, newest)
        self._newest = newest

    def _fetch_or_tell(self) -> None:
        from bot.knowledge.site.client import Busy, Stopped

        wait: float = RETRY_SECONDS
        try:
            self.fetch()
            wait, self._is_failing = REFRESH_SECONDS, False
        except Stopped:
            pass
        except SignoffError as error:
            wait = max(wait, error.seconds if isinstance(error, Busy) else 0)
            log.warning("site_not_fetched", url=self._url, error=str(error))
            if not self._is_failing:
                meanwhile = "I'm using my last copy" if self._newest else "I have no articles from it"
                self._notices.add(f"I can't read {self._url}, so {meanwhile}. {error} I'll keep trying.")
            self._is_failing = True
        except Exception:
            log.exception("site_not_fetched", url=self._url)
        self._due_at = time.time() + wait
