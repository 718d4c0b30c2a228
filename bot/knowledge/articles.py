"""Articles and tables of answers, as passages."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from bot.base.sheet import Sheet, SheetError
from bot.knowledge.links import FIRST_PAGES, WEB_ADDRESS
from bot.knowledge.markup import Block, Document, MarkupError, Unreadable
from bot.knowledge.splitting import split

SHEET = Sheet(
    {
        "id": ["id", "faqid"],
        "question": ["question", "questions", "q", "问题", "問題"],
        "answer": ["answer", "answers", "a", "答案", "回答"],
        "link": ["link", "url", "链接"],
    },
    required=("question", "answer"),
)
MOST_PASSAGES = 50_000
MOST_TITLE_CHARACTERS = 300

Content = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Passage:
    """A piece of an article or an answer. The passages of one row or section have the same id and title."""

    id: str
    title: str
    text: str
    link: str | None = None

    @property
    def content(self) -> Content:
        return self.title, self.text


def read_passages(path: Path) -> list[Passage]:
    """Return the passages of a folder or a file."""
    from bot.knowledge.folder import Folder  # which imports this module

    folder = Folder(path)
    folder.refresh()
    return folder.passages


def of_table(name: str, text: str) -> Iterator[Passage]:
    """Yield the passages of a CSV file's rows."""
    for line, row in SHEET.rows(io.StringIO(text)):
        question, answer = (_cell(row, column, line) for column in SHEET.required)
        link = row.get("link", "")
        if " " in link and "://" not in link:
            # It is most likely the end of an answer that has a comma and no quotes.
            raise SheetError(f"line {line}: link {link[:40]!r} isn't an address. Put quotes round the answer")
        if answer and not question:
            raise SheetError(f"line {line}: an answer has no question. Write one, or remove the row")
        # A question with no answer yet gives no passage.
        for piece in split(answer):
            yield Passage(
                row.get("id") or name, _title([question]), piece, link if WEB_ADDRESS.fullmatch(link) else None
            )


def _cell(row: dict[str, str], column: str, line: int) -> str:
    from bot.knowledge.formats.html_page import without_html

    try:
        return without_html(row.get(column, "")).strip()
    except Unreadable as error:
        raise SheetError(f"line {line}: {error.cause if isinstance(error, MarkupError) else error}") from None


def of_document(name: str, document: Document, link: str | None) -> Iterator[Passage]:
    """Yield the passages of a document's sections. `name` is its path or its address."""
    blocks, title = document.blocks, document.title
    # With no other title, an article's is the heading at its top, unless others of that rank follow it.
    levels = [block.heading_level for block in blocks if block.heading_level]
    if not title and levels and blocks[0].heading_level and all(level > levels[0] for level in levels[1:]):
        title, blocks = blocks[0].text, blocks[1:]
    title = title or _title_from(name)
    for headings, body in _sections(blocks):
        for piece in split(body):
            yield Passage(name, _title([title, *headings]), piece, link)


def _title_from(name: str) -> str:
    path = PurePosixPath(unquote(name))
    words = re.sub(r"[-_]+", " ", (path.stem.lower() in FIRST_PAGES and path.parent.name) or path.stem)
    return words[:1].upper() + words[1:]


def _sections(blocks: Iterable[Block]) -> Iterator[tuple[list[str], str]]:
    headings: list[Block] = []
    body: list[str] = []
    for block in blocks:
        if block.heading_level:
            yield [heading.text for heading in headings], "\n\n".join(body)
            headings = [*(heading for heading in headings if heading.heading_level < block.heading_level), block]
            body = []
        else:
            body.append(block.text)
    yield [heading.text for heading in headings], "\n\n".join(body)


def _title(parts: list[str]) -> str:
    title = " ".join(" › ".join(dict.fromkeys(part[: MOST_TITLE_CHARACTERS + 1] for part in parts if part)).split())
    return title if len(title) <= MOST_TITLE_CHARACTERS else title[: MOST_TITLE_CHARACTERS - 1] + "…"
