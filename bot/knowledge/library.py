"""The knowledge as it now stands, in a folder and on a site, ready to be searched."""

from __future__ import annotations

import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bot.knowledge.articles import Content, Passage
from bot.knowledge.folder import Folder
from bot.knowledge.index import Index
from bot.knowledge.notices import Notices
from bot.knowledge.site.site import Site

if TYPE_CHECKING:
    from bot.config.schema import Config
    from bot.knowledge.embeddings import Embedder
    from bot.knowledge.meaning_index import Vector
    from bot.knowledge.vector_store import VectorStore

EMBEDDED_AT_ONCE = 16
LOOK_WHILE_EMBEDDING_SECONDS = 2


def cache_folder(database: Path | str | None) -> Path:
    """Return where vectors and a site's copy are kept: beside SQLite's file, or else in the user's cache."""
    if isinstance(database, Path):
        return database.absolute().with_suffix(".cache")
    from platformdirs import user_cache_path

    return user_cache_path("signoff")


class Library:
    """The searchable articles. One thread refreshes while others search: an index is replaced, never changed."""

    def __init__(
        self, path: Path | None, *, published_at: str | None = None, url: str | None = None, cache: Path | None = None
    ) -> None:
        self.notices = Notices()
        self._stopping = threading.Event()
        self.site = Site(url, cache, self.notices, self._stopping) if url else None
        self._sources: list[Folder | Site] = [Folder(path, published_at)] if path else []
        self._sources += [self.site] if self.site else []
        self._cache = cache
        self._index = Index.of([])
        self._embedder: Embedder | None = None
        self._vectors: dict[Content, Vector | None] = {}
        self._all_embedded = False
        self._refreshing = threading.Lock()

    @classmethod
    def of(cls, config: Config, cache: Path | None) -> Library | None:
        """Return the library that a config names, if it names one."""
        knowledge = config.knowledge
        if not knowledge.is_set:
            return None
        path = config.file.parent / knowledge.path if knowledge.path else None
        return cls(path, published_at=knowledge.published_at, url=knowledge.url, cache=cache)

    def __len__(self) -> int:
        return len(self._index.passages)

    @property
    def passages(self) -> list[Passage]:
        return self._index.passages

    def search(self, question: str, most: int = 3) -> list[Passage]:
        """Return the relevant passages, best first, with at most one from each row or section."""
        return self._index.search(question, most)

    def refresh(self, embedder: Embedder | None = None) -> bool:
        """Pick up any change, and return whether there was one. A bad folder raises once, and the old index stays."""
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
        """End any embedding or fetching soon. Either may take minutes, and the process can't exit while it embeds."""
        self._stopping.set()

    def _reread(self) -> bool:
        if not (changed := [source for source in self._sources if source.refresh()]):
            return False
        for source in changed:
            self.notices.report(source.reading)
        index = Index.of([passage for source in self._sources for passage in source.passages])
        kept = {passage.content for passage in index.passages} & self._vectors.keys()
        self._vectors = {content: self._vectors[content] for content in kept}
        self._all_embedded = False
        self._index = self._with_meaning(index)
        return True

    def _embed(self, embedder: Embedder) -> None:
        from bot.knowledge.vector_store import VectorStore

        store = VectorStore(self._cache, embedder.name) if self._cache else None
        while self._waiting():
            if self._stopping.is_set():
                return
            if store and (stored := store.load(self._waiting())):
                self._vectors |= stored
                self._index = self._with_meaning(self._index)
            self._embed_until_changed(embedder, store)
        self._index = self._with_meaning(self._index)
        self._all_embedded = True
        if store and self._vectors:
            store.forget_old(but_for=self._vectors)

    def _waiting(self) -> dict[Content, Passage]:
        return {passage.content: passage for passage in self._index.passages if passage.content not in self._vectors}

    def _embed_until_changed(self, embedder: Embedder, store: VectorStore | None) -> None:
        from bot.knowledge.meaning_index import embed

        waiting, looked_at = list(self._waiting().values()), time.monotonic()
        for start in range(0, len(waiting), EMBEDDED_AT_ONCE):
            if self._stopping.is_set():
                return
            vectors = embed(embedder, waiting[start : start + EMBEDDED_AT_ONCE])
            self._vectors |= vectors
            if store:
                store.save(vectors)
            # An edit must not wait for the rest of a large library.
            if time.monotonic() - looked_at > LOOK_WHILE_EMBEDDING_SECONDS:
                if self._reread():
                    return
                looked_at = time.monotonic()
        self._reread()

    def _with_meaning(self, index: Index) -> Index:
        found = enumerate(self._vectors.get(passage.content) for passage in index.passages)
        vectors = {row: vector for row, vector in found if vector is not None}
        if self._embedder is None or not vectors:
            return replace(index, by_meaning=None)
        from bot.knowledge.meaning_index import MeaningIndex

        return replace(index, by_meaning=MeaningIndex(self._embedder, vectors))
