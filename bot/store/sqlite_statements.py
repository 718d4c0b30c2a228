"""Running SQLAlchemy's statements on SQLite's driver, each compiled once.

`Connection.execute` takes several times as long as SQLite needs for a look-up by key, and a turn makes dozens.
The SQL, and how each value is stored, are still SQLAlchemy's.
"""

import sqlite3
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import Dialect
from sqlalchemy.sql.compiler import SQLCompiler

from bot.store.backend import Statement, StatementResult

Convert = Callable[[Any], Any]


def execute(
    connection: sqlite3.Connection, dialect: Dialect, statement: Statement, values: Mapping[str, Any]
) -> StatementResult:
    lengths = ((name, len(value) if type(value) is list else None) for name, value in values.items())
    sql, parameters, spread, columns, loaders = _compiled(dialect, statement, *lengths)
    if spread:
        values = {
            **values,
            **{each: item for name in spread for each, item in zip(spread[name], values[name], strict=True)},
        }
    stored = [store(values.get(name, own)) if store else values.get(name, own) for name, own, store in parameters]
    cursor = connection.execute(sql, stored)
    rows = cursor.fetchall()
    return StatementResult(columns, [_loaded(row, loaders) for row in rows] if loaders else rows, cursor.rowcount)


class _Compiled(NamedTuple):
    sql: str
    parameters: list[tuple[str, Any, Convert | None]]
    """In their order in the SQL, each with the value that the statement itself has for it."""
    spread: dict[str, list[str]]
    """For a list after IN, the parameters that its items become."""
    columns: list[str]
    loaders: list[tuple[int, Convert]]


@lru_cache(500)
def _compiled(dialect: Dialect, statement: Statement, *lengths: tuple[str, int | None]) -> _Compiled:
    samples = {name: None if length is None else [None] * length for name, length in lengths}
    compiler = statement.compile(dialect=dialect, column_keys=list(samples))
    assert isinstance(compiler, SQLCompiler)
    state = compiler.construct_expanded_state(samples)
    types = {
        each: bind.type for name, bind in compiler.binds.items() for each in state.parameter_expansion.get(name, [name])
    }
    columns = statement.exported_columns
    loaders = enumerate(column.type.dialect_impl(dialect).result_processor(dialect, None) for column in columns)
    return _Compiled(
        state.statement,
        [
            (name, state.parameters[name], types[name].dialect_impl(dialect).bind_processor(dialect))
            for name in state.positiontup or ()
        ],
        {name: items for name, items in state.parameter_expansion.items() if name in samples},
        list(map(str, columns.keys())),
        [(place, load) for place, load in loaders if load],
    )


def _loaded(stored: tuple[Any, ...], loaders: list[tuple[int, Convert]]) -> tuple[Any, ...]:
    row = list(stored)
    for place, load in loaders:
        row[place] = load(row[place])
    return tuple(row)
