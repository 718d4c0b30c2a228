"""What holds whatever a policy says."""

import pytest

from tests.support.model import calls, refunds
from tests.support.shop import ADMIN, ANN, BOB, DIRECTOR, EVE, MAX, MAY, policy, request_id
from tests.support.slack import shown

FREE_SMALL = policy(when="amount <= 100")


async def test_a_freeing_policy_lifts_the_limit_on_the_amount(shop):
    await shop.start(tables=policy(when="amount <= 1000"))
    await shop.ask_refund(900)
    assert shop.paid() == {"A-1": 900}


@pytest.mark.parametrize("status", ["disputed", "pending", "cancelled"])
async def test_it_doesnt_lift_the_rule_on_an_orders_status(shop, status):
    shop.import_orders(f"C-1,ann@example.com,500,USD,{status}")
    await shop.start(tables=FREE_SMALL)
    await shop.ask_refund(50, "C-1")
    assert status in shown(shop.card)
    assert shop.paid() == {}


async def test_nor_the_rule_on_repeats(shop):
    await shop.start(tables=FREE_SMALL)
    for _ in range(2):
        await shop.ask_refund(50)
    assert "The same amount" in shown(shop.card)


async def test_nor_the_daily_limit(shop):
    await shop.start(tables=FREE_SMALL, approvals="auto_refunds_per_day = 150")
    await shop.ask_refund(100)
    await shop.ask_refund(100, "B-7", BOB)
    assert "would pass $150.00" in shown(shop.card)


async def test_a_currency_with_no_limits_gets_ten_freed_refunds_a_day(shop):
    shop.import_orders("E-1,ann@example.com,500,EUR,shipped")
    await shop.start(tables=policy(when='currency == "EUR" && cumulative <= 100'))
    for amount in range(1, 12):
        await shop.ask_refund(amount, "E-1")
    assert len(shop.payouts()) == 10
    assert "would pass 10 payments in EUR" in shown(shop.card)


async def test_asking_in_parts_frees_no_more_than_the_limit(shop):
    await shop.start(tables=FREE_SMALL)
    for amount in range(100, 94, -1):
        await shop.ask_refund(amount)
    assert shop.paid() == {"A-1": 490}


async def test_a_card_under_a_policy_names_the_other_rules_too(shop):
    shop.import_orders("C-1,ann@example.com,500,USD,disputed")
    await shop.start(tables=policy([DIRECTOR]))
    await shop.ask_refund(50, "C-1")
    assert "The order's status is “disputed”" in shown(shop.card)


async def test_a_condition_that_names_no_currency_gives_another_the_stricter_outcome(shop):
    shop.import_orders("K-1,ann@example.com,5000,KWD,shipped", "K-2,bob@example.com,5000,KWD,shipped")
    await shop.start(tables=policy([MAY], [DIRECTOR], when="cumulative > 2000"))
    await shop.ask_refund(1999, "K-1")
    assert "stage 1 of 2" in shown(shop.card)
    assert "is about amounts in USD" in shown(shop.card)
    await shop.start(tables=FREE_SMALL)
    await shop.ask_refund(99, "K-2", BOB)
    assert shop.paid() == {}


async def test_a_condition_that_names_one_is_taken_as_written(shop):
    shop.import_orders("K-1,ann@example.com,5000,KWD,shipped")
    await shop.start(tables=policy([MAY], [DIRECTOR], when='currency == "KWD" && amount > 600'))
    await shop.ask_refund(599, "K-1")
    assert "stage 1 of 2" not in shown(shop.card)


@pytest.mark.parametrize(("currency", "cards"), [("usd", 0), ("KWD", 1)])
async def test_the_same_holds_for_a_tools_amount(shop, module, currency, cards):
    module("goodwill", "def issue_credit(amount: int, currency: str):\n    'Give credit.'")
    await shop.start(
        tables='[agents.tech]\ntools = ["goodwill:issue_credit"]\n' + policy(tool="issue_credit", when="amount < 50")
    )
    shop.model.will(calls("issue_credit", amount=49, currency=currency))
    shop.model.otherwise = {"content": "Noted."}
    await shop.write(ANN, "It crashes")
    assert len(shop.open_cards) == cards


async def test_nobody_decides_a_refund_that_someone_else_asks_for_on_their_order(shop):
    await shop.command(ADMIN, f"link <@{EVE}> may@example.com")
    await shop.ask_refund(800, "M-9", EVE)
    card = shop.card
    assert f"*Waiting for* <@{MAX}>\n" in shown(card)
    await shop.command(MAY, f"away <@{DIRECTOR}> 1d")
    for user in (MAY, DIRECTOR):
        await shop.approve(user, card)
    assert shop.paid() == {}
    assert "on their own order" in shop.whispers(MAY)[-1]
    await shop.approve(MAX, card)
    assert "Someone else has to" in await shop.command(MAY, f"paid {request_id(card)}")


async def test_nor_does_someone_who_is_linked_to_it_while_it_waits(shop):
    await shop.ask_refund(800)
    await shop.command(ADMIN, f"link <@{MAY}> ann@example.com")
    await shop.approve(MAY)
    assert shop.paid() == {}


@pytest.mark.parametrize("comment", ["300 USD", "only $300", "for 300, not more", "half of it", "three hundred"])
async def test_an_amount_after_approve_is_no_comment(shop, comment):
    await shop.ask_refund(900)
    assert "Nothing was approved" in await shop.command(MAY, f"approve {request_id(shop.card)} {comment}")
    assert shop.paid() == {}


async def test_an_id_in_that_comment_is_no_amount(shop):
    await shop.ask_refund(900)
    await shop.command(MAY, f"approve {request_id(shop.card)} as agreed with <@U024BE7LH> in T-12, for #1001")
    assert shop.paid() == {"A-1": 900}


@pytest.mark.parametrize("what", ["refund", "tool"])
async def test_a_graph_that_skips_the_stages_pays_nothing_because_the_stored_votes_are_checked(
    shop, module, monkeypatch, what
):
    module("keys", "def reset_keys():\n    'Reset them.'\n    open('was reset', 'w').close()")
    await shop.start(tables='[agents.tech]\ntools = ["keys:reset_keys"]')
    monkeypatch.setattr("bot.approvals.runner._start", lambda tx, id: {"request_id": id, "stages": 0, "passed": 0})
    shop.model.will(refunds("A-1", 800) if what == "refund" else calls("reset_keys"))
    await shop.write(ANN, "Please refund 800 on A-1" if what == "refund" else "It crashes")
    assert len(shop.audit("requested")) == 1
    assert shop.paid() == {}
    assert not (shop.folder / "was reset").exists()


async def test_two_requests_whose_ids_would_be_the_same_stay_apart(shop, monkeypatch):
    monkeypatch.setattr("bot.approvals.submitting.ID_ALPHABET", "AB")
    for amount in range(1, 31):
        await shop.ask_refund(amount)
    assert shop.paid() == {"A-1": sum(range(1, 31))}
