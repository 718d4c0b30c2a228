import re

import pytest

from bot.base.errors import SignoffError
from tests.support.model import decides, says
from tests.support.shop import ANN, until
from tests.support.slack import markup

CODE = "def cups(grams):\n    return grams // 15  # <!channel> 咖啡\n" * 400
PASSES, FAILS = decides(report="All met", passed=True), decides(report="Off by one", passed=False)
PLAN = [says("Needs"), says("Design")]


@pytest.fixture
async def shop(closed_shop):
    await closed_shop.start_workflow("pipeline")
    return closed_shop


def log(shop, thread):
    return re.findall(r"^\d+\. (\w+): (\w+|…)", "".join(shop.answers(thread)[:1]), re.MULTILINE)


def prompts(shop):
    return [request["messages"][0]["content"] for request in shop.model.requests]


async def test_each_stage_works_from_those_before_while_one_message_shows_the_log(shop):
    async def develop(request):
        thread = shop.workspace.messages[0]
        await until(lambda: log(shop, thread) == [("analyst", "done"), ("architect", "done"), ("developer", "…")])
        return says(CODE)

    shop.model.will(*PLAN, develop, PASSES, says("Here <!here> it is"))
    thread = await shop.begin("Grams to cups")
    assert [ending for _, ending in log(shop, thread)] == ["done", "done", "done", "passed", "done"]
    for prompt, earlier in zip(prompts(shop)[1:], ["Needs", "Design", CODE.strip(), "All met"], strict=True):
        assert earlier in prompt
    assert [r["messages"][-1] for r in shop.model.requests] == [{"role": "user", "content": "Grams to cups"}] * 5
    assert [tool["function"]["name"] for r in shop.model.requests for tool in r.get("tools", ())] == ["Verdict"]
    assert shop.files(thread) == [("3-developer.md", CODE.strip())]
    assert (len(shop.answers(thread)), shop.answers(thread)[-1].endswith("Here <!here> it is")) == (3, True)
    assert not any("<!" in markup(reply) for reply in shop.replies(thread))

    await shop.write(ANN, "Any news?", thread)
    assert "Start a new thread" in shop.answers(thread)[-1]


async def test_a_failed_test_goes_back_with_its_report(shop):
    shop.model.will(*PLAN, says("Code 1"), FAILS, says("Code 2"), PASSES, says("Done"))
    thread = await shop.begin("Grams to cups")
    assert ("Off by one" in prompts(shop)[4], "Code 1" in prompts(shop)[4], "Code 1" in prompts(shop)[5]) == (
        True,
        True,
        False,
    )
    assert "passed its test" in shop.answers(thread)[-1]


async def test_after_three_times_the_delivery_says_that_it_failed_whatever_the_model_says(shop):
    shop.model.will(*PLAN, *[says("Code"), FAILS] * 4, says("A triumph"))
    thread = await shop.begin("Grams to cups")
    assert [stage for stage, _ in log(shop, thread)].count("developer") == 4
    assert (shop.answers(thread)[-1].startswith("This failed"), "This failed" in prompts(shop)[-1]) == (True, True)


@pytest.mark.parametrize("trouble", [401, says(" ")])
async def test_after_the_model_fails_it_goes_on_from_the_last_finished_stage_as_it_was_configured(shop, trouble):
    shop.model.will(*PLAN, trouble)
    thread = await shop.begin("Grams to cups")
    assert "Write here to try again" in shop.answers(thread)[-1]
    await shop.start_workflow("pipeline", tables="[pipeline]\nstages = [{ name = 'analyst' }]")
    shop.model.will(says("Code"), PASSES, says("Done"))
    await shop.write(ANN, "Try again", thread)
    assert (len(log(shop, thread)), shop.model.heard("user")) == (5, ["Grams to cups"])


async def test_the_stages_and_prompts_come_from_the_config(shop):
    stages = "{ name = 'poet', prompt = 'Rhyme it.' }, { name = 'tester', sends_back_to = 'poet' }"
    await shop.start_workflow("pipeline", tables=f"[pipeline]\nstages = [{stages}]")
    shop.model.will(says("Verse"), FAILS, says("Verse"), PASSES)
    thread = await shop.begin("Coffee")
    assert ([stage for stage, _ in log(shop, thread)], "Rhyme it." in prompts(shop)[0]) == (
        ["poet", "tester"] * 2,
        True,
    )


@pytest.mark.parametrize(
    ("stages", "cause"),
    [
        ("{ name = 'poet' }", "poet needs a prompt"),
        ("{ name = 'tester' }", "tester needs `sends_back_to`"),
        ("{ name = 'analyst' }, { name = 'analyst' }", "two stages"),
        ("{ name = 'analyst', sends_back_to = 'analyst' }", "earlier stage"),
    ],
)
async def test_stages_that_cant_work_stop_the_start(closed_shop, stages, cause):
    with pytest.raises(SignoffError, match=cause):
        await closed_shop.start_workflow("pipeline", tables=f"[pipeline]\nstages = [{stages}]")


async def test_a_file_or_the_log_whose_answer_was_lost_isnt_sent_twice(shop):
    shop.faults["files.completeUploadExternal"].append("lost answer")
    shop.faults["chat.postMessage"].append("lost answer")
    shop.model.will(*PLAN, says(CODE), PASSES, says("Done"))
    thread = await shop.begin("Grams to cups")
    for _ in range(2):
        await shop.wait(minutes=1)
    assert (len(shop.files(thread)), len(shop.answers(thread)), len(log(shop, thread))) == (1, 3, 5)
