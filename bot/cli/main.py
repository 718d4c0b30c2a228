"""The `signoff` command. Each subcommand imports what it needs when it runs, so that the others start quickly."""

import json
import sys
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

import click

from bot.base.errors import SignoffError
from bot.cli.accounts import accounts
from bot.cli.audit import audit
from bot.cli.month_end import ledger, reconcile, report
from bot.cli.options import Moment, file_argument, json_option
from bot.cli.orders import orders
from bot.cli.refunds import refunds
from bot.cli.upkeep import backup, forget, moving

PORT = click.IntRange(1, 65535)


class Signoff(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SignoffError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Signoff)
@click.version_option(package_name="signoff")
def signoff() -> None:
    """A Slack support desk whose AI agents can't spend money without a person's sign-off.

    It reads .env and signoff.toml from the working folder.
    """


@signoff.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Play your own signoff.toml in place of the sample's. No refund goes to a real shop.",
)
@click.option("--real-tools", is_flag=True, help="With --config, let your tools and graphs really do what is approved.")
def demo(port: int, no_browser: bool, config: Path | None, real_tools: bool) -> None:
    """Try it in a browser, with no workspace, tokens or key.

    It runs the real bot on sample orders, against a stand-in for Slack. Of your .env it uses only the model.
    """
    if real_tools and not config:
        raise click.UsageError("--real-tools needs --config.")

    from bot.cli.demo import run_demo

    run_demo(port, not no_browser and sys.stdout.isatty(), config, real_tools)


@signoff.command()
def init() -> None:
    """Write .env and signoff.toml, and help to create the Slack app.

    Once it has the app's tokens, it asks for the channels and people by name. It never overwrites what
    you wrote: a file is filled in only while it is still the blank one, byte for byte.
    """
    from bot.setup.init import init

    init()


@signoff.command()
def doctor() -> None:
    """Check the tokens, scopes, channels, people, database and model, and say how to mend what is wrong."""
    from bot.config.environment import load_settings
    from bot.setup.doctor import examine

    failures = 0
    for verdict, subject, detail in examine(load_settings()):
        mark = click.style(f"{verdict:4}", fg={"ok": "green", "note": "yellow", "FAIL": "red"}[verdict])
        click.echo(f"{mark}  {subject:18}  " + detail.replace("\n", "\n" + " " * 26))
        failures += verdict == "FAIL"
    if failures:
        raise SignoffError(f"{failures} of the checks failed.")
    click.echo("Ready for `signoff run`.")


@signoff.command()
@click.option("--http", type=PORT, help="Take Slack's requests on this port, at /slack/events, and open no socket.")
@click.option("--health", type=PORT, help="Serve /healthz, /readyz and /metrics on this port.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address for those ports.")
@click.option("--debug", is_flag=True, help="Log the text of exceptions too, which may quote customers.")
def run(http: int | None, health: int | None, host: str, debug: bool) -> None:
    """Connect to Slack and answer until stopped."""
    from bot.config.environment import load_settings
    from bot.config.file import load_config

    settings = load_settings()
    if problems := settings.slack_problems(over_http=bool(http)) | settings.model_problems():
        raise SignoffError(
            "\n".join(["Run `signoff init`, or set these in .env or the environment:", *problems.values()])
        )
    config = load_config()

    from bot.runtime import process
    from bot.runtime.wiring import Ports

    process.run(settings, config, Ports(host, http, health), debug)


@signoff.command()
@click.option("--url", help="For `run --http`: its public address, ending in /slack/events.")
def manifest(url: str | None) -> None:
    """Print the manifest to create the Slack app from."""
    from bot.slack.manifest import MANIFEST, for_http

    click.echo(json.dumps(for_http(url) if url else MANIFEST, indent=2))


@signoff.command()
@click.argument("language", type=click.Choice(["en", "zh"]), default="en")
def messages(language: str) -> None:
    """Print the fixed messages to customers, which [messages.LANGUAGE] in signoff.toml can reword."""
    click.echo(files("bot.base.catalogue").joinpath(f"{language}.toml").read_text("utf-8"), nl=False)


@signoff.group("eval")
def evaluate() -> None:
    """Measure your model, rules and articles before you trust them."""


@evaluate.command()
@file_argument
@json_option
def routing(file: Path, as_json: bool) -> None:
    """Route each row of a CSV with the columns text and route.

    A route is an agent's name, human, or none for an off-topic message.
    """
    from bot.cli.evaluate import routing

    routing(file, as_json)


@evaluate.command()
@file_argument
@json_option
def search(file: Path, as_json: bool) -> None:
    """Search the articles for each row of a CSV with the columns text and id.

    The id is an article's file name, or the id in your CSV of answers. Leave it empty if nothing should be found.
    """
    from bot.cli.evaluate import search

    search(file, as_json)


@evaluate.command()
@click.option(
    "--transcripts",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    default="eval-transcripts.txt",
    show_default=True,
    help="Where to save all that was said.",
)
@json_option
def conversations(transcripts: Path, as_json: bool) -> None:
    """Play whole conversations with your model, and judge them by the refunds and tickets that they leave.

    It runs in the sandbox, on sample orders, and touches none of your data.
    """
    from bot.cli.evaluate import conversations

    conversations(transcripts, as_json)


@signoff.group()
def tickets() -> None:
    """See who is waiting for a person."""


@tickets.command("list")
@json_option
def list_tickets(as_json: bool) -> None:
    """List the tickets."""
    from bot.cli.data import show
    from bot.conversations.tickets import export

    show(export, "json" if as_json else "table")


@signoff.group()
def policy() -> None:
    """Try a policy before it is in force."""


@policy.command()
@file_argument
@click.option("--since", type=Moment(), help="Only requests from this day on.")
@json_option
def rehearse(file: Path, since: datetime | None, as_json: bool) -> None:
    """Replay past requests under a draft of signoff.toml, and show which would go another way. It changes nothing."""
    from bot.cli.rehearse import rehearse

    rehearse(file, since, as_json)


for command in (accounts, audit, orders, refunds, ledger, reconcile, report, backup, forget, moving):
    signoff.add_command(command)
