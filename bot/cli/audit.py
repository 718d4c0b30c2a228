"""`signoff audit`."""

import re
from datetime import datetime, timedelta

import click

from bot.cli.options import Moment, csv_option, json_option


def _person(context: click.Context, parameter: click.Parameter, typed: str | None) -> str | None:
    if typed is not None and not re.fullmatch(r"@?[UWS][A-Z0-9]{2,}", typed.upper()):
        raise click.BadParameter("give a Slack id, such as U024BE7LH. It is under Copy member ID in a profile.")
    return typed and typed.upper().lstrip("@")


@click.group(invoke_without_command=True)
@click.option("--since", type=Moment(), help="From this day or time. Times are in UTC unless they say otherwise.")
@click.option("--until", type=Moment(whole_day=timedelta(days=1)), help="To the end of this day, or until this time.")
@click.option("--person", callback=_person, help="What this Slack id did, asked for or is named in.")
@click.option("--order", help="Only this order.")
@click.option("--request", help="Only this request.")
@click.option("--words", is_flag=True, help="Add what people wrote: reasons, comments, summaries and linked emails.")
@json_option
@csv_option
@click.pass_context
def audit(
    context: click.Context,
    since: datetime | None,
    until: datetime | None,
    person: str | None,
    order: str | None,
    request: str | None,
    words: bool,
    as_json: bool,
    as_csv: bool,
) -> None:
    """List every request, decision, refusal, effect and change of config."""
    if context.invoked_subcommand:
        return
    if as_json and as_csv:
        raise click.UsageError("Choose one of --json and --csv.")
    if since and until and since >= until:
        raise click.UsageError("--since is after --until.")

    from bot.cli.data import show
    from bot.store.audit import FIELDS, Filter, export

    only = Filter(since, until, person, order, request and f"R-{request.upper().removeprefix('R-')}")
    form = "csv" if as_csv else "json" if as_json else "table"
    columns = [name for name in FIELDS if name != "hash" or form != "table"] + (["text"] if words else [])
    show(lambda tx: export(tx, words, only), form, columns)


@audit.command()
@click.option("--hash", "known", help="A hash from a daily digest. With it, a rewrite of the whole log shows too.")
def verify(known: str | None) -> None:
    """Check that no row has been changed, removed or slipped in."""
    if known is not None and not re.fullmatch(r"[0-9a-fA-F]{64}", known := known.strip()):
        raise click.BadParameter("a hash has 64 hexadecimal digits. Copy it whole from a digest.", param_hint="--hash")

    from bot.cli.data import transaction
    from bot.store.audit import verify

    with transaction(reading=True) as tx:
        head = verify(tx, bytes.fromhex(known) if known else None)
    click.echo(f"All {head.id:,} rows match their hashes. The latest is {head.hash.hex() or 'yet to come'}.")
    click.echo("The log still has the row that --hash stands for." if known else "To rule out a rewrite, add --hash.")
