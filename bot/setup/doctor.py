"""`signoff doctor`: all that can be checked before a customer finds it. One failure hides as few others as it can."""

import asyncio
from collections.abc import Iterator
from contextlib import aclosing, closing
from pathlib import Path

from sqlalchemy import func, select, text

from bot.base.errors import SignoffError
from bot.config import keys, live
from bot.config.approvals import REFUND
from bot.config.environment import Settings
from bot.config.file import CONFIG_FILE, load_config
from bot.config.schema import Config
from bot.config.workflows import SUPPORT
from bot.knowledge.embeddings import Embedder
from bot.models.providers import open_models
from bot.setup import doctor_articles, doctor_model, doctor_slack
from bot.setup.files import CONFIG
from bot.setup.findings import Finding, Result, attempt, note, ok
from bot.shops.shops import load_own, open_stripe
from bot.slack.render.config_messages import NOBODY_LEFT
from bot.store.backend import DATABASE_ERRORS, Unavailable
from bot.store.database import Database
from bot.store.tables import orders
from bot.tools.toolbox import Toolbox
from bot.workflows import loading


def examine(settings: Settings) -> Iterator[Finding]:
    config = None
    try:
        if CONFIG.is_blank:
            raise SignoffError("It still has the example's ids. Run `signoff init` to choose channels and people.")
        config = load_config()
        yield Finding("ok", str(CONFIG_FILE), "is valid")
    except SignoffError as error:
        yield Finding("FAIL", str(CONFIG_FILE), str(error))
    if config:
        kept = _set_from_slack(settings, config)
        values = keys.flatten(config) | kept
        for key, value in kept.items():
            yield Finding("note", "Set from Slack", f"{key} is {value}, in place of what {CONFIG_FILE} says.")
        if live.has_no_approver(values):
            yield Finding("note", "Approvers", NOBODY_LEFT)
        config = keys.with_values(config, values)
    yield from doctor_slack.examine(settings, config)
    yield attempt("Database", lambda: _database(settings.database))
    if config and (
        config.own_tools or config.mcp or config.shop or config.tickets or set(config.channels.values()) - {SUPPORT}
    ):
        yield attempt("Tools, workflows", lambda: asyncio.run(_tools_and_workflows(settings, config)))
    if settings.stripe_api_key.get_secret_value():
        yield attempt("Stripe", lambda: asyncio.run(_stripe(settings)))
    if config:
        yield from doctor_articles.examine(config)
    if config and (embeddings := config.embeddings.model):
        yield attempt("Embedding model", lambda: _embeddings(embeddings))
    yield from doctor_model.examine(settings, config)


def _set_from_slack(settings: Settings, config: Config) -> dict[str, str]:
    try:
        with closing(Database(settings.database)) as db, db.transaction(reading=True) as tx:
            return live.outlasting(live.settings(tx), config)
    except (SignoffError, *DATABASE_ERRORS, Unavailable):
        return {}  # the database's own check says what is wrong


async def _tools_and_workflows(settings: Settings, config: Config) -> Result:
    async with aclosing(Toolbox(None)) as toolbox, open_models(settings) as models:
        tools = await toolbox.load(config)
        load_own(config, tools)
        workflows = loading.load(config, models, tools, toolbox.listed(config))
    if idle := [name for name, workflow in workflows.items() if workflow is None]:
        return note(f"All can be loaded, but a model is needed for {' and '.join(idle)}. Set SIGNOFF_MODEL in .env.")
    pays = ". Your own apply_refund pays the refunds" if REFUND in tools else ""
    return ok(f"{', '.join([*tools, *workflows, *filter(None, [config.shop])]) or 'The servers'} can be loaded{pays}")


async def _stripe(settings: Settings) -> Result:
    with closing(Database(settings.database)) as db:
        async with open_stripe(settings, db) as stripe:
            await stripe.try_key()
    if "_test_" in settings.stripe_api_key.get_secret_value():
        return note("The key works, but it is for test mode, which knows none of your real payments.")
    return ok("The key can read charges and refunds. Whether it may make a refund can't be tried.")


def _embeddings(model: str) -> Result:
    try:
        Embedder(model)
    except SignoffError as error:
        if isinstance(error.__cause__, ImportError):  # `init` turns it on for everyone, and the desk works without
            return note(str(error))
        raise
    return ok(f"{model} is loaded")


def _database(place: Path | str) -> Result:
    with closing(Database(place)) as db:
        name = db.backend.name
        try:
            with db.transaction(reading=True) as tx:
                damage = tx.stream(text("PRAGMA quick_check(1)")).scalar() if isinstance(place, Path) else "ok"
                count = tx.value(select(func.count()).select_from(orders))
        except (*DATABASE_ERRORS, Unavailable) as error:
            damage = getattr(error, "orig", error)
    if damage != "ok":
        raise SignoffError(f"{name} is damaged. Restore it from a backup. The database says: {damage}")
    if not count:
        return note(f"{name} has no orders yet. Add them with `signoff orders import FILE`.")
    return ok(f"{name} is sound. Orders: {count:,}")
