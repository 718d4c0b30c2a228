"""The last good copy of a site, and its file."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

import structlog
from pydantic import TypeAdapter, ValidationError

from bot.knowledge.articles import Passage
from bot.knowledge.reading import Reading, Skipped

log = structlog.get_logger()


@dataclass(frozen=True)
class Page:
    passages: list[Passage] = field(default_factory=list)
    if_changed: dict[str, str] = field(default_factory=dict)
    """The headers that ask for the page only if it has changed."""


@dataclass(frozen=True)
class Copy:
    fetched_at: float
    read_by: str
    """The version of Signoff."""
    pages: dict[str, Page]
    skipped: list[Skipped]

    @property
    def passages(self) -> list[Passage]:
        # Several addresses may redirect to one page.
        return list(dict.fromkeys(passage for page in self.pages.values() for passage in page.passages))

    def reading(self, url: str) -> Reading:
        return Reading(url, len({passage.id for passage in self.passages}), len(self.passages), self.skipped)


def load(folder: Path, url: str) -> Copy | None:
    try:
        return TypeAdapter(Copy).validate_json(_path(folder, url).read_bytes())
    except FileNotFoundError:
        return None
    except (OSError, ValidationError) as error:
        log.warning("site_copy_not_loaded", path=str(_path(folder, url)), error=type(error).__name__)
        return None


def save(folder: Path, url: str, copy: Copy) -> None:
    # Replicas may share the folder, and a kill must not leave half a file.
    unfinished = folder / f"{uuid4().hex}.tmp"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            unfinished.write_bytes(TypeAdapter(Copy).dump_json(copy))
            unfinished.replace(_path(folder, url))
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        log.warning("site_copy_not_saved", path=str(_path(folder, url)), error=str(error))


def _path(folder: Path, url: str) -> Path:
    return folder / f"site-{hashlib.sha256(url.encode()).hexdigest()[:16]}.json"
