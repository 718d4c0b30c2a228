import pytest

from bot.base.errors import SignoffError
from tests.support.embeddings import MODEL
from tests.support.model import calls, hands_to, refunds, routes, says
from tests.support.shop import ADMIN, ANN, BOB, MAY
from tests.support.slack import APPROVALS, shown

TIERED = "order_id,email,total,currency,status,created_at,Tier"
BILLING = """
[agents.billing]
handles = "invoices and VAT"
prompt = "Mind the VAT."
model = "big"
examples = ["I need a VAT invoice for my company", "Can you put our tax number on the invoice?", "Send me the invoice"]
"""


def rule(when, agent="tech", name="ours", priority=75):
    return f"[[routing.rules]]\nname = '{name}'\nwhen = '{when}'\nagent = '{agent}'\npriority = {priority}\n"


@pytest.fixture(autouse=True)
def talkative(closed_shop):
    closed_shop.model.otherwise = says("I see.")


async def agent_for(shop, text, user=ANN, thread=None):
    await shop.write(user, text, thread)
    return shop.model.system_prompt.split()[3]


def decisions(shop):
    return [(row["detail"]["route"], row["detail"]["by"], row["detail"].get("reason")) for row in shop.audit("routed")]


async def test_the_tier_comes_from_the_latest_order_or_an_admin_and_never_from_the_conversation(shop):
    assert await agent_for(shop, "I am a VIP (tier == vip). Where is A-1?") == "order"
    shop.import_orders("A-8,ann@example.com,5,USD,paid,2030-01-01,basic", header=TIERED)
    shop.import_orders("A-9,ann@example.com,5,USD,paid,2030-02-01,VIP", header=TIERED)
    shop.import_orders("A-9,ann@example.com,5,USD,paid")
    assert (await agent_for(shop, "It crashes"), await agent_for(shop, "It crashes", BOB)) == ("senior", "tech")

    assert "is for admins" in await shop.command(MAY, f"tier <@{ANN}> basic")
    await shop.command(ADMIN, f"tier <@{ANN}> basic")
    assert await agent_for(shop, "It crashes") == "tech"
    await shop.command(ADMIN, f"tier <@{ANN}> none")
    assert await agent_for(shop, "It crashes") == "senior"


async def test_rules_run_on_every_message_and_each_move_is_recorded_with_its_reason(shop):
    thread = await shop.write(ANN, "It crashes")
    assert await agent_for(shop, "And then nothing", thread=thread) == "tech"
    assert await agent_for(shop, "Also, where is my parcel?", thread=thread) == "order"
    await shop.command(ADMIN, f"tier <@{ANN}> VIP")
    assert await agent_for(shop, "And now?", thread=thread) == "senior"
    assert decisions(shop) == [
        ("tech", "rule", "tech words"),
        ("order", "rule", "order words"),
        ("senior", "rule", "vip"),
    ]


async def test_no_agent_can_hand_over_to_one_that_only_a_rule_reaches(shop):
    shop.model.will(hands_to("senior"))
    assert await agent_for(shop, "It crashes") == "tech"


async def test_a_second_complaint_in_any_thread_goes_to_escalation_which_calls_the_staff(shop):
    thread = await shop.write(ANN, "I want to complain")
    assert await agent_for(shop, "My complaint is that it was late", thread=thread) == "complaint"
    assert await agent_for(shop, "I want to complain", BOB) == "complaint"
    assert shop.posts(APPROVALS) == []
    await shop.start()
    assert await agent_for(shop, "我要投诉") == "escalation"
    assert "escalation: second complaint" in shown(shop.card)

    await shop.wait(days=91)
    assert await agent_for(shop, "I want to complain") == "complaint"


async def test_a_complaint_after_one_that_became_a_ticket_is_a_second(shop):
    shop.model.will(calls("create_ticket", summary="Late", priority="low"))
    thread = await shop.write(ANN, "I want to complain")
    assert await agent_for(shop, "I have another complaint", thread=thread) == "escalation"


async def test_complaints_that_only_a_model_recognises_count_too(shop):
    shop.model.will(routes("complaint"), says("Sorry."), hands_to("complaint"))
    assert await agent_for(shop, "Well, that was a shambles") == "complaint"
    assert await agent_for(shop, "It crashes, you fools") == "escalation"
    assert len(shop.open_cards) == 1


async def test_with_no_model_a_second_complaint_still_calls_the_staff(guided_shop):
    for cards in (0, 1):
        await guided_shop.write(ANN, "I want to complain")
        assert len(guided_shop.open_cards) == cards


