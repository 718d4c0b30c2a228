"""The knowledge as it now stands on disk, ready to be searched."""

from __future__ import annotations

import threading
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bot.base.errors import SignoffError
from bot.knowledge.articles import Content, Passage, read_files
from bot.knowledge.files import File, list_files
from bot.knowledge.index import Index

if TYPE_CHECKING:
    from bot.knowledge.embeddings import Embedder
    from bot.knowledge.meaning_index import Vector

EMBEDDED_AT_ONCE = 16


class Library:
    """The searchable articles. One thread refreshes while others search: an index is replaced, never changed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._index = Index.of([])
        # The files as they were last seen, or why they couldn't be listed.
        self._seen: list[File] | str | None = None
        self._read: dict[File, list[Passage]] = {}
        self._embedder: Embedder | None = None
        self._vectors: dict[Content, Vector | None] = {}
        self._all_embedded = False
        self._refreshing = threading.Lock()
        self._stopping = threading.Event()

    def __len__(self) -> int:
        return len(self._index.passages)

    def search(self, question: str, most: int = 3) -> list[Passage]:
        """Return the relevant passages, best first, with at most one from each row or section."""
        return self._index.search(question, most)

    def refresh(self, embedder: Embedder | None = None) -> bool:
        """Pick up any change, and return whether there was one. A bad file raises once, and the old index stays."""
        with self._refreshing:
            if embedder is not self._embedder:
                self._embedder, self._vectors, self._all_embedded = embedder, {}, False
                self._index = replace(self._index, by_meaning=None)
            rebuilt = self._reread()
            if embedder is None or self._all_embedded:
                return rebuilt
            self._embed(embedder)
            return True

    def stop(self) -> None:
        """End any embedding soon. A large library takes minutes, and the process can't exit until it ends."""
        self._stopping.set()

    def _reread(self) -> bool:
        seen_before = self._seen
        try:
            files = self._seen = list_files(self._path)
        except SignoffError as error:
            self._seen = str(error)
            if self._seen == seen_before:
                return False
            raise
        if files == seen_before:
            return False
        self._read = read_files(files, self._read)
        index = Index.of([passage for passages in self._read.values() for passage in passages])
        kept = {passage.content for passage in index.passages} & self._vectors.keys()
        self._vectors = {content: self._vectors[content] for content in kept}
        self._all_embedded = False
        self._index = self._with_meaning(index)
        return True

    def _embed(self, embedder: Embedder) -> None:
        from bot.knowledge.meaning_index import embed

        while waiting := [passage for passage in self._index.passages if passage.content not in self._vectors]:
            if self._stopping.is_set():
                return
            self._vectors |= embed(embedder, waiting[:EMBEDDED_AT_ONCE])
            # An edit must not wait for the rest of a large library.
            self._reread()
        self._index = self._with_meaning(self._index)
        self._all_embedded = True

    def _with_meaning(self, index: Index) -> Index:
        found = enumerate(self._vectors.get(passage.content) for passage in index.passages)
        vectors = {row: vector for row, vector in found if vector is not None}
        if self._embedder is None or not vectors:
            return replace(index, by_meaning=None)
        from bot.knowledge.meaning_index import MeaningIndex

        return replace(index, by_meaning=MeaningIndex(self._embedder, vectors))
