"""Arguments and options that several commands take."""

import codecs
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any

import click


def _encoding(context: click.Context, parameter: click.Parameter, typed: str | None) -> str | None:
    try:
        if typed is not None:
            b"".decode(codecs.lookup(typed).name), "x".encode(typed)
    except LookupError:
        raise click.BadParameter("write a name such as gbk or cp1251.") from None
    return typed


encoding_option = click.option(
    "--encoding", callback=_encoding, help="For a CSV file that isn't UTF-8, UTF-16 or Windows-1252."
)
file_argument = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
json_option = click.option("--json", "as_json", is_flag=True, help="Print a JSON array instead of a table.")
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV, in which no cell becomes a formula.")


class Moment(click.ParamType[datetime]):
    name = "date"

    def __init__(self, whole_day: timedelta = timedelta(0), zone: tzinfo = UTC) -> None:
        """A date that has no time begins at midnight in `zone`, and `whole_day` is added to it."""
        self._whole_day, self._zone = whole_day, zone

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        from bot.orders.importing.cells import read_date

        try:
            first, *others = set(read_date(value).values())
            if others:
                raise ValueError("could have the day or the month first. Write it like 2026-12-31")
            return first if ":" in value else first.replace(tzinfo=self._zone) + self._whole_day
        except (ValueError, OverflowError) as error:
            self.fail(f"{value!r} {error}.", param, ctx)