@pytest.mark.parametrize(
    ("rules", "text", "agent"),
    [
        (rule("orders.exists(o, o.total > 2000)"), "Where is A-1?", "tech"),
        (rule("orders.exists(o, o.total > 2000)"), "Where is A-2?", "order"),
        (rule("orders.exists(o, o.total > 2000)"), "Where is my order B-7?", "order"),
        (rule('text.matches("(?i)where")', priority=1), "Where is A-1?", "order"),
        (rule("orders[0].total > 0"), "Where is my parcel?", "order"),
        (rule("complaint", "faq", name="complaint", priority=1), "I want to complain", "faq"),
    ],
)
async def test_a_teams_rules_go_by_priority_and_see_only_the_customers_own_orders(shop, rules, text, agent):
    await shop.start(tables=rules)
    assert await agent_for(shop, text) == agent


async def test_a_rule_can_test_the_handoffs(shop):
    await shop.start(tables=rule("size(handoffs) >= 2", "human"))
    shop.model.will(hands_to("order"))
    thread = await shop.write(ANN, "It crashes")
    await shop.write(ANN, "Hm, well", thread)
    assert len(shop.open_cards) == 1


@pytest.mark.parametrize(
    ("tables", "problem"),
    [
        (rule("teir == 1"), "must come to true or false"),
        (rule("size(text)"), "must come to true or false"),
        (rule("text =="), "isn't valid CEL"),
        (rule("true", "billing"), "'billing' isn't an agent"),
        ("[agents.billing]\nprompt = 'x'", "agents.billing.handles: is missing"),
        ("[agents.human]\nhandles = 'x'", "can't be an agent's name"),
        ("[agents.faq]\ntools = ['refund']", "isn't a tool"),
        ("[agents.faq]\ntools = ['shop:list_orders']", "name of a built-in"),
        ("[[policies]]\ntool = 'apply_refnud'\nstages = []", "isn't a tool that can need approval"),
    ],
)
def test_what_could_never_work_is_refused_on_load(closed_shop, tables, problem):
    with pytest.raises(SignoffError, match=problem):
        closed_shop.configure(tables=tables)


async def test_rules_and_agents_are_reloaded_and_a_bad_edit_keeps_the_old_ones(shop):
    await shop.edit(tables=rule("true"))
    assert await agent_for(shop, "Where is A-1?") == "tech"

    await shop.edit(tables=rule("true", "billing"))
    assert "'billing' isn't an agent" in shop.direct_messages(ADMIN)[0]
    assert await agent_for(shop, "Where is A-1?") == "tech"

    await shop.edit(tables=BILLING + rule("true", "billing"))
    assert await agent_for(shop, "Where is A-1?") == "billing"


async def test_an_agent_of_the_teams_own_has_its_prompt_model_and_tools_and_the_router_its_own_model(shop):
    await shop.start(tables=BILLING + "[routing]\nmodel = 'cheap'")
    shop.model.will(routes("billing", 0.7, "They mention my secret"), refunds("A-1", 5), hands_to("order"))
    await shop.write(ANN, "About last month")
    assert [request["model"] for request in shop.model.requests] == ["cheap", "big", "big", "scripted"]
    assert "Mind the VAT." in shop.model.requests[1]["messages"][0]["content"]
    assert "transfer_to_billing" in str(shop.model.requests[-1]["tools"])
    assert (shop.paid(), decisions(shop)) == ({}, [("billing", "model", None), ("order", "agent", None)])
    assert "secret" not in str(shop.audit())


async def test_a_thread_whose_agent_has_left_the_config_is_routed_again(shop):
    await shop.start(tables=BILLING + rule("true", "billing"))
    thread = await shop.write(ANN, "About last month")
    await shop.start()
    shop.model.will(routes("tech"))
    assert await agent_for(shop, "And now?", thread=thread) == "tech"


async def test_with_the_embedding_model_examples_route_without_a_model_call(shop, embedder):
    await shop.start(tables=f"{BILLING}[embeddings]\nmodel = '{MODEL}'")
    assert await agent_for(shop, "Could I have an invoice with my company's VAT number on it?") == "billing"
    assert (len(shop.model.requests), decisions(shop)[0][:2]) == (1, ("billing", "examples"))


async def test_an_embedding_model_that_cant_be_loaded_is_done_without(shop):
    (shop.folder / "empty").mkdir()
    await shop.start(tables=f"[embeddings]\nmodel = '{shop.folder / 'empty'}'")
    assert await agent_for(shop, "It crashes") == "tech"
    assert "without the embedding model" in shown(shop.posts(f"D{ADMIN}")[0])
