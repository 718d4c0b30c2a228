"""What is asked of Slack before the bot takes its first message."""

from collections.abc import Awaitable

from aiohttp import ClientError
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bot.errors import SignoffError
from bot.slack.failures import refusal


async def identify(client: AsyncWebClient) -> AuthorizeResult:
    fix = "Copy the Bot User OAuth Token again from your Slack app's OAuth & Permissions page"
    answer = await _ask(client.auth_test(), "SLACK_BOT_TOKEN", fix)
    return AuthorizeResult.from_auth_test_response(bot_token=client.token, auth_test_response=answer)


async def socket_url(client: AsyncWebClient, app_token: str) -> str:
    """Asked for here because the socket client would try a bad token for ever."""
    fix = "Turn on Socket Mode, and generate an app-level token with the scope connections:write"
    return str((await _ask(client.apps_connections_open(app_token=app_token), "SLACK_APP_TOKEN", fix))["url"])


async def check_approvers_channel(client: AsyncWebClient, channel: str) -> None:
    key, invite = f"approvals.channel ({channel})", "In that channel, type /invite @Signoff"
    info = (await _ask(client.conversations_info(channel=channel), key, f"Check the id. {invite}"))["channel"]
    problems = {
        "is public, and cards show orders and amounts. Make it private": not info.get("is_private"),
        "is shared with another organisation. Use one that isn't": (
            info.get("is_ext_shared") or info.get("is_pending_ext_shared")
        ),
        "is archived. Unarchive it, or use another": info.get("is_archived"),
        f"doesn't have the bot in it. {invite}": info.get("is_member") is False,
    }
    for problem, found in problems.items():
        if found:
            raise SignoffError(f"{key} {problem}.")


async def _ask(call: Awaitable[AsyncSlackResponse], key: str, fix: str) -> AsyncSlackResponse:
    try:
        return await call
    except (SlackApiError, ClientError, TimeoutError) as error:
        if code := refusal(error):
            raise SignoffError(f"Slack refused {key}: {code}. {fix}.") from None
        cause = type(error).__name__
        raise SignoffError(
            f"Slack didn't answer ({cause}). Check the network and SLACK_API_URL, and try again."
        ) from None
