"""Running a job as the member of staff who clicked."""

from collections.abc import Callable
from typing import Any

from bot.base.notifications import to_staff
from bot.config.live import LiveConfig
from bot.slack.directory import Directory
from bot.slack.listeners import Payload
from bot.store import outbox
from bot.store.database import Database
from graphs.refusal import Refusal


async def as_staff(
    db: Database, live: LiveConfig, directory: Directory, body: Payload, job: Callable[..., Any], *args: object
) -> Any:
    """Return the job's result, and explain any refusal in the channel where the button was."""
    person = await directory.person(body["user"]["id"], live.current.all_staff)
    result = await db.run(job, live.current, person, *args)
    if isinstance(result, Refusal) and "channel" in body:
        await db.run(outbox.whisper, body["channel"]["id"], person.id, to_staff.Refused(result.code, result.values))
    return result
