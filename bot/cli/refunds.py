"""`signoff refunds`."""

import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

import click

from bot.cli.options import csv_option, json_option


@click.group()
def refunds() -> None:
    """See what came of each refund, and what finance has to pay."""


@refunds.command("list")
@json_option
@csv_option
def list_(as_json: bool, as_csv: bool) -> None:
    """List every refund, with its state, approvers and reference."""
    from bot.cli.data import show
    from bot.orders.payouts import COLUMNS, listing

    show(listing, "csv" if as_csv else "json" if as_json else "table", COLUMNS)


@refunds.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--all", "everything", is_flag=True, help="Add every other refund, in whatever state.")
def export(file: Path | None, everything: bool) -> None:
    """Write the refunds that finance is to pay as CSV, to a new FILE or else to standard output.

    Each is in one export only, so that none is paid twice.
    """
    from bot.cli.data import existing_database, show, transaction
    from bot.orders import payouts
    from bot.store.tables import requests

    existing_database()
    with ExitStack() as stack:
        try:
            stack.enter_context(redirect_stdout(stack.enter_context(file.open("x")) if file else sys.stdout))
        except OSError as error:
            raise click.ClickException(f"{file} can't be made: {error.strerror}. Nothing was exported.") from None
        # Marked first: an export that is lost can be had again with --all, but one that came twice might be paid twice.
        with transaction() as tx:
            held, only = payouts.mark_exported(tx), [] if everything else [requests.c.exported_at == tx.now]
        show(lambda tx: payouts.listing(tx, *only), "csv", payouts.COLUMNS)
    for why in held:
        click.echo(why, err=True)
