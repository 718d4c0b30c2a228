import sys

import pytest

from bot.base.errors import SignoffError
from tests.support.model import calls, says
from tests.support.shop import ANN, MAY
from tests.support.slack import APPROVALS, shown

MODULE = '''
import asyncio

ran = []

def extend_trial(days: int, customer_id: str, customer_email: str | None, note: str = "") -> dict:
    """Extend the customer's trial."""
    ran.append((days, customer_id, customer_email))
    if note == "fail":
        raise ConnectionError
    return {"ends": f"in {days} days"}

async def hang() -> str:
    """Never end."""
    await asyncio.Event().wait()

def untyped(days):
    """Do something."""
'''
TOOLS = '[agents.tech]\ntools = ["trials:extend_trial", "trials:hang"]\n'
FREED = TOOLS + '[[policies]]\ntool = "extend_trial"\nwhen = "days <= 7"\nstages = []\n'


@pytest.fixture
async def ran(closed_shop, module):
    module("trials", MODULE)
    await closed_shop.start(tables=TOOLS)
    return sys.modules["trials"].ran


@pytest.fixture
def shop(closed_shop, ran):
    return closed_shop


async def test_a_call_runs_once_after_approval_as_the_card_showed_and_as_that_customer(shop, ran):
    call = calls("extend_trial", days=30, customer_id="UBOB")
    shop.model.will(call, call, says("It now ends in 30 days."))
    thread = await shop.write(ANN, "It crashes")
    await shop.write(ANN, "Well?", thread)
    card = shop.card
    assert (ran, "extend_trial" in shown(card), "Days: 30" in shown(card)) == ([], True, True)
    assert "customer_" not in str(shop.model.requests[0]["tools"])
    assert "extend_trial" in await shop.command(MAY, "pending")
    assert "extend_trial" in shown(await shop.home(MAY))

    for _ in range(2):
        await shop.approve(MAY, card)
    assert ran == [(30, ANN, "ann@example.com")]
    *waiting, outcome, answer = shop.answers(thread)
    assert ["is waiting" in text for text in waiting] == [True, True]
    assert ("carried out" in outcome, answer) == (True, "It now ends in 30 days.")
    assert (shop.model.heard("tool")[-1], len(shop.model.heard("user"))) == ('{"ends": "in 30 days"}', 2)


async def test_a_rejected_or_expired_call_never_runs(shop, ran):
    shop.model.will(calls("extend_trial", days=30), calls("extend_trial", days=31))
    thread = await shop.write(ANN, "It crashes")
    await shop.reject(MAY, "Too long")
    await shop.write(ANN, "Please", thread)
    assert "extend trial was rejected" in shop.model.system_prompt
    for _ in range(2):
        await shop.wait(days=1)
    assert (ran, "Too long" in shop.answers(thread)[1], "expired" in shop.answers(thread)[3]) == ([], True, True)


async def test_a_policy_frees_only_its_own_tool_and_only_within_its_condition(shop, ran):
    await shop.start(tables=FREED)
    shop.model.will(calls("extend_trial", days=7), says("Done."), calls("extend_trial", days=8))
    thread = await shop.write(ANN, "It crashes")
    assert shop.answers(thread) == ["Done."]
    await shop.write(ANN, "More", thread)
    await shop.ask_refund(5)
    assert (len(ran), len(shop.open_cards), shop.paid()) == (1, 1, {"A-1": 5})


async def test_an_agent_cant_go_on_calling_for_ever(shop, ran):
    await shop.start(tables=FREED)
    shop.model.otherwise = lambda request: calls("extend_trial", days=1, note=str(len(shop.model.requests)))
    thread = await shop.write(ANN, "It crashes")
    assert (len(ran), "a person" in shop.answers(thread)[-1]) == (3, True)


async def test_if_the_model_is_down_by_then_the_customer_still_hears_that_it_ran(shop, ran):
    await shop.start(tables=FREED)
    shop.model.will(calls("extend_trial", days=1), 401)
    assert ["carried out" in answer for answer in shop.answers(await shop.write(ANN, "It crashes"))] == [True]


@pytest.mark.parametrize("call", [calls("extend_trial", days=30, note="fail"), calls("hang")])
async def test_one_that_fails_or_hangs_is_unknown_and_never_tried_again(shop, ran, call):
    await shop.start(tables=TOOLS, limits='tool_timeout = "0.1s"')
    shop.model.will(call)
    thread = await shop.write(ANN, "It crashes")
    await shop.approve(MAY)
    await shop.wait(hours=1)
    assert (len(ran) <= 1, "being checked" in shop.answers(thread)[-1]) == (True, True)
    assert "unknown" in shown(shop.posts(APPROVALS)[-1])


@pytest.mark.parametrize("call", [calls("extend_trial", days="many"), calls("extend_trial", days=1, note="x" * 3000)])
async def test_arguments_that_are_wrong_or_wouldnt_fit_on_the_card_go_back_to_the_model(shop, call):
    shop.model.will(call, says("I couldn't."))
    await shop.write(ANN, "It crashes")
    assert (shop.model.heard("tool")[0].startswith("Error"), shop.open_cards) == (True, [])


async def test_an_agent_has_only_the_tools_that_it_was_given(shop):
    shop.model.will(calls("extend_trial", days=1), says("I couldn't."))
    await shop.write(ANN, "Where is A-1?")
    assert shop.audit("requested") == []


async def test_one_that_has_left_the_config_fails(shop, ran):
    shop.model.will(calls("extend_trial", days=30))
    thread = await shop.write(ANN, "It crashes")
    await shop.start()
    await shop.approve(MAY)
    assert (ran, "could not be carried out" in shop.answers(thread)[-1]) == ([], True)


@pytest.mark.parametrize(
    ("tool", "cause"), [("trials:gone", "gone"), ("nowhere:x", "nowhere"), ("trials:untyped", "type")]
)
async def test_one_that_cant_be_loaded_stops_the_start(shop, tool, cause):
    with pytest.raises(SignoffError, match=f"can't be loaded.*{cause}"):
        await shop.start(tables=f'[agents.tech]\ntools = ["{tool}"]')


async def test_a_call_can_be_asked_about_and_withdrawn_like_a_refund_but_has_no_amount_to_lower(shop, ran):
    shop.model.will(calls("extend_trial", days=30), says("Noted."), says("There is no refund."))
    thread = await shop.write(ANN, "It crashes")
    card = shop.card
    assert "Lower" not in shown(card)
    await shop.fill_in(MAY, "Ask", question="Why so long?")
    await shop.write(ANN, "I am travelling", thread)
    assert "I am travelling" in shop.answers(card)[-1]
    await shop.write(ANN, "Cancel the refund", thread)
    assert shop.open_cards
    await shop.write(ANN, "Cancel the request", thread)
    await shop.approve(MAY, card)
    assert (ran, "extend trial is withdrawn" in shop.answers(thread)[-1]) == ([], True)


async def test_a_condition_that_misspells_an_argument_is_refused_on_load(shop):
    with pytest.raises(SignoffError, match="names dyas, which isn't a variable"):
        await shop.start(tables=FREED.replace("days", "dyas"))
