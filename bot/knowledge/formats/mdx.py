"""Turning MDX into Markdown with plain HTML. Nothing is run: a component gives its title and its content."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

from bot.knowledge.formats import tags
from bot.knowledge.formats.tags import Expression, Tag
from bot.knowledge.markup import Unreadable

# Strict, so that a sentence such as "import your orders from a file" stays.
IMPORT = re.compile(
    r"""^[ \t]*+import\s++(?:(?:[\w$*, ]|\{[^{}]*+\}){1,300}?\s*+from\s*+)?["'][^"'\n]++["'];?[ \t]*+(?://.*)?$""", re.M
)
EXPORT = re.compile(
    r"^export\s++(?:(?:const|let|var)\s++[\w${\[]|(?:async )?function\b|class \w+ |default\s|[{*])", re.M
)
CONSTANT = re.compile(r"export const (\w+) *=([^\n;]*)")
BRACKET_OR_GAP = re.compile(r"[{(\[\])}]|\n[ \t]*+\n(?![ \t])")
HIDING_STYLE = re.compile(r"""display\s*+:\s*+["']?none|visibility\s*+:\s*+["']?hidden""", re.I)

TITLES = ("title", "label", "summary", "question", "header", "heading", "caption")
FIELDS = ("ParamField", "ResponseField", "Property", "Tree.File", "Tree.Folder")
FIELD_NAMES = ("name", "path", "query", "body")
FOLD_OUTS = ("Accordion", "AccordionItem", "Collapsible", "Details", "FAQItem")
BOXES = ("aside", "center", "details", "div", "figure", "section")
UNSEEN = ("script", "style", "template", "svg", "head", "comment", "draft", "hidden", "internal", "private")


class _Place(NamedTuple):
    """Where a tag stands in its line."""

    starts_line: bool
    ends_line: bool
    follows_tag: bool
    gap: str
    """A blank line, and then the tag's indent, which keeps what follows in its list item."""

    @classmethod
    def of(cls, tag: Tag, text: str) -> Self:
        before = text[max(tag.start - 100, 0) : tag.start].rpartition("\n")[2]
        after = text[tag.end : tag.end + 100].partition("\n")[0]
        indent = "" if before.strip() else before
        return cls(not before.strip(), not after.strip(), before.endswith(">"), f"\n\n{indent}")


def without_statements(text: str) -> tuple[str, dict[str, str]]:
    """Remove the imports and exports. Return the rest, and the exported constants that are literals."""
    text = IMPORT.sub("", text)
    parts, constants, position = [], {}, 0
    while export := EXPORT.search(text, position):
        parts.append(text[position : export.start()])
        position = _end_of_export(text, export.start())
        for name, source in CONSTANT.findall(text, export.start(), position):
            constants[name] = tags.literal(f"{{{source}}}") or ""
    return "".join([*parts, text[position:]]), constants


def _end_of_export(text: str, start: int) -> int:
    depth = 0
    for found in BRACKET_OR_GAP.finditer(text, start):
        if not found[0].isspace():
            depth += 1 if found[0] in "{([" else -1
        elif depth <= 0:
            return found.start()
    if depth > 0:
        raise Unreadable("an export never ends. Check its brackets")
    return len(text)


def without_components(text: str, values: Mapping[str, str] | None) -> tuple[str, set[str]]:
    """Return the text with only plain HTML left, and its tags' names. Expressions are filled in if given `values`."""
    parts, names, position = [], {"details", "summary"}, 0
    found = tags.find(text, with_expressions=values is not None)
    for item in found:
        parts.append(text[position : item.start])
        position = item.end
        if isinstance(item, Expression):
            source = text[item.start : item.end]
            parts.append(tags.literal(source) or (values or {}).get(source[1:-1].strip(), ""))
        elif _is_unseen(item):
            position = _end_of(item, found)
        elif item.name.islower() or item.name.lower() in tags.ALWAYS_TAGS - {"details"}:
            names.add(item.name.lower())
            place = _Place.of(item, text)
            gap = place.gap if item.name in BOXES and place.starts_line and place.ends_line else ""
            parts += [gap, _as_html(item), gap]
        else:
            parts.append(_component(item, _Place.of(item, text)))
    return "".join([*parts, text[position:]]), names


def _is_unseen(tag: Tag) -> bool:
    return not tag.is_closing and (
        tag.name.lower() in UNSEEN
        or any(tag.attributes.get(name, "false") != "false" for name in ("hidden", "draft"))
        or bool(HIDING_STYLE.search(tag.attributes.get("style", "")))
        or (tag.name == "Visibility" and tag.attributes.get("for") != "humans")
    )


def _end_of(tag: Tag, later: Iterator[Tag | Expression]) -> int:
    if tag.is_empty or tag.name in tags.VOID:
        return tag.end
    depth = 1
    for other in later:
        if isinstance(other, Tag) and other.name == tag.name and not other.is_empty:
            depth += -1 if other.is_closing else 1
            if not depth:
                return other.end
    raise Unreadable(f"a hidden <{tag.name}> never ends. Close it with </{tag.name}>")


def _as_html(tag: Tag) -> str:
    if tag.is_closing:
        return f"</{tag.name}>"
    given = {"class": tag.attributes.get("classname", "")} | tag.attributes
    kept = (name for name in ("href", "class", "start", "aria-hidden") if given.get(name))
    attributes = "".join(f' {name}="{html.escape(html.unescape(given[name]))}"' for name in kept)
    # To HTML, <span /> is only a start.
    return f"<{tag.name}{attributes}>" + (f"</{tag.name}>" if tag.is_empty and tag.name not in tags.VOID else "")


def _component(tag: Tag, place: _Place) -> str:
    named = (tag.attributes.get(name, "") for name in (*TITLES, *(FIELD_NAMES if tag.name in FIELDS else ())))
    title = next((" ".join(value.split()) for value in named if value and not value.startswith("{")), "")
    starts_line, ends_line, follows_tag, gap = place
    if tag.name in FOLD_OUTS and not tag.is_empty:
        return f"{gap}</details>{gap}" if tag.is_closing else f"{gap}<details><summary>{title}</summary>{gap}"
    if not title:
        return gap if starts_line and ends_line else "\n" if ends_line and tag.is_closing else ""
    if (address := tag.attributes.get("href", "")).startswith(("https://", "http://")):
        title = f"[{title}](<{address}>)"
    return f"{gap}{title}{gap}" if starts_line or follows_tag else f"{title} "
