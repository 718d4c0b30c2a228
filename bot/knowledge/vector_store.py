"""Passages' vectors on disk, so that a restart embeds only what has changed. Any fault here only costs time."""

import hashlib
import io
import json
import sqlite3
import time
import zlib
from collections.abc import Callable, Collection, Mapping
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import structlog

from bot.knowledge.articles import Content
from bot.knowledge.meaning_index import Vector

log = structlog.get_logger()

# Long enough for a change of model or of folder to be taken back.
UNUSED_KEPT_SECONDS = 30 * 24 * 60 * 60
TABLE = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, checksum INTEGER, stored_at REAL)"


class VectorStore:
    def __init__(self, folder: Path, model: str) -> None:
        self._path, self._model = folder / "vectors.db", model
        self._has_warned = False

    def load(self, contents: Collection[Content]) -> dict[Content, Vector]:
        """Return the vectors that are stored, and sound, for any of these passages."""
        found = {}

        def read(file: sqlite3.Connection) -> None:
            for content in contents:
                row = file.execute(
                    "SELECT vector, checksum FROM vectors WHERE key = ?", [self._key(content)]
                ).fetchone()
                if row and isinstance(row[0], bytes) and zlib.crc32(row[0]) == row[1]:
                    found[content] = np.load(io.BytesIO(row[0]))

        self._attempt(read)
        return found

    def save(self, vectors: Mapping[Content, Vector | None]) -> None:
        stored = {self._key(content): _as_bytes(vector) for content, vector in vectors.items() if vector is not None}
        rows = [(key, vector, zlib.crc32(vector), time.time()) for key, vector in stored.items()]
        self._attempt(lambda file: file.executemany("REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows))

    def forget_old(self, but_for: Collection[Content]) -> None:
        """Delete the old vectors that none of these passages needs."""

        def delete(file: sqlite3.Connection) -> None:
            old = file.execute("SELECT key FROM vectors WHERE stored_at < ?", [time.time() - UNUSED_KEPT_SECONDS])
            file.executemany("DELETE FROM vectors WHERE key = ?", set(old) - {(self._key(one),) for one in but_for})

        self._attempt(delete)

    def _key(self, content: Content) -> bytes:
        return hashlib.sha256(json.dumps([self._model, *content]).encode()).digest()

    def _attempt(self, job: Callable[[sqlite3.Connection], object]) -> None:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=1)) as file, file:
                file.execute("PRAGMA synchronous = OFF")
                file.execute(TABLE)
                job(file)
        except (OSError, sqlite3.Error) as error:
            if not self._has_warned:
                log.warning("vector_cache_failed", path=str(self._path), error=str(error))
            self._has_warned = True
            if getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"):
                with suppress(OSError):
                    self._path.unlink()


def _as_bytes(vector: Vector) -> bytes:
    np.save(file := io.BytesIO(), vector)
    return file.getvalue()
