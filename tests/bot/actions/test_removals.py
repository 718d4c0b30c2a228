"""Someone who is removed from Slack stays removed, whatever else changes in the file."""

import pytest

from tests.support.model import passes_the_doctor
from tests.support.postgres import on_both_databases
from tests.support.shop import ADMIN, CHANGED, CONFIG, DEFAULTS, DIRECTOR, EVE, MAX, MAY, policy
from tests.support.slack import APPROVALS

PAID = {"A-1": 800}
BARS_EVE, BARS_MAY = 'barred = ["UEVE"]', 'barred = ["UMAY"]'


@pytest.fixture(params=["edit", "start"])
def change_file(request, shop):
    """Under the running bot, and with a restart."""
    return getattr(shop, request.param)


async def remove(shop, name):
    return await shop.command(ADMIN, f"approvers remove {name}")


async def paid_after_approval_by(shop, user):
    if not shop.open_cards:
        await shop.ask_refund(800)
    await shop.approve(user)
    return shop.paid()


@on_both_databases
async def test_a_removal_outlasts_new_hires_in_the_file(shop, change_file):
    await remove(shop, MAY)
    await change_file(approvers=[MAY, MAX, DIRECTOR])
    await change_file(approvers=[MAY, MAX, DIRECTOR, EVE])
    await shop.start(approvers=[MAY, MAX, DIRECTOR, EVE])
    assert MAY not in await shop.command(ADMIN, "approvers")
    assert await paid_after_approval_by(shop, MAY) == {}
    assert await paid_after_approval_by(shop, EVE) == PAID


async def test_a_removed_group_stays_removed(shop, change_file):
    shop.workspace.add_group("SLEADS", "leads", MAY)
    await shop.start(approvers=["SLEADS", MAX])
    await remove(shop, "<!subteam^SLEADS|@leads>")
    await change_file(approvers=["SLEADS", MAX, EVE])
    assert await paid_after_approval_by(shop, MAY) == {}
    assert await paid_after_approval_by(shop, EVE) == PAID


async def test_a_bar_outlasts_changes_to_the_files_own_bars(shop, change_file):
    shop.workspace.add_group("SLEADS", "leads", MAY, MAX, EVE)
    await shop.start(approvers=["SLEADS"])
    await remove(shop, MAY)
    await change_file(approvers=["SLEADS"], approvals=BARS_EVE)
    assert await paid_after_approval_by(shop, MAY) == {}
    assert await paid_after_approval_by(shop, EVE) == {}
    await change_file(approvers=["SLEADS"])
    assert await paid_after_approval_by(shop, MAY) == {}
    assert await paid_after_approval_by(shop, EVE) == PAID


@pytest.mark.parametrize("later", [{"approvers": ["SLEADS"]}, {"tables": policy([MAY, MAX])}, {}])
async def test_a_removal_holds_however_the_file_names_them_later(shop, later):
    shop.workspace.add_group("SLEADS", "leads", MAY, MAX)
    await remove(shop, MAY)
    await shop.edit(approvers=[MAX])
    await shop.edit(**later)
    assert await paid_after_approval_by(shop, MAY) == {}
    assert await paid_after_approval_by(shop, MAX) == PAID


@pytest.mark.parametrize("listed", [[MAY, MAX, EVE], [MAX, EVE]])
async def test_adding_them_with_sign_off_is_the_way_back_and_that_lasts(shop, listed):
    await remove(shop, MAY)
    await shop.edit(approvers=listed)
    await shop.command(ADMIN, f"approvers add <@{MAY}>")
    await shop.approve(MAX)
    await shop.start(approvers=listed)
    assert await paid_after_approval_by(shop, MAY) == PAID


async def test_someone_whom_only_a_policy_named_is_given_no_more_on_their_return(shop):
    await shop.start(tables=policy([EVE, MAX], when="amount > 2000"))
    await remove(shop, EVE)
    await shop.command(ADMIN, f"approvers add <@{EVE}>")
    await shop.approve(MAX)
    assert await paid_after_approval_by(shop, EVE) == {}


async def test_with_nobody_to_sign_off_a_return_the_admin_is_told_of_a_way_that_works(shop):
    await shop.start(approvers=[ADMIN, MAY], approvals="")
    await remove(shop, MAY)
    assert "put a user in `barred`" in await shop.command(ADMIN, f"approvers add <@{MAY}>")
    await shop.edit(approvers=[ADMIN], approvals=BARS_MAY)
    await shop.edit(approvers=[ADMIN, MAY], approvals="")
    assert await paid_after_approval_by(shop, MAY) == PAID


@pytest.mark.parametrize("file", [{"approvers": [MAY]}, {"approvals": 'barred = ["UMAX"]'}])
async def test_if_nobody_is_left_both_removals_hold_and_the_admins_decide(shop, change_file, file):
    await remove(shop, MAY)
    await change_file(**file)
    await shop.start(**file)
    assert len(shop.announced("the admins decide in their place")) == 1
    assert await paid_after_approval_by(shop, MAY) == {}
    assert await paid_after_approval_by(shop, MAX) == {}
    assert await paid_after_approval_by(shop, ADMIN) == PAID


async def test_the_admins_stand_in_only_until_there_is_an_approver_again(shop):
    await remove(shop, MAY)
    await shop.edit(approvers=[MAY])
    await shop.command(ADMIN, f"approvers add <@{EVE}>")
    await shop.wait(minutes=30)
    await shop.approve(DIRECTOR)
    assert await paid_after_approval_by(shop, ADMIN) == {}
    assert await paid_after_approval_by(shop, EVE) == PAID


async def test_the_announcement_has_the_list_that_is_in_force(shop):
    await remove(shop, MAY)
    await shop.edit(approvers=[MAY, MAX, EVE])
    assert shop.announced(CHANGED)[-1].endswith(f"<@{MAX}> → <@{MAX}>, <@{EVE}>")


async def test_a_rehearsal_leaves_them_out_too(shop, cli):
    await remove(shop, MAY)
    await shop.ask_refund(800)
    (shop.folder / "draft.toml").write_text(CONFIG.format(**DEFAULTS | {"approvers": [MAX, MAY]}))
    result = await cli("policy", "rehearse", "draft.toml")
    assert "1 would go the same way" in result.stdout
    assert 'approvals.approvers stays ["UMAX"]' in result.stderr


async def test_the_doctor_examines_the_approvers_who_are_in_force(shop, cli):
    shop.model.otherwise = passes_the_doctor
    await remove(shop, MAY)
    shop.workspace.people[MAY]["deleted"] = True
    shop.workspace.members[APPROVALS].add(EVE)
    await shop.stop()
    shop.configure(approvers=[MAY, MAX, EVE], tables=policy([MAY, MAX]))
    result = await cli("doctor")
    assert result.exit_code == 0
    assert 'approvals.approvers is ["UMAX", "UEVE"]' in result.stdout

    shop.configure(approvers=[MAY])
    assert "the admins decide in their place" in (await cli("doctor")).stdout
