"""Finding the HTML and JSX tags in a text, and telling them from placeholders such as <order number>."""

import re
from collections.abc import Iterator
from typing import NamedTuple

START = re.compile(r"(?<!\\)(?:<(/?)([A-Za-z][\w.-]*+|(?=>))|\{)")
ATTRIBUTE = re.compile(r"""\s++(?:([\w:@.-]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'<>{}]++)|(?=\{)))?|(?=\{))""")
END = re.compile(r"\s*+(/?)>")
LITERAL = re.compile(r"""\{\s*+(?:"([^"]*+)"|'([^']*+)'|(-?[\d.]++|true|false))\s*+\}""")
VOID = frozenset(["br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"])
# People leave these unclosed, and nobody uses them as placeholders.
ALWAYS_TAGS = frozenset(
    [
        *("a", "b", "blockquote", "br", "center", "dd", "details", "div", "dt", "em", "font", "hr", "i", "img", "li"),
        *("ol", "p", "pre", "span", "strong", "td", "th", "tr", "u", "ul", "wbr"),
    ]
)


class Tag(NamedTuple):
    start: int
    end: int
    name: str
    attributes: dict[str, str]
    """An attribute that is an expression, other than a literal, has its source in braces."""
    is_closing: bool
    is_empty: bool


class Expression(NamedTuple):
    start: int
    end: int


def closing_braces(text: str) -> dict[int, int]:
    """Return where each pair of braces ends, by where it starts."""
    ends, open_at = {}, []
    for brace in re.finditer(r"[{}]", text):
        if brace[0] == "{":
            open_at.append(brace.start())
        elif open_at:
            ends[open_at.pop()] = brace.end()
    return ends


def literal(text: str, start: int = 0) -> str | None:
    """Return the value of the expression that starts here, if it is a plain string, number or boolean."""
    found = LITERAL.match(text, start)
    return found[found.lastindex or 0] if found else None


def find(text: str, with_expressions: bool = False) -> Iterator[Tag | Expression]:
    """Yield the tags in order, and MDX's expressions if asked. Nothing inside either is yielded."""
    braces, closed = closing_braces(text), set(re.findall(r"</([\w.-]*+)\s*+>", text))
    position = 0
    while start := START.search(text, position):
        position = start.end()
        if start[0] == "{":
            if with_expressions and start.start() in braces:
                position = braces[start.start()]
                yield Expression(start.start(), position)
        elif (tag := _tag(start, braces)) and (tag.name in closed or _is_markup(tag)):
            position = tag.end
            yield tag


def _is_markup(tag: Tag) -> bool:
    return tag.is_empty or tag.name.lower() in ALWAYS_TAGS or any(tag.attributes.values())


def _tag(start: re.Match[str], braces: dict[int, int]) -> Tag | None:
    text, position, attributes = start.string, start.end(), {}
    while attribute := ATTRIBUTE.match(text, position):
        position = attribute.end()
        value = attribute[2] or attribute[3] or attribute[4] or ""
        if position in braces:
            value = literal(text, position) or text[position : min(braces[position], position + 500)]
            position = braces[position]
        attributes[(attribute[1] or "").lower()] = value
    if not (end := END.match(text, position)):
        return None
    return Tag(start.start(), end.end(), start[2], attributes, bool(start[1]), bool(end[1]))
