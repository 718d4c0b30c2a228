"""A team's own tool that moves money gets a refund's controls."""

import hashlib
import json
from decimal import Decimal

import pytest
from langchain_core.tools import ToolException

from tests.support import credits
from tests.support.credits import CREDITS, SMALL_ONES_FREED, agent, ask_credit, ask_for, frees, in_turn
from tests.support.model import calls, calls_raw, says
from tests.support.shop import ADMIN, ANN, BOB, CONFIG, DEFAULTS, DIRECTOR, EVE, MAX, MAY, policy, request_id
from tests.support.slack import APPROVALS, button, shown


async def test_the_card_leads_with_the_amount_and_the_payment_goes_into_the_ledger(shop, credited):
    thread = await ask_credit(shop, 900, reason="Three outages")
    card = shop.card
    assert shown(card).startswith("*Pay $900.00 with issue_credit*")
    assert button(card, "Approve")["text"]["text"] == "Approve $900.00"
    assert "issue credit for $900.00 is waiting" in shop.answers(thread)[0]
    assert shop.ledger() == []

    await shop.approve(MAY)
    [entry] = shop.ledger()
    assert credited == [(900, "USD")]
    assert (entry.tool, entry.amount, entry.currency, entry.state) == ("issue_credit", 900, "USD", "paid")
    assert (entry.customer, entry.approved_by, entry.reason, entry.reference) == ("Ann", "May", "Three outages", "cr_1")
    assert "It is paid (cr_1)" in shown(shop.current(card))


async def test_the_records_tell_of_one_that_needed_nobody_before_the_agent_does(shop):
    outcome, words = shop.answers(await ask_credit(shop, 50))
    assert outcome.startswith("*From our records*\n> The request to issue credit for $50.00 has been carried out")
    assert words == "Right."


async def test_a_lower_amount_is_what_the_tool_gets_and_what_the_agent_and_the_customer_hear(shop, credited):
    thread = await ask_credit(shop, 900)
    assert "less than $900.00" in (await shop.fill_in(MAY, "Lower", amount="900"))["amount"]
    assert "multiple of $0.01" in (await shop.fill_in(MAY, "Lower", amount="1.005"))["amount"]
    assert "more than zero" in (await shop.fill_in(MAY, "Lower", amount="-1"))["amount"]
    await shop.fill_in(MAY, "Lower", amount="300.5")
    assert credited == [(300.5, "USD")]
    assert [entry.amount for entry in shop.ledger()] == [Decimal("300.5")]
    assert "lowered the amount from $900.00" in shop.answers(thread)[1]
    assert shop.model.heard("tool")[-1].startswith("Our team lowered the amount to $300.50.")


async def test_lowering_needs_the_same_approvals_even_to_an_amount_that_a_policy_frees(shop, credited):
    await shop.start(tables=SMALL_ONES_FREED + policy([MAY], [DIRECTOR], tool="issue_credit"))
    await ask_credit(shop, 900)
    await shop.command(MAY, f"lower {request_id(shop.card)} $20")
    assert credited == []
    await shop.approve(DIRECTOR)
    assert credited == [(20, "USD")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ('{"amount": -50}', "more than zero"),
        ('{"amount": 0}', "more than zero"),
        ('{"amount": 1e300}', "less than a trillion"),
        ('{"amount": "nan"}', "needs an amount"),
        ('{"amount": "inf"}', "needs an amount"),
        ('{"amount": 5.001}', "multiple of $0.01"),
        ('{"amount": 5.5, "currency": "JPY"}', "multiple of ¥1"),
        ('{"amount": 5, "currency": "dollars"}', "three-letter code"),
        ('{"amount": 5, "currency": ""}', "three-letter code"),
    ],
)
async def test_an_unsound_amount_is_refused_and_gets_no_card(shop, credited, arguments, cause):
    await ask_for(shop, calls_raw("issue_credit", arguments))
    assert cause in shop.model.heard("tool")[0]
    assert credited == []
    assert shop.audit("requested") == []
    assert len(shop.audit("tool_refused")) == 1


async def test_a_call_that_the_model_puts_right_isnt_reported_as_refused(shop):
    shop.model.will(calls("issue_credit", amount=-900), calls("issue_credit", amount=900))
    [answer] = shop.answers(await shop.write(ANN, "It crashes"))
    assert "No new request" not in answer


