"""What a failed call to Slack means."""

from datetime import timedelta

from aiohttp import ClientError
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_slack_response import AsyncSlackResponse

PASSING = frozenset(
    {"internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited", "rate_limited"}
)
BAD_TOKEN = frozenset({"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"})
FAILED_CALL = (SlackApiError, ClientError, TimeoutError)


def _response(error: BaseException) -> AsyncSlackResponse | None:
    response = error.response if isinstance(error, SlackApiError) else None
    return response if isinstance(response, AsyncSlackResponse) else None


def retry_after(error: BaseException) -> timedelta | None:
    """Return how long Slack asks us to wait, if it turned the call away for its rate limit."""
    response = _response(error)
    if response is None or response.status_code != 429:
        return None
    return timedelta(seconds=max(float(response.headers.get("Retry-After", 1)), 1))


def refusal(error: BaseException) -> str | None:
    """Return Slack's error code, if it did nothing and trying again won't help until a person acts."""
    response = _response(error)
    code = response.get("error") if response is not None and response.status_code == 200 else None
    return None if code in PASSING else code
