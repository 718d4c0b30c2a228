"""Money adds up by account, and policies, rules and tools see the account and its tier."""

import pytest

from tests.support import credits
from tests.support.accounts import ACME, GLOBEX, GUS, IVY, RAJ
from tests.support.credits import SMALL_ONES_FREED, budget, frees, in_turn
from tests.support.model import calls, says
from tests.support.shop import ADMIN, ANN, DIRECTOR, MAY, policy
from tests.support.slack import APPROVALS, shown

CHANNELS = {IVY: ACME, RAJ: ACME, GUS: GLOBEX}


async def ask_for(shop, user, tool="issue_credit", **arguments):
    await shop.wait(minutes=5)
    shop.model.otherwise = in_turn(calls(tool, **arguments))
    await shop.write(user, "It crashes, so make it up to us", channel=CHANNELS[user])


async def test_colleagues_refunds_add_up_across_its_emails_and_another_accounts_do_not(shop):
    await shop.ask_refund(300, "C-1", IVY, channel=ACME)
    await shop.ask_refund(300, "G-1", GUS, channel=GLOBEX)
    await shop.ask_refund(300, "C-2", RAJ, channel=ACME)
    assert shop.paid() == {"C-1": 300, "G-1": 300}
    assert "it comes to $600.00" in shown(shop.card)


async def test_someone_who_has_a_billing_email_counts_with_the_account_wherever_they_ask(shop):
    shop.workspace.people[ANN]["profile"]["email"] = "ap@acme.example"
    await shop.ask_refund(300, "C-1", IVY, channel=ACME)
    await shop.ask_refund(300, "C-2", ANN)
    assert "it comes to $600.00" in shown(shop.card)


async def test_the_same_credit_from_a_colleague_in_another_thread_is_a_repeat(shop, credited):
    await shop.start(tables=SMALL_ONES_FREED)
    for user in (IVY, GUS, RAJ):
        await ask_for(shop, user, amount=40)
    assert len(credited) == 2
    assert "This account has asked for the same amount" in shown(shop.card)


async def test_a_budget_by_account_gives_each_its_own_amount(shop, credited):
    await shop.start(tables=SMALL_ONES_FREED + budget(60) + "per_account = true")
    for user, amount in ((IVY, 50), (GUS, 45), (RAJ, 20)):
        await ask_for(shop, user, amount=amount)
    assert credited == [(50, "USD"), (45, "USD")]
    assert "Goodwill: $10.00 left of $60.00 this month for them" in shown(shop.card)
    assert f"is used by <@{IVY}> of Acme Ltd" in shown(shop.posts(APPROVALS)[0])


@pytest.mark.parametrize("condition", ['tier == "enterprise"', 'account == "Acme Ltd"'])
async def test_a_refunds_policy_sees_the_account_and_its_tier(shop, condition):
    await shop.start(tables=policy([DIRECTOR], when=condition))
    await shop.ask_refund(5, "C-1", IVY, channel=ACME)
    await shop.ask_refund(5, "G-1", GUS, channel=GLOBEX)
    await shop.ask_refund(5)
    assert shop.paid() == {"G-1": 5, "A-1": 5}
    assert f"*Waiting for* <@{DIRECTOR}>" in shown(shop.card)


async def test_a_tools_policy_sees_the_real_tier_whatever_the_model_claims(shop, credited):
    await shop.start(tables=credits.CREDITS + frees('tier == "enterprise" && amount <= 100'))
    await ask_for(shop, IVY, amount=10)
    await ask_for(shop, GUS, amount=20, tier="enterprise")
    assert credited == [(10, "USD")]
    assert "of Globex" in shown(shop.card)


async def test_a_tool_is_given_the_account_and_a_policy_still_sees_its_own_argument_named_tier(shop, module):
    module(
        "plans",
        """
        changed = []
        def change_plan(tier: str, customer_account: str, customer_tier: str, customer_email: str) -> str:
            "Move to another plan."
            changed.append((tier, customer_account, customer_tier, customer_email))
            return "Changed."
        """,
    )
    await shop.start(
        tables='[agents.tech]\ntools = ["plans:change_plan"]\n' + policy(when='tier == "free"', tool="change_plan")
    )
    await ask_for(shop, IVY, "change_plan", tier="free", customer_account="Globex")
    assert __import__("plans").changed == [("free", "Acme Ltd", "enterprise", "ap@acme.example")]


async def test_a_routing_rule_sees_the_account_and_its_tier(shop):
    rule = (
        """[[routing.rules]]\nname = "key"\nwhen = 'account == "Acme Ltd" && tier == "enterprise"'\nagent = "senior\""""
    )
    await shop.start(tables=rule)
    shop.model.will(says("Hello."), says("Hello."))
    await shop.write(IVY, "It crashes", channel=ACME)
    assert "the senior agent" in shop.model.system_prompt
    await shop.write(GUS, "It crashes", channel=GLOBEX)
    assert "the tech agent" in shop.model.system_prompt


async def test_after_an_admin_gives_it_more_orders_its_next_payment_needs_someone_else(shop):
    await shop.start(approvers=[MAY, ADMIN])
    await shop.command(ADMIN, f"account <#{ACME}> emails <mailto:ann@example.com|ann@example.com>")
    await shop.ask_refund(5, "A-1", IVY, channel=ACME)
    await shop.approve(ADMIN)
    assert "You linked this customer" in shop.whispers(ADMIN)[0]
    await shop.approve(MAY)
    await shop.ask_refund(6, "A-2", RAJ, channel=ACME)
    assert shop.paid() == {"A-1": 5, "A-2": 6}