async def test_a_pause_holds_it(shop, credited):
    await shop.command(ADMIN, "pause")
    await ask_credit(shop, 50)
    assert credited == []
    assert "paused" in shown(shop.card)


async def test_asking_in_parts_frees_no_more_than_asking_at_once(shop, credited):
    await ask_credit(shop, 60)
    await ask_credit(shop, 60, BOB)
    await ask_credit(shop, 41)
    assert len(credited) == 2
    assert "it comes to $101.00" in shown(shop.card)


async def test_and_the_rest_goes_to_whoever_would_decide_all_of_it(shop):
    await shop.start(tables=SMALL_ONES_FREED + policy([DIRECTOR], tool="issue_credit"))
    for amount in (60, 41):
        await ask_credit(shop, amount)
    assert f"*Waiting for* <@{DIRECTOR}>" in shown(shop.card)


async def test_a_policy_that_names_the_cumulative_amount_says_for_itself_how_much_adds_up(shop, credited):
    await shop.start(tables=CREDITS + frees("amount <= 100 && cumulative <= 250"))
    for _ in range(3):
        await ask_credit(shop, 100)
    assert len(credited) == 2


async def test_credits_and_refunds_add_up_for_the_customer(shop):
    await ask_credit(shop, 100)
    await shop.ask_refund(450)
    assert "it comes to $550.00" in shown(shop.card)


async def test_credits_and_refunds_share_the_daily_limit(shop, credited):
    await shop.start(tables=SMALL_ONES_FREED, approvals="auto_refunds_per_day = 250")
    await shop.ask_refund(100)
    for user in (BOB, EVE):
        await ask_credit(shop, 100, user)
    assert len(credited) == 1
    assert "would pass $250.00" in shown(shop.card)
    assert len(shop.announced("daily limit")) == 1


async def test_an_agent_that_repeats_its_call_pays_once(shop, credited):
    shop.model.otherwise = lambda request: calls("issue_credit", amount=20)
    await shop.write(ANN, "It crashes")
    assert len(credited) == 1
    assert "The same amount" in shown(shop.card)


async def test_after_a_rejection_a_small_one_needs_a_person_too(shop, credited):
    await ask_credit(shop, 900)
    await shop.reject(MAY)
    await ask_credit(shop, 50)
    assert credited == []
    assert "was rejected" in shown(shop.card)


async def test_the_first_payment_after_a_link_needs_someone_other_than_its_admin(shop, credited):
    await shop.start(tables=SMALL_ONES_FREED, approvers=[MAY, MAX, ADMIN])
    await shop.command(ADMIN, f"link <@{EVE}> max@example.com")
    await ask_credit(shop, 50, EVE)
    for user in (ADMIN, MAX):
        await shop.approve(user)
    assert credited == []
    await shop.approve(MAY)
    assert len(credited) == 1


@pytest.mark.parametrize("answer", [{"success": False}, "Credit failed: no such wallet", TimeoutError()])
async def test_an_answer_that_tells_of_trouble_is_an_unknown_outcome_and_stays_in_the_ledger(shop, answer):
    credits.answers.append(answer)
    thread = await ask_credit(shop, 50)
    assert "$50.00 is being checked" in shop.answers(thread)[-1]
    assert [entry.state for entry in shop.ledger()] == ["unknown"]
    await shop.click(MAY, shop.card, "It happened")
    assert [(entry.state, entry.reference) for entry in shop.ledger()] == [("paid", None)]


async def test_one_that_failed_leaves_the_ledger(shop):
    credits.answers.append(ToolException("The wallet is closed"))
    await ask_credit(shop, 50)
    assert shop.ledger() == []


async def test_the_agent_may_speak_of_what_was_paid_and_of_nothing_more(shop):
    thread = await ask_credit(shop, 900)
    await shop.fill_in(MAY, "Lower", amount="300")
    shop.model.will(says("We have credited $900 to your account."), says("We have credited $300 to your account."))
    await shop.write(ANN, "It still crashes. Did I get it?", thread)
    answer = shop.answers(thread)[-1]
    assert answer.startswith("We have credited $300")
    assert "issue credit for $300.00 has been carried out" in answer
    assert "no refund on record" not in answer


