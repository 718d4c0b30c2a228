import csv
import io
import json
import re
import sqlite3
from contextlib import closing

import pytest

from bot.store import audit
from bot.store.database import Database
from tests.support.shop import BOB, DIGEST, MAX, MAY, request_id

FORMULAS = ["=HYPERLINK(1)", "+1", "-1", "@SUM(1)", "\t=1", " =1", "fine;=1+1", "fine\n=1", 'fine;"=1', "＝1"]


@pytest.fixture
async def busy(shop):
    await shop.start()
    await shop.ask_refund(800)
    await shop.approve(MAY)
    await shop.wait(days=1)
    await shop.ask_refund(700, "B-7", BOB)
    await shop.reject(MAX)


def tamper(shop, statements):
    with closing(sqlite3.connect(shop.settings.database)) as db:
        db.executescript(f"DROP TRIGGER audit_no_update; DROP TRIGGER audit_no_delete; {statements}")


@pytest.mark.parametrize(
    ("options", "events"),
    [
        (["--until", "2030-03-01"], ["requested", "approved", "refund_recorded"]),
        (["--since", "2 March 2030"], ["requested", "rejected"]),
        (["--since", "2030-03-02T11:00+01:00"], []),
        (["--person", "umay"], ["approved"]),
        (["--person", BOB], ["requested", "rejected"]),
        (["--order", "#a-1", "--person", MAX], []),
        (["--order", "#a-1"], ["requested", "approved", "refund_recorded"]),
    ],
)
async def test_filters(busy, cli, options, events):
    rows = json.loads((await cli("audit", "--json", *options)).stdout)
    assert [row["event"] for row in rows if row["request_id"]] == events


@pytest.mark.parametrize("options", [["--since", "1/2/2030"], ["--until", "March"], ["--person", "may@example.com"]])
async def test_a_filter_that_cant_be_read_is_an_error_and_not_an_empty_list(busy, cli, options):
    assert (await cli("audit", *options)).exit_code == 2


async def test_no_cell_of_the_csv_is_a_formula_whatever_separator_the_spreadsheet_expects(shop, cli):
    await shop.start()
    shop.import_orders("=A-3,ann@example.com,900.00,USD,shipped")
    await shop.ask_refund(800, "=A-3")
    for text in FORMULAS:
        await shop.fill_in(MAY, "Comment", comment=text)
    exported = (await cli("audit", "--csv", "--words", "--request", request_id(shop.card))).stdout
    assert [row["amount"] for row in csv.DictReader(io.StringIO(exported))] == ["800.00"] * (1 + len(FORMULAS))
    for separator in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(exported), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))]
    assert FORMULAS[0] in (await cli("audit", "--json", "--words")).stdout


@pytest.mark.parametrize(
    ("edit", "finding"),
    [
        ("UPDATE audit SET amount = 10000 WHERE id = 4", "row 4 doesn't match"),
        ("UPDATE audit SET actor = 'UMAX' WHERE id = 4", "row 4 doesn't match"),
        ("UPDATE audit SET at = 'noon', detail = x'00' WHERE id = 2", "row 2 doesn't match"),
        ("DELETE FROM audit WHERE id = 1", "row 1 is missing"),
        ("DELETE FROM audit WHERE event = 'rejected'", "didn't end at"),
        ("DELETE FROM audit", "didn't end at"),
    ],
)
async def test_verify_finds_an_edit(busy, shop, cli, edit, finding):
    assert (await cli("audit", "verify")).exit_code == 0
    tamper(shop, edit)
    result = await cli("audit", "verify")
    assert (result.exit_code, finding in result.output) == (1, True)


async def test_the_digests_hash_shows_a_rewrite_and_erasing_words_shows_nothing(busy, shop, cli):
    known = re.search(r"--hash (\w+)", shop.announced(DIGEST)[0])[1]
    await shop.stop()
    tamper(shop, "DELETE FROM texts")
    assert (await cli("audit", "verify", "--hash", known)).exit_code == 0

    with closing(Database(shop.settings.database)) as db, db.transaction() as tx:
        for statement in ("DELETE FROM audit", "UPDATE audit_head SET id = 0, hash = x''"):
            tx.connection.exec_driver_sql(statement)
        audit.record(tx, "orders_imported", None)
    assert (await cli("audit", "verify")).exit_code == 0
    assert "has been rewritten" in (await cli("audit", "verify", "--hash", known)).output
