"""The Slack app that Signoff needs."""

import copy
import json
from typing import Any
from urllib.parse import quote

BOT_SCOPES = (
    "channels:history",
    "channels:read",
    "chat:write",
    "commands",
    "files:write",
    "groups:history",
    "groups:read",
    "im:history",
    "im:read",
    "im:write",
    "usergroups:read",
    "users:read",
    "users:read.email",
)
BOT_EVENTS = (
    "app_home_opened",
    "channel_id_changed",
    "channel_shared",
    "member_joined_channel",
    "message.channels",
    "message.groups",
    "message.im",
)

MANIFEST: dict[str, Any] = {
    "display_information": {
        "name": "Signoff",
        "description": "A support desk whose agents can't spend money without a person's sign-off",
    },
    "features": {
        "app_home": {"home_tab_enabled": True, "messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
        "bot_user": {"display_name": "Signoff", "always_online": True},
        "slash_commands": [
            {
                "command": "/signoff",
                "description": "See and decide requests",
                "usage_hint": "help | pending | show ID | stats | away @deputy UNTIL | pause",
                "should_escape": True,  # so that @user arrives as an id
            }
        ],
    },
    "oauth_config": {"scopes": {"bot": BOT_SCOPES}},
    "settings": {
        "event_subscriptions": {"bot_events": BOT_EVENTS},
        "interactivity": {"is_enabled": True},
        "socket_mode_enabled": True,
    },
}


def for_http(url: str) -> dict[str, Any]:
    """Return the manifest with Slack sending everything to this address instead of over a socket."""
    manifest = copy.deepcopy(MANIFEST)
    settings = manifest["settings"]
    settings["socket_mode_enabled"] = False
    settings["event_subscriptions"]["request_url"] = settings["interactivity"]["request_url"] = url
    manifest["features"]["slash_commands"][0]["url"] = url
    return manifest


def creation_link() -> str:
    manifest = quote(json.dumps(MANIFEST, separators=(",", ":")), safe="")
    return f"https://api.slack.com/apps?new_app=1&manifest_json={manifest}"
