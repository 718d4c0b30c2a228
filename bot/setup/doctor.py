"""`signoff doctor`: all that can be checked before a customer finds it. One failure hides as few others as it can."""

import asyncio
from collections.abc import Iterator
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from sqlalchemy import func, select, text
from sqlalchemy.exc import DatabaseError

from bot.config.environment import Settings
from bot.config.file import CONFIG_FILE, load_config
from bot.config.schema import Limits
from bot.errors import SignoffError
from bot.setup import doctor_model, doctor_slack
from bot.setup.files import CONFIG
from bot.setup.findings import Finding, Result, attempt, note, ok
from bot.store.database import Database
from bot.store.tables import orders


def examine(settings: Settings) -> Iterator[Finding]:
    config = None
    try:
        if CONFIG.is_blank:
            raise SignoffError("It still has the example's ids. Run `signoff init` to choose channels and people.")
        config = load_config()
        yield Finding("ok", str(CONFIG_FILE), "is valid")
    except SignoffError as error:
        yield Finding("FAIL", str(CONFIG_FILE), str(error))
    yield from doctor_slack.examine(settings, config)
    yield attempt("Database", lambda: _database(settings.database_path))
    yield attempt("Model", lambda: _model(settings, (config.limits if config else Limits()).model_timeout))


def _database(path: Path) -> Result:
    try:
        with closing(Database(path)) as db, db.transaction(reading=True) as tx:
            damage = tx.run(text("PRAGMA quick_check(1)")).scalar_one()
            count = tx.run(select(func.count()).select_from(orders)).scalar_one()
    except DatabaseError as error:
        damage = error.orig
    if damage != "ok":
        raise SignoffError(f"{path} is damaged. Restore its folder from a backup. SQLite says: {damage}")
    if not count:
        return note(f"{path} has no orders yet. Add them with `signoff orders import FILE`.")
    return ok(f"{path} is sound. Orders: {count:,}")


def _model(settings: Settings, patience: timedelta) -> Result:
    if not settings.openai_model:
        return note("None is set, so the desk runs in guided mode. For the agents, set OPENAI_MODEL in .env.")
    if problems := settings.model_problems():
        raise SignoffError("\n".join(problems.values()))
    return ok(asyncio.run(doctor_model.try_tool_call(settings, patience.total_seconds())))
