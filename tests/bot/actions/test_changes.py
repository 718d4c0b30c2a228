"""Changing the config, from Slack and in the file."""

import pytest

from tests.support.model import calls, says
from tests.support.shop import ADMIN, ANN, BOB, CHANGED, DIRECTOR, EVE, MAX, MAY, policy
from tests.support.slack import shown

THRESHOLD = "*Refund threshold in USD*"


async def setting(shop, key):
    return next(line for line in (await shop.command(MAY, "config")).split("\n") if line.startswith(key))


async def test_tightening_applies_at_once_and_is_announced_and_audited_with_both_values(shop):
    await shop.command(ADMIN, "threshold $100")
    await shop.ask_refund(101)
    assert (shop.paid(), "over the threshold of $100.00" in shown(shop.card)) == ({}, True)
    assert shop.announced(CHANGED) == [f"{CHANGED}, by <@{ADMIN}>\n{THRESHOLD}: $500.00 → $100.00"]
    [row] = shop.audit("config_changed")
    assert (row["actor"], row["detail"]["old"], row["detail"]["new"]) == (ADMIN, "500", "100")


async def test_loosening_waits_for_a_different_approver_also_over_a_restart(shop):
    await shop.start(approvers=[ADMIN, MAY])
    for _ in range(2):
        assert "another approver has to approve it" in await shop.command(ADMIN, "threshold 1000")
    card = shop.card
    assert "$500.00 → $1,000.00" in shown(card)
    await shop.approve(ADMIN)
    await shop.ask_refund(700, "B-7", BOB)
    await shop.start(approvers=[ADMIN, MAY])
    await shop.approve(MAY, card)
    await shop.ask_refund(900)
    assert shop.paid() == {"A-1": 900}, "and what was waiting goes on waiting"
    assert f"$1,000.00 (set by <@{ADMIN}>, approved by <@{MAY}>" in await setting(shop, THRESHOLD)
    assert "is in force" in shop.direct_messages(ADMIN)[-1]


@pytest.mark.parametrize("ending", ["rejected", "expired"])
async def test_a_loosening_that_isnt_approved_changes_nothing(shop, ending):
    await shop.command(ADMIN, "threshold 50 eur")  # until now, every refund in euros has needed a person
    await (shop.reject(MAY) if ending == "rejected" else shop.wait(days=1))
    await shop.wait(days=1)
    assert (ending in shop.direct_messages(ADMIN)[-1], shop.announced(CHANGED), shop.tickets()) == (True, [], [])


async def test_a_loosening_that_nobody_else_could_approve_is_refused(shop):
    await shop.start(approvers=[ADMIN], approvals="")
    assert "no other approver" in await shop.command(ADMIN, "threshold 1000")


async def test_a_policy_can_ask_more_for_a_loosening(shop):
    await shop.start(tables=policy([DIRECTOR], tool="change_config"))
    await shop.command(ADMIN, "threshold 1000")
    await shop.approve(MAY)
    assert f"*Waiting for* <@{DIRECTOR}>" in shown(shop.card)


async def test_only_admins_change_things_and_a_typo_changes_nothing(shop):
    for command in ("threshold 1", "pause", "resume", f"approvers add <@{EVE}>"):
        assert "is for admins" in await shop.command(MAY, command)
    for command in ("threshold -5", "threshold 1.000", "threshold 5 XYZ", "threshold €5", "approvers add <@UNOBODY>"):
        await shop.command(ADMIN, command)
    assert "when you type @" in await shop.command(ADMIN, f"approvers remove <@{MAY}> @max")
    assert "is for approvers" in await shop.command(ANN, "config")
    assert (shop.audit("config_changed"), shop.open_cards) == ([], [])


async def test_no_policy_overrides_a_pause_which_outlasts_a_restart_and_an_edit(shop):
    tables = policy([MAY], [DIRECTOR], when="amount > 2000") + policy()
    await shop.start(tables=tables)
    await shop.command(ADMIN, "pause")
    await shop.start(tables=tables)
    await shop.edit(tables=tables, top='staff = ["UEVE"]')
    await shop.ask_refund(1, "A-2")
    await shop.ask_refund(2500)
    assert [("paused" in shown(card), "stage 1 of 2" in shown(card)) for card in shop.open_cards] == [
        *((True, False), (True, True))
    ]
    await shop.command(ADMIN, "resume")
    await shop.approve(MAY, shop.open_cards[-1])
    await shop.ask_refund(5, "B-7", BOB)
    assert shop.paid() == {"B-7": 5}


async def test_a_pause_catches_a_refund_that_the_model_is_still_thinking_about(shop):
    async def slowly(request):
        await shop.slack.slash(ADMIN, "CSUPPORT", "pause")
        return calls("apply_refund", order_id="A-1", amount=5, reason="-")

    shop.model.will(slowly)
    await shop.write(ANN, "Refund 5 on A-1")
    assert (shop.paid(), len(shop.open_cards)) == ({}, 1)


@pytest.mark.parametrize(
    ("first", "loosen", "later"), [("pause", "resume", "pause"), ("", "threshold 900", "threshold 9")]
)
async def test_an_old_request_cant_undo_a_later_tightening(shop, first, loosen, later):
    await shop.command(ADMIN, first)
    await shop.command(ADMIN, loosen)
    card = shop.card
    await shop.command(ADMIN, later)
    await shop.approve(MAY, card)
    await shop.ask_refund(10)
    assert (shop.paid(), "was withdrawn" in shop.whispers(MAY)[0]) == ({}, True)


