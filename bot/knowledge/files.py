"""Which files make up the knowledge, found without opening any article."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bot.base.errors import SignoffError
from bot.knowledge import names
from bot.knowledge.formats.documents import HTML, MARKDOWN, PDF, TEXT
from bot.knowledge.generators import SETTINGS, Rules, rules_in
from bot.knowledge.reading import Skipped

TABLES = (".csv", ".tsv")
SUFFIXES = (*MARKDOWN, *HTML, PDF, TEXT, *TABLES)
# These are likely to be articles, so it is worth saying that they aren't read.
OTHER_DOCUMENTS = (".adoc", ".asciidoc", ".doc", ".docx", ".epub", ".mdoc", ".odt", ".rst", ".rtf", ".xls", ".xlsx")
# Dot files, and the lock files that office programs put beside an open document.
HIDDEN = (".", "~$")
MOST_ENTRIES = 50_000
MOST_BYTES = 50_000_000
MOST_BYTES_OF_PDFS = 200_000_000


class File(NamedTuple):
    """One version of a file. Two are equal only while the file is unchanged."""

    path: str
    name: str
    size: int
    version: tuple[int, ...]

    @property
    def suffix(self) -> str:
        return "." + self.name.rpartition(".")[2].lower()


class Listing(NamedTuple):
    files: list[File]
    skipped: list[Skipped]


def list_files(path: Path) -> Listing:
    try:
        if path.is_dir():
            listing = _list_folder(path)
        else:
            listing = Listing([_file(str(path), path.name)], [])
            if path.suffix.lower() not in SUFFIXES:
                raise SignoffError(f"{path}: the knowledge must be a folder, or a file in {', '.join(SUFFIXES)}.")
    except OSError as error:
        raise SignoffError(f"{error.filename}: {error.strerror}.") from None
    if sum(file.size for file in listing.files if file.suffix != PDF) > MOST_BYTES:
        raise SignoffError(f"{path}: the knowledge is over {MOST_BYTES // 10**6} MB. Remove some of it.")
    if sum(file.size for file in listing.files if file.suffix == PDF) > MOST_BYTES_OF_PDFS:
        raise SignoffError(f"{path}: its PDFs come to over {MOST_BYTES_OF_PDFS // 10**6} MB. Remove some of them.")
    return listing


def _list_folder(root: Path) -> Listing:
    found = list(_walk(root))
    files = sorted(one for one in found if isinstance(one, File))
    skipped = sorted(one for one in found if isinstance(one, Skipped))
    if any(file.suffix in MARKDOWN for file in files):
        built = [Skipped(file.name, names.BUILD_OUTPUT) for file in files if names.may_be_built(file.name)]
        return Listing([file for file in files if not names.may_be_built(file.name)], skipped + built)
    if not files and all(one.reason == names.REPOSITORY_FILE for one in skipped):
        # A team may keep all of its help in a README.
        files = [_file(str(root / one.name), one.name) for one in skipped if names.README.fullmatch(one.name)]
        skipped = [one for one in skipped if not names.README.fullmatch(one.name)]
    return Listing(files, skipped)


def _walk(root: Path) -> Iterator[File | Skipped]:
    folders = [(str(root), "", _rules_above(root))]
    entries_seen = 0
    while folders:
        folder, prefix, rules = folders.pop()
        try:
            with os.scandir(folder) as scan:
                entries = list(islice(scan, MOST_ENTRIES + 1))
        except OSError as error:
            if not prefix:
                raise
            yield Skipped(prefix, str(error.strerror), is_fault=True)
            continue
        if (entries_seen := entries_seen + len(entries)) > MOST_ENTRIES:
            raise SignoffError(f"{root}: it holds over {MOST_ENTRIES:,} files. Name the articles' own folder.")
        beside = {entry.name for entry in entries}
        if own := rules_in(folder, beside):
            rules = [*rules, (own, "")]
        for entry in entries:
            name = prefix + entry.name
            if entry.name.startswith(HIDDEN):
                continue
            if entry.is_dir(follow_symlinks=False):
                collections = {collection for one, _ in rules for collection in one.collections}
                if reason := names.why_not_folder(entry.name, beside, collections):
                    yield Skipped(f"{name}/", reason)
                else:
                    folders.append((entry.path, f"{name}/", [(one, f"{to}{entry.name}/") for one, to in rules]))
            elif entry.name.lower().endswith((*SUFFIXES, *OTHER_DOCUMENTS)) and entry.is_file():
                yield _skipped(name, entry.name, beside, rules) or _file(entry.path, name)


def _rules_above(root: Path) -> list[tuple[Rules, str]]:
    """Return the rules of the folder above, where a site's settings often are, with the way from there to here."""
    root = root.resolve()
    rules = rules_in(str(root.parent), {name for name in SETTINGS if (root.parent / name).is_file()})
    # To name a folder that the generator leaves out altogether is to ask for it.
    return [(rules, f"{root.name}/")] if rules and rules.covers(root.name) else []


def _skipped(name: str, last_part: str, beside: set[str], rules: list[tuple[Rules, str]]) -> Skipped | None:
    reasons = (one.why_unpublished(to + last_part) for one, to in rules)
    if reason := names.why_not_file(name, beside) or next(filter(None, reasons), None):
        return Skipped(name, reason)
    if name.lower().endswith(OTHER_DOCUMENTS):
        return Skipped(name, "this kind of file isn't read. Save it as Markdown, HTML, PDF or CSV")
    return None


def _file(path: str, name: str) -> File:
    stat = os.stat(path)  # noqa: PTH116 - making a Path costs more than the call, for each file every few seconds
    # The change time also moves when permissions are put right, or a copy keeps its old date.
    return File(path, name, stat.st_size, (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))
