import pytest

from tests.support.cli import cli  # noqa: F401
from tests.support.credits import SMALL_ONES_FREED, ask_credit, budget
from tests.support.shop import BOB, EVE, MAX, MAY

BERLIN = '[business_hours]\ntimezone = "Europe/Berlin"\nopen = { mon-sun = "00:00-24:00" }\n'


@pytest.fixture
def shop(closed_shop, credited):
    return closed_shop


@pytest.fixture
async def march(shop):
    """In March 2030, $925.50 and €40 go out. Another $7 follows in the first hour of Berlin's April."""
    await shop.start(tables=SMALL_ONES_FREED + budget(250) + BERLIN, top='finance = ["UBOOKS"]')
    await shop.ask_refund(800)
    await shop.wait(minutes=10)
    await shop.fill_in(MAY, "Lower", amount="700")
    await shop.wait(days=3)
    await ask_credit(shop, 200, BOB, reason='=HYPERLINK("http://example.com")\x07')
    await shop.approve(MAX)
    await ask_credit(shop, 25.5, EVE)
    await ask_credit(shop, 40, MAY, currency="EUR")
    await shop.approve(MAX)
    await shop.ask_refund(900, "B-7", BOB)
    await shop.reject(MAY)
    await shop.wait(days=27, hours=13)
    await shop.ask_refund(7, "M-9", MAY)
    await shop.approve(MAX)
    return shop
