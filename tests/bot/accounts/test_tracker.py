"""Every ticket reaches the team's tracker, and its link comes back."""

import json

import pytest
from langchain_core.tools import ToolException

from bot.base.errors import SignoffError
from tests.support.accounts import ACME, IVY
from tests.support.model import calls
from tests.support.shop import ANN, MAY
from tests.support.slack import markup

filed, answers = [], []
LINK = "https://tracker.example/issues/7"
OWN = f'[agents.tech]\ntools = ["{__name__}:create_ticket"]\n'
MAPPED = f"""
[tickets]
tool = "{__name__}:save_issue"
priorities = {{ urgent = 1, high = 2, normal = 3, low = 4 }}
[tickets.arguments]
team = "Support"
title = "{{account}}: {{title}}"
description = "{{ticket}} from {{customer}} in {{thread}} {{summary}}"
priority = "{{priority}}"
labels = ["slack", "tier:{{tier}}"]
"""


def _file(issue):
    filed.append(issue)
    if isinstance(answer := answers.pop() if answers else {"id": 7, "url": LINK}, Exception):
        raise answer
    return answer


def create_ticket(summary: str, priority: str, customer_account: str):
    """File a ticket."""
    return _file({"summary": summary, "priority": priority, "account": customer_account})


def save_issue(team: str, title: str, description: str = "", priority: int = 0, labels: list[str] | None = None):
    """File an issue."""
    return _file({"team": team, "title": title, "description": description, "priority": priority, "labels": labels})


@pytest.fixture(autouse=True)
def empty_tracker():
    filed.clear()
    answers.clear()


async def by_an_agent(shop, summary="It is down"):
    shop.model.will(calls("create_ticket", summary=summary, priority="high"))
    return await shop.write(IVY, "It crashes", channel=ACME)


async def by_asking_for_a_person(shop):
    await shop.write(ANN, "I want to talk to a person")


async def by_an_expiry(shop):
    await shop.ask_refund(800)
    await shop.wait(minutes=30)
    await shop.wait(days=1)


async def by_a_form(shop):
    shop.model.will(400)
    await shop.choose(ANN, await shop.write(ANN, "It crashes"), "Make a complaint", summary="Rude")


@pytest.mark.parametrize("opened", [by_an_agent, by_asking_for_a_person, by_an_expiry, by_a_form])
async def test_however_it_was_opened_it_is_filed_once_and_listed_with_its_link(shop, opened):
    await shop.start(tables=OWN)
    await opened(shop)
    await shop.start(tables=OWN)
    assert len(filed) == 1
    assert f"<{LINK}|in the tracker>" in await shop.command(MAY, "tickets")
    assert [ticket["link"] for ticket in shop.tickets()] == [LINK]


async def test_the_link_is_on_the_card_and_not_in_the_customers_thread(shop):
    await shop.start(tables=OWN)
    thread = await by_an_agent(shop)
    assert filed == [{"summary": "It is down", "priority": "high", "account": "Acme Ltd"}]
    assert f"<{LINK}|T-1>" in markup(shop.card)
    assert LINK not in str(shop.answers(thread))


async def test_tickets_from_before_there_was_a_tracker_stay_out_of_it(shop):
    await by_an_agent(shop)
    await shop.start(tables=OWN)
    assert filed == []


async def test_a_mapping_gives_any_tool_its_arguments_and_the_customers_words_stay_text(shop):
    await shop.start(tables=MAPPED)
    thread = await by_an_agent(shop, "Down {tier}\n```\n{code} @everyone ![x](https://evil.example/x)")
    [issue] = filed
    assert issue["title"].startswith("Acme Ltd: Down {tier} ```")
    assert (issue["team"], issue["priority"], issue["labels"]) == ("Support", 2, ["slack", "tier:enterprise"])
    assert issue["description"].startswith("T-1 from Ivy in http://127.0.0.1")
    assert f"/archives/{ACME}/p{thread.ts.replace('.', '')}" in issue["description"]
    _, fenced, after = issue["description"].split("```")
    assert fenced.replace("\u200b", "") == "\nDown {tier}\n```\n{code} @everyone ![x](https://evil.example/x)\n"
    assert "{code" not in fenced
    assert not after.strip()


async def test_an_argument_that_is_json_stays_so_whatever_the_customer_writes(shop):
    await shop.start(tables=MAPPED.replace('team = "Support"', """team = '{"about": "{title}"}'"""))
    await by_an_agent(shop, 'x", "assignee": "boss')
    assert json.loads(filed[0]["team"]) == {"about": 'x", "assignee": "boss'}


@pytest.mark.parametrize(
    ("answer", "link"),
    [
        ({"url": "https://api.tracker.example/7", "html_url": LINK}, LINK),
        ({"issue": {"description": "See https://evil.example/x", "url": LINK}}, LINK),
        (f"Filed “See https://evil.example/x” as {LINK}.", LINK),
        ({"description": "See https://evil.example/x"}, None),
        ({"url": "javascript:alert(1)"}, None),
    ],
)
async def test_the_link_is_the_trackers_and_never_one_from_the_ticket(shop, answer, link):
    await shop.start(tables=MAPPED)
    answers.append(answer)
    await by_an_agent(shop, "See https://evil.example/x")
    assert shop.tickets()[0]["link"] == link


async def test_a_link_can_be_made_from_a_field_of_the_answer(shop):
    await shop.start(tables=MAPPED.replace("priorities", 'link = "https://acme.example/browse/{key}"\npriorities'))
    answers.append(json.dumps({"issue": {"key": "SUP-7", "url": "https://acme.example/rest/api/2/issue/1"}}))
    await by_an_agent(shop)
    assert shop.tickets()[0]["link"] == "https://acme.example/browse/SUP-7"


async def test_a_tracker_that_refuses_is_reported_once_and_not_sent_that_news(shop):
    await shop.start(tables=MAPPED)
    answers.extend([ToolException("No such team")] * 2)
    await by_an_agent(shop)
    assert len(filed) == 1
    assert "No such team" in shop.tickets()[1]["summary"]
    assert "T-1" in shop.tickets()[1]["summary"]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('team = "Support"', "", "team: Field required"),
        ('team = "Support"', 'squad = "Support"', "has no squad"),
        ("{title}", "{subject}", "{subject} isn't part of a ticket"),
        ("urgent = 1, ", "", "lack urgent"),
        ("priorities = { urgent = 1, high = 2, normal = 3, low = 4 }", "", "priority: Input should be a valid integer"),
    ],
)
async def test_a_mapping_that_could_not_work_is_refused_at_the_start(shop, old, new, problem):
    with pytest.raises(SignoffError) as refused:
        await shop.start(tables=MAPPED.replace(old, new))
    assert problem in str(refused.value)
