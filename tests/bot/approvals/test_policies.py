import pytest

from bot.base.errors import SignoffError
from tests.support.shop import ADMIN, BOB, DIRECTOR, EVE, MAX, MAY, policy
from tests.support.slack import shown

TWO_STAGES = """
[[policies]]
tool = "apply_refund"
when = "cumulative > 2000"
stages = [{ approvers = ["UMAY", "UMAX"], quorum = 2 }, { approvers = ["UDIRECTOR", "UMAX"] }]
"""


@pytest.fixture
async def large_refund(closed_shop):
    await closed_shop.start(tables=TWO_STAGES, approvals="")
    return await closed_shop.ask_refund(2500)


async def test_each_stage_has_its_card_and_each_person_counts_once(closed_shop, large_refund):
    shop, first = closed_shop, closed_shop.card
    await shop.approve(DIRECTOR)
    await shop.approve(MAY)
    await shop.approve(MAY)
    assert "1 of 2" in shown(shop.card)
    await shop.approve(MAX)
    assert "next stage" in shown(shop.current(first))
    assert "stage 2 of 2" in shown(shop.card)

    await shop.approve(DIRECTOR, first)
    await shop.approve(MAX)
    assert shop.paid() == {}
    await shop.approve(DIRECTOR)
    assert (shop.paid(), len(shop.answers(large_refund))) == ({"A-1": 2500}, 2)


async def test_one_rejection_ends_it(closed_shop, large_refund):
    await closed_shop.approve(MAY)
    await closed_shop.reject(MAX)
    assert (closed_shop.paid(), closed_shop.open_cards) == ({}, [])
    assert "was rejected" in closed_shop.answers(large_refund)[-1]


async def test_escalation_adds_voters_but_keeps_the_quorum_and_the_stages(closed_shop, large_refund):
    shop = closed_shop
    await shop.wait(minutes=31)
    await shop.approve(ADMIN)
    assert "1 of 2" in shown(shop.card)
    await shop.approve(MAY)
    assert "stage 2 of 2" in shown(shop.card)
    await shop.wait(minutes=29)
    assert not shop.escalations(shop.card), "the second stage has a clock of its own"


async def test_the_first_match_wins_and_the_defaults_take_the_rest(closed_shop):
    shop = closed_shop
    await shop.start(tables=TWO_STAGES + policy(when='order_id == "A-1"'))
    await shop.ask_refund(900)
    await shop.ask_refund(900, "A-2")
    await shop.ask_refund(1000)
    assert shop.paid() == {"A-1": 900}
    assert ["stage 1 of 2" in shown(card) for card in shop.open_cards] == [False, True]


@pytest.mark.parametrize("when", ["order_id < 10", "amount", "1 / 0 > 1"])
async def test_a_rule_that_cant_be_evaluated_asks_a_person(closed_shop, when):
    await closed_shop.start(tables=policy(when=when))
    await closed_shop.ask_refund(5)
    assert "couldn't be evaluated" in shown(closed_shop.card)


async def test_a_rule_that_fails_neither_frees_a_request_nor_hides_a_stricter_rule(shop):
    await shop.start(tables=policy(when="order_id < 10") + policy([MAY], [DIRECTOR], when="amount > 2000"))
    await shop.ask_refund(2500)
    assert "stage 1 of 2" in shown(shop.card)
    await shop.start(tables=policy([DIRECTOR], when="reason > 10") + policy())
    await shop.ask_refund(5, "B-7", BOB)
    assert (shop.paid(), f"*Waiting for* <@{DIRECTOR}>" in shown(shop.open_cards[-1])) == ({}, True)


@pytest.mark.parametrize(
    ("tables", "problem"),
    [
        (policy([MAY], [MAY]), "stages 1 and 2 need 1 more"),
        (policy([MAY, MAX], [DIRECTOR], ([MAY, MAX], 2)), "stages 1 and 3 need 1 more"),
        (policy(([MAY, MAY], 2)), "a quorum of 2"),
        (policy(*[["SLEADS"]] * 9), "has 9 stages"),
        (policy([MAY], when="amount >"), "isn't valid CEL"),
        (policy([MAY], when='teir == "gold"'), "names teir, which isn't a variable"),
        (policy([MAY], tool="change_config", when='"a" in key'), "names key, which isn't a variable"),
        (policy(when='reason.contains("late")'), "can't free a refund by its reason"),
        (policy(tool="change_config"), "always needs a person"),
    ],
)
def test_a_policy_that_can_never_be_met_or_doesnt_parse_is_refused_on_load(closed_shop, tables, problem):
    with pytest.raises(SignoffError, match=problem):
        closed_shop.configure(tables=tables)


