"""Reading what an MCP tool gave back."""

import json
import re

from mcp.types import CallToolResult, ContentBlock, EmbeddedResource, ResourceLink, TextContent, TextResourceContents

from bot.tools.own_tool import NotDone, ReportedError

NOTHING_DONE = re.compile(r"\s*(?:Error (?:executing|calling) tool \S+: )?NOTHING_DONE\b[:\s]*")
"""How a tool refuses. Python's SDKs put words of their own before an exception's text."""


def read(result: CallToolResult) -> str:
    """Return the result as text, which is JSON if the tool gave structured content, or raise the tool's error.

    MCP has one flag for every error, and its SDKs set it on any exception, a timeout after a payment included.
    """
    text = "\n".join(map(_as_text, result.content))
    if result.isError:
        if refusal := NOTHING_DONE.match(text):
            raise NotDone(text[refusal.end() :] or "the tool refused")
        raise ReportedError(text or json.dumps(result.structuredContent, ensure_ascii=False))
    if not (structured := result.structuredContent):
        return text
    value = structured["result"] if list(structured) == ["result"] else structured  # what isn't an object is wrapped
    resources = [_as_text(part) for part in result.content if not isinstance(part, TextContent)]
    if isinstance(value, dict) and resources:
        return json.dumps(value | {"_resources": resources}, ensure_ascii=False)
    return "\n".join([value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), *resources])


def _as_text(part: ContentBlock) -> str:
    match part:
        case TextContent(text=text) | EmbeddedResource(resource=TextResourceContents(text=text)):
            return text
        case EmbeddedResource(resource=file):
            return f"{file.uri} ({file.mimeType or 'a file'})"
        case ResourceLink():
            return f"{part.title or part.name}: {part.uri}" + (f" ({part.description})" if part.description else "")
    return f"({part.type})"
