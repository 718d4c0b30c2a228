import asyncio
import socket

import pytest

from bot.sandbox.slack.workspace import BOT
from tests.support.model import calls, cut_off, passes_the_doctor, refuses, says
from tests.support.shop import ADMIN, DIRECTOR, EVE, MAX, MAY
from tests.support.slack import APPROVALS, SUPPORT

LOOK_UP = calls("lookup_order", order_id="ORD-4821")


@pytest.fixture(autouse=True)
def healthy(shop):
    shop.configure()
    shop.model.otherwise = passes_the_doctor


def lines(result, verdict):
    return [line for line in result.output.splitlines() if line.startswith(verdict)]


async def only_failure(cli):
    result = await cli("doctor")
    [failure] = lines(result, "FAIL")
    assert result.exit_code == 1
    assert len(lines(result, "ok")) >= 3, "the other checks were made too"
    return failure


async def test_a_sound_set_up_passes_with_three_model_calls_and_nothing_posted_even_while_the_bot_runs(shop, cli):
    await shop.start()
    result = await cli("doctor")
    assert (result.exit_code, len(lines(result, "ok")), lines(result, "note")) == (0, 13, [])
    assert (len(shop.model.requests), shop.workspace.messages) == (3, [])


async def test_an_empty_folder_gets_every_fix_at_once(shop, cli):
    shop.environment = {}
    (shop.folder / "signoff.toml").unlink()
    result = await cli("doctor")
    assert [line.split()[1] for line in lines(result, "FAIL")] == ["signoff.toml", "SLACK_APP_TOKEN", "SLACK_BOT_TOKEN"]
    assert "guided mode" in lines(result, "note")[-1]


@pytest.mark.parametrize(
    ("name", "value", "fix"),
    [
        ("SLACK_BOT_TOKEN", "xoxb-secret", "Copy the Bot User OAuth Token"),
        ("SLACK_BOT_TOKEN", "xoxb-secret…\n", "Copy the Bot User OAuth Token"),
        ("SLACK_APP_TOKEN", "xapp-secret", "connections:write"),
        ("SLACK_APP_TOKEN", "xoxb-secret", "connections:write"),
        ("DATABASE_URL", "mysql://root:secret@db", "SQLite file"),
        ("DATABASE_URL", "sqlite:///signoff.toml", "Check DATABASE_URL"),
        ("OPENAI_BASE_URL", "localhost", "must begin with"),
    ],
)
async def test_a_wrong_variable(shop, cli, name, value, fix):
    shop.environment[name] = value
    failure = await only_failure(cli)
    assert (fix in failure, "secret" in failure) == (True, False)


@pytest.mark.parametrize(
    ("harm", "problem"),
    [
        (lambda w: w.scopes.remove("users:read.email"), "lacks users:read.email. Paste"),
        (lambda w: w.members[SUPPORT].remove(BOT), "/invite @Signoff"),
        (lambda w: w.members[APPROVALS].remove(BOT), "/invite @Signoff"),
        (lambda w: w.channels[SUPPORT].update(is_archived=True), "Unarchive"),
        (lambda w: w.channels[APPROVALS].update(is_private=False), "Make it private"),
        (lambda w: w.channels[APPROVALS].update(is_ext_shared=True), "Stop sharing"),
        (lambda w: w.people.pop(MAY), "UMAY: user_not_found. In signoff.toml"),
        (lambda w: w.people[MAX].update(deleted=True), "is deactivated. Name someone else"),
        (lambda w: w.members[APPROVALS].remove(DIRECTOR), "isn't in the approvers' channel"),
    ],
)
async def test_a_fault_in_the_workspace(shop, cli, harm, problem):
    harm(shop.workspace)
    assert problem in await only_failure(cli)


@pytest.mark.parametrize(("users", "problem"), [(None, "paid plan"), ([], "is empty"), ([EVE], "Add them")])
async def test_a_group_in_which_nobody_could_decide(shop, cli, users, problem):
    if users is not None:
        shop.workspace.add_group("SLEADS", "leads", *users)
    shop.configure(approvers=["SLEADS"])
    assert problem in await only_failure(cli)


async def test_someone_absent_whom_no_request_depends_on_is_only_a_note(shop, cli):
    shop.workspace.add_group("SLEADS", "leads", MAY, EVE)
    shop.workspace.members[APPROVALS].remove(ADMIN)
    shop.configure(approvers=["SLEADS"])
    result = await cli("doctor")
    assert (result.exit_code, len(lines(result, "note"))) == (0, 2)


@pytest.mark.parametrize(
    ("answer", "fix"),
    [
        (says("It has shipped."), "a model that calls tools"),
        (calls("lookup_order"), "a model that calls tools"),
        (400, "OPENAI_MODEL can call tools"),
        (401, "OPENAI_API_KEY"),
        (404, "OPENAI_MODEL"),
        (429, "out of credit"),
        (500, "read its log"),
        (200, "wasn't a chat completion"),
    ],
)
async def test_a_model_that_cant_do_the_job(shop, cli, answer, fix):
    shop.model.otherwise = answer
    assert fix in await only_failure(cli)


@pytest.mark.parametrize(
    ("steps", "fix"),
    [
        ([refuses("Function tools need /v1/responses")], "use_responses_api = true under [models.default]"),
        ([refuses("Key test needs --enable-auto-tool-choice")], "tool calling turned on"),
        ([says('{"name": "lookup_order", "parameters": {}}')], "tool call as text"),
        ([LOOK_UP, refuses("lacks a thought_signature")], "given the result. The server refused the call. Use the"),
        ([LOOK_UP, says("<think>Hm")], "no words"),
        ([cut_off("Well")], "cut off"),
    ],
)
async def test_the_round_trip_names_the_fix(shop, cli, steps, fix):
    shop.model.will(*steps)
    failure = await only_failure(cli)
    assert fix in failure
    assert "Key test" not in failure


async def test_a_provider_that_cant_be_loaded(shop, cli):
    shop.environment["SIGNOFF_MODEL"] = "antropic:claude"
    assert "Unsupported provider" in await only_failure(cli)


async def test_a_model_that_hangs(shop, cli):
    shop.configure(limits='model_timeout = "0.2s"')
    shop.model.otherwise = lambda request: asyncio.Event().wait()
    assert "limits.model_timeout" in await only_failure(cli)


async def test_a_model_whose_server_isnt_running(shop, cli):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        shop.environment["OPENAI_BASE_URL"] = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        assert "can't be reached" in await only_failure(cli)


@pytest.mark.parametrize(
    ("tables", "problem"),
    [
        ('[routing]\nmodel = "typo"', "routing.model"),
        ('[agents.faq]\nmodel = "typo"', "no such model"),
        ('[agents.faq]\ntools = ["nowhere:tool"]', "can't be loaded"),
        ('[knowledge]\npath = "nowhere"', "nowhere"),
    ],
)
async def test_a_part_of_the_desk_that_isnt_there(shop, cli, tables, problem):
    shop.configure(tables=tables)
    shop.model.otherwise = lambda request: 404 if request["model"] == "typo" else calls("lookup_order", order_id="1")
    assert problem in await only_failure(cli)


async def test_a_damaged_database(shop, cli):
    [(page, size)] = shop.query("SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'audit'")
    with shop.settings.database.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert "from a backup" in await only_failure(cli)
