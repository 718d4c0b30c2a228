"""Calendar months in the figures, and what the people in `finance` may do."""

import pytest

from tests.support.postgres import on_both_databases
from tests.support.shop import ADMIN, ANN, DIRECTOR, EVE, MAX, MAY, request_id
from tests.support.slack import buttons, shown

FINANCE = f'finance = ["{EVE}", "{MAY}"]'


@on_both_databases
async def test_a_month_can_be_named_in_several_ways(march):
    for typed in ("2030-03", "March", "mar 2030", "03/2030", "last month"):
        figures = await march.command(MAY, f"stats {typed}")
        assert figures.startswith("*March 2030*\nConversations: 5\n")
        assert "Money out: €40.00 (€0.00 automatically), $925.50 ($25.50 automatically)" in figures
    assert "Money out: $7.00" in await march.command(MAY, "stats this month")
    assert "hasn't begun" in await march.command(MAY, "stats 2030-05")
    assert "Give a month" in await march.command(MAY, "stats 2030-13")


async def test_a_past_month_shows_what_still_waited_at_its_end(shop):
    await shop.start()
    await shop.wait(days=30, hours=14, minutes=50)
    await shop.ask_refund(800)
    await shop.wait(minutes=20)
    await shop.approve(MAY)
    march, april = [await shop.command(MAY, f"stats {month}") for month in ("march", "april")]
    assert "Requests: 1 (1 needed a person)\nOutcomes: none; 1 waiting at its end" in march
    assert "Money out: none" in march
    assert "Requests: 0 (0 needed a person), and 1 still open from before\nOutcomes: 1 approved" in april
    assert "Money out: $800.00" in april


async def test_a_question_without_an_article_still_counts_once_its_words_are_gone(shop):
    (shop.folder / "hours.md").write_text("# Hours\n\nWe open at nine.")
    del shop.environment["OPENAI_MODEL"]
    await shop.start(tables='[knowledge]\npath = "hours.md"')
    await shop.write(ANN, "Do you sell gift cards?")
    await shop.wait(days=40)
    await shop.bot.tidy()
    assert "takeover or gap): 0%" in await shop.command(MAY, "stats march")
    assert shop.query("SELECT question FROM gaps") == [("",)]


async def test_finance_reads_requests_and_figures_and_decides_nothing(shop):
    await shop.start(top=FINANCE)
    await shop.ask_refund(800)
    request = request_id(shop.card)
    assert request in await shop.command(EVE, "pending")
    assert "$800.00" in await shop.command(EVE, f"show {request}")
    assert "Money out" in await shop.command(EVE, "stats")
    home = await shop.home(EVE)
    assert request in shown(home)
    assert [one["text"]["text"] for one in buttons(home)] == ["Refresh"]
    for command in (f"approve {request}", f"lower {request} 5", f"comment {request} Hm", f"void {request}", "tickets"):
        assert "is for" in await shop.command(EVE, command)
    await shop.approve(EVE)
    assert shop.paid() == {}


@pytest.mark.parametrize(
    ("top", "payer", "is_paid"), [(FINANCE, MAY, False), (FINANCE, EVE, True), (FINANCE, MAX, True), ("", MAY, True)]
)
async def test_where_finance_is_named_a_refunds_approver_doesnt_mark_it_paid(shop, top, payer, is_paid):
    await shop.start(top=top)
    await shop.ask_refund(800)
    await shop.approve(MAY)
    answer = await shop.command(payer, f"paid {shop.ledger()[0].id} SEPA-7")
    assert shop.ledger()[0].state == ("paid" if is_paid else "recorded")
    assert ("You approved this refund" in answer) != is_paid


async def test_nor_does_their_deputy_or_whom_that_stood_in_for(shop):
    await shop.start(top=FINANCE)
    await shop.command(MAY, f"away <@{DIRECTOR}> 1d")
    await shop.ask_refund(800)
    await shop.approve(DIRECTOR)
    for user in (MAY, DIRECTOR):
        assert "You approved this refund" in await shop.command(user, f"paid {shop.ledger()[0].id}")
    assert "You marked as paid" in await shop.command(ADMIN, f"paid {shop.ledger()[0].id}")
