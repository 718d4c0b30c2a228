"""Scratch databases on the server that TEST_POSTGRES_URL names."""

import os
import uuid
from contextlib import contextmanager

import psycopg
import pytest
from yarl import URL

SERVER = os.environ.get("TEST_POSTGRES_URL")

needs_postgres = pytest.mark.skipif(not SERVER, reason="PostgreSQL isn't tested: TEST_POSTGRES_URL is not set")
on_both_databases = pytest.mark.parametrize(
    "database_url", ["sqlite", pytest.param("postgres", marks=needs_postgres)], indirect=True
)
on_postgres = pytest.mark.parametrize("database_url", [pytest.param("postgres", marks=needs_postgres)], indirect=True)
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def administer(statement):
    with psycopg.connect(SERVER, autocommit=True) as server:
        server.execute(statement)


@contextmanager
def scratch_database():
    name = f"signoff_test_{uuid.uuid4().hex}"
    administer(f"CREATE DATABASE {name}")
    try:
        yield str(URL(SERVER).with_path(name, keep_query=True))
    finally:
        administer(f"DROP DATABASE {name} WITH (FORCE)")
