"""Removing the tags that Jekyll, GitBook, Markdoc and Hugo fill in when they build a site."""

import re
from collections.abc import Mapping

from bot.knowledge.markup import Unreadable

RAW = re.compile(r"\{%-?\s*+raw\s*+-?%\}((?:(?!\{%-?\s*+raw).)*?)\{%-?\s*+endraw\s*+-?%\}", re.S)
TAG = re.compile(
    r"\{(?:%-?|\{[<%])\s*+(?P<slash>/?)\s*+(?P<name>[\w#][\w./-]*+)(?P<rest>(?:(?!\{%|\{\{[<%]).)*?)[%>]\}\}?", re.S
)
TITLE = re.compile(r"""\b(?:title|header|label|caption|summary|tabName|name)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
FIRST_ARGUMENT = re.compile(r'\s*+"([^"]*+)"')
# Others, such as {{first_name}}, are placeholders that the article itself is about.
VARIABLE = re.compile(r"""\{\{-?\s*+((?:site|page|include|config|extra|layout)\.[^{}]*+|[^{}|]*+\|[^{}]*+)\}\}""")

# What these enclose is shown to nobody, or only under a condition that can't be checked here.
UNSEEN = ("comment", "capture", "if", "unless", "case", "for", "hidden", "private", "internal", "draft", "todo")
NAMED_BY_ARGUMENT = ("tab", "details", "expand")
CODE = ("highlight",)


def without_tags(text: str, front_matter: Mapping[str, str]) -> str:
    """Remove the tags and keep their titles and content. What is between `raw` and `endraw` stays as it is."""
    # An entity isn't taken for the start of a tag, and is drawn as a brace.
    text = RAW.sub(lambda raw: raw[1].replace("{", "&#123;"), text)
    parts, position = [], 0
    unseen, depth = "", 0
    for tag in TAG.finditer(text):
        name = tag["name"].lower().removeprefix("end")
        is_end = bool(tag["slash"]) or name != tag["name"].lower()
        if not depth:
            parts.append(text[position : tag.start()])
            if name in UNSEEN and not is_end and not tag["rest"].endswith("/"):
                unseen, depth = name, 1
            else:
                parts.append(_shown(tag, name, front_matter))
        elif name == unseen:
            depth += -1 if is_end else 1
        position = tag.end()
    if depth:
        raise Unreadable(f"a tag `{unseen}` is never closed. Add its end tag")
    return VARIABLE.sub(lambda variable: _value(variable[1], front_matter), "".join([*parts, text[position:]]))


def _shown(tag: re.Match[str], name: str, front_matter: Mapping[str, str]) -> str:
    if name in CODE:
        return "```"
    if name == "param":
        return front_matter.get(tag["rest"].strip('" ').lower(), "")
    title = TITLE.search(tag["rest"]) or (name in NAMED_BY_ARGUMENT and FIRST_ARGUMENT.match(tag["rest"]))
    return f"\n\n{title[title.lastindex or 0]}\n\n" if title else ""


def _value(variable: str, front_matter: Mapping[str, str]) -> str:
    owner, _, key = variable.partition("|")[0].strip("- ").partition(".")
    return front_matter.get(re.sub(r"[-_]", "", key).lower(), "") if owner == "page" else ""
