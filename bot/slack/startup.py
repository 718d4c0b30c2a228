"""What is asked of Slack before the bot takes its first message."""

from collections.abc import Awaitable
from typing import Any, TypeVar

from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient

from bot.base.errors import SignoffError
from bot.config.schema import Config
from bot.slack.delivery.private_channels import exposure_of
from bot.slack.failures import FAILED_CALL, refusal

T = TypeVar("T")


async def identify(client: AsyncWebClient) -> AuthorizeResult:
    fix = "Copy the Bot User OAuth Token again from your Slack app's OAuth & Permissions page"
    answer = await ask(client.auth_test(), "SLACK_BOT_TOKEN", fix)
    scopes = answer.headers.get("x-oauth-scopes")
    return AuthorizeResult.from_auth_test_response(bot_token=client.token, bot_scopes=scopes, auth_test_response=answer)


async def socket_url(client: AsyncWebClient, app_token: str) -> str:
    """Ask Slack for a Socket Mode URL. Left to ask for itself, the socket client would try a bad token for ever."""
    fix = "Turn on Socket Mode, and generate an app-level token with the scope connections:write"
    return str((await ask(client.apps_connections_open(app_token=app_token), "SLACK_APP_TOKEN", fix))["url"])


async def joined_channel(client: AsyncWebClient, key: str, channel: str) -> dict[str, Any]:
    """Look up a channel, and raise unless the bot can write in it. `key` says where in the config it is named."""
    invite = "In that channel, type /invite @Signoff"
    answer = await ask(client.conversations_info(channel=channel), f"{key} ({channel})", f"Check the id. {invite}")
    info: dict[str, Any] = answer["channel"]
    if info.get("is_archived"):
        raise SignoffError(f"{key} ({channel}) is archived. Unarchive it, or use another.")
    if info.get("is_member") is False:
        raise SignoffError(f"{key} ({channel}) doesn't have the bot in it. {invite}.")
    return info


async def private_channel(client: AsyncWebClient, key: str, channel: str) -> dict[str, Any]:
    info = await joined_channel(client, key, channel)
    if exposure := exposure_of(info):
        raise SignoffError(f"{key} ({channel}) {exposure}.")
    return info


async def check_channels(client: AsyncWebClient, config: Config, old: Config | None = None) -> None:
    """Check the channels that cards and published texts go to, except those that the old config had too."""
    for channel, key in config.private_channels.items():
        if not (old and channel in old.private_channels):
            await private_channel(client, key, channel)
    if config.review and not (old and old.review == config.review):
        await joined_channel(client, "review.publish_to", config.review.publish_to)


async def ask(call: Awaitable[T], key: str, fix: str) -> T:
    try:
        return await call
    except FAILED_CALL as error:
        if code := refusal(error):
            raise SignoffError(f"Slack refused {key}: {code}. {fix}.") from None
        cause = type(error).__name__
        raise SignoffError(
            f"Slack didn't answer ({cause}). Check the network and SLACK_API_URL, and try again."
        ) from None
