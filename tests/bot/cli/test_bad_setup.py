from pathlib import Path

import pytest

from bot.base.errors import SignoffError
from bot.config.environment import load_settings
from bot.config.file import load_config
from bot.setup.files import CONFIG

PROJECT = Path(__file__).parents[3]
ENV = {"SLACK_BOT_TOKEN": "xoxb-1", "SLACK_APP_TOKEN": "xapp-1", "OPENAI_MODEL": "m", "OPENAI_API_KEY": "k"}
EXAMPLE = CONFIG.template.read_text()
POLICY = '\n[[policies]]\ntool = "apply_refund"\n'


def write_env(**changes):
    values = ENV | {"SLACK_API_URL": "http://127.0.0.1:1/"} | changes
    Path(".env").write_text("\n".join(f"{name}={value}" for name, value in values.items()))


def test_the_example_env_as_it_comes_names_all_that_is_missing(cli):
    Path(".env").write_text((PROJECT / ".env.example").read_text())
    error = cli("run", fails=True)
    assert [name for name in ENV if name in error] == ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SLACK_BOT_TOKEN", "xapp-secret"),
        ("SLACK_APP_TOKEN", ""),
        ("OPENAI_API_KEY", ""),
        ("OPENAI_BASE_URL", "localhost:8080"),
        ("DATABASE_URL", "mysql://root:secret@db"),
    ],
)
def test_a_wrong_variable_is_named_and_its_value_isnt_shown(cli, name, value):
    write_env(**{name: value})
    Path("signoff.toml").write_text(EXAMPLE)
    error = cli("run", fails=True)
    assert name in error
    assert "secret" not in error


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["U0MANAGER"]', "[]", "approvals.approvers: is empty. Name at least one"),
        ('["U0MANAGER"]', '["@maria"]', "approvals.approvers[1]: '@maria' isn't the id of a user"),
        ('["U0MANAGER"]', '"U0MANAGER"', "approvals.approvers: must be a list"),
        ('admins = ["U0ADMIN"]', "", "admins: is missing. Add admins = "),
        ("refunds_over", "refund_over", "approvals.refund_over: isn't a setting"),
        ("= 500", "= -1", "approvals.refunds_over: must be a number"),
        ("= 500", "= nan", "approvals.refunds_over: must be a number"),
        ("= 500", '= "1.000"', "approvals.refunds_over: must be a number"),
        ("= 500", "= { DOLLAR = 5 }", "isn't a currency code"),
        ("= 500", "= 5 00", "isn't valid TOML"),
        ('"24h"', "24", "approvals.expire_after: 24 isn't a length of time"),
        ('"24h"', '"0s"', "approvals.expire_after"),
        ('"24h"', '"999999999d"', "a year at most"),
        ('"C0APPROVALS"', '"C0SUPPORT"', "approvals.channel: C0SUPPORT is also under [channels]"),
        ('"C0APPROVALS"', '"#approvals"', "approvals.channel: '#approvals' isn't the id of a channel"),
        ('"support"', '"suport"', "channels.C0SUPPORT: 'suport' isn't a workflow"),
        ("admins =", 'mention_only = ["C0OTHER"]\nadmins =', "mention_only: C0OTHER isn't under [channels]"),
        ('"24h"', f'"24h"{POLICY}when = "amount >"\nstages = []', "policies[1]: when = 'amount >' isn't valid CEL"),
        ('"24h"', f'"24h"{POLICY}stages = [{{ approvers = ["U0A"], quorum = 2 }}]', "a quorum of 2"),
    ],
)
def test_a_wrong_config_stops_the_start_with_the_key_and_the_fix(cli, old, new, message):
    write_env()
    Path("signoff.toml").write_text(EXAMPLE.replace(old, new))
    assert message in cli("run", fails=True)


def test_a_missing_config_says_what_it_needs(cli):
    write_env()
    assert "[approvals]" in cli("run", fails=True)


def test_files_from_windows_read_the_same():
    Path(".env").write_text("SLACK_BOT_TOKEN = xoxb-1 \nOTHER=1\n", "utf-8-sig", newline="\r\n")
    Path("signoff.toml").write_text(EXAMPLE, "utf-8-sig", newline="\r\n")
    assert load_settings().slack_bot_token.get_secret_value() == "xoxb-1"
    assert load_config().model_dump() == load_config(CONFIG.template).model_dump()


@pytest.mark.parametrize(
    ("method", "key"),
    [
        ("auth.test", "SLACK_BOT_TOKEN"),
        ("apps.connections.open", "SLACK_APP_TOKEN"),
        ("conversations.info", "approvals.channel"),
    ],
)
async def test_what_slack_refuses_at_the_start_is_named(closed_shop, method, key):
    closed_shop.faults[method] = ["invalid_auth"]
    with pytest.raises(SignoffError, match=f"{key}.*invalid_auth"):
        await closed_shop.start()


@pytest.mark.parametrize(
    ("flaw", "message"),
    [
        ({"is_private": False}, "is public"),
        ({"is_ext_shared": True}, "is shared"),
        ({"is_archived": True}, "is archived"),
    ],
)
async def test_the_approvers_channel_must_be_private_and_ours(closed_shop, flaw, message):
    closed_shop.workspace.channels["CAPPROVALS"] |= flaw
    with pytest.raises(SignoffError, match=message):
        await closed_shop.start()


async def test_the_bot_must_be_in_the_approvers_channel(closed_shop):
    closed_shop.workspace.members["CAPPROVALS"].clear()
    with pytest.raises(SignoffError, match="/invite"):
        await closed_shop.start()
