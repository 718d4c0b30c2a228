"""The manifest against the source, with the scopes that the stand-in enforces in every other test."""

import ast
from pathlib import Path

from slack_sdk.web.async_client import AsyncWebClient

import bot
from bot.sandbox.slack.web_api import EMAIL_SCOPE, HISTORY, SCOPES
from bot.slack.manifest import MANIFEST

SOURCE = [
    node
    for path in Path(bot.__file__).parent.rglob("*.py")
    if path.relative_to(Path(bot.__file__).parent).parts[0] != "sandbox"
    for node in ast.walk(ast.parse(path.read_text()))
]
MADE_OF = {"files.upload.v2": ["files.getUploadURLExternal", "files.completeUploadExternal"]}
MESSAGE_EVENTS = {"message.channels": "channel", "message.groups": "group", "message.im": "im"}
ABOUT_CHANNELS = ("channel_shared", "channel_id_changed", "member_joined_channel")
SCOPES_OF_EVENT = {
    "app_home_opened": set(),
    **dict.fromkeys(ABOUT_CHANNELS, frozenset({"channels:read", "groups:read"})),
} | {event: {HISTORY[kind]} for event, kind in MESSAGE_EVENTS.items()}


def methods_called():
    names = {node.attr for node in SOURCE if isinstance(node, ast.Attribute)}
    api = {name for name in vars(AsyncWebClient) if "_" in name.strip("_")}
    called = {name.replace("_", ".") for name in names & api}
    return {method for name in called for method in MADE_OF.get(name, [name])}


def listened_for(kind):
    calls = (node for node in SOURCE if isinstance(node, ast.Call) and ast.unparse(node.func) == f"app.{kind}")
    return {call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)}


def events_used():
    return {event for name in listened_for("event") for event in (MESSAGE_EVENTS if name == "message" else [name])}


def test_it_subscribes_to_exactly_the_events_that_have_a_listener():
    assert set(MANIFEST["settings"]["event_subscriptions"]["bot_events"]) == events_used()
    assert {command["command"] for command in MANIFEST["features"]["slash_commands"]} == listened_for("command")
    assert MANIFEST["features"]["app_home"]["home_tab_enabled"] == ("views.publish" in methods_called())


def test_it_asks_for_exactly_the_scopes_that_the_code_uses():
    needed = {scope for event in events_used() for scope in SCOPES_OF_EVENT[event]}
    for scope in filter(None, (SCOPES[method] for method in methods_called())):
        needed |= set(scope.values()) if isinstance(scope, dict) else {scope}
    needed |= {"commands"} if listened_for("command") else set()
    calls = (ast.unparse(node) for node in SOURCE if isinstance(node, ast.Call))
    needed |= {EMAIL_SCOPE} if any(call.endswith(".get('email')") for call in calls) else set()
    assert set(MANIFEST["oauth_config"]["scopes"]["bot"]) == needed
