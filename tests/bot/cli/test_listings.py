import json
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.model import calls
from tests.support.shop import ANN, MAY


async def test_the_listings_show_what_happened(shop, cli):
    await shop.ask_refund(800)
    assert cli("orders", "list", "--json")[0]["refunded"] == "0.00", "a waiting refund isn't paid"
    await shop.approve(MAY)
    shop.model.will(calls("create_ticket", summary="Rude \x1b[2J\ndriver", priority="low"))
    await shop.write(ANN, "A complaint")

    assert cli("orders", "list", "--json")[0]["refunded"] == "800.00"
    assert [(r["order_id"], r["amount"]) for r in cli("refunds", "list", "--json")] == [("A-1", "800.00")]
    assert [ticket["priority"] for ticket in cli("tickets", "list", "--json")] == ["low"]
    assert MAY in [row["actor"] for row in cli("audit", "--json")]
    assert MAY in cli("audit")
    assert "It broke" not in cli("audit")
    assert "It broke" in cli("audit", "--words")
    _, line = cli("tickets", "list").splitlines()
    assert line.endswith("Rude  [2J driver")


def test_a_listing_in_the_wrong_folder_makes_no_database(cli):
    assert "no database" in cli("audit", fails=True)
    assert not Path("data").exists()


def test_a_file_that_isnt_a_database_is_left_alone(cli):
    Path("data").mkdir()
    Path("data/signoff.db").write_text("my notes" * 100)
    assert "Check DATABASE_URL" in cli("audit", fails=True)
    assert Path("data/signoff.db").read_text() == "my notes" * 100


async def test_a_database_from_a_later_release_is_refused(closed_shop, cli):
    with closing(sqlite3.connect("data/signoff.db")) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "newer Signoff" in cli("audit", fails=True)


def test_the_manifest_turns_on_what_the_bot_relies_on(cli):
    manifest = json.loads(cli("manifest"))
    assert manifest["settings"]["socket_mode_enabled"]
    assert "message.im" in manifest["settings"]["event_subscriptions"]["bot_events"]
    assert [(c["command"], c["should_escape"]) for c in manifest["features"]["slash_commands"]] == [("/signoff", True)]
