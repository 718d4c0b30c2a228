"""Reading the text of a PDF, with a section for each page."""

import io
import logging
import re
import unicodedata
from itertools import accumulate

from pypdf import PdfReader
from pypdf.errors import FileNotDecryptedError

from bot.knowledge.markup import Block, Document, Unreadable

MOST_PAGES = 500
MOST_CHARACTERS = 2_000_000
# Reading a page's drawing instructions is slow, and a small file can unpack to a great many.
MOST_DRAWING_BYTES = 30_000_000
# Many programs put the name of the source file here.
NO_TITLE = re.compile(r"untitled|^microsoft |\.\w{2,4}$", re.I)
LIGATURE = re.compile("[\ufb00-\ufb06]")
WRAP = re.compile(r"(?<=[a-z]-)\n(?=[a-z])|( ?\n)(?=[a-z])")

# It warns of each flaw that it repairs.
logging.getLogger("pypdf").setLevel(logging.ERROR)


def read(content: bytes) -> Document:
    try:
        reader = PdfReader(io.BytesIO(content))
        pages = _pages(reader)
        title = str((reader.metadata and reader.metadata.title) or "").strip("\0 ")
    except Unreadable:
        raise
    except FileNotDecryptedError:
        raise Unreadable("the PDF needs a password. Save it without one") from None
    except Exception as error:  # A damaged file can make pypdf raise nearly anything.
        raise Unreadable(f"the PDF is damaged ({str(error)[:100]}). Export it again") from None
    if not any(pages):
        raise Unreadable("the PDF has no text. If it is a scan, run it through OCR")
    blocks = [block for number, text in enumerate(pages, 1) for block in (Block(f"p. {number}", 2), Block(text))]
    return Document(blocks if len(pages) > 1 else blocks[1:], "" if NO_TITLE.search(title) else _plain(title))


def _pages(reader: PdfReader) -> list[str]:
    if len(reader.pages) > MOST_PAGES:
        raise Unreadable(f"the PDF has over {MOST_PAGES} pages. Split it")
    sizes = (len(contents.get_data()) for page in reader.pages if (contents := page.get_contents()) is not None)
    if any(size > MOST_DRAWING_BYTES for size in accumulate(sizes)):
        raise Unreadable(f"the PDF's pages unpack to over {MOST_DRAWING_BYTES // 10**6} MB. Split it")
    pages, characters = [], 0
    for page in reader.pages:
        pages.append(_plain(page.extract_text()))
        if (characters := characters + len(pages[-1])) > MOST_CHARACTERS:
            raise Unreadable(f"the PDF has over {MOST_CHARACTERS:,} characters. Split it")
    return pages


def _plain(text: str) -> str:
    # A font's table can give half of a surrogate pair, which SQLite refuses.
    text = text.encode(errors="ignore").decode().replace("\0", "")
    text = LIGATURE.sub(lambda letters: unicodedata.normalize("NFKC", letters[0]), text)
    return WRAP.sub(lambda wrap: " " if wrap[1] else "", text).strip()
