"""`signoff ledger`, `signoff reconcile` and `signoff report`."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bot.base.errors import SignoffError
from bot.base.terminal import counted, printable
from bot.cli.options import Moment, csv_option, json_option

if TYPE_CHECKING:
    from bot.base.money import Money
    from bot.base.period import Period
    from bot.config.schema import Config
    from bot.month_end.ledger import Entry, Total
    from bot.month_end.reconciliation import Difference, Reconciliation

ALL_TIME = datetime(1970, 1, 1, tzinfo=UTC), datetime(3000, 1, 1, tzinfo=UTC)
IN_THE_TABLE = ("date", "id", "tool", "amount", "currency", "state", "customer", "approved_by", "reference", "reason")
OF_A_DIFFERENCE = ("difference", "date", "id", "stripe_id", "amount", "currency", "detail")


def _file_ending_in(suffix: str) -> Any:
    def check(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() != suffix:  # which also keeps a slip from replacing the config or the database
            raise click.BadParameter(f"the file's name must end in {suffix}.")
        return path

    return {"type": click.Path(dir_okay=False, path_type=Path), "callback": check, "metavar": "FILE"}


@click.command()
@click.argument("month", nargs=-1)
@click.option("--since", metavar="DATE", help="From this day. Days are in the time zone of your business hours.")
@click.option("--until", metavar="DATE", help="To the end of this day.")
@json_option
@csv_option
@click.option("--xlsx", **_file_ending_in(".xlsx"), help="Write an Excel workbook, with the totals on a second sheet.")
def ledger(
    month: tuple[str, ...], since: str | None, until: str | None, as_json: bool, as_csv: bool, xlsx: Path | None
) -> None:
    """List every payment by date, with its customer, reason, approvers and reference, and total them by currency.

    MONTH is one such as 2026-12 or December, or a year. Without it, all are listed.
    """
    if as_json + as_csv + bool(xlsx) > 1:
        raise click.UsageError("Choose one of --json, --csv and --xlsx.")
    if month and (since or until):
        raise click.UsageError("Give either a month, or --since and --until.")

    from bot.base.period import Period
    from bot.cli.data import print_rows, replacing, transaction
    from bot.config.file import load_config
    from bot.month_end import ledger, workbook

    config = load_config()
    zone = config.hours.zone
    start = Moment(zone=zone).convert(since, None, None) if since else ALL_TIME[0]
    end = Moment(timedelta(days=1), zone).convert(until, None, None) if until else ALL_TIME[1]
    if start >= end:
        raise click.UsageError("--since is after --until.")
    period = _period(config, month) if month else Period(start, end)

    with transaction(reading=True) as tx:
        totals, entries = ledger.totals(tx, period), ledger.entries(tx, period, zone)
        if xlsx is None:
            form = "csv" if as_csv else "json" if as_json else "table"
            print_rows(map(_entry_row, entries), form, IN_THE_TABLE if form == "table" else ledger.Entry._fields)
        elif sum(total.payments for total in totals) > workbook.MOST_ROWS:
            raise SignoffError("That is more rows than a worksheet holds. Choose a shorter period, or use --csv.")
        else:
            with replacing(xlsx) as file:
                workbook.write(file, entries, totals, config.hours.timezone)
            click.echo(f"Wrote {xlsx}.")
    for total in [] if as_json else totals:
        click.echo(_total_line(total), err=as_csv)  # in a CSV file, it would be summed with the rows


def _entry_row(entry: "Entry") -> dict[str, Any]:
    from bot.base import money

    times = {name: at.replace(microsecond=0) for name, at in entry._asdict().items() if isinstance(at, datetime)}
    return entry._asdict() | times | {"amount": money.plain(entry.amount, entry.currency)}


def _total_line(total: "Total") -> str:
    from bot.base import money

    amount, unconfirmed = (money.show(each, total.currency) for each in (total.amount, total.unconfirmed))
    line = f"Total in {total.currency}: {amount}, in {counted(total.payments, 'payment')}."
    return f"{line} Of that, {unconfirmed} is pending or unknown." if total.unconfirmed else line


@click.command()
@click.argument("month", nargs=-1, required=True)
@json_option
@csv_option
def reconcile(month: tuple[str, ...], as_json: bool, as_csv: bool) -> None:
    """Match a MONTH of the ledger, such as 2026-12, against Stripe's refunds, and list the differences.

    It exits with 1 if there are any, or if it can't compare. It changes nothing.
    """
    import asyncio

    from bot.cli.data import database, existing_database, print_rows
    from bot.config.environment import load_settings
    from bot.config.file import load_config
    from bot.month_end import reconciliation
    from bot.shops.shops import open_stripe

    config = load_config()
    period = _period(config, month)

    async def compare() -> "Reconciliation":
        with database() as db:
            async with open_stripe(load_settings(), db) as stripe:
                if stripe is None:
                    raise SignoffError("There is nothing to match the ledger against. Set STRIPE_API_KEY in .env.")
                return await reconciliation.reconcile(db, stripe, period)

    existing_database()
    result = asyncio.run(compare())
    rows = (_difference_row(difference, config) for difference in result.differences)
    if as_json or as_csv or result.differences:
        print_rows(rows, "csv" if as_csv else "json" if as_json else "table", OF_A_DIFFERENCE)
    for line in _summary(result, period):
        click.echo(printable(line), err=as_json or as_csv)
    sys.exit(1 if result.differences else 0)


def _difference_row(difference: "Difference", config: "Config") -> dict[str, Any]:
    from bot.base import money

    kind, date, request_id, stripe_id, (amount, currency), detail = difference
    day = date.astimezone(config.hours.zone).date().isoformat()
    cells = kind, day, request_id, stripe_id, money.plain(amount, currency), currency, detail
    return dict(zip(OF_A_DIFFERENCE, cells, strict=True))


def _summary(result: "Reconciliation", period: "Period") -> Iterator[str]:
    groups = {
        "The same on both sides": result.matched,
        f"The same, but dated outside {period.name} on one side": result.across_the_edge,
        "Not paid through Stripe, and so not compared": result.paid_otherwise,
    }
    yield from (f"{title}: {_in_all(payments)}." for title, payments in groups.items() if payments)
    verdict = f"has {counted(len(result.differences), 'difference')} from" if result.differences else "agrees with"
    yield f"For {period.name}, the ledger {verdict} Stripe."


def _in_all(payments: Iterable["Money"]) -> str:
    from bot.base import money

    totals, count = defaultdict[str, Decimal](Decimal), 0
    for amount, currency in payments:
        totals[currency], count = totals[currency] + amount, count + 1
    return f"{counted(count, 'payment')}, for {money.show_all(totals)}"


@click.command()
@click.argument("month", nargs=-1, required=True)
@click.option("--output", "-o", **_file_ending_in(".html"), help="By default, a name such as report-2026-12.html.")
def report(month: tuple[str, ...], output: Path | None) -> None:
    """Write a page with charts on a MONTH, such as 2026-12, or on a year. It needs no other file, and prints well."""
    from bot.cli.data import replacing, transaction
    from bot.config.file import load_config
    from bot.month_end.report import page

    config = load_config()
    period = _period(config, month)
    output = output or Path(f"report-{period.start:%Y-%m}.html" if period.is_month else f"report-{period.name}.html")
    with transaction(reading=True) as tx, replacing(output) as file:
        file.write(page.write(tx, config, period).encode())
    click.echo(f"Wrote {output}.")


def _period(config: "Config", typed: tuple[str, ...]) -> "Period":
    from bot.base.period import Period

    if (period := Period.named(" ".join(typed), datetime.now(config.hours.zone))) is None:
        raise click.UsageError(f"{' '.join(typed)!r} isn't a month. Write one such as 2026-12 or December, or a year.")
    return period
