"""An account with a Stripe customer: its invoices, its subscription and its balance."""

import pytest

from tests.support.accounts import ACME, GLOBEX, GUS, IVY, RAJ, import_accounts, third_organisation_joins
from tests.support.credits import in_turn
from tests.support.model import calls, refunds, says
from tests.support.postgres import on_both_databases
from tests.support.shop import ADMIN, MAY, policy
from tests.support.slack import APPROVALS, shown
from tests.support.stripe import open_stripe


@pytest.fixture
async def stripe(shop):
    async with open_stripe(shop.clock) as stripe:
        for customer in ("cus_acme", "cus_globex"):
            stripe.customer(customer)
        stripe.invoice("cus_acme", "ACME-0001", 120_000)
        stripe.invoice("cus_globex", "GLBX-0001", 50_000)
        import_accounts(shop, f"Acme Ltd,{ACME},,,cus_acme", f"Globex,{GLOBEX},,,cus_globex")
        shop.environment |= stripe.environment
        await shop.start()
        yield stripe
        await shop.stop()


async def ask_credit(shop, amount=100, currency="USD", user=IVY, channel=ACME):
    shop.model.otherwise = in_turn(calls("credit_balance", amount=amount, currency=currency, reason="The outage"))
    return await shop.write(user, "Can we have a credit for the outage?", channel=channel)


def offered(shop):
    return {tool["function"]["name"] for tool in shop.model.requests[-1]["tools"]}


@on_both_databases
async def test_an_invoice_is_refunded_with_no_import_and_never_for_more_than_is_left(shop, stripe):
    stripe.refund("ch_ACME0001", 30_000)
    thread = await shop.ask_refund(800, "ACME-0001", IVY, channel=ACME)
    assert "$1,200.00 ($900.00 left before this)" in shown(shop.card)
    assert "10 seats of Team" in shown(shop.card)
    await shop.approve(MAY)
    assert stripe.refunded("ch_ACME0001") == 110_000
    assert "has been made" in shop.answers(thread)[-1]
    await shop.ask_refund(101, "ACME-0001", RAJ, thread, then=[says("That is too much.")])
    assert "more than the $100.00 left" in shop.model.heard("tool")[-1]


async def test_another_accounts_invoice_is_unknown_even_once_it_is_on_record(shop, stripe):
    await shop.ask_refund(5, "GLBX-0001", GUS, channel=GLOBEX)
    await shop.ask_refund(6, "GLBX-0001", IVY, then=[says("I can't find it.")], channel=ACME)
    assert stripe.refunded("ch_GLBX0001") == 500


async def test_the_agent_reads_the_subscription_the_balance_and_the_latest_invoices(shop, stripe):
    stripe.subscribe("cus_acme", 10, 12_000, period_end=1_901_232_000)
    stripe.customers["cus_acme"]["balance"] = -2500
    stripe.invoice("cus_acme", "ACME-0002", 120_000, [], status="open", amount_paid=0)
    stripe.invoice("cus_acme", None, 99_900, [], status="draft")
    shop.model.will(calls("lookup_billing"), says("It renews on 1 April."))
    await shop.write(IVY, "When does our subscription renew?", channel=ACME)
    [facts] = shop.model.heard("tool")
    assert "Subscription: active, 10 at $120.00 every month, its period runs until 2030-04-01." in facts
    assert "$25.00 comes off the next invoice" in facts
    assert "Order ACME-0002: status open" in facts
    assert "999" not in facts
    assert "whiners" not in facts


async def test_what_it_read_is_private_from_a_third_organisation(shop, stripe):
    import_accounts(shop, f"Acme Ltd,{ACME},,none")
    stripe.invoices.clear()
    await third_organisation_joins(shop)
    shop.model.will(calls("lookup_billing"), says("You have ten seats."))
    thread = await shop.write(IVY, "What is our subscription?", channel=ACME)
    assert "ten seats" not in str(shop.answers(thread))


async def test_only_an_account_with_a_stripe_customer_has_the_tools_and_other_talk_waits_for_no_stripe(shop, stripe):
    shop.model.otherwise = says("Hello.")
    await shop.write(IVY, "It crashes", channel=ACME)
    assert stripe.calls == []
    await shop.write(RAJ, "I want a refund", channel=ACME)
    assert {"lookup_billing", "credit_balance"} <= offered(shop)
    await shop.write(RAJ, "I want a refund")
    assert not {"lookup_billing", "credit_balance"} & offered(shop)


async def test_while_stripe_is_down_the_agent_is_told_so(shop, stripe):
    stripe.is_down = True
    shop.model.will(calls("lookup_billing"), says("I can't see it now."))
    await shop.write(IVY, "What is our subscription?", channel=ACME)
    assert "can't be read just now" in shop.model.heard("tool")[0]


def by(*intents):
    return [{"type": "payment_intent", "payment_intent": intent} for intent in intents]


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"post_payment_credit_notes_amount": 1000}, "paid, with a credit note"),
        ({"paid_by": by("pi_one", "pi_two")}, "paid in parts"),
        ({"paid_by": by("pi_ACME0001")}, "paid together with something else"),
        ({"paid_by": [{"type": "payment_record", "payment_record": "pr_1"}]}, "paid outside stripe"),
    ],
)
async def test_an_invoice_that_was_not_simply_paid_needs_a_person(shop, stripe, fields, status):
    stripe.invoice("cus_acme", "ACME-0002", 10_000, **fields)
    await shop.ask_refund(5, "ACME-0002", IVY, channel=ACME)
    assert f"The order's status is “{status}”" in shown(shop.card)
    assert stripe.refunds == []


