"""Arguments and options that several commands take."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import click

file_argument = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
json_option = click.option("--json", "as_json", is_flag=True, help="Print a JSON array instead of a table.")


class Moment(click.ParamType[datetime]):
    name = "date"

    def __init__(self, whole_day: timedelta = timedelta(0)) -> None:
        """Set `whole_day`, which is added to a date that has no time."""
        self._whole_day = whole_day

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        from bot.orders.importing.cells import read_date

        try:
            first, *others = set(read_date(value).values())
            if others:
                raise ValueError("could have the day or the month first. Write it like 2026-12-31")
            return first if ":" in value else first + self._whole_day
        except (ValueError, OverflowError) as error:
            self.fail(f"{value!r} {error}.", param, ctx)
