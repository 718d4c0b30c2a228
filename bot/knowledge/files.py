"""Which files make up the knowledge, found without opening any."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bot.base.errors import SignoffError

MARKDOWN = (".md", ".markdown")
TABLES = (".csv", ".tsv")
SUFFIXES = (*MARKDOWN, ".txt", *TABLES)
# Dot files, and the lock files that office programs put beside an open document.
HIDDEN = (".", "~$")
MOST_ENTRIES = 50_000
MOST_BYTES = 50_000_000
MOST_ARTICLE_BYTES = 2_000_000


class File(NamedTuple):
    """One version of a file. Two are equal only while the file is unchanged."""

    path: str
    name: str
    size: int
    version: tuple[int, ...]


def list_files(path: Path) -> list[File]:
    try:
        if path.is_dir():
            files = sorted(_walk(path))
        else:
            files = [_file(str(path), path.name)]
            if path.suffix.lower() not in SUFFIXES:
                raise SignoffError(f"{path}: the knowledge must be a folder, or a file in {', '.join(SUFFIXES)}.")
    except OSError as error:
        raise SignoffError(f"{error.filename}: {error.strerror}.") from None
    for file in files:
        if file.size > MOST_ARTICLE_BYTES and not file.name.lower().endswith(TABLES):
            raise SignoffError(f"{file.path}: the article is over {MOST_ARTICLE_BYTES // 10**6} MB. Split it.")
    if sum(file.size for file in files) > MOST_BYTES:
        raise SignoffError(f"{path}: the knowledge is over {MOST_BYTES // 10**6} MB. Remove some of it.")
    return files


def _walk(root: Path) -> Iterator[File]:
    folders = [(str(root), "")]
    entries_seen = 0
    while folders:
        folder, prefix = folders.pop()
        with os.scandir(folder) as entries:
            for entry in entries:
                entries_seen += 1
                if entries_seen > MOST_ENTRIES:
                    raise SignoffError(f"{root}: it holds over {MOST_ENTRIES:,} files. Name the articles' own folder.")
                if entry.name.startswith(HIDDEN):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append((entry.path, f"{prefix}{entry.name}/"))
                elif entry.name.lower().endswith(SUFFIXES) and entry.is_file():
                    yield _file(entry.path, prefix + entry.name)


def _file(path: str, name: str) -> File:
    stat = os.stat(path)  # noqa: PTH116 - making a Path costs more than the call, for each file every few seconds
    # The change time also moves when permissions are put right, or a copy keeps its old date.
    return File(path, name, stat.st_size, (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))
