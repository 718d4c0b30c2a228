"""Telling comments from code in Markdown. Comments go, and code is set aside so that nothing takes it for markup."""

import re

from bot.knowledge.markup import MarkupError

# Each kind's start and end, and the end as an error names it.
COMMENTS = {
    "html": (r"<!--", r"-->", "-->"),
    "hugo": (r"\{\{-?\s*+/\*", r"\*/\s*+-?\}\}", "*/}}"),
    "mdx": (r"\{\s*+/\*", r"\*/\s*+\}", "*/}"),
    "mdx_line": (r"\{\s*+//", r"\}", "}"),
    "liquid": (r"(?<!\{)\{%-?\s*+comment\s*+-?%\}", r"\{%-?\s*+endcomment\s*+-?%\}", "{% endcomment %}"),
    "jinja": (r"\{#(?![\w.:+-]++(?:\}| [^#{}\n]{0,200}+\}))", r"#\}", "#}"),  # but not a heading's {#anchor}
    "kramdown": (r"\{::comment\}", r"\{:/(?:comment)?\}", "{:/comment}"),
    "critic": (r"\{>>", r"<<\}", "<<}"),
    "obsidian": (r"(?:^%%|(?<= )%%(?=[^\n]*?\S ?%%))", r"%%", "%%"),
}
PATTERNS = {kind: rf"{start}.*?(?:{end}|(?P<{kind}>\Z))" for kind, (start, end, _) in COMMENTS.items()}
COMMENT = "|".join(PATTERNS.values())
LINK_AS_COMMENT = r"^[ \t]*+\[[^\[\]\n]*+\]:[ \t]*+(?:#|<>)[ \t][^\n]*+"
FENCE = (
    r"^(?P<indent>[ \t>]*+(?:(?:[-*+]|\d++[.)])[ \t]++)?)(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)(?P<language>[^\n]*+)"
    r"(?P<inside>.*?)(?:^[ \t>]*+(?P=fence)[`~]*+[ \t]*+$|(?P<unfenced>\Z))"
)
# A span may wrap, but not on to a line that could start a block.
SPAN = r"(?<![`\\])(?P<ticks>`++)(?:[^\n]|\n(?![ \t]*+(?:[-\n*+#<{|>`~]|\d++[.)]))){1,1000}?(?<!`)(?P=ticks)(?!`)"
PRE = r"<pre[\s>](?:(?!<pre[\s>]).)*?</pre>"
ANY = re.compile(f"{FENCE}|{COMMENT}|{LINK_AS_COMMENT}|(?P<span>{SPAN})|(?P<pre>{PRE})", re.S | re.M)
STAND_IN = re.compile(r"\0(\d+)\0")


def without_html_comments(text: str) -> str:
    return re.sub(PATTERNS["html"], _removed, text, flags=re.S)


def without_comments(text: str) -> str:
    return re.sub(COMMENT, _removed, text, flags=re.S | re.M)


def _removed(comment: re.Match[str]) -> str:
    if comment.lastgroup:
        end = COMMENTS[comment.lastgroup][2]
        raise MarkupError(f"a comment never ends. Close it with {end}", comment.string[: comment.start()])
    return ""


class Code:
    """The code of one article. Each piece is replaced by its number between two NULs, which no article has."""

    def __init__(self) -> None:
        self._pieces: list[str] = []

    def set_aside(self, text: str) -> str:
        """Take the code and the comments out of a text. They are found together, as each may hold the other's marks."""
        return ANY.sub(self._replacement, text)

    def keep(self, piece: str) -> str:
        self._pieces.append(piece)
        return f"\0{len(self._pieces) - 1}\0"

    def put_back(self, text: str) -> str:
        return STAND_IN.sub(lambda number: self._pieces[int(number[1])], text)

    def _replacement(self, found: re.Match[str]) -> str:
        if found["span"]:
            return self.keep(found[0])
        if found["pre"]:
            return self.keep(re.sub(r"<[^<>]*+>|([^\w&#;]|_)", _as_entity, without_html_comments(found[0])))
        if not found["fence"]:
            return _removed(found)
        language = found["language"].strip()
        if language == "mdx-code-block":  # Docusaurus runs what is in it.
            return self.set_aside(found["inside"])
        if language.startswith("mermaid"):  # Readers see a drawing.
            return ""
        if found["unfenced"] is not None:  # It may end with its list, and so comments after it may not be code.
            return self.keep(without_comments(found[0]))
        # Jekyll removes its comments even from code.
        return found["indent"] + self.keep(re.sub(PATTERNS["liquid"], "", found[0][len(found["indent"]) :], flags=re.S))


def _as_entity(found: re.Match[str]) -> str:
    return f"&#{ord(found[1])};" if found[1] else found[0]
