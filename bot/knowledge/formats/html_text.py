"""Writing HTML's elements as blocks of plain text."""

import re
from collections.abc import Iterator
from itertools import groupby, zip_longest

from selectolax.lexbor import LexborNode

from bot.knowledge.markup import FOLD_OUT_LEVEL, Block
from bot.knowledge.words import UNSPACED

BLOCKS = frozenset(
    [
        *("address", "article", "aside", "blockquote", "caption", "center", "dd", "div", "dl", "dt", "fieldset"),
        *("figcaption", "figure", "form", "header", "hr", "legend", "li", "main", "p", "section", "td", "th", "tr"),
    ]
)
BREAK = Block("")
SPACES = re.compile(r"[ \t\r\n\f]+")
WRAP_IN_CHINESE = re.compile(f"(?<=[{UNSPACED}，。；：、])\n(?=[{UNSPACED}])")
MOST_COLUMN_TITLE_CHARACTERS = 100


def blocks(parent: LexborNode) -> list[Block]:
    """Return the headings, paragraphs, lists and tables in an element."""
    found = []
    for is_text, pieces in groupby(_children(parent), lambda piece: isinstance(piece, str)):
        if is_text:
            lines = "".join(map(str, pieces)).replace("\u200b", "").split("\n")
            found.append(Block("\n".join(SPACES.sub(" ", line).strip() for line in lines).strip()))
        else:
            found += [piece for piece in pieces if isinstance(piece, Block)]
    return [block for block in found if block.text or block.heading_level == FOLD_OUT_LEVEL]


def _children(parent: LexborNode) -> list[str | Block]:
    return [piece for child in parent.iter(include_text=True) for piece in _pieces(child)]


def _pieces(node: LexborNode) -> list[str | Block]:
    if node.is_text_node:
        return [SPACES.sub(" ", WRAP_IN_CHINESE.sub("", node.text_content or ""))]
    match tag := node.tag or "":
        case "br":
            return ["\n"]
        case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
            return [Block(_line(node).strip("#¶ "), int(tag[1]))]
        case "summary":
            return [Block(_line(node), FOLD_OUT_LEVEL)]
        case "details":
            return _fold_out(node)
        case "pre":
            return [Block(_verbatim(node).strip("\n"))]
        case "ul" | "ol":
            return [Block("\n".join(_items(node)))]
        case "table":
            return _table(node)
        case "a":
            return _link(node)
        case _:
            return [BREAK, *_children(node), BREAK] if tag in BLOCKS else _children(node)


def _text(node: LexborNode) -> str:
    return "\n".join(block.text for block in blocks(node) if block.text)


def _line(node: LexborNode) -> str:
    return " ".join(_text(node).split())


def _verbatim(node: LexborNode) -> str:
    if node.is_text_node:
        return node.text_content or ""
    text = "".join([_verbatim(child) for child in node.iter(include_text=True)])
    return f"{text}\n" if node.tag in ("br", "div") and not text.endswith("\n") else text


def _fold_out(node: LexborNode) -> list[str | Block]:
    inside = [block for block in blocks(node) if block.text]
    if len(inside) < 2:  # With nothing under it, a heading would be lost.
        return [Block(block.text) for block in inside]
    return [*inside, Block("", FOLD_OUT_LEVEL)]


def _link(node: LexborNode) -> list[str | Block]:
    pieces, address = _children(node), node.attrs.sget("href")
    label, shown = "".join(piece for piece in pieces if isinstance(piece, str)).strip(), address.removeprefix("mailto:")
    if label not in ("", shown) and address.startswith(("http://", "https://", "mailto:")):
        pieces.append(f" ({shown})")
    # Styles keep a row of buttons apart.
    return [*pieces, " "] if node.next and node.next.tag == "a" else pieces


def _items(node: LexborNode) -> Iterator[str]:
    start = node.attrs.sget("start")
    number = int(start) if re.fullmatch(r"[0-9]{1,9}", start) else 1
    for item in node.iter():
        if text := _text(item):
            yield f"{number}. {text}" if node.tag == "ol" else f"- {text}"
        number += item.tag == "li"


def _table(node: LexborNode) -> list[str | Block]:
    """Write a table as lines that each name their columns, so that a long one can be read wherever it is cut."""
    rows = [[cell for cell in row.iter() if cell.tag in ("td", "th")] for part in node.iter() for row in part.iter()]
    rows = [row for row in rows if row]
    if rows and all(cell.tag == "td" for cell in rows[0]) and node.css_first("h1, h2, h3, table table"):
        return _children(node)  # It lays out a page.
    titles = []
    if len(rows) > 1 and all(cell.tag == "th" for cell in rows[0]):
        titles = [_line(cell)[:MOST_COLUMN_TITLE_CHARACTERS] for cell in rows.pop(0)]
    lines = [_line(part) for part in node.iter() if part.tag == "caption"]
    for row in rows:
        cells = zip_longest(titles[: len(row)], [_line(cell) for cell in row], fillvalue="")
        lines.append("; ".join(f"{title}: {cell}" if title else cell for title, cell in cells if cell))
    return [Block("\n".join(filter(None, lines)))]