async def test_a_new_approver_needs_sign_off_by_someone_else_and_a_removal_doesnt(shop):
    await shop.command(ADMIN, f"approvers add <@{DIRECTOR}|dana>, <@{EVE}>")
    await shop.wait(minutes=30)
    await shop.approve(DIRECTOR)
    assert "would make you an approver" in shop.whispers(DIRECTOR)[0]
    await shop.approve(MAY)
    await shop.ask_refund(800)
    await shop.command(ADMIN, f"approvers remove <@{MAY}>")
    await shop.approve(MAY)
    assert (shop.paid(), MAY in shown(shop.card)) == ({}, False)
    await shop.approve(EVE)
    assert shop.paid() == {"A-1": 800}
    assert "no approver" in await shop.command(ADMIN, f"approvers remove <@{MAX}> <@{EVE}> <@{DIRECTOR}>")


async def test_a_removal_also_holds_for_someone_in_a_group_or_a_policy_until_they_are_added_back(shop):
    shop.workspace.add_group("SLEADS", "leads", MAY, MAX)
    await shop.start(approvers=["SLEADS"], tables=policy([MAY, MAX]))
    await shop.ask_refund(800)
    card = shop.card
    await shop.command(ADMIN, f"approvers remove <@{MAY}>")
    await shop.approve(MAY)
    assert (shop.paid(), "is for approvers" in await shop.command(MAY, "pending")) == ({}, True)
    await shop.command(ADMIN, f"approvers add <@{MAY}>")
    await shop.approve(MAX, shop.open_cards[-1])
    await shop.approve(MAY, card)
    assert shop.paid() == {"A-1": 800}


async def test_the_latest_change_to_a_key_wins_wherever_it_was_made(shop):
    assert "$500.00 (the default)" in await setting(shop, THRESHOLD)
    await shop.command(ADMIN, "threshold 100")
    await shop.start(top='staff = ["UEVE"]')
    assert f"$100.00 (set by <@{ADMIN}>" in await setting(shop, THRESHOLD)
    await shop.edit(approvals="refunds_over = 500")
    assert await setting(shop, THRESHOLD) == f"{THRESHOLD}: $500.00"
    await shop.command(ADMIN, "threshold 50")
    await shop.start(approvals="refunds_over = { usd = 500.00 }")  # which is no change
    assert "$50.00 (set by" in await setting(shop, THRESHOLD)
    await shop.start(approvals="refunds_over = 300")
    assert f"in signoff.toml\n{THRESHOLD}: $50.00 → $300.00" in shop.announced(CHANGED)[-1]


async def test_an_edit_applies_without_a_restart_and_each_key_is_announced(shop):
    await shop.edit(approvals="refunds_over = 20", tables=policy([DIRECTOR], when="amount > 100"))
    [news] = shop.announced(CHANGED)
    assert (f"{THRESHOLD}: $500.00 → $20.00" in news, "*Policy 1*: not set → refunds" in news) == (True, True)
    keys = {row["detail"]["key"] for row in shop.audit("config_changed")}
    assert keys == {"approvals.refunds_over.USD", "approvals.escalate", "policies[1]"}
    await shop.ask_refund(101)
    assert f"*Waiting for* <@{DIRECTOR}>" in shown(shop.card)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"tables": "[oops"}, "isn't valid TOML"),
        ({"tables": policy([MAY], [MAY])}, "can never be met"),
        ({"tables": '[agents.order]\ntools = ["no_such_module:f"]'}, "can't be loaded"),
        ({"tables": '[knowledge]\npath = "nowhere"'}, "nowhere"),
        ({"top": 'staff_channel = "CPUBLIC"'}, "is public"),
    ],
)
async def test_a_bad_edit_keeps_all_of_the_old_config_and_tells_the_admins_once(shop, bad, cause):
    shop.workspace.add_channel("CPUBLIC", "public")
    await shop.edit(approvals="refunds_over = 5000", **bad)
    await shop.wait(minutes=1)
    await shop.reload()
    [alert] = shop.direct_messages(ADMIN)
    await shop.ask_refund(800)
    assert (cause in alert, shop.paid(), shop.announced(CHANGED)) == (True, {}, [])


async def test_a_file_that_is_gone_or_half_saved_isnt_taken(shop):
    await shop.start(tables=policy([MAY]))
    file = shop.folder / "signoff.toml"
    whole = file.read_text()
    file.write_text(whole.partition("[[policies]]")[0])
    await shop.bot.reloader.look()
    file.unlink()
    await shop.reload()
    await shop.ask_refund(5)
    assert (shop.paid(), "can't be read" in shop.direct_messages(ADMIN)[0]) == ({}, True)


async def test_a_channel_is_answered_once_the_file_names_it(shop):
    shop.workspace.add_channel("CNEW", "new", ANN)
    file = shop.folder / "signoff.toml"
    file.write_text(file.read_text().replace("[channels]", '[channels]\nCNEW = "support"'))
    await shop.reload()
    shop.model.will(says("Hello."))
    assert shop.answers(await shop.write(ANN, "It crashes", channel="CNEW")) == ["Hello."]
