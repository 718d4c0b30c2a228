"""The address at which a folder's article is published."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from bot.knowledge.formats.documents import MARKDOWN

WEB_ADDRESS = re.compile(r"https?://[^\s<>|]{1,2000}", re.I)
FIRST_PAGES = ("index", "_index", "readme")
NUMBER_PREFIX = re.compile(r"^\d+\s*[-_.]+\s*(?=[^\d\s])")


@dataclass(frozen=True)
class Links:
    published_at: str | None = None
    is_docusaurus: bool = False
    """Docusaurus takes a page's `id` for its name, and drops the numbers that put files in order."""

    def to(self, name: str, front_matter: Mapping[str, str]) -> str | None:
        """Return the address of the file with this name, if it is known."""
        given = front_matter.get("permalink") or front_matter.get("url") or ""
        if WEB_ADDRESS.fullmatch(given):
            return given
        if not self.published_at:
            return None
        base = self.published_at.rstrip("/")
        if given and ":" not in given:  # A pattern such as /:title/ is for the generator to fill in.
            path = f"/{given.lstrip('/')}".removeprefix(f"{urlsplit(base).path}/")
        else:
            path = self._path(PurePosixPath(name), front_matter)
        return f"{base}/{quote(unquote(path.lstrip('/')), safe='/#')}"

    def _path(self, file: PurePosixPath, front_matter: Mapping[str, str]) -> str:
        if file.suffix.lower() not in MARKDOWN:
            return str(file)
        *folders, page = file.with_suffix("").parts
        if self.is_docusaurus:
            folders = [NUMBER_PREFIX.sub("", folder) for folder in folders]
            page = NUMBER_PREFIX.sub("", page)
        is_first_page = page.lower() in FIRST_PAGES or (self.is_docusaurus and [page] == folders[-1:])
        if (slug := front_matter.get("slug", "")).startswith("/"):
            return slug
        if slug:  # In Hugo, a page named index stands for its folder, and its slug renames that.
            return "/".join([*(folders[:-1] if page == "index" and not self.is_docusaurus else folders), slug])
        if self.is_docusaurus:
            page = front_matter.get("id") or page
        return "/".join(folders if is_first_page else [*folders, page])
