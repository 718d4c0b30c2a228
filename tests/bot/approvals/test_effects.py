from tests.support.model import says
from tests.support.shop import MAY
from tests.support.slack import APPROVALS, shown


class LosesItsFirstAnswer:
    def __init__(self, honours_key):
        self.honours_key = honours_key
        self.keys = []

    async def pay(self, refund):
        self.keys.append(refund.id)
        if len(self.keys) == 1:
            raise TimeoutError


async def approve_with(shop, payer):
    await shop.start(payer=payer)
    thread = await shop.ask_refund(2000)
    await shop.approve(MAY)
    await shop.wait(minutes=1)
    await shop.wait(minutes=1)
    return thread


async def test_a_payment_is_repeated_under_the_same_key_if_its_target_honours_that(closed_shop):
    payer = LosesItsFirstAnswer(honours_key=True)
    thread = await approve_with(closed_shop, payer)
    first, second = payer.keys
    assert first == second
    assert "is recorded" in closed_shop.answers(thread)[-1]


async def test_any_other_is_marked_unknown_and_stays_reserved(closed_shop):
    shop, payer = closed_shop, LosesItsFirstAnswer(honours_key=False)
    thread = await approve_with(shop, payer)
    assert len(payer.keys) == 1
    assert ["unknown" in shown(post) for post in shop.posts(APPROVALS)] == [True, True]
    assert "is being checked" in shop.answers(thread)[-1]

    await shop.ask_refund(2000, then=[says("Sorry.")])
    assert "$1,000.00 left" in shop.model.heard("tool")[0]
