from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from bot.base.money import Money
from bot.spending.arguments import MoneyArguments
from graphs.refusal import Refusal

anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.decimals().map(str),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=3,
)
currencies = st.sampled_from(["USD", "jpy", "KWD", "HUF"])
tools = st.builds(
    MoneyArguments,
    tool=st.just("pay"),
    amount=st.just("amount"),
    minor_units=st.booleans(),
    currency=st.just("currency"),
    usual_currency=st.just("USD"),
)


@given(tools, anything, currencies | anything)
def test_any_arguments_are_refused_or_give_an_amount_that_the_ledger_stores_exactly(tool, amount, currency):
    found = tool.read({"amount": amount, "currency": currency})
    assert isinstance(found, Refusal) or (found.amount > 0 and found.amount.scaleb(4) % 1 == 0)


@given(tools, st.sampled_from([7, 7.0, "7"]), st.decimals("0.001", 10**9, places=3), currencies)
def test_a_lower_amount_is_refused_or_reads_back_as_itself(tool, was, amount, currency):
    new = Money(Decimal(amount), currency.upper())
    changed = tool.with_amount({"amount": was, "currency": currency, "note": "kept"}, new)
    assert isinstance(changed, Refusal) or (tool.read(changed), changed["note"]) == (new, "kept")
