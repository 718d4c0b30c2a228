"""What the settings of a site's generator say about which files it publishes."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from bot.base.errors import SignoffError
from bot.knowledge.formats import front_matter
from bot.knowledge.formats.code import without_html_comments
from bot.knowledge.formats.documents import MARKDOWN, MOST_ARTICLE_BYTES, decode
from bot.knowledge.markup import Unreadable

DOCUSAURUS = frozenset(f"docusaurus.config.{suffix}" for suffix in ("js", "ts", "mjs"))
MINTLIFY = ("docs.json", "mint.json")
MKDOCS = ("mkdocs.yml", "mkdocs.yaml")
SETTINGS = (*MINTLIFY, *MKDOCS, ".mintignore", "_config.yml", "SUMMARY.md")


@dataclass
class Rules:
    """The rules for the files in and under one folder. Paths are from that folder."""

    ignored: list[tuple[str, str]] = field(default_factory=list)
    """Patterns as in .gitignore, each with the file that it is in."""
    only_under: str = ""
    menu: str = ""
    in_menu: frozenset[str] = frozenset()
    collections: frozenset[str] = frozenset()
    """The folders that Jekyll publishes although their names start with an underscore."""

    def why_unpublished(self, path: str) -> str | None:
        if self.in_menu and path.endswith(MARKDOWN) and _page(path) not in self.in_menu:
            return f"not listed in {self.menu}"
        return self._why_ignored(path) if path.startswith(self.only_under) else "outside MkDocs' docs_dir"

    def covers(self, folder: str) -> bool:
        """Tell whether the generator publishes from a folder at all."""
        is_in_menu = not self.in_menu or any(f"{page}/".startswith(f"{folder}/") for page in self.in_menu)
        return is_in_menu and self.only_under in ("", f"{folder}/") and not self._why_ignored(folder)

    def _why_ignored(self, path: str) -> str | None:
        for pattern, source in reversed(self.ignored):
            if _matches(pattern.removeprefix("!"), path):
                return None if pattern.startswith("!") else f"excluded by {source}"
        return None


def rules_in(folder: str, names: set[str]) -> Rules | None:
    """Return the rules that the settings in a folder give, if it has any."""
    rules = Rules()
    if ".mintignore" in names:
        rules.ignored += [(line, ".mintignore") for line in _patterns(_load(folder, ".mintignore", str))]
    for name in names.intersection(MKDOCS):
        settings = _load(folder, name, _yaml)
        docs = PurePosixPath(str(settings.get("docs_dir", "docs")))
        rules.only_under = f"{docs}/" if docs.name else ""
        for line in _patterns(f"{settings.get('exclude_docs', '')}\n{settings.get('draft_docs', '')}"):
            pattern = line.removeprefix("!").rstrip("/")
            within = docs / pattern.lstrip("/") if "/" in pattern else pattern
            rules.ignored.append((f"!{within}" if line.startswith("!") else str(within), name))
    if "_config.yml" in names:
        settings = _load(folder, "_config.yml", _yaml)
        rules.ignored += [(f"/{path}", "_config.yml") for path in _strings(settings.get("exclude"))]
        if isinstance(collections := settings.get("collections"), dict):
            shown = (name for name, how in collections.items() if isinstance(how, dict) and how.get("output") == "true")
            rules.collections = frozenset(f"_{name}" for name in shown)
    for name in names.intersection(SECTION_PAGES):
        with suppress(SignoffError, OSError):  # It is an article too, and is reported when it is read.
            rules.ignored += [("*", name)] if _load(folder, name, SECTION_PAGES[name]) else []
    for name in names.intersection(MINTLIFY):
        rules.menu, rules.in_menu = name, _mintlify_pages(folder, _load(folder, name, json.loads))
    if "SUMMARY.md" in names:
        rules.menu, rules.in_menu = "SUMMARY.md", _load(folder, "SUMMARY.md", _summary_pages)
    return rules if rules != Rules() else None


def _load(folder: str, name: str, parse: Callable[[str], Any]) -> Any:
    path = Path(folder, name)
    stat = path.stat()
    return _parsed(path, (stat.st_mtime_ns, stat.st_ctime_ns), stat.st_size, parse)


@lru_cache(4096)  # The folder is listed every few seconds.
def _parsed(path: Path, version: object, size: int, parse: Callable[[str], Any]) -> Any:
    try:
        if size > MOST_ARTICLE_BYTES:
            raise Unreadable(f"it is over {MOST_ARTICLE_BYTES // 10**6} MB")
        return parse(decode(path.read_bytes()))
    except (Unreadable, ValueError, RecursionError) as error:
        raise SignoffError(f"{path}: this says which pages are published, and it can't be read: {error}.") from None


def _yaml(text: str) -> dict[str, Any]:
    import yaml

    try:
        settings = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None
    return settings if isinstance(settings, dict) else {}


def _cascades_draft(text: str) -> bool:
    return front_matter.is_set(front_matter.split(text)[0].get("cascade.draft", ""))


def _is_hidden(text: str) -> bool:
    return front_matter.is_set(front_matter.split(text)[0].get("hidden", ""))


# In Hugo and in GitBook, a section's own page can withdraw all the pages under it.
SECTION_PAGES = {"_index.md": _cascades_draft, "README.md": _is_hidden}


def _strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _patterns(text: str) -> list[str]:
    return [pattern for line in text.splitlines() if (pattern := re.sub(r"(^|\s)#.*", "", line).strip())]


def _matches(pattern: str, path: str) -> bool:
    """Tell whether a pattern names the path or a folder above it. One with no slash in it does so at any depth."""
    pattern = pattern.rstrip("/")
    if "/" not in pattern:
        return any(fnmatchcase(part, pattern) for part in path.split("/"))
    return fnmatchcase(f"/{path}/", f"/{pattern.lstrip('/')}/*".replace("/**/", "*/"))


def _page(path: str) -> str:
    return re.sub(r"(/index)?(\.mdx?|\.markdown)?$", "", os.path.normpath(path).lstrip("/"), count=1)


def _summary_pages(text: str) -> frozenset[str]:
    if re.search(r"\]\([^()\n]*/\)|\*\.md", text):  # MkDocs' plug-in fills in such a folder or pattern by itself.
        return frozenset()
    links = re.findall(r"\]\(<?([^\]\n]+?\.md)", without_html_comments(text))
    return frozenset(_page(unquote(link).replace("\\", "")) for link in links)


def _mintlify_pages(folder: str, settings: object) -> frozenset[str]:
    if not isinstance(settings, dict):
        return frozenset()
    if isinstance(seo := settings.get("seo"), dict) and seo.get("indexing") == "all":
        return frozenset()
    return frozenset(map(_page, _navigation(folder, settings.get("navigation"), set())))


def _navigation(folder: str, entry: object, followed: set[str]) -> Iterator[str]:
    if isinstance(entry, str):
        yield entry
    elif isinstance(entry, list):
        for item in entry:
            yield from _navigation(folder, item, followed)
    elif isinstance(entry, dict) and (entry.get("searchable") or not entry.get("hidden")):
        if (
            isinstance(name := entry.get("$ref"), str)
            and (path := os.path.normpath(f"{folder}/{name}")) not in followed
        ):
            followed.add(path)
            yield from _navigation(str(Path(path).parent), _load(folder, name, json.loads), followed)
        for key, value in entry.items():
            if key == "root" or not isinstance(value, str):
                yield from _navigation(folder, value, followed)
