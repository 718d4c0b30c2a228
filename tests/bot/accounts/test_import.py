import json

import pytest
from openpyxl import Workbook

from tests.support.postgres import on_both_databases

CLEAN = """\
account,channel,organisation,emails,stripe_customer,tier,owner
Café Nord,C01NORD,T01NORD,ap@nord.example;billing@nord.example,cus_Nord1,enterprise,U01MAX
Café Nord,C02NORD,T02NORD,,,,
Globex,C01GLOBEX,,,,,
"""
AS_SAVED = """\
Our customers;;;

 Company ;Slack Channel ID;Organization;Billing Email;Stripe customer ID;TIER;Owner;Notes
Café Nord;https://us.slack.com/archives/C01NORD;t01nord;"Accounts Payable <AP@nord.example>";\
https://dashboard.stripe.com/customers/cus_Nord1;Enterprise ;u01max;big
;;;;;;;
Globex; c01globex;;;;;;
café  nord;C02NORD;T02NORD;billing@nord.example, ap@nord.example;;enterprise;;
"""


@pytest.fixture
def shop(closed_shop):
    return closed_shop


@pytest.fixture
def imported(shop, cli):
    async def run(text, *options, encoding="utf-8"):
        (shop.folder / "accounts.csv").write_text(text, encoding)
        return (await cli("accounts", "import", "accounts.csv", *options)).output

    return run


@pytest.fixture
def listed(cli):
    async def run():
        rows = json.loads((await cli("accounts", "list", "--json")).output)
        return [row | {"emails": sorted((row["emails"] or "").split())} for row in rows]

    return run


@on_both_databases
async def test_an_import_adds_accounts_and_a_second_changes_nothing(shop, imported, listed):
    assert "Would import 2 accounts: 2 new" in await imported(CLEAN, "--dry-run")
    assert await listed() == []
    assert "Imported 2 accounts: 2 new, 0 changed, 0 the same" in await imported(CLEAN)
    rows = len(shop.audit())
    assert "0 new, 0 changed, 2 the same" in await imported(CLEAN)
    assert len(shop.audit()) == rows
    assert (await listed())[1] == {
        "account": "Café Nord",
        "channel": "C02NORD",
        "organisation": "T02NORD",
        "emails": ["ap@nord.example", "billing@nord.example"],
        "stripe_customer": "cus_Nord1",
        "tier": "enterprise",
        "owner": "U01MAX",
        "mode": "answer",
        "guests": None,
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_a_file_as_people_save_it_is_the_same_as_a_clean_one(imported, encoding):
    await imported(CLEAN)
    said = await imported(AS_SAVED, encoding=encoding)
    assert "0 new, 0 changed, 2 the same" in said
    assert "not read: Notes" in said


async def test_so_is_a_workbook(shop, cli, imported):
    await imported(CLEAN)
    book = Workbook()
    for line in ["Accounts", "", *CLEAN.splitlines()]:
        book.active.append(line.split(","))
    book.save(shop.folder / "accounts.xlsx")
    assert "2 the same" in (await cli("accounts", "import", "accounts.xlsx")).output


async def test_an_empty_cell_leaves_a_detail_and_none_takes_it_away(imported, listed):
    await imported(CLEAN)
    assert "1 changed" in await imported("account,channel,tier,owner,emails\nCafé Nord,C01NORD,,None,new@nord.example")
    first = (await listed())[0]
    assert (first["tier"], first["owner"], first["emails"]) == ("enterprise", None, ["new@nord.example"])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Initech,#initech", "line 3: channel “#initech” isn't the id of a channel"),
        ("Initech,customers", "isn't the id of a channel"),
        ("Initech,", "line 3: channel is empty"),
        ("Initech,C01INITECH,Initech Inc", "organisation “Initech Inc” isn't the id"),
        ("Initech,C01INITECH,,@initech.example", "isn't a list of whole email addresses"),
        ("Initech,C01INITECH,,,,,Ursula", "owner “Ursula” isn't the id of a person"),
        ("Initech,C01NORD", "line 3: C01NORD belongs to Café Nord already"),
        ("Initech,C01INITECH,,AP@nord.example", "ap@nord.example belongs to Café Nord already"),
        ("Initech,C01INITECH,,,cus_Nord1", "cus_Nord1 belongs to Café Nord already"),
        ("Hooli,C02HOOLI,,,,silver", "line 3: an earlier line gives Hooli another tier"),
    ],
)
async def test_a_wrong_row_is_named_and_nothing_is_imported(imported, listed, row, cause):
    await imported(CLEAN)
    before = await listed()
    assert cause in await imported(f"{CLEAN.splitlines()[0]}\nHooli,C01HOOLI,,,,gold\n{row}")
    assert await listed() == before


async def test_a_file_that_is_too_long_is_refused(imported):
    assert "over 20,000 rows" in await imported("account,channel\n" + "Hooli,C01HOOLI\n" * 20_001)
