"""Reading a file's bytes as a document, in the format that its suffix names."""

from dataclasses import replace

from bot.knowledge.formats import code, front_matter, templates
from bot.knowledge.markup import Block, Document, LeftOut, Unreadable

MARKDOWN = (".md", ".markdown", ".mdx")
HTML = (".html", ".htm")
PDF = ".pdf"
TEXT = ".txt"
MOST_ARTICLE_BYTES = 2_000_000
MOST_PDF_BYTES = 20_000_000


def check_size(size: int, suffix: str) -> None:
    if size > (most := MOST_PDF_BYTES if suffix == PDF else MOST_ARTICLE_BYTES):
        raise Unreadable(f"the article is over {most // 10**6} MB. Split it")


def read(content: bytes, suffix: str) -> Document:
    """Return what a reader sees of a file. Raises `LeftOut` for a draft, and `Unreadable` for a bad file."""
    # Each parser is imported when it is needed, since most commands read no article.
    try:
        if suffix == PDF:
            from bot.knowledge.formats import pdf

            return pdf.read(content)
        if suffix in HTML:
            return _html(content)
        settings, text = front_matter.split(decode(content))
        front_matter.require_published(settings)
        if suffix == TEXT:
            return Document([Block(code.without_html_comments(text))], settings.get("title", ""), settings)
        from bot.knowledge.formats import markdown

        return Document(markdown.blocks(text, settings, is_mdx=suffix == ".mdx"), settings.get("title", ""), settings)
    except RecursionError:
        raise Unreadable("its markup is nested too deeply. Look for a long run of *, _ or unclosed tags") from None


def decode(content: bytes) -> str:
    """Return UTF-8 as text, with each line ended by a line feed."""
    try:
        text = content.decode("utf-8-sig")
        bad_at = content.find(b"\0")
    except UnicodeDecodeError as error:
        bad_at = error.start
    if bad_at >= 0:
        line = content.count(b"\n", 0, bad_at) + 1
        raise Unreadable(f"line {line}: this isn't UTF-8 text. Save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _html(content: bytes) -> Document:
    from bot.knowledge.formats import html_page

    settings, text = front_matter.split(html_page.decode(content))
    front_matter.require_published(settings)
    if settings:  # Only a page with front matter is filled in by a site's generator.
        text = templates.without_tags(code.without_comments(text), settings)
    elif text.lstrip().startswith(("{%", "{{", "{#")):
        raise LeftOut("a template")
    page = html_page.read(text)
    return replace(page, title=settings.get("title") or page.title, front_matter=settings)
