"""A folder of articles, or a single file, read again where it has changed."""

import os
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bot.base.errors import SignoffError
from bot.base.sheet import SheetError
from bot.knowledge import articles
from bot.knowledge.articles import Passage
from bot.knowledge.files import TABLES, File, Listing, list_files
from bot.knowledge.formats import documents
from bot.knowledge.generators import DOCUSAURUS
from bot.knowledge.links import Links
from bot.knowledge.markup import LeftOut, Unreadable
from bot.knowledge.reading import Reading, Skipped


class Read(NamedTuple):
    file: File
    passages: list[Passage]
    skipped: Skipped | None = None


class Folder:
    def __init__(self, path: Path, published_at: str | None = None) -> None:
        self._path = path
        is_docusaurus = any(os.path.lexists(path / place / name) for place in (".", "..") for name in DOCUSAURUS)
        self._links = Links(published_at, is_docusaurus)
        # The files as they were last seen, or why they couldn't be listed.
        self._seen: Listing | str | None = None
        self._read: dict[str, Read] = {}
        self.passages: list[Passage] = []
        self.reading = Reading(str(path), 0, 0, [])

    def refresh(self) -> bool:
        """Pick up any change, and return whether there was one. A bad folder raises once, and changes nothing."""
        seen_before = self._seen
        try:
            listing = self._seen = list_files(self._path)
        except SignoffError as error:
            self._seen = str(error)
            if self._seen == seen_before:
                return False
            raise
        if listing == seen_before:
            return False
        self._read = self._read_all(listing.files)
        every = self._read.values()
        self.passages = [passage for read in every for passage in read.passages]
        skipped = listing.skipped + [read.skipped for read in every if read.skipped]
        self.reading = Reading(str(self._path), sum(bool(read.passages) for read in every), len(self.passages), skipped)
        return True

    def _read_all(self, files: list[File]) -> dict[str, Read]:
        found, count = {}, 0
        for file in files:
            before = self._read.get(file.name)
            found[file.name] = before if before and before.file == file else self._read_one(file, before)
            if (count := count + len(found[file.name].passages)) > articles.MOST_PASSAGES:
                most = f"{articles.MOST_PASSAGES:,} passages"
                raise SignoffError(f"{file.path}: this takes the knowledge over {most}. Remove some of it.")
        return found

    def _read_one(self, file: File, before: Read | None) -> Read:
        try:
            passages = self._passages(file)
        except LeftOut as reason:
            return Read(file, [], Skipped(file.name, str(reason)))
        except (Unreadable, SheetError, OSError) as error:
            cause = str(error.strerror if isinstance(error, OSError) else error)
            if file.path == str(self._path):
                raise SignoffError(f"{file.path}: {cause}.") from None
            # A slip in an edit shouldn't take a published article away.
            return Read(file, before.passages if before else [], Skipped(file.name, cause, is_fault=True))
        return Read(file, passages, None if passages else Skipped(file.name, "no text"))

    def _passages(self, file: File) -> list[Passage]:
        if file.suffix in TABLES:
            passages = articles.of_table(file.name, documents.decode(Path(file.path).read_bytes()))
        else:
            documents.check_size(file.size, file.suffix)
            document = documents.read(Path(file.path).read_bytes(), file.suffix)
            passages = articles.of_document(file.name, document, self._links.to(file.name, document.front_matter))
        return list(islice(passages, articles.MOST_PASSAGES + 1))
