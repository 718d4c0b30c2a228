"""`signoff orders`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bot.base.terminal import counted, printable
from bot.cli.options import encoding_option, file_argument, json_option

if TYPE_CHECKING:
    from bot.orders.importing.merging import OrderChange
    from bot.orders.importing.report import Report

STEPS = 1000


@click.group()
def orders() -> None:
    """Import and list the shop's orders."""


def _mapped(context: click.Context, parameter: click.Parameter, typed: tuple[str, ...]) -> dict[str, str]:
    from bot.base.sheet import spelling_of
    from bot.orders.importing.layouts import COLUMNS

    mapped = {}
    for pair in typed:
        column, equals, title = (part.strip() for part in pair.partition("="))
        if column.lower() not in COLUMNS or not equals or (not title and column.lower() in ("order_id", "total")):
            raise click.BadParameter(f'write it like "total=Amount paid". The columns are {", ".join(COLUMNS)}.')
        mapped[column.lower()] = title
    titles = [spelling_of(title) for title in mapped.values() if title]
    if len(mapped) < len(typed) or len(set(titles)) < len(titles):
        raise click.BadParameter("a column or a title is named twice.")
    return mapped


def _currency(context: click.Context, parameter: click.Parameter, typed: str | None) -> str | None:
    from bot.base.money import known_currencies

    if typed is not None and typed.upper() not in known_currencies():
        raise click.BadParameter("write three letters, such as USD.")
    return typed and typed.upper()


def _shop(context: click.Context, parameter: click.Parameter, typed: str | None) -> str | None:
    from bot.orders.book import SHOP_NAME

    if typed is not None and not SHOP_NAME.fullmatch(typed):
        raise click.BadParameter("write up to 20 letters and digits, beginning with a letter, such as eu.")
    return typed


@orders.command("import")
@file_argument
@click.option(
    "--map", "mapped", multiple=True, callback=_mapped, metavar="COLUMN=TITLE", help="A column's title in the file."
)
@click.option("--currency", callback=_currency, help="For a file that doesn't say.")
@encoding_option
@click.option("--shop", callback=_shop, metavar="NAME", help="For a second shop: its order 1001 becomes NAME/1001.")
@click.option("--overwrite", is_flag=True, help="Let the file correct an order's owner, total or payment.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
def import_(file: Path, dry_run: bool, **how: Any) -> None:
    """Add or update orders from a CSV or XLSX file. If any row is wrong, nothing is imported.

    It knows the exports of Shopify, WooCommerce and Stripe. Any other file needs the columns order_id, email, total,
    currency and status, and may have tracking_number, created_at, refunded, payment_status, payment_id and more.
    """
    from bot.cli.data import database
    from bot.orders.importing.importer import Options, import_orders

    with (
        database(or_scratch=dry_run) as db,
        click.progressbar(length=STEPS, label="Importing", file=sys.stderr, hidden=not sys.stderr.isatty()) as bar,
    ):
        options = Options(**how, dry_run=dry_run, on_progress=lambda share: bar.update(int(share * STEPS) - bar.pos))
        report = import_orders(db, file, options)

    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    for change in report.first_changes if dry_run else ():
        click.echo(printable(_describe(change)))
    if dry_run and (more := report.added + report.changed - len(report.first_changes)):
        click.echo(f"and {more:,} more")
    same = report.orders - report.added - report.changed
    click.echo(
        f"{'Would import' if dry_run else 'Imported'} {counted(report.orders, 'order')} from a {report.layout} file: "
        f"{report.added:,} new, {report.changed:,} changed, {same:,} the same."
    )
    for note in _notes(report):
        click.echo(printable(note))


def _notes(report: "Report") -> Iterator[str]:
    if report.skipped:
        yield f"Skipped {counted(report.skipped, 'row')} that never became a charge."
    if report.without_email:
        yield f"No email, so nobody's until an admin links them: {counted(report.without_email, 'order')}."
    if report.unpaid:
        yield f"Not paid, or not in full: {counted(report.unpaid, 'order')}. Only what was paid can be refunded."
    if report.still_unpaid:
        yield (
            f"Still unpaid, because this file doesn't say otherwise: {counted(report.still_unpaid, 'order')}. "
            "If they have been paid, say so in a column payment_status."
        )
    if report.need_a_person:
        yield f"A status with which every refund needs a person: {counted(report.need_a_person, 'order')}."
    if report.first_twins:
        yield (
            f"Warning: the records may already have the same purchase as {counted(report.twins, 'order')} "
            f"of this file, such as {' and '.join(report.first_twins)}. "
            "Once one of a pair is refunded, the other needs a person."
        )
    if report.unread:
        yield f"Not read, though they may be about dates, refunds or payment: {', '.join(report.unread[:20])}."
    yield from (f"For the approvers to check: {doubt}" for doubt in report.doubts)


def _describe(change: "OrderChange") -> str:
    from bot.base import money
    from bot.orders.importing.rows import STORED
    from bot.store.columns import loaded_amount, loaded_instant

    def shown(name: str, value: object) -> str:
        if isinstance(value, int):
            return (
                f"{loaded_instant(value):%Y-%m-%d %H:%M}"
                if name == "placed_at"
                else money.plain(loaded_amount(value), new.currency)
            )
        return str(value or "none")

    old, new = change.old, change.new
    if old is None:
        return (
            f"new {new.order_id}: {shown('total', new.total)} {new.currency}, {new.status}, {new.email or 'no email'}"
        )
    parts = [
        f"{name} {shown(name, was)} -> {shown(name, now)}"
        for name, was, now in zip(STORED, old, new, strict=False)
        if was != now
    ]
    parts += [
        f"{refund} {'may be' if finding == 'doubtful' else 'is'} in the shop's figure"
        for refund, finding in change.findings.items()
    ]
    return f"changed {new.order_id}: {', '.join(parts)}"


@orders.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the orders, with what has been refunded on each."""
    from bot.cli.data import show
    from bot.orders.ledger import export_orders

    show(export_orders, "json" if as_json else "table")
