"""Articles and tables of answers, as passages."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bot.base.errors import SignoffError
from bot.base.sheet import Sheet, SheetError
from bot.knowledge import markup
from bot.knowledge.files import MARKDOWN, TABLES, File, list_files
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
WEB_ADDRESS = re.compile(r"https?://[^\s<>|]{1,2000}", re.I)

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
    return [passage for passages in read_files(list_files(path), {}).values() for passage in passages]


def read_files(files: list[File], read_before: dict[File, list[Passage]]) -> dict[File, list[Passage]]:
    found = {}
    count = 0
    for file in files:
        found[file] = read_before[file] if file in read_before else _read(file)
        count += len(found[file])
        _check_count(count, file)
    return found


def _check_count(count: int, file: File) -> None:
    if count > MOST_PASSAGES:
        raise SignoffError(f"{file.path}: this takes the knowledge over {MOST_PASSAGES:,} passages. Remove some of it.")


def _read(file: File) -> list[Passage]:
    try:
        text = Path(file.path).read_text(encoding="utf-8-sig")
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise SignoffError(f"{file.path}: line {line}: this isn't UTF-8 text. Save it as UTF-8.")
        passages = []
        for passage in _rows(file, text) if file.name.lower().endswith(TABLES) else _article(file, text):
            passages.append(passage)
            _check_count(len(passages), file)
    except OSError as error:
        raise SignoffError(f"{file.path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SignoffError(f"{file.path}: line {line}: this isn't UTF-8 text. Save it as UTF-8.") from None
    except markup.MarkupError as error:
        raise SignoffError(f"{file.path}: line {error.line}: {error}.") from None
    except RecursionError:
        raise SignoffError(f"{file.path}: its Markdown is nested too deeply. Look for a long run of * or _.") from None
    except SheetError as error:
        raise SignoffError(f"{file.path}: {error}.") from None
    return passages


def _rows(file: File, text: str) -> Iterator[Passage]:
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
                row.get("id") or file.name, _title([question]), piece, link if WEB_ADDRESS.fullmatch(link) else None
            )


def _cell(row: dict[str, str], column: str, line: int) -> str:
    try:
        return markup.without_html(markup.without_comments(row.get(column, ""))).strip()
    except markup.MarkupError as error:
        raise SheetError(f"line {line}: {error}") from None


def _article(file: File, text: str) -> Iterator[Passage]:
    text = markup.without_front_matter(markup.without_comments(text))
    blocks = list(markup.blocks(text)) if file.name.lower().endswith(MARKDOWN) else [markup.Block(text)]
    # An article's title is the heading at its top, unless others of that rank follow it.
    levels = [block.heading_level for block in blocks if block.heading_level]
    if levels and blocks[0].heading_level and all(level > levels[0] for level in levels[1:]):
        title = blocks.pop(0).text
    else:
        name = re.sub(r"[-_]+", " ", Path(file.name).stem)
        title = name[:1].upper() + name[1:]
    for headings, body in _sections(blocks):
        for piece in split(body):
            yield Passage(file.name, _title([title, *headings]), piece)


def _sections(blocks: Iterable[markup.Block]) -> Iterator[tuple[list[str], str]]:
    headings: list[markup.Block] = []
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
    title = " ".join(" › ".join(dict.fromkeys(parts)).split())
    return title if len(title) <= MOST_TITLE_CHARACTERS else title[: MOST_TITLE_CHARACTERS - 1] + "…"
