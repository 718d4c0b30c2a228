"""Reading Markdown and MDX. What a site's generator adds is taken out, and the rest is drawn as HTML and read."""

import html
import re
from collections.abc import Mapping, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from bot.knowledge.formats import extensions, html_page, mdx, templates
from bot.knowledge.formats.code import Code
from bot.knowledge.markup import Block

OPENS_A_BOX = re.compile(r"^[ \t]*+(?:</?[A-Z]\w*+[\s>]|</\w++>|<\w++>$|\{\{[<%]|\{% )", re.M)


def _tag_or_placeholder(_: object, tokens: Sequence[Token], at: int, __: object, env: Mapping[str, Any]) -> str:
    source = tokens[at].content
    name = re.split(r"[\s/>]", source.lstrip("</"), maxsplit=1)[0].lower()
    return source if name in env["tags"] or source.startswith("<!--") else html.escape(source)


def _parser(*without: str) -> MarkdownIt:
    # With no HTML blocks, Markdown is also read between tags, as MDX and MkDocs read it.
    parser = MarkdownIt("commonmark", {"maxNesting": 50}).enable(["table", "strikethrough"])
    parser.disable(["html_block", *without]).add_render_rule("html_inline", _tag_or_placeholder)
    return parser


PLAIN, WITHOUT_INDENTED_CODE = _parser(), _parser("code")


def blocks(text: str, front_matter: Mapping[str, str], is_mdx: bool) -> list[Block]:
    code = Code()
    text = code.set_aside(text)
    # What is indented in a box is its content, and not code.
    has_boxes = is_mdx or OPENS_A_BOX.search(text) or extensions.INDENTED_BOX.search(text)
    text, constants = mdx.without_statements(text)
    text = templates.without_tags(text, front_matter)
    values = constants | {f"frontMatter.{key}": value for key, value in front_matter.items()}
    text, tags = mdx.without_components(text, values if is_mdx else None)
    text = code.put_back(extensions.without_marks(text))
    parser = WITHOUT_INDENTED_CODE if has_boxes else PLAIN
    return html_page.read_fragment(parser.render(text, {"tags": tags | {"pre", "code", "span", "strong", "a"}}))
