"""A team's own money tools, and the config that gives them to the desk."""

from decimal import Decimal

from pydantic import BaseModel, Field

from tests.support.model import calls, says
from tests.support.shop import ANN, policy

given = []
"""What has been paid, outside the bot."""
answers = []
"""What the next calls return or raise, once they have paid."""


def _pay(*what):
    given.append(what)
    if isinstance(answer := answers.pop(0) if answers else {"id": f"cr_{len(given)}"}, Exception):
        raise answer
    return answer


def issue_credit(amount: float, currency: str = "USD", reason: str = "") -> dict:
    """Credit the customer's account."""
    return _pay(amount, currency)


def pay_invoice(total_cents: int) -> dict:
    """Pay an invoice."""
    return _pay(total_cents)


def top_up(amount: int) -> dict:
    """Top up a wallet, by an amount in cents."""
    return _pay(amount)


class Price(BaseModel):
    value: Decimal = Field(ge=5)
    code: str


def send_voucher(amount: Price) -> dict:
    """Send a voucher."""
    return _pay(amount.value, amount.code)


def agent(*tools):
    return f"[agents.tech]\ntools = {[f'tests.support.credits:{tool}' for tool in tools]}\n"


def budget(amount, per="month", name="Goodwill", tools=("issue_credit",)):
    covering = f"tools = {list(tools)}" if tools else ""
    return f'[[budgets]]\nname = "{name}"\namount = {amount}\nper = "{per}"\n{covering}\n'


def frees(when):
    return policy(when=when, tool="issue_credit")


CREDITS = agent("issue_credit")
SMALL_ONES_FREED = CREDITS + frees("amount <= 100")


def in_turn(*steps):
    """A model that takes these steps when a customer writes, and has only a word to say of a tool's result."""
    waiting = list(steps)
    return lambda request: waiting.pop(0) if request["messages"][-1]["role"] == "user" and waiting else says("Right.")


async def ask_credit(shop, amount, user=ANN, thread=None, **arguments):
    return await ask_for(shop, calls("issue_credit", amount=amount, **arguments), user, thread)


async def ask_for(shop, call, user=ANN, thread=None):
    shop.model.otherwise = in_turn(call)
    return await shop.write(user, "It crashes, so make it up to me", thread)
