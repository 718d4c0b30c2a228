import json

import pytest

from tests.support.shop import ADMIN, BOB, CONFIG, DEFAULTS, DIRECTOR, MAY, policy


@pytest.fixture
async def rehearse(shop, cli):
    await shop.start()
    await shop.ask_refund(300)
    await shop.ask_refund(150, "M-9", MAY)
    await shop.wait(days=2)
    await shop.ask_refund(700, "B-7", BOB)
    await shop.reject(MAY)
    await shop.ask_refund(2000)
    await shop.fill_in(MAY, "Lower", amount="1500")

    async def run(*options, **draft):
        (shop.folder / "draft.toml").write_text(CONFIG.format(**DEFAULTS | draft))
        return await cli("policy", "rehearse", "draft.toml", *options)

    return run


def differences(result):
    return [(row["amount"], row["difference"]) for row in json.loads(result.stdout)]


async def test_under_the_config_in_force_nothing_differs_and_nothing_is_changed(shop, rehearse):
    before = shop.audit()
    assert "Replayed 4 requests under draft.toml. 4 would go the same way." in (await rehearse()).stdout
    await rehearse(approvals="refunds_over = 1")
    assert shop.audit() == before


async def test_it_says_which_would_newly_need_a_person_and_which_no_longer_and_for_how_much(rehearse):
    tighter = (await rehearse(approvals="refunds_over = 100")).stdout
    assert ("Newly needs a person: 2, for $450.00" in tighter, "No longer needs a person: 0" in tighter) == (True, True)
    looser = (await rehearse(approvals="refunds_over = 2100")).stdout
    assert "No longer needs a person: 1, for $700.00\n  A person rejected or lowered 1 of these." in looser
    draft = {"tables": policy([DIRECTOR], when="amount >= 300")}
    assert differences(await rehearse("--json", "--since", "2030-03-02", **draft)) == [
        *(("700.00", "needs other approvers"), ("2000.00", "needs other approvers"))
    ]


async def test_the_daily_limit_fills_as_it_would_have(rehearse):
    result = await rehearse("--json", approvals="refunds_over = 800\nauto_refunds_per_day = 400")
    assert differences(result) == [("150.00", "newly needs a person")]


async def test_what_was_set_from_slack_stays_unless_the_draft_changes_it(shop, rehearse):
    await shop.command(ADMIN, "threshold 200")
    await shop.command(ADMIN, "pause")  # which is the one exception
    result = await rehearse("--json")
    assert (differences(result), "stays 200" in result.stderr) == ([("300.00", "newly needs a person")], True)
    assert differences(await rehearse("--json", approvals="refunds_over = 400")) == []


async def test_a_draft_that_is_wrong_gets_the_error_that_the_bot_would_give(rehearse):
    result = await rehearse(tables=policy([MAY], [MAY]))
    assert (result.exit_code, "draft.toml: policies[1]: can never be met" in result.output) == (1, True)
