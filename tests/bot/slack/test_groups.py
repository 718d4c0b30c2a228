"""Who is in a user group, while Slack limits how often it may be asked."""

import time

import pytest

from tests.support.shop import MAX, MAY, until

LIST, PAID = "usergroups.users.list", {"A-1": 800}


class Timer:
    """The directory's time, which a test can put forward."""

    ahead = 0

    def __call__(self):
        return time.monotonic() + self.ahead


@pytest.fixture
def timer(monkeypatch):
    monkeypatch.setattr("bot.slack.directory.monotonic", timer := Timer())
    return timer


@pytest.fixture
async def shop(closed_shop, monkeypatch, timer):
    monkeypatch.setattr("bot.slack.directory.GROUP_SECONDS", 0)
    closed_shop.workspace.add_group("SLEADS", "leads", MAY, MAX)
    await closed_shop.start(approvers=["SLEADS"])
    await closed_shop.ask_refund(800)
    return closed_shop


def rate_limit(shop):
    shop.faults.retry_after = "300"
    shop.faults.otherwise = lambda method: 429 if method == LIST else None
    shop.faults.calls.clear()


async def test_under_the_rate_limit_a_member_decides_and_slack_isnt_asked_again(shop):
    rate_limit(shop)
    await shop.command(MAX, "pending")
    await shop.approve(MAY)
    assert shop.paid() == PAID
    assert shop.faults.calls.count(LIST) == 1


async def test_the_last_list_isnt_trusted_for_over_15_minutes(shop, timer):
    rate_limit(shop)
    timer.ahead += 15 * 60
    await shop.approve(MAY)
    assert shop.paid() == {}
    assert "Try again" in shop.whispers(MAY)[0]


async def test_someone_who_left_the_group_loses_the_right_once_slack_answers(shop, timer):
    shop.faults[LIST].append(429)
    await shop.command(MAY, "pending")
    shop.workspace.groups["SLEADS"]["users"].remove(MAY)
    timer.ahead += 30
    await shop.approve(MAY)
    rate_limit(shop)
    await shop.approve(MAY)
    assert shop.paid() == {}
    await shop.approve(MAX)
    assert shop.paid() == PAID


async def test_a_removal_by_command_holds_under_the_rate_limit(shop):
    rate_limit(shop)
    await shop.command("UADMIN", f"approvers remove <@{MAY}>")
    await shop.approve(MAY)
    assert shop.paid() == {}
    await shop.approve(MAX)
    assert shop.paid() == PAID


async def test_a_group_that_slack_has_refused_isnt_brought_back_by_the_rate_limit(shop):
    shop.faults[LIST].append("no_such_subteam")
    await shop.command(MAY, "help")
    rate_limit(shop)
    await shop.approve(MAY)
    assert shop.paid() == {}


async def test_with_no_recent_list_a_click_sits_out_a_short_wait(shop, timer, monkeypatch):
    monkeypatch.setattr("bot.slack.directory.LOOKUP_SECONDS", 15)  # for a busy test machine
    timer.ahead += 3600
    shop.faults.retry_after = "1"
    shop.faults[LIST].append(429)
    await shop.approve(MAY)
    assert shop.paid() == PAID


async def test_the_groups_are_listed_at_the_start(shop):
    await shop.reject(MAY)
    await shop.start(approvers=["SLEADS"])
    rate_limit(shop)
    await shop.ask_refund(800)
    await shop.approve(MAY)
    assert shop.paid() == PAID


async def test_the_groups_are_listed_while_nothing_happens(shop, timer, monkeypatch):
    monkeypatch.setattr("bot.runtime.wiring.RELIST_SECONDS", 0.1)
    await shop.start(approvers=["SLEADS"])
    timer.ahead += 3600
    shop.faults.calls.clear()
    await until(lambda: shop.faults.calls.count(LIST) > 1)
    rate_limit(shop)
    await shop.approve(MAY)
    assert shop.paid() == PAID
