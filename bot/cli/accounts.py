"""`signoff accounts`."""

from pathlib import Path

import click

from bot.base.terminal import counted, printable
from bot.cli.options import encoding_option, file_argument, json_option


@click.group()
def accounts() -> None:
    """Import and list the customer companies."""


@accounts.command("import")
@file_argument
@encoding_option
@click.option("--dry-run", is_flag=True, help="Count what would change, and change nothing.")
def import_(file: Path, encoding: str | None, dry_run: bool) -> None:
    """Add or update accounts from a CSV or XLSX file. If any row is wrong, nothing is imported.

    It has a row for each channel, with the columns account and channel. It may also have organisation, emails,
    stripe_customer, tier, owner and mode.
    """
    from bot.accounts import importing
    from bot.cli.data import database

    listed = importing.read(file, encoding)
    with database(or_scratch=dry_run) as db, db.transaction() as tx, tx.connection.begin_nested() as attempt:
        added, changed = importing.store(tx, listed)
        if dry_run:
            attempt.rollback()
    click.echo(
        f"{'Would import' if dry_run else 'Imported'} {counted(len(listed.accounts), 'account')}: "
        f"{added:,} new, {changed:,} changed, {len(listed.accounts) - added - changed:,} the same."
    )
    if listed.unread:
        click.echo(printable(f"These columns were not read: {', '.join(listed.unread[:20])}."))


@accounts.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the accounts, with a row for each channel."""
    from bot.accounts.accounts import export
    from bot.cli.data import show

    show(export, "json" if as_json else "table")
