"""The doctor's checks of the articles: how many can be read, and what is skipped and why."""

import threading
from collections.abc import Iterator
from pathlib import Path

from bot.base.errors import SignoffError
from bot.config.schema import Config
from bot.knowledge.folder import Folder
from bot.knowledge.reading import Reading
from bot.setup.findings import Finding, Result, attempt, note, ok

PAGES_TRIED = 20


def examine(config: Config) -> Iterator[Finding]:
    if path := config.knowledge.path:
        yield attempt("Articles", lambda: _folder(config.file.parent / path))
    if url := config.knowledge.url:
        yield attempt("Help site", lambda: _site(url))


def _folder(path: Path) -> Result:
    folder = Folder(path)
    folder.refresh()
    return _judged(folder.reading, str(folder.reading))


def _site(url: str) -> Result:
    from bot.knowledge.site.crawl import crawl

    try:
        reading = crawl(url, None, threading.Event(), only_first=PAGES_TRIED).reading(url)
    except SignoffError as error:
        raise SignoffError(f"{url} can't be read. {error}") from None
    return _judged(reading, f"Trying up to {PAGES_TRIED} pages gave {reading}")


def _judged(reading: Reading, detail: str) -> Result:
    if not reading.passages:
        raise SignoffError(f"Nothing in {reading.source} can be read. {detail}")
    return note(detail) if reading.is_nearly_empty or any(one.is_fault for one in reading.skipped) else ok(detail)
