"""Copying a SQLite installation to PostgreSQL."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Table, Text, cast, column, func, insert, select, table, update

from bot.base.errors import SignoffError
from bot.store import audit, restores
from bot.store.checkpoints import Checkpoints
from bot.store.database import Database, Tx
from bot.store.sqlite_checkpoints import SqliteCheckpoints
from bot.store.tables import audit as audit_log
from bot.store.tables import audit_head, metadata, outbox

ROWS_AT_A_TIME = 2000


async def copy(source: Database, target: Database, classes: Collection[tuple[str, str]]) -> dict[str, int]:
    """Copy the checkpoints and the tables, and return the counts by table.

    `classes` are those that a team's own graphs may have in their state.
    The tables go last and in one transaction, so a copy that was cut short can be run again.
    """
    async with source.backend.checkpoints() as old, target.backend.checkpoints() as new:  # which locks a bot out
        with target.transaction(reading=True) as tx:
            _require_empty(tx)
        assert isinstance(old, SqliteCheckpoints)
        counts = {"checkpoints": await copy_checkpoints(old.for_workflow(classes), new.for_workflow(classes))}
        with source.transaction() as reading, target.transaction() as writing:
            _require_empty(writing)
            counts |= {each.name: _copy_table(reading, writing, each) for each in _tables()}
            writing.run(update(outbox), tried=True)
            audit.verify(writing, audit.head(reading).hash or None)
            restores.note_move(reading)
    return counts


def _tables() -> list[Table]:
    return [each for each in metadata.sorted_tables if each is not audit_head]  # which a trigger keeps


def _require_empty(tx: Tx) -> None:
    if used := next((each.name for each in _tables() if tx.rows(select(each).limit(1))), None):
        raise SignoffError(f"Nothing was copied: {tx.backend.name} has rows in {used}. Use a new database.")


def _copy_table(reading: Tx, writing: Tx, original: Table) -> int:
    rows, into, count = select(original), insert(original), 0
    if original is audit_log:  # its hashes are of the JSON exactly as it is written
        rows = select(*(cast(c, Text).label(c.name) if c.name == "detail" else c for c in original.c))
        into = insert(table("audit", *(column(c.name, None if c.name == "detail" else c.type) for c in original.c)))
    for batch in reading.stream(rows.order_by(*original.primary_key)).mappings().partitions(ROWS_AT_A_TIME):
        writing.connection.execute(into, [dict(row) for row in batch])
        count += len(batch)
    if (numbered := original.autoincrement_column) is not None and count:
        sequence = func.pg_get_serial_sequence(original.name, numbered.name)
        writing.run(select(func.setval(sequence, func.max(numbered))))
    return count


async def copy_checkpoints(old: SqliteCheckpoints, new: Checkpoints) -> int:
    count = 0
    for thread_id in old.thread_ids():
        await new.adelete_thread(thread_id)
        for saved in list(old.list({"configurable": {"thread_id": thread_id}})):
            place = saved.config["configurable"]
            after = saved.parent_config or {"configurable": place | {"checkpoint_id": None}}
            await new.aput(after, saved.checkpoint, saved.metadata, saved.checkpoint["channel_versions"])
            by_task = defaultdict(list)
            for task_id, channel, value in saved.pending_writes or ():
                by_task[task_id].append((channel, value))
            for task_id, writes in by_task.items():
                await new.aput_writes(saved.config, writes, task_id)
            count += 1
    return count
