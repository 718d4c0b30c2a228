"""A setting that would let money be misread, or go uncounted, stops the start."""

import pytest

from bot.base.errors import SignoffError
from tests.support.credits import CREDITS, agent, budget, frees


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        (CREDITS + budget(5, tools=["issue_credits"]), "budgets: 'issue_credits' isn't a tool"),
        (agent("pay_invoice") + budget(5, tools=["pay_invoice"]), "pay_invoice moves no money"),
        (CREDITS + budget(-5), r"budgets\[1].amount: must be a number from 0 up"),
        (CREDITS + budget("{ DOLLARS = 5 }"), "isn't a currency code"),
        (CREDITS + budget(5, "year"), r"budgets\[1].per"),
        (CREDITS + budget(5) + budget(6), "two are named 'Goodwill'"),
        (CREDITS + budget(5, tools=()) + "tools = []", "its tools are empty"),
        (CREDITS + "[money]\nissue_credits = false", "money: 'issue_credits' isn't a tool"),
        ("[money]\napply_refund = false", "is a built-in tool"),
        (CREDITS + '[money.issue_credit]\namount = "total"', "has no argument 'total'"),
        (CREDITS + '[money.issue_credit]\ncurrency = "EURO"', "has no argument 'EURO'"),
        (CREDITS + '[money.issue_credit]\ncurrency = "EUR"', "takes a currency"),
        (agent("top_up"), "may be in cents"),
        (agent("pay_invoice") + '[money.pay_invoice]\namount = "total_cents"', "may be in cents"),
        (agent("send_voucher"), "isn't a number"),
        (CREDITS + frees('currency == "usd"'), "Write 'USD'"),
    ],
)
async def test_it_is_refused_with_its_cause(closed_shop, tables, cause):
    with pytest.raises(SignoffError, match=cause):
        await closed_shop.start(tables=tables)
