"""What the tests add to the sandbox's stand-in for Slack: faults, and reading a message as a person would."""

from collections import defaultdict

from aiohttp import web

from bot.sandbox.slack.block_kit import nodes
from bot.slack.render.blocks import words_in

SUPPORT, APPROVALS, FINANCE, FLOW, BLOG = "CSUPPORT", "CAPPROVALS", "CFINANCE", "CFLOW", "CBLOG"


def text_objects(tree):
    return [node for node in nodes(tree) if node.get("type") in ("mrkdwn", "plain_text")]


def blocks(message_or_view):
    return getattr(message_or_view, "body", message_or_view).get("blocks", [])


def shown(message):
    def texts(block):
        return [words_in(block)] if block["type"] == "rich_text" else [text["text"] for text in text_objects(block)]

    words = (text for block in blocks(message) if block["type"] != "context_actions" for text in texts(block))
    return "\n".join(words) or message.body["text"]


def markup(message):
    """Everything in it that Slack would parse for mentions and links."""
    parsed = [text["text"] for text in text_objects(blocks(message)) if text["type"] == "mrkdwn"]
    return "\n".join([message.body["text"], *parsed])


def fields(form):
    return {block["block_id"]: block["element"] for block in form["blocks"]}


def buttons(message):
    return [node for node in nodes(blocks(message)) if node.get("type") == "button"]


def button(message, label):
    [found] = [button for button in buttons(message) if button["text"]["text"].startswith(label)]
    return found


class Faults(defaultdict):
    """By method, what goes wrong with the next calls: an HTTP status, an error code, or "lost answer"."""

    def __init__(self):
        super().__init__(list)
        self.calls = []
        self.otherwise = lambda method: None
        self.retry_after = "30"

    @web.middleware
    async def middleware(self, request, handler):
        if (method := request.match_info.get("method")) is None:
            return await handler(request)
        self.calls.append(method)
        fault = self[method].pop(0) if self[method] else self.otherwise(method)
        if isinstance(fault, int):
            return web.json_response(
                {"ok": False, "error": "ratelimited"}, status=fault, headers={"Retry-After": self.retry_after}
            )
        if fault and fault != "lost answer":
            return web.json_response({"ok": False, "error": fault})
        answer = await handler(request)
        if fault:
            request.transport.abort()
        return answer
