"""The doctor's checks of the Slack app, its channels and its people."""

from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from slack_sdk.web.async_client import AsyncWebClient

from bot.base.errors import SignoffError
from bot.base.people import is_group
from bot.base.terminal import printable
from bot.config.environment import Settings
from bot.config.schema import Config
from bot.config.workflows import SUPPORT
from bot.setup import names
from bot.setup.findings import Finding, Result, attempt, note, ok
from bot.setup.slack import ask_slack
from bot.slack import startup
from bot.slack.manifest import BOT_SCOPES

Check = Callable[..., Awaitable[Result]]


def examine(settings: Settings, config: Config | None) -> Iterator[Finding]:
    problems = settings.slack_problems()

    def check(subject: str, question: Check, *args: Any) -> Finding:
        if problem := problems.get(subject) or problems.get("SLACK_API_URL"):
            return Finding("FAIL", subject, problem)
        return attempt(subject, lambda: ask_slack(settings, question, *args))

    if settings.slack_signing_secret and not settings.slack_app_token:
        yield Finding("note", "SLACK_APP_TOKEN", "None is set, so use `run --http`. The signing secret can't be tried.")
    else:
        yield check("SLACK_APP_TOKEN", _app_token, settings.slack_app_token.get_secret_value())
    yield (token := check("SLACK_BOT_TOKEN", _bot_token))
    if token.verdict == "ok":
        yield check("Scopes", _scopes)
    if token.verdict != "ok" or config is None:
        yield Finding("note", "Channels, people", "They can't be checked until the above is mended.")
        return
    if not config.channels:
        yield Finding(
            "note", "Support channel", "None is under [channels], so only accounts and direct messages are answered."
        )
    for channel, workflow in config.channels.items():
        yield check("Support channel" if workflow == SUPPORT else "Workflow channel", _joined, "channels", channel)
    if config.review:
        yield check("Publishing channel", _joined, "review.publish_to", config.review.publish_to)
    yield (approvers := check("Approvers' channel", _private_channel, "approvals.channel", config.approvals.channel))
    if config.staff_channel:
        yield check("Staff channel", _private_channel, "staff_channel", config.staff_channel)
    if config.finance_channel:
        yield check("Finance channel", _private_channel, "finance_channel", config.finance_channel)
    removed = set(config.approvals.barred).difference(config.admins, config.staff)  # they may well have left
    for name in sorted(config.all_staff - removed):
        role = "Admin" if name in config.admins else "Approver" if name in config.voters else "Staff"
        yield check(role, _staff_member, name, config, approvers.verdict == "ok")


async def _app_token(client: AsyncWebClient, token: str) -> Result:
    await startup.socket_url(client, token)
    return ok("can open Socket Mode")


async def _bot_token(client: AsyncWebClient) -> Result:
    return ok(f"is for {(await startup.identify(client)).url}")


async def _scopes(client: AsyncWebClient) -> Result:
    granted = (await startup.identify(client)).bot_scopes
    if granted is None:
        return note("Slack didn't list them.")
    if missing := [scope for scope in BOT_SCOPES if scope not in granted]:
        raise SignoffError(
            f"The token lacks {', '.join(missing)}. Paste the output of `signoff manifest` into the app's "
            "App Manifest page, and reinstall the app."
        )
    return ok(f"has all {len(BOT_SCOPES)}")


async def _joined(client: AsyncWebClient, key: str, channel: str) -> Result:
    info = await startup.joined_channel(client, key, channel)
    return ok(f"#{printable(info['name'])} has the bot in it")


async def _private_channel(client: AsyncWebClient, key: str, channel: str) -> Result:
    info = await startup.private_channel(client, key, channel)
    return ok(f"#{printable(info['name'])} is private, not shared, and has the bot in it")


async def _staff_member(client: AsyncWebClient, name: str, config: Config, has_channel: bool) -> Result:
    label, users = await (_group if is_group(name) else _user)(client, name)
    if not has_channel:
        return ok(f"{label} exists")
    channel = config.approvals.channel if name in config.deciders else config.alerts_channel
    place = "the approvers' channel" if channel == config.approvals.channel else "the staff channel"
    absent = users.difference(await names.members_of(client, channel))
    if not absent:
        return ok(f"{label} is in {place}")
    who = f"{label} isn't" if absent == users else f"{len(absent)} of the {len(users)} in {label} aren't"
    problem = f"{who} in {place}, and won't see what is posted for them. Add them to it."
    if absent == users and name in config.voters:
        raise SignoffError(problem)
    return note(problem)


async def _user(client: AsyncWebClient, user: str) -> tuple[str, set[str]]:
    fix = "In signoff.toml, put the id that Copy member ID gives in the person's profile"
    person = names.person((await startup.ask(client.users_info(user=user), user, fix))["user"])
    if person.info.get("deleted") or person.info.get("is_bot"):
        state = "is deactivated" if person.info.get("deleted") else "is a bot"
        raise SignoffError(f"{person.label}, {user}, {state}. Name someone else in signoff.toml.")
    return person.label, {user}


async def _group(client: AsyncWebClient, group: str) -> tuple[str, set[str]]:
    fix = "Check the group's id in signoff.toml. Groups need a paid plan, so otherwise name the people"
    users = (await startup.ask(client.usergroups_users_list(usergroup=group), group, fix))["users"]
    if not users:
        raise SignoffError(f"The group {group} is empty. Add people to it, or name others in signoff.toml.")
    return f"the group {group}", set(users)
