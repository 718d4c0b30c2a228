"""`signoff init`: from an empty folder to a config that names real channels and people."""

import re
import sys
import textwrap
from collections.abc import Callable
from functools import partial

import click
from pydantic import SecretStr

from bot.base.errors import SignoffError
from bot.config.environment import Settings, load_settings
from bot.knowledge.embeddings import DEFAULT_MODEL
from bot.setup import embedding_model, names
from bot.setup.files import CONFIG, ENV, config_with, env_with
from bot.setup.names import Named
from bot.setup.slack import ask_slack
from bot.slack import startup
from bot.slack.delivery.private_channels import exposure_of
from bot.slack.manifest import creation_link

TOKENS = """\
Its two tokens go in .env:
  SLACK_APP_TOKEN  Basic Information: generate an app-level token with the scope connections:write
  SLACK_BOT_TOKEN  OAuth & Permissions: install the app, and copy the Bot User OAuth Token"""
CHANNELS = """
Make two channels if you have none, and type /invite @Signoff in each:
  one for customers, where everyone can read every thread
  a private one for the approvers and admins, not shared with another organisation

Answer with names. Put commas between several."""
NEXT = """
Next:
  signoff orders import FILE   with the columns order_id, email, total, currency and status
  signoff doctor               checks all of it
  signoff run                  uses buttons until you set SIGNOFF_MODEL and its provider's key in .env"""
INVITE_BOT = "Type /invite @Signoff in that channel, then try again."


def init() -> None:
    for file in (ENV, CONFIG):
        click.echo(f"Wrote {file.path}." if file.create() else f"{file.path} is there already.")
    click.echo(f"\nThis link creates the Slack app, if you haven't yet:\n\n{creation_link()}\n\n{TOKENS}")

    is_new_config = CONFIG.is_blank
    try:
        settings = load_settings()
        if not settings.slack_bot_token.get_secret_value() and ENV.is_blank and sys.stdin.isatty():
            settings = _take_tokens(settings)
        if not CONFIG.is_blank:
            click.echo(f"\n{CONFIG.path} has been filled in, and is left as it is. To choose anew, move it away.")
        elif settings.slack_bot_token.get_secret_value():
            _choose_by_name(settings)
        else:
            click.echo("\nWith the tokens in place, run `signoff init` again to choose channels and people by name.")
    except click.Abort:
        click.echo(f"\nNothing was chosen. Run `signoff init` again, or put the ids in {CONFIG.path} yourself.")
    if is_new_config and sys.stdout.isatty():
        embedding_model.fetch(DEFAULT_MODEL)
    click.echo(NEXT)


def _take_tokens(settings: Settings) -> Settings:
    click.echo("\nPaste them here, where they won't show, or press Enter to do it later.")
    while (app_token := _token("SLACK_APP_TOKEN", "xapp-")) and (bot_token := _token("SLACK_BOT_TOKEN", "xoxb-")):
        tokens = {"SLACK_APP_TOKEN": app_token, "SLACK_BOT_TOKEN": bot_token}
        given = settings.model_copy(update={name.lower(): SecretStr(token) for name, token in tokens.items()})
        try:
            ask_slack(given, startup.identify)
            ask_slack(given, startup.socket_url, app_token)
        except SignoffError as error:
            click.echo(error)
        else:
            ENV.fill_in(env_with(tokens))
            click.echo(f"Slack accepts both. They are in {ENV.path}.")
            return given
    return settings


def _token(name: str, prefix: str) -> str:
    while True:
        token: str = click.prompt(name, "", hide_input=True, show_default=False).strip()
        if not token or re.fullmatch(rf"{prefix}[\w.-]+", token, re.ASCII):
            return token
        click.echo(f"That isn't it: this one begins with {prefix}")


def _choose_by_name(settings: Settings) -> None:
    ask_slack(settings, startup.identify)
    click.echo(CHANNELS)
    channels = partial(ask_slack, settings, names.channels_joined)
    support = _choose("Customers' channels", channels, INVITE_BOT)

    def suits_approvers(chosen: list[Named]) -> None:
        if len(chosen) > 1 or chosen[0].id in (channel.id for channel in support):
            raise SignoffError("Name one channel, in which customers don't write.")
        if exposure := exposure_of(chosen[0].info):
            raise SignoffError(f"{chosen[0].label} {exposure}.")

    [channel] = _choose("Approvers' channel", channels, INVITE_BOT, suits_approvers)
    people = partial(ask_slack, settings, names.people_in, channel.id)
    invite_them = f"If they aren't in {channel.label}, add them, then try again."
    click.echo("\nNobody approves their own request, so for a trial the customer must be someone else.")
    approvers, admins = (_choose(role, people, invite_them) for role in ("Approvers", "Admins"))
    CONFIG.fill_in(config_with(support, channel, approvers, admins))
    click.echo(f"\nThey are in {CONFIG.path}, where you can also change which refunds need approval.")


def _choose(
    question: str,
    look_up: Callable[[], list[Named]],
    if_missing: str,
    check: Callable[[list[Named]], None] = lambda chosen: None,
) -> list[Named]:
    """Prompt for names until all are found. Slack is asked after each answer, so whatever was just invited is there."""
    while True:
        typed = filter(str.strip, re.split(r"[,;]|\s(?=[#@])", click.prompt(question)))
        candidates = look_up()
        try:
            found = {(one := names.find(name, candidates, if_missing)).id: one for name in typed}
            if chosen := list(found.values()):
                check(chosen)
                click.echo(f"  ✓ {', '.join(named.label for named in chosen)}")
                return chosen
        except SignoffError as error:
            known = textwrap.shorten(", ".join(candidate.label for candidate in candidates), 400, placeholder=" …")
            click.echo(f"  {error}\n  There are: {known or 'none yet'}")
