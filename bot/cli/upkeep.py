"""Commands that look after the data: `backup`, `forget` and `db copy`."""

import re
from pathlib import Path

import click

from bot.base.errors import SignoffError


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def backup(folder: Path) -> None:
    """Copy the database into a new folder. The bot can go on running."""
    import sqlite3

    from bot.cli.data import database, existing_database

    existing_database()
    unfinished = folder.absolute().with_name(f"{folder.absolute().name}.unfinished")
    if taken := next((path for path in (folder, unfinished) if path.exists()), None):
        raise SignoffError(f"{taken} exists already. Name a new folder, so that no backup is overwritten.")
    with database() as db:
        try:
            db.backend.back_up(unfinished)
            unfinished.rename(folder)
        except (OSError, sqlite3.Error) as error:
            raise SignoffError(f"The backup failed: {error}.") from None
    click.echo(f"Backed up to {folder}.")


@click.command()
@click.argument("user")
@click.confirmation_option(prompt="Erase all that this person wrote? It can't be undone.")
def forget(user: str) -> None:
    """Erase a person's words and conversations. USER is their Slack member id.

    Their orders, refunds and audit rows stay, and so does what is in Slack or in a backup.
    """
    from bot.cli.data import database, existing_database
    from bot.store import erasing

    if not re.fullmatch(r"[UW][A-Z0-9]+", user := user.strip().upper()):
        raise SignoffError(f"{user!r} isn't a member id. In Slack, open the profile and choose Copy member ID.")
    existing_database()
    with database() as db:
        with db.transaction() as tx:
            threads, texts = erasing.forget(tx, user)
        db.backend.scrub()
    click.echo(f"Erased for {user}. Conversations: {threads:,}. Other texts: {texts:,}.")


@click.group("db")
def moving() -> None:
    """Move to another database."""


@moving.command()
@click.argument("url", envvar="NEW_DATABASE_URL")
def copy(url: str) -> None:
    """Copy everything from SQLite to the empty PostgreSQL database at URL, or at NEW_DATABASE_URL.

    Stop the bot first. The SQLite files are left as they are.
    """
    import asyncio
    from contextlib import closing

    from bot.cli.data import database, existing_database
    from bot.config.environment import POSTGRES
    from bot.config.file import load_config
    from bot.store import copying
    from bot.store.database import Database
    from bot.workflows import loading

    existing_database()
    config = load_config()
    for path in config.own_graphs:  # which imports their classes
        loading.load_own(path, config)
    classes = loading.own_classes(config)
    with database() as source:
        if source.backend.is_shared or not url.startswith(POSTGRES):
            raise SignoffError("DATABASE_URL must still name the SQLite file, and URL must begin with postgresql://.")
        with closing(Database(url)) as target:
            counts = asyncio.run(copying.copy(source, target, classes))
    click.echo(", ".join(f"{name}: {count:,}" for name, count in counts.items() if count))
    click.echo("Copied. Now set DATABASE_URL to that URL, and never start a bot on the SQLite files again.")
