"""The Bolt app, with every listener on it."""

import os
import re
from collections.abc import Callable, Mapping

import structlog
from slack_bolt.async_app import AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient

from bot.approvals.team import Teams
from bot.config.live import LiveConfig
from bot.slack.audience import Audience
from bot.slack.commands.dispatch import Commands
from bot.slack.directory import Directory
from bot.slack.listeners import accounts, customers, people, staff, travel
from bot.slack.listeners.events import ChannelEvents
from bot.store.database import Database
from bot.tools.own_tool import OwnTool

log = structlog.get_logger()


def build_bolt_app(
    db: Database,
    live: LiveConfig,
    client: AsyncWebClient,
    directory: Directory,
    teams: Teams,
    audience: Audience,
    channel_events: ChannelEvents,
    commands: Commands,
    identity: AuthorizeResult,
    signing_secret: str | None,
    tools: Callable[[], Mapping[str, OwnTool]],
) -> AsyncApp:
    """Build the Bolt app with all its listeners. With no secret it is for a socket, whose messages aren't signed."""

    async def authorize() -> AuthorizeResult:
        # Left to itself, Bolt calls auth.test on a request, and if that fails acknowledges it unhandled.
        return identity

    # Bolt reads these itself. The first would switch it to OAuth, and it warns of any token beside `authorize`.
    for name in ("SLACK_CLIENT_SECRET", "SLACK_BOT_TOKEN"):
        os.environ.pop(name, None)
    app = AsyncApp(
        name="signoff",
        client=AsyncWebClient(base_url=client.base_url, session=client.session),
        authorize=authorize,
        process_before_response=True,
        signing_secret=signing_secret,
        request_verification_enabled=signing_secret is not None,
    )
    channel_events.listen(app)
    customers.listen(app, db, live, client, directory)
    travel.listen(app, db, live, client, tools)
    people.listen(app, db, live, directory)
    accounts.listen(app, db, live, client, directory, teams, audience)
    staff.listen(app, db, teams, client, commands, directory.workspace_url)

    @app.event(re.compile(".*"))
    async def on_other_event() -> None:
        """Acknowledge any other event, since Slack sends again whatever no listener takes."""

    @app.error
    async def on_error(error: Exception) -> None:
        # Unacknowledged, an event comes again, and whoever clicked sees an error.
        log.error("listener_failed", exc_info=error)

    return app
