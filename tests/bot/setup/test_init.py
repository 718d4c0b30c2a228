import asyncio
import json
import os
import pty
import re
import stat
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.config.environment import load_settings
from bot.config.file import load_config
from bot.sandbox.slack.workspace import BOT
from bot.setup import names
from bot.setup.files import CONFIG, ENV, config_with
from tests.support.process import SIGNOFF
from tests.support.shop import ADMIN, DIRECTOR, MAX, MAY
from tests.support.slack import APPROVALS, SUPPORT

ANSWERS = ["support", "approvals", "May", "Admin"]


async def test_without_tokens_it_writes_both_files_and_the_link_that_creates_the_app(shop, cli):
    shop.environment = {}
    output = (await cli("init")).output
    link = urlsplit(re.search(r"https://\S+", output)[0])
    assert json.loads(parse_qs(link.query)["manifest_json"][0]) == json.loads((await cli("manifest")).output)
    assert (link.netloc, stat.S_IMODE(ENV.path.stat().st_mode)) == ("api.slack.com", 0o600)
    assert load_config().approvals.approvers
    assert shop.faults.calls == []


@pytest.mark.parametrize("text", [b"", b"# mine\n", b"\xff\xfe", CONFIG.template.read_bytes() + b"\n"])
async def test_it_never_overwrites(cli, text):
    for file in (ENV, CONFIG):
        file.path.write_bytes(text)
    await cli("init", typed=ANSWERS)
    assert [file.path.read_bytes() for file in (ENV, CONFIG)] == [text, text]


async def test_channels_and_people_are_chosen_by_name_and_the_result_passes_the_doctor(shop, cli):
    shop.workspace.add_group("SLEADS", "leads", DIRECTOR)
    shop.workspace.add_channel("C0SUPPORT", "vip-support")  # with the same id as the blank file's
    typed = ["#Support #vip-support", " approvals ", "@may, MAX@example.com; @leads, May", ADMIN]
    assert "every thread" in (await cli("init", typed=typed)).output
    config = load_config()
    assert (list(config.channels), config.approvals.channel) == ([SUPPORT, "C0SUPPORT"], APPROVALS)
    assert (config.approvals.approvers, config.admins) == ((MAY, MAX, "SLEADS"), (ADMIN,))
    assert "# #vip-support" in CONFIG.path.read_text()

    assert config.embeddings.model
    CONFIG.path.write_text(CONFIG.path.read_text().partition("[embeddings]")[0])  # or the doctor would download it
    del shop.environment["OPENAI_MODEL"]
    assert (await cli("doctor")).exit_code == 0


async def test_a_second_run_fills_in_the_blank_file_of_the_first(cli):
    assert "Nothing was chosen" in (await cli("init", typed=ANSWERS[:3])).output
    assert CONFIG.is_blank
    await cli("init", typed=ANSWERS)
    assert load_config().admins == (ADMIN,)


@pytest.mark.parametrize(
    ("place", "wrong", "reason"),
    [
        (0, "elsewhere", "/invite @Signoff"),
        (0, "#", "can't find"),
        (1, "support", "customers don't write"),
        (1, "general", "is public"),
        (1, "partners", "is shared"),
        (2, "Ann", "aren't in #approvals"),
        (2, "Signoff", "can't find"),
        (2, "Ma", "can't find"),
        (2, "Sam", "more than one"),
    ],
)
async def test_a_wrong_answer_is_explained_and_asked_for_again(shop, cli, place, wrong, reason):
    workspace = shop.workspace
    for channel in ("elsewhere", "general", "partners"):
        workspace.add_channel(f"C{channel.upper()}", channel, private=channel == "partners")
    workspace.members["CELSEWHERE"].remove(BOT)
    workspace.channels["CPARTNERS"]["is_ext_shared"] = True
    workspace.people[MAX]["profile"]["real_name"] = "Sam Ito"
    workspace.people[DIRECTOR]["profile"]["display_name"] = "Sam"

    assert reason in (await cli("init", typed=[*ANSWERS[:place], wrong, *ANSWERS[place:]])).output
    config = load_config()
    assert (list(config.channels), config.approvals.channel, config.approvals.approvers) == (
        [SUPPORT],
        APPROVALS,
        (MAY,),
    )


async def test_a_token_that_slack_refuses_is_named(shop, cli):
    shop.environment["SLACK_BOT_TOKEN"] = "xoxb-old"
    result = await cli("init", typed=ANSWERS)
    assert (result.exit_code, "SLACK_BOT_TOKEN: invalid_auth" in result.output, CONFIG.is_blank) == (1, True, True)


async def test_on_a_terminal_it_takes_the_tokens_without_showing_them(shop):
    ours, theirs = pty.openpty()
    environment = os.environ | {"SLACK_API_URL": shop.environment["SLACK_API_URL"]}
    init = await asyncio.create_subprocess_exec(
        SIGNOFF, "init", env=environment, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    )
    os.close(theirs)
    app, bot, screen = shop.workspace.app_token, shop.workspace.bot_token, ""
    try:
        for answer in [bot, app, "xoxb-old", app, bot, *ANSWERS]:
            seen = len(screen)
            while not re.search(r"(TOKEN|channels?|Approvers|Admins): $", screen[seen:]):
                screen += (await asyncio.wait_for(asyncio.to_thread(os.read, ours, 9999), 60)).decode()
            os.write(ours, f"{answer}\n".encode())
        assert await asyncio.wait_for(init.wait(), 60) == 0
    finally:
        if init.returncode is None:
            init.kill()
        os.close(ours)
    settings = load_settings()
    assert (settings.slack_app_token.get_secret_value(), settings.slack_bot_token.get_secret_value()) == (app, bot)
    assert (app in screen, bot in screen, "invalid_auth" in screen) == (False, False, True)
    assert load_config().approvals.approvers == (MAY,)


@given(st.text())
def test_no_name_in_a_profile_can_change_the_config(name):
    person = names.person({"id": MAY, "name": "may", "profile": {"real_name": f'{name}\nstaff = ["UEVE"]'}})
    support, approvals = (names.Named(channel, "#", (), {}) for channel in (SUPPORT, APPROVALS))
    Path("signoff.toml").write_text(config_with([support], approvals, [person], [person]), "utf-8")
    assert load_config().all_staff == {MAY}
