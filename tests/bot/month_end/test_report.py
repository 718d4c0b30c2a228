import re

from selectolax.lexbor import LexborHTMLParser

from tests.support.credits import SMALL_ONES_FREED, ask_credit, budget
from tests.support.postgres import on_both_databases
from tests.support.shop import MAY

HOSTILE = "</text></svg><script>alert(1)</script>"


async def report(shop, cli, period="2030-03"):
    assert (await cli("report", period)).stdout == f"Wrote report-{period}.html.\n"
    return LexborHTMLParser((shop.folder / f"report-{period}.html").read_text("utf-8"))


def rows_of(page):
    return [[cell.text() for cell in row.css("th, td")] for row in page.css("tr")]


@on_both_databases
async def test_it_has_the_months_money_budgets_decisions_and_conversations(march, cli):
    page = await report(march, cli)
    rows, words = rows_of(page), " ".join(page.body.text().split())
    assert ["Refunds", "1", "$0.00", "$700.00", "$700.00"] in rows
    assert ["Issue credit", "2", "$25.50", "$200.00", "$225.50"] in rows
    assert ["Total", "1", "€0.00", "€40.00", "€40.00"] in rows
    assert "Used: €40.00 and $225.50 (90%)." in words
    assert ["Requests", "3", "1", "0", "0", "0", "0"] in rows
    assert ["May", "0", "1", "1"] in rows
    assert ["Max", "2", "0", "0"] in rows
    assert ["issue_credit if amount <= 100", "1", "0", "0", "0", "0", "0"] in rows
    assert ["No policy (default rules)", "0", "3", "1", "0", "0", "0"] in rows
    assert "Of 5 conversations, 5 had no ticket" in words
    assert len(page.css("figure svg")) == 7


async def test_a_bar_stands_on_the_day_of_its_payment(march, cli):
    dollars = (await report(march, cli, "2030")).css_first('figure[aria-label*="USD"]')
    days, amounts = ([one.text() for one in dollars.css(f"desc.{name}")] for name in ("x_label", "value"))
    assert [bar for bar in zip(days, amounts, strict=True) if bar[1] != "$0"] == [
        ("1 Mar", "$700"),
        ("1 Apr", "$7"),
        ("4 Mar", "$225.50"),
    ]


async def test_a_weeks_budget_counts_the_days_before_the_month_began(shop, cli):
    await shop.start(tables=SMALL_ONES_FREED + budget(100, "week"))
    await shop.wait(days=60)
    await ask_credit(shop, 80)
    await shop.wait(days=1)
    await ask_credit(shop, 70, MAY)
    await shop.approve("UMAX")
    words = " ".join((await report(shop, cli, "2030-05")).body.text().split())
    assert "Most used in a week: $150.00 (150%). Weeks over the budget: 1 of 5." in words


async def test_it_needs_no_other_file_and_names_stay_text(shop, cli):
    shop.workspace.add_person(MAY, HOSTILE, "may@example.com")
    await shop.start(tables=SMALL_ONES_FREED + budget(100, name=HOSTILE))
    await ask_credit(shop, 900)
    await shop.approve(MAY)
    page = await report(shop, cli)
    assert page.css("script, link, img, iframe, [src], [href]") == []
    assert not re.search(r"url\(|@import", page.html)
    assert [HOSTILE, "1", "0", "0"] in rows_of(page)


async def test_a_month_in_which_nothing_happened(shop, cli):
    await shop.start(tables=SMALL_ONES_FREED + budget(0))
    assert "No money went out." in (await report(shop, cli, "2029-02")).body.text()
