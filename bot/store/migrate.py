from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from bot.base.errors import SignoffError


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


def migrate(connection: Connection) -> None:
    """Bring the tables up to date, within the caller's transaction."""
    try:
        command.upgrade(alembic_config(connection), "head")
    except CommandError as error:
        raise SignoffError(f"The database is from a newer Signoff ({error}). Upgrade Signoff.") from error
