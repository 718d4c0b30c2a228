"""HTTP mode, health, metrics and the log."""

import json
import time
from datetime import timedelta
from urllib.parse import urlencode

import aiohttp
import pytest
from slack_sdk.signature import SignatureVerifier

from bot.runtime.wiring import Ports, running
from tests.support.model import says
from tests.support.postgres import on_both_databases
from tests.support.process import free_port, logged, signoff_run
from tests.support.shop import ADMIN, ANN, until
from tests.support.slack import FLOW, SUPPORT

SECRET = "8f742231b10e8888abcd"


async def request(port, path, body=None, headers=None):
    method = "GET" if body is None else "POST"
    async with aiohttp.request(method, f"http://127.0.0.1:{port}{path}", data=body, headers=headers) as answer:
        return answer.status, await answer.text()


async def from_slack(port, payload, secret=SECRET, age=0):
    is_form = "command" in payload
    body, at = (urlencode if is_form else json.dumps)(payload), str(int(time.time() - age))
    headers = {
        "Content-Type": "application/x-www-form-urlencoded" if is_form else "application/json",
        "X-Slack-Request-Timestamp": at,
        "X-Slack-Signature": SignatureVerifier(secret).generate_signature(timestamp=at, body=body),
    }
    return await request(port, "/slack/events", body, headers)


async def test_over_http_only_what_slack_has_just_signed_is_taken(closed_shop):
    shop, port = closed_shop, free_port()
    shop.environment |= {"SLACK_SIGNING_SECRET": SECRET, "SLACK_APP_TOKEN": ""}
    shop.configure()
    shop.model.will(says("Restart it."))
    command = {"command": "/signoff", "text": "pause", "user_id": ADMIN, "team_id": "THOME", "channel_id": SUPPORT}
    async with signoff_run(shop, "--http", port) as bot:
        await logged(bot, "connected")
        assert (await from_slack(port, command, secret="another"))[0] == 401
        assert (await from_slack(port, command, age=600))[0] == 401
        assert (await request(port, "/slack/events", urlencode(command)))[0] == 401
        assert (await request(port, "/metrics"))[0] == 404
        assert shop.audit("config_changed") == []
        assert (await from_slack(port, command))[0] == 200
        assert len(shop.audit("config_changed")) == 1
        assert "c4" in (await from_slack(port, {"type": "url_verification", "challenge": "c4"}))[1]

        thread = shop.compose(ANN, "It crashes")
        for _ in range(2):
            event = {"type": "event_callback", "team_id": "THOME", "event": thread.as_json()}
            assert (await from_slack(port, event))[0] == 200
        await until(lambda: shop.answers(thread))
    assert (shop.answers(thread), "apps.connections.open" in shop.faults.calls) == (["Restart it."], False)


async def test_http_without_a_signing_secret_doesnt_start(closed_shop):
    closed_shop.configure()
    async with signoff_run(closed_shop, "--http", free_port()) as bot:
        assert b"SLACK_SIGNING_SECRET is missing" in await bot.stderr.read()
        assert await bot.wait() == 1


@on_both_databases
async def test_readiness_follows_the_socket_and_the_sweep_and_metrics_count_what_waits(closed_shop):
    shop, port = closed_shop, free_port()

    async def readiness():
        status, text = await request(port, "/readyz")
        return status, [name for name, passed in json.loads(text).items() if passed is False]

    async with running(shop.settings, shop.configure(), shop.clock, Ports(health=port)) as shop.bot:
        await shop.ask_refund(800)
        assert await readiness() == (200, [])
        metrics = (await request(port, "/metrics"))[1]
        assert 'signoff_backlog{of="waiting_requests"} 1.0' in metrics
        assert 'signoff_work_seconds_count{kind="drain"}' in metrics

        shop.query("ALTER TABLE staff_alerts RENAME TO away")
        shop.faults.otherwise = lambda method: 503
        await shop.slack.socket.hang_up()
        shop.clock.now += timedelta(minutes=2)
        assert await readiness() == (503, ["slack", "sweep"])
        assert (await request(port, "/healthz"))[0] == 200


@pytest.mark.parametrize("options", [(), ("--debug",)])
async def test_an_exception_that_quotes_a_customer_is_logged_without_their_words(closed_shop, module, options):
    module(
        "quoting",
        """
        from langgraph.graph import MessagesState, StateGraph

        graph = StateGraph(MessagesState).add_node("parse", lambda state: int(state["messages"][-1].content))
        graph.set_entry_point("parse")
        """,
    )
    closed_shop.configure(channels=f'{FLOW} = "quoting:graph"')
    async with signoff_run(closed_shop, *options) as bot:
        await logged(bot, "connected")
        thread = await closed_shop.begin("My teapot")
        line = await logged(bot, "workflow_failed")
    assert line["thread"] == f"{FLOW}:{thread.ts}"
    assert "quoting.py" in line["exception"]
    assert "ValueError" in line["exception"]
    assert ("teapot" in str(line)) == bool(options)


async def test_doctor_and_the_manifest_know_of_http_mode(closed_shop, cli):
    closed_shop.environment |= {"SLACK_SIGNING_SECRET": SECRET, "SLACK_APP_TOKEN": "", "OPENAI_MODEL": ""}
    closed_shop.configure()
    examined = await cli("doctor")
    assert (examined.exit_code, "run --http" in examined.stdout) == (0, True)
    manifest = (await cli("manifest", "--url", "https://example.com/slack/events")).stdout
    assert (manifest.count("example.com"), json.loads(manifest)["settings"]["socket_mode_enabled"]) == (3, False)