async def test_a_vote_that_a_later_stage_needs_is_refused_with_the_reason(shop):
    shop.workspace.add_group("SLEADS", "leads", MAY, DIRECTOR)
    await shop.start(tables=policy(["SLEADS"], [DIRECTOR]))
    await shop.ask_refund(800)
    await shop.approve(DIRECTOR)
    assert "a later stage couldn't be met" in shop.whispers(DIRECTOR)[0]
    await shop.approve(MAY)
    await shop.approve(DIRECTOR)
    assert shop.paid() == {"A-1": 800}


async def test_whoever_is_needed_later_is_told_so_on_escalation_and_may_still_reject(shop):
    await shop.start(tables=policy([MAY], [DIRECTOR]))
    thread = await shop.ask_refund(800)
    await shop.wait(minutes=30)
    assert "can only reject here" in shop.escalations(shop.card)[0]
    await shop.reject(DIRECTOR)
    assert "was rejected" in shop.answers(thread)[-1]


async def test_with_too_few_eligible_people_it_goes_to_the_admins_at_once_and_keeps_its_quorum(shop):
    await shop.start(tables=policy(([MAY, MAX], 2)))
    await shop.ask_refund(800, "M-9", MAY)
    assert shop.answers(shop.card)[0].startswith(f"<@{ADMIN}> too few approvers")
    await shop.approve(ADMIN)
    assert shop.paid() == {}
    await shop.approve(MAX)
    assert shop.paid() == {"M-9": 800}


async def test_the_admins_get_only_the_stage_that_is_short(shop):
    await shop.start(tables=policy([MAX], [MAY]))
    await shop.ask_refund(800, "M-9", MAY)
    assert "stage 2 of this request" in shop.answers(shop.card)[0]
    await shop.approve(ADMIN)
    assert "Only an approver" in shop.whispers(ADMIN)[0]
    await shop.approve(MAX)
    await shop.approve(ADMIN)
    assert shop.paid() == {"M-9": 800}


async def test_a_group_that_cant_be_read_lets_nobody_in_not_even_the_admins(shop):
    await shop.start(tables=policy(["SGONE"]))
    await shop.ask_refund(800)
    for user in (ADMIN, MAY, EVE):
        await shop.approve(user)
    assert (shop.paid(), "didn't say who is in" in shop.whispers(ADMIN)[0]) == ({}, True)


async def test_a_waiting_request_keeps_its_policy_and_gains_no_approvers(shop):
    await shop.start(tables=policy([MAY], [DIRECTOR]))
    await shop.ask_refund(800)
    await shop.edit(tables=policy([MAX, DIRECTOR]))
    await shop.approve(MAX)
    await shop.approve(MAY)
    assert (shop.paid(), "stage 2 of 2" in shown(shop.card)) == ({}, True)
    await shop.approve(DIRECTOR)
    assert shop.paid() == {"A-1": 800}


async def test_someone_removed_can_no_longer_decide_and_what_they_leave_goes_to_the_admins(shop):
    await shop.start(approvers=[MAY, DIRECTOR])
    await shop.ask_refund(800)
    await shop.edit(approvers=[MAX])  # the director is still on the ladder, which it hasn't climbed
    for user in (MAY, DIRECTOR, MAX):
        await shop.approve(user)
    assert (shop.paid(), f"*Waiting for* <@{ADMIN}>\n" in shown(shop.card)) == ({}, True)
    await shop.approve(ADMIN)
    assert shop.paid() == {"A-1": 800}


async def test_someone_who_is_moved_into_a_group_is_still_an_approver(shop):
    await shop.ask_refund(800)
    shop.workspace.add_group("SLEADS", "leads", MAY)
    await shop.edit(approvers=["SLEADS"])
    await shop.approve(MAY)
    assert shop.paid() == {"A-1": 800}


async def test_a_policy_has_a_ladder_of_its_own(shop):
    clock = 'escalate = [{ after = "5m", to = ["UEVE"] }]\nexpire_after = "10m"'
    await shop.start(tables=policy([MAY], when="amount > 2000", more=clock))
    threads = await shop.ask_refund(2500), await shop.ask_refund(800, "A-2")
    await shop.wait(minutes=5)
    assert [[text.split()[0] for text in shop.escalations(card)] for card in shop.open_cards] == [[f"<@{EVE}>"], []]
    await shop.wait(minutes=5)
    assert ["expired" in shop.answers(thread)[-1] for thread in threads] == [True, False]
