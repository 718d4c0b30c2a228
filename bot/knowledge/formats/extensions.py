"""Removing the marks that Docusaurus, MkDocs, kramdown and GitHub add to Markdown, and keeping their titles."""

import re

# These open a box whose content is indented.
INDENTED_BOX = re.compile(
    r"""^([ \t]*+)(?:(?:!!!|\?\?\?)\+? *+[\w-]++[\w -]*+|===[+!]* (?="))(?:"(.*)")?[ \t]*+$""", re.M
)
FENCED_BOX = re.compile(r"^([ \t>]*+)(?::{3,}+|/{3,}+(?!\S)) *+(?:\{[\w-]++\}|[\w-]*+)(?: \|)?(.*)$", re.M)
BOX_TITLE = re.compile(r"""\[(.*)\]|\{.*?title=["']([^"']*+)|([^{]*)""")
DEFINITION = re.compile(r"^[ \t>]*+\[([^\[\]\n]++)\]:", re.M)
REFERENCE = re.compile(r"(?<![\w\]\\])\[([^\[\]]++)\]\[([^\[\]\n]*+)\]")
REPLACEMENTS = [
    (re.compile(pattern, re.M), replacement)
    for pattern, replacement in (
        (r"(?<= ):::[ \t]*+$", ""),
        (r"^([ \t]*+>[ \t]*+)\[![A-Za-z]++\][+-]?", r"\1"),  # > [!NOTE]
        (r"^.*\n\{: ?toc ?\}", ""),  # a list that kramdown replaces with the contents
        (r"^[ \t]*+(?:\[TOC\]|\[\[_?(?:toc|TOC)_?\]\]|-+8<-+.*|\*\[[^\]\n]++\]:.*)$", ""),
        (r"\\?\{(?::| ?[.#]\w)[^{}\n]*+\}", ""),  # {: .note } and {#anchor}
        (r"(?<=[)\]:\0])\{ ?(?:[\w-]++=|data-)[^{}\n]*+\}", ""),  # { width=300 }
        (r":(?:material|fontawesome|octicons|simple|lucide)-[\w-]++:", ""),
        (r"^([ \t]*+)\[\^[\w-]++\]:", r"\1"),  # A footnote's text stays, and its mark goes.
        (r"\[\^[\w-]++\]", ""),
        (r"\{--[^{}]*?--\}|\{~~[^{}~]*+~>|~~\}|\{\+\+|\+\+\}|\{==|==\}", ""),  # tracked changes
        (r"(?<![\w+=^])(\+\+|==|\^\^)(?=\w)([^\n=^]{1,100}?)(?<=\S)\1(?![\w+=])", r"\2"),  # ++ctrl+c++ and ==marked==
    )
]


def without_marks(text: str) -> str:
    text = INDENTED_BOX.sub(lambda box: _titled(box[1], box[2] or ""), text)
    text = FENCED_BOX.sub(_fenced_box, text)
    for pattern, replacement in REPLACEMENTS:
        text = pattern.sub(replacement, text)
    # MkDocs can define a link's address in another file.
    defined = {name.lower() for name in DEFINITION.findall(text)}
    return REFERENCE.sub(lambda link: link[0] if (link[2] or link[1]).lower() in defined else link[1], text)


def _fenced_box(box: re.Match[str]) -> str:
    title = BOX_TITLE.match(box[2].strip())
    return _titled(box[1], title[title.lastindex or 0] if title else "")


def _titled(indent: str, title: str) -> str:
    return f"{indent}\n{indent}{title}\n{indent}"