async def test_erasing_leaves_the_amount_and_the_hash_of_the_arguments(shop, cli):
    await ask_credit(shop, 900, reason="My divorce")
    await shop.approve(MAY)
    [asked] = [
        row for row in json.loads((await cli("audit", "--words", "--json")).stdout) if row["event"] == "requested"
    ]
    await cli("forget", ANN, "--yes")
    [approved], [entry] = shop.audit("approved"), shop.ledger()
    assert (approved["amount"], approved["currency"]) == ("900.00", "USD")
    assert approved["detail"]["arguments_hash"] == hashlib.sha256(asked["text"].encode()).hexdigest()
    assert (entry.amount, entry.reason, entry.customer) == (900, "", "ann@example.com")
    assert "divorce" not in (await cli("audit", "--words")).stdout


async def test_it_is_in_the_figures_and_the_digest(shop):
    await ask_credit(shop, 50)
    await shop.ask_refund(20, "B-7", BOB)
    await shop.wait(days=1)
    for figures in (await shop.command(MAY, "stats"), shop.announced("Daily digest")[-1]):
        assert "Money out: $70.00 ($70.00 automatically)\n• Refunds: $20.00\n• Issue credit: $50.00" in figures


async def test_a_rehearsal_counts_it_against_the_drafts_policy_and_budget(shop, cli):
    for user in (ANN, BOB, EVE):
        await ask_credit(shop, 100, user)
    (shop.folder / "draft.toml").write_text(
        CONFIG.format(**DEFAULTS | {"tables": SMALL_ONES_FREED + credits.budget(250)})
    )
    report = (await cli("policy", "rehearse", "draft.toml")).stdout
    assert "Newly needs a person: 1, for $100.00" in report
    assert "Goodwill" in report


async def test_a_restored_database_gets_it_back_from_slack_and_doesnt_pay_it_again(shop, credited):
    saved = shop.back_up()
    await ask_credit(shop, 50)
    [before] = shop.ledger()
    await shop.restore(saved)
    await shop.wait(days=1)
    shop.model.otherwise = in_turn(calls("issue_credit", amount=50))
    await shop.start(tables=SMALL_ONES_FREED)
    [after] = shop.ledger()
    assert after[:6] == before[:6]
    assert len(credited) == 1


async def test_an_amount_in_minor_units_and_a_fixed_currency(shop, credited):
    declared = '[money.pay_invoice]\namount = "total_cents"\nminor_units = true\ncurrency = "EUR"\n'
    await shop.start(tables=agent("pay_invoice") + declared + policy(when="amount <= 100", tool="pay_invoice"))
    await ask_for(shop, calls("pay_invoice", total_cents=9950))
    await ask_for(shop, calls("pay_invoice", total_cents=123456), BOB)
    assert "€1,234.56" in shown(shop.card)
    await shop.fill_in(MAY, "Lower", amount="1000.10")
    assert credited == [(9950,), (100010,)]
    assert [(entry.amount, entry.currency) for entry in shop.ledger()] == [
        (Decimal("99.5"), "EUR"),
        (Decimal("1000.1"), "EUR"),
    ]


async def test_an_amount_inside_an_argument_is_lowered_only_to_what_the_tool_takes(shop, credited):
    await shop.start(
        tables=agent("send_voucher") + '[money.send_voucher]\namount = "amount.value"\ncurrency = "amount.code"'
    )
    await ask_for(shop, calls("send_voucher", amount={"value": 30, "code": "gbp"}))
    assert "£30.00" in shown(shop.card)
    assert "wouldn't take that" in (await shop.fill_in(MAY, "Lower", amount="4"))["amount"]
    await shop.fill_in(MAY, "Lower", amount="7.50")
    assert credited == [(Decimal("7.50"), "gbp")]


async def test_a_tool_whose_amount_isnt_money_is_left_alone(shop, credited):
    await shop.start(tables=SMALL_ONES_FREED + "[money]\nissue_credit = false")
    await shop.command(ADMIN, "pause")
    await ask_credit(shop, -3)
    assert credited == [(-3, "USD")]
    assert shop.ledger() == []
    assert not any("Why it needs approval" in shown(post) for post in shop.posts(APPROVALS))
