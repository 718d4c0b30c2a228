"""Importing accounts from a file that has a row for each channel."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from bot.accounts import accounts, details, linking
from bot.accounts.details import BadDetail
from bot.base.errors import SignoffError
from bot.base.sheet import Sheet, SheetError, spelling_of
from bot.base.table_files import open_table
from bot.store.database import Tx

MOST_ROWS = 20_000
SHEET = Sheet(
    {
        "account": ("account", "accountname", "company", "companyname"),
        "channel": ("channel", "channelid", "slackchannel", "slackchannelid"),
        "organisation": ("organisation", "organization", "organisationid", "organizationid", "teamid", "slackteamid"),
        "emails": ("emails", "email", "billingemails", "billingemail"),
        "stripe_customer": ("stripecustomer", "stripecustomerid", "stripeid"),
        "tier": ("tier",),
        "owner": ("owner", "ownerid", "accountowner"),
        "mode": ("mode",),
    },
    required=("account", "channel"),
)
OF_A_CHANNEL = ("channel", "organisation")


@dataclass
class Listed:
    """All that a file says of one account."""

    details: dict[str, Any] = field(default_factory=dict)
    channels: dict[str, tuple[int, dict[str, Any]]] = field(default_factory=dict)
    """Each with its line."""


class File(NamedTuple):
    path: Path
    accounts: list[Listed]
    unread: list[str]
    """The titles of the columns that mean nothing to Signoff."""


class Imported(NamedTuple):
    added: int
    changed: int


def read(path: Path, encoding: str | None = None) -> File:
    listed: dict[str, Listed] = {}
    try:
        with open_table(path, [SHEET], encoding) as (header, lines, _):
            for line, row in _rows(header.read(lines)):
                _add(listed.setdefault(accounts.key_of(row["name"]), Listed()), line, row)
    except SheetError as error:
        raise _refusal(path, str(error)) from None
    unread = [title.strip() for title in header.titles if title.strip() and spelling_of(title) not in SHEET.column_of]
    return File(path, list(listed.values()), unread)


def _rows(cells: Iterator[tuple[int, dict[str, str]]]) -> Iterator[tuple[int, dict[str, Any]]]:
    for count, (line, row) in enumerate(cells, 1):
        if count > MOST_ROWS:
            raise SheetError(f"it has over {MOST_ROWS:,} rows. Split it, and import each part")
        if empty := [column for column in SHEET.required if not row[column]]:
            raise SheetError(f"line {line}: {empty[0]} is empty")
        try:
            yield line, details.read({"name": row.pop("account")} | row)
        except BadDetail as bad:
            raise SheetError(f"line {line}: {'account' if bad.detail == 'name' else bad.detail} {bad}") from None


def _add(account: Listed, line: int, row: dict[str, Any]) -> None:
    """Add a row to an account. Its rows may repeat a detail or leave it out, and their emails add up."""
    _, channel = account.channels.setdefault(row["channel"], (line, {}))
    for name, value in row.items():
        if name == "emails":
            account.details[name] = sorted({*account.details.get(name, ()), *value})
        elif (channel if name in OF_A_CHANNEL else account.details).setdefault(name, value) != value and name != "name":
            raise SheetError(f"line {line}: an earlier line gives {row['name']} another {name}. Keep one")


def store(tx: Tx, file: File) -> Imported:
    """Add or change the file's accounts. If this raises, the transaction must be rolled back."""
    before, touched = accounts.count(tx), 0
    for account in file.accounts:
        is_new = False
        for line, channel in account.channels.values():
            try:
                is_new |= bool(linking.save(tx, None, account.details | channel))
            except BadDetail as bad:
                raise _refusal(file.path, f"line {line}: {bad}") from None
        touched += is_new
    added = accounts.count(tx) - before
    return Imported(added, touched - added)


def _refusal(path: Path, problem: str) -> SignoffError:
    return SignoffError(f"Nothing was imported from {path}: {problem}.")
