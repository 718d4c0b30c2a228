import csv
import io
import json
import stat
from datetime import datetime

import openpyxl
import pytest

from tests.support.credits import SMALL_ONES_FREED, ask_credit
from tests.support.postgres import on_both_databases
from tests.support.shop import ANN, DIRECTOR, MAX, MAY, policy


async def listed(cli, *options):
    return json.loads((await cli("ledger", "--json", *options)).stdout)


@on_both_databases
async def test_a_row_says_who_got_what_why_and_on_whose_word(march, cli):
    refund, credit, automatic, *_ = await listed(cli)
    assert refund == {
        "id": refund["id"],
        "date": "2030-03-01T10:10:00+01:00",
        "tool": "apply_refund",
        "amount": "700.00",
        "currency": "USD",
        "state": "recorded",
        "customer": "Ann",
        "account": None,
        "email": "ann@example.com",
        "order_id": "A-1",
        "reason": "It broke",
        "approved_by": "May",
        "approved_at": "2030-03-01T10:10:00+01:00",
        "paid_via": "finance",
        "paid_at": None,
        "reference": None,
    }
    assert (credit["customer"], credit["approved_by"], credit["reference"]) == ("Bob", "Max", "cr_1")
    assert (automatic["approved_by"], automatic["reason"]) == ("Automatic", "It crashes, so make it up to me")


async def test_days_and_months_are_those_of_the_business_hours(march, cli):
    for options, amounts in {
        ("2030-03",): ["700.00", "200.00", "25.50", "40.00"],
        ("April", "2030"): ["7.00"],
        ("--since", "2030-03-04", "--until", "31 March 2030"): ["200.00", "25.50", "40.00"],
        ("--since", "2030-04-01"): ["7.00"],
        ("2029",): [],
    }.items():
        assert [row["amount"] for row in await listed(cli, *options)] == amounts


async def test_the_table_ends_with_the_totals_by_currency(march, cli):
    assert (await cli("ledger", "2030-03")).stdout.splitlines()[-2:] == [
        "Total in EUR: €40.00, in 1 payment.",
        "Total in USD: $925.50, in 3 payments.",
    ]


async def test_a_csv_file_has_only_rows_and_no_formula(march, cli):
    result = await cli("ledger", "2030-03", "--csv")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert [row["amount"] for row in rows] == ["700.00", "200.00", "25.50", "40.00"]
    assert rows[1]["reason"].startswith("'=HYPERLINK")
    assert "$925.50" in result.stderr


async def test_a_workbook_has_numbers_dates_totals_and_no_formula(march, cli):
    await cli("ledger", "2030-03", "--xlsx", "march.xlsx")
    book = openpyxl.load_workbook(path := march.folder / "march.xlsx")
    header, first, second, *_ = book["Ledger"].values
    assert dict(zip(header, first, strict=True))["date (Europe/Berlin)"] == datetime.fromisoformat("2030-03-01 10:10")
    assert dict(zip(header, second, strict=True))["reason"].startswith("=HYPERLINK")
    assert [cell.value for cell in book["Ledger"]["D"][1:]] == [700, 200, 25.5, 40]
    assert list(book["Totals"].values)[1:] == [("EUR", 1, 40, 0), ("USD", 3, 925.5, 0)]
    assert "f" not in {cell.data_type for row in book["Ledger"] for cell in row}
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@on_both_databases
async def test_every_approver_is_named_and_a_deputy_with_whom_they_stood_in_for(shop):
    await shop.start(tables=policy([MAY], [DIRECTOR]))
    await shop.ask_refund(5)
    await shop.approve(MAY)
    await shop.command(DIRECTOR, f"away <@{MAX}> 1d")
    await shop.approve(MAX)
    assert set(shop.ledger()[0].approved_by.split(", ")) == {"May", "Max for Director"}


async def test_a_name_that_slack_couldnt_give_at_first_comes_later(shop):
    await shop.start(tables=SMALL_ONES_FREED)
    await ask_credit(shop, 900, ANN)
    shop.faults["users.info"].append(429)
    await shop.approve(MAY)
    assert shop.ledger()[0].approved_by == MAY
    await shop.wait(minutes=1)
    assert shop.ledger()[0].approved_by == "May"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("ledger 2030-13", "isn't a month"),
        ("ledger --since 01/02/2030", "day or the month first"),
        ("ledger --since 2030-02-02 --until 2030-02-01", "--since is after --until"),
        ("ledger 2030-03 --since 2030-03-02", "either a month"),
        ("ledger --json --csv", "Choose one"),
        ("ledger --xlsx signoff.toml", "must end in .xlsx"),
        ("ledger --xlsx nowhere/march.xlsx", "can't be written"),
        ("report soon", "isn't a month"),
        ("reconcile 2030-03", "Set STRIPE_API_KEY"),
    ],
)
async def test_a_mistake_is_explained(shop, cli, arguments, cause):
    shop.configure()
    result = await cli(*arguments.split())
    assert result.exit_code
    assert cause in result.stderr