async def test_an_open_invoice_has_nothing_to_refund_until_it_is_paid(shop, stripe):
    invoice = stripe.invoice("cus_acme", "ACME-0002", 10_000)
    paid = dict(invoice)
    invoice |= {"status": "open", "amount_paid": 0, "payments": paid["payments"] | {"data": []}}
    thread = await shop.ask_refund(5, "ACME-0002", IVY, then=[says("It isn't paid.")], channel=ACME)
    assert "no payment on record" in shop.model.heard("tool")[0]
    invoice |= paid
    await shop.ask_refund(5, "ACME-0002", IVY, thread)
    assert stripe.refunded("ch_ACME0002") == 500


async def test_a_credit_note_that_comes_while_the_card_waits_stops_the_refund(shop, stripe):
    await shop.ask_refund(800, "ACME-0001", IVY, channel=ACME)
    stripe.invoices[0]["post_payment_credit_notes_amount"] = 80_000
    await shop.approve(MAY)
    assert stripe.refunds == []


async def test_an_invoice_never_takes_the_place_of_someone_elses_order(shop, stripe):
    stripe.invoice("cus_acme", "A-1", 10_000)
    await shop.ask_refund(5, "A-1", IVY, then=[says("I can't find it.")], channel=ACME)
    await shop.ask_refund(6)
    assert shop.paid() == {"A-1": 6}


async def test_an_invoice_that_may_be_an_imported_order_with_a_refund_needs_a_person(shop, stripe):
    stripe.invoice("cus_acme", "ACME-0002", 300_000)
    thread = await shop.ask_refund(5, "C-1", IVY, channel=ACME)
    await shop.ask_refund(6, "ACME-0002", IVY, thread)
    assert "Order C-1 may be the same purchase" in shown(shop.card)


@on_both_databases
async def test_a_credit_needs_approval_can_be_lowered_and_is_in_the_ledger(shop, stripe):
    thread = await ask_credit(shop)
    assert "*Credit $100.00 to the balance of Acme Ltd*" in shown(shop.card)
    assert "cus_acme" in shown(shop.card)
    assert stripe.credits == []
    await shop.fill_in(MAY, "Lower", amount="60.50")
    assert stripe.customers["cus_acme"]["balance"] == -6050
    assert [(row.tool, str(row.amount), row.state, row.reference) for row in shop.ledger()] == [
        ("credit_balance", "60.5000", "paid", "cbtxn_1")
    ]
    assert "credit balance for $60.50 has been carried out" in str(shop.answers(thread))


async def test_a_policy_can_free_a_credit_and_it_adds_up_with_refunds(shop, stripe):
    await shop.start(tables=policy(when="amount <= 400", tool="credit_balance"))
    await ask_credit(shop, 300)
    assert stripe.customers["cus_acme"]["balance"] == -30_000
    shop.model.will(refunds("ACME-0001", 300))
    await shop.write(RAJ, "Please refund 300 on ACME-0001", channel=ACME)
    assert "it comes to $600.00" in shown(shop.card)


@pytest.mark.parametrize("amount", [-5, 0, 1.005])
async def test_an_unsound_credit_gets_no_card(shop, stripe, amount):
    await ask_credit(shop, amount)
    assert "nothing was requested" in shop.model.heard("tool")[0]
    assert shop.open_cards == []


async def test_a_credit_in_a_currency_that_they_are_not_billed_in_fails(shop, stripe):
    await ask_credit(shop, currency="EUR")
    card = shop.card
    await shop.approve(MAY)
    assert stripe.credits == []
    assert "doesn't bill this customer in EUR" in shown(shop.current(card))


async def test_a_credit_fails_if_the_stripe_customer_has_been_changed_since(shop, stripe):
    await ask_credit(shop)
    await shop.command(ADMIN, f"account <#{ACME}> stripe none")
    await shop.approve(MAY)
    assert stripe.credits == []


@pytest.mark.parametrize("fault", ["lost answer", 500, 429])
async def test_a_credit_is_made_once_whatever_goes_wrong_even_if_stripe_forgets_the_key(shop, stripe, fault):
    await ask_credit(shop)
    stripe.faults = [fault]
    await shop.approve(MAY)
    stripe.keys.clear()
    await shop.start()
    assert len(stripe.credits) == 1
    assert [row.state for row in shop.ledger()] == ["paid"]


async def test_a_credit_is_not_made_again_after_a_restore(shop, stripe):
    await ask_credit(shop)
    card, saved = shop.card, shop.snapshot()
    await shop.approve(MAY)
    stripe.keys.clear()
    shop.workspace.messages[:] = [message for message in shop.workspace.messages if message.ts <= card.ts]
    await shop.restore(saved)
    await shop.start()
    await shop.approve(MAY, card)
    assert len(stripe.credits) == 1
    assert [row.reference for row in shop.ledger()] == ["cbtxn_1"]


async def test_a_credit_that_was_sent_and_cannot_be_traced_for_an_hour_goes_to_a_person(shop, stripe):
    await ask_credit(shop)
    stripe.faults = ["lost answer"]
    await shop.approve(MAY)
    stripe.is_down = True
    await shop.wait(minutes=61)
    assert "of Acme Ltd" in shown(shop.posts(APPROVALS)[-1])
    assert [row.state for row in shop.ledger()] == ["unknown"]


async def test_reconciling_matches_a_credit_and_misses_one_that_stripe_lacks(shop, stripe, cli):
    await ask_credit(shop)
    await shop.approve(MAY)
    assert (await cli("reconcile", "2030-03")).exit_code == 0
    stripe.credits.clear()
    assert "only in the ledger" in (await cli("reconcile", "2030-03")).output.lower()
