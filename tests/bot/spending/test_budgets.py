import asyncio

import pytest
from langchain_core.tools import ToolException

from tests.support import credits
from tests.support.credits import CREDITS, SMALL_ONES_FREED, ask_credit, budget, frees, in_turn
from tests.support.model import calls
from tests.support.postgres import on_both_databases
from tests.support.shop import ADMIN, ANN, BOB, EVE, MAY
from tests.support.slack import shown

ALL_FREED = CREDITS + frees("true")


async def test_past_a_budget_nothing_goes_by_itself_but_a_person_can_approve(shop, credited):
    await shop.start(tables=SMALL_ONES_FREED + budget(250))
    for user in (ANN, BOB, EVE):
        await ask_credit(shop, 100, user)
    assert len(credited) == 2
    assert "It would go over the budget “Goodwill”." in shown(shop.card)
    assert "Goodwill: $50.00 left of $250.00 this month" in shown(shop.card)
    await shop.approve(MAY)
    assert "Budget “Goodwill”: $50.00 over its $250.00 this month" in await shop.command(MAY, "stats")


async def test_the_admins_hear_once_at_four_fifths_and_once_when_it_is_used_up(shop):
    await shop.start(tables=ALL_FREED + budget(100))
    for amount in (79, 1, 2, 18):
        await ask_credit(shop, amount)
    await ask_credit(shop, 5)
    await shop.approve(MAY)
    low, used_up = shop.announced("of the budget")
    assert low.startswith(f"<@{ADMIN}> 80% of the budget “Goodwill” is used: $20.00 left")
    assert "100% of the budget" in used_up


async def test_what_a_person_approves_counts_from_then_and_what_waits_or_fails_doesnt(shop, credited):
    await shop.start(tables=SMALL_ONES_FREED + budget(250))
    await ask_credit(shop, 200)
    waiting = shop.card
    credits.answers.append(ToolException("No wallet"))
    await ask_credit(shop, 100, MAY)
    await ask_credit(shop, 60, BOB)
    assert len(credited) == 2
    await shop.approve(MAY, waiting)
    await ask_credit(shop, 1, EVE)
    assert "$10.00 over its $250.00" in shown(shop.card_with("Pay $1.00"))


@pytest.mark.parametrize(("per", "hours_left"), [("day", 6), ("week", 2 * 24 + 6), ("month", 30 * 24 + 6)])
async def test_a_budget_begins_again_at_midnight_where_the_team_is(shop, credited, per, hours_left):
    """The clock starts on Friday the first of March, at 18:00 in Tokyo."""
    await shop.start(tables=ALL_FREED + budget(100, per) + '[business_hours]\ntimezone = "Asia/Tokyo"')
    await ask_credit(shop, 100)
    await shop.wait(hours=hours_left, minutes=-1)
    await ask_credit(shop, 1, BOB)
    assert len(credited) == 1
    await shop.wait(minutes=1)
    await ask_credit(shop, 100, EVE)
    assert len(credited) == 2


async def test_one_without_tools_covers_refunds_too_and_one_with_tools_only_those(shop):
    await shop.start(tables=ALL_FREED + budget(10) + budget(300, name="Everything", tools=()))
    await ask_credit(shop, 10, EVE)
    await shop.ask_refund(290)
    await shop.ask_refund(1, "B-7", BOB)
    assert shop.paid() == {"A-1": 290}
    assert "Everything: $0.00 left" in shown(shop.card)
    assert "Goodwill" not in shown(shop.card)


@on_both_databases
async def test_it_holds_when_many_ask_at_once(shop, credited):
    customers = [f"UC{number}" for number in range(30)]
    for user in customers:
        shop.workspace.add_person(user, user, f"{user}@example.com")
    await shop.start(tables=SMALL_ONES_FREED + budget(250))
    shop.model.otherwise = in_turn(*(calls("issue_credit", amount=30) for _ in customers))
    await asyncio.gather(*(shop.deliver(shop.compose(user, "It crashes")) for user in customers))
    await shop.settle()
    assert len(credited) == 8
    assert len(shop.undecided) == 22
    assert len(shop.announced("of the budget")) == 1


async def test_currencies_use_up_one_budget_together(shop, credited):
    await shop.start(tables=ALL_FREED + budget("{ USD = 200, EUR = 100 }"))
    await ask_credit(shop, 150)
    await ask_credit(shop, 25, BOB, currency="EUR")
    await ask_credit(shop, 0.01, EVE, currency="eur")
    assert len(credited) == 2
    assert "€0.00 left of €100.00" in shown(shop.card)


async def test_a_currency_that_a_budget_doesnt_name_needs_a_person(shop, credited):
    await shop.start(tables=ALL_FREED + budget(200))
    await ask_credit(shop, 5, currency="KWD")
    assert credited == []
    assert "allows nothing in KWD" in shown(shop.card)
    await shop.approve(MAY)
    assert "$200.00 left of $200.00 this month, not counting KWD5.000" in await shop.command(MAY, "stats")


async def test_a_policy_frees_a_customers_small_amount_in_one_currency_only(shop, credited):
    await shop.start(tables=CREDITS + frees('currency in ["USD", "EUR"] && amount <= 100'))
    await ask_credit(shop, 100)
    await ask_credit(shop, 100, currency="EUR")
    assert len(credited) == 1
    assert "it comes to €100.00 and $100.00" in shown(shop.card)


async def test_currencies_use_up_one_threshold_together(shop):
    shop.import_orders("E-1,ann@example.com,900,EUR,shipped", "E-2,ann@example.com,900,EUR,shipped")
    await shop.start(approvals="refunds_over = { USD = 500, EUR = 400 }")
    await shop.ask_refund(250)
    await shop.ask_refund(200, "E-1")
    await shop.ask_refund(1, "E-2")
    assert shop.paid() == {"A-1": 250, "E-1": 200}
    assert "it comes to €201.00 and $250.00" in shown(shop.card)


async def test_currencies_use_up_one_daily_limit_together(shop, credited):
    await shop.start(tables=ALL_FREED, approvals="auto_refunds_per_day = { USD = 100, EUR = 100 }")
    for amount, currency in ((50, "USD"), (30, "EUR"), (1, "GBP"), (1, "CHF"), (1, "SEK")):
        await ask_credit(shop, amount, currency=currency)
    assert len(credited) == 4
    assert "counting other currencies too" in shown(shop.card)


async def test_a_change_of_budget_is_announced_in_words_and_applies_at_once(shop, credited):
    await shop.edit(tables=ALL_FREED + budget(49.5, "week"))
    assert "“Goodwill” allows $49.50 a week, for issue credit" in "".join(shop.announced("settings have changed"))
    await ask_credit(shop, 50)
    assert credited == []
