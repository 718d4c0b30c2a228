"""The desk, a workflow and the doctor on each provider's own API, through its real client."""

import json
import os
import re
from unittest import mock

import pytest

from bot.base.errors import SignoffError
from bot.config.environment import Settings
from bot.models.providers import open_models
from tests.support.model import calls, decides, refunds, refuses, routes, says
from tests.support.providers import REASONING, SIGNATURE, open_providers
from tests.support.shop import ADMIN, ANN, MAY
from tests.support.slack import shown

MODELS = {
    "responses": "openai:gpt-6-astra",
    "anthropic": "anthropic:claude-sonnet-4-5",
    "google": "google_genai:gemini-3-pro",
    "bedrock": "bedrock_converse:us.anthropic.claude-sonnet-4-5-20250929-v1:0",
    "ollama": "ollama:qwen3:8b",
    "compatible": "openai:deepseek-reasoner",
}
on_each_api = pytest.mark.parametrize("api", MODELS)
LOOK_UP = calls("lookup_order", order_id="A-1")
TRAVEL = """
def buy_airplane_ticket(route: str) -> str:
    "Buy it."
    return "REF1"

def book_hotel(city: str) -> str:
    "Book it."
"""


@pytest.fixture
async def provider(shop, api):
    """Its variables are in .env, as a team has them."""
    async with open_providers() as providers:
        (shop.folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in providers.environment.items()))
        shop.environment |= {"SIGNOFF_MODEL": MODELS[api], "OPENAI_BASE_URL": providers.environment["OPENAI_BASE_URL"]}
        with mock.patch.dict(os.environ):
            yield providers
    assert providers.script == []


@on_each_api
async def test_the_desk_goes_from_a_message_to_an_approved_refund(shop, provider, api):
    await shop.start()
    provider.will(routes("order"), calls("lookup_order", order_id="7"), says("Which order?"), refunds("A-1", 800))
    thread = await shop.write(ANN, "What became of number 7?")
    await shop.write(ANN, "Refund 800 on A-1", thread)
    await shop.approve(MAY)

    assert provider.apis == {api}
    assert shop.answers(thread)[0] == "Which order?"
    assert shop.paid() == {"A-1": 800}
    assert shop.audit("routed")[0]["detail"]["by"] == "model"
    assert SIGNATURE in json.dumps(provider.requests[2])
    assert re.search(r'(?i)(tokens|num_predict)": 4096', json.dumps(provider.requests[1]))
    assert REASONING not in str(shop.workspace.messages)


@on_each_api
async def test_a_signature_outlasts_a_pause_and_a_restart(shop, provider, module):
    module("agency", TRAVEL)
    tables = '[tools]\ntravel = ["agency:buy_airplane_ticket", "agency:book_hotel"]\n'
    tables += '[agents.tech]\ntools = ["agency:buy_airplane_ticket"]'
    await shop.start_workflow("travel", tables=tables)
    provider.will(decides(intent="flight", legs=1), *(calls("buy_airplane_ticket", route=to) for to in ("LIS", "BER")))
    await shop.begin("Fly me to Lisbon")
    await shop.write(ANN, "It crashes, so fly me to Berlin")
    await shop.start_workflow("travel", tables=tables)
    for route in ("LIS", "BER"):
        provider.will(says("Booked."))
        await shop.approve(MAY, shop.card_with(route))
        assert SIGNATURE in json.dumps(provider.requests[-1])
        assert "REF1" in json.dumps(provider.requests[-1])
    assert shop.direct_messages(ADMIN) == []


@on_each_api
async def test_the_doctor_makes_the_round_trip_and_names_a_refused_key(shop, provider, cli):
    shop.configure()
    provider.will(LOOK_UP, says("It has shipped."), routes("order"), 401)
    assert "took its result" in (await cli("doctor")).stdout
    assert "key is missing or refused" in (await cli("doctor")).stdout


@pytest.mark.parametrize("api", ["responses"])
async def test_options_are_passed_and_openai_keeps_nothing(shop, provider):
    await shop.start(tables='[models.default]\nreasoning_effort = "low"\nmax_tokens = 900')
    provider.will(says("Restart it."))
    await shop.write(ANN, "It crashes")
    [request] = provider.requests
    assert request["reasoning"] == {"effort": "low"}
    assert request["max_output_tokens"] == 900
    assert request["store"] is False


@pytest.mark.parametrize("api", ["compatible"])
async def test_an_agent_on_another_provider_sees_none_of_the_first_ones_calls(shop, provider):
    await shop.start(tables='[agents.complaint]\nmodel = "anthropic:claude-haiku-4-5"')
    provider.will(LOOK_UP, calls("transfer_to_complaint", reason="Upset", summary="Late"), says("I'm sorry."))
    thread = await shop.write(ANN, "Where is my order A-1?")
    assert shop.answers(thread) == ["I'm sorry."]
    assert provider.apis == {"compatible", "anthropic"}
    assert [message["role"] for message in provider.requests[-1]["messages"]] == ["user"]


@pytest.mark.parametrize("api", ["ollama"])
@pytest.mark.parametrize(
    ("tables", "cause"),
    [("[models.default]\ntemprature = 0.2", "no option temprature"), ("[models.other]\ntop_p = 1", "names 'other'")],
)
async def test_an_option_that_would_be_ignored_stops_the_start(shop, provider, tables, cause):
    with pytest.raises(SignoffError, match=cause):
        await shop.start(tables=tables)


async def test_a_change_of_options_applies_at_once_and_no_key_in_them_is_announced(shop):
    await shop.start()
    await shop.edit(tables='[models.default]\ntemperature = 0.2\nproxy_key = "hunter2"')
    shop.model.will(says("Restart it."))
    await shop.write(ANN, "It crashes")
    assert shop.model.requests[0]["temperature"] == 0.2
    assert "temperature" in shop.announced("settings")[0]
    assert "hunter2" not in str([shop.announced("settings"), shop.audit()])


@pytest.mark.parametrize(
    ("refusal", "cap"),
    [
        ("'max_tokens' is not supported. Use 'max_completion_tokens' instead.", {"max_completion_tokens": 4096}),
        ("The maximum context length is 4096 tokens. You requested 900 in the messages, 4096 in the completion.", {}),
    ],
)
async def test_a_server_that_refuses_the_cap_gets_one_that_suits_it_from_then_on(shop, refusal, cap):
    await shop.start()
    shop.model.will(refuses(refusal), says("One."), says("Two."))
    thread = await shop.write(ANN, "It crashes")
    await shop.write(ANN, "Again", thread)
    assert shop.answers(thread) == ["One.", "Two."]
    caps = [{name: value for name, value in request.items() if "tokens" in name} for request in shop.model.requests]
    assert caps == [{"max_tokens": 4096}, cap, cap]


@pytest.mark.parametrize(
    "steps",
    [
        [refuses("This model does not support this tool_choice"), routes("tech")],
        [says('<think>{"route": "faq"}</think>```json\n{"route": "tech", "reason": "So", "confidence": 0.9}\n```')],
        [says('{"name": "route", "parameters": {"route": "tech", "reason": "So", "confidence": 0.9}}')],
    ],
)
async def test_a_model_that_cant_be_forced_to_call_a_tool_still_gives_a_route(shop, steps):
    await shop.start()
    shop.model.will(*steps, says("Restart it."))
    thread = await shop.write(ANN, "Hm, odd")
    assert "You are the tech agent" in shop.model.system_prompt
    assert shown(shop.replies(thread)[0]) == "Restart it."


@pytest.mark.parametrize(
    ("name", "base_url", "uses_responses"),
    [
        ("gpt-4o", None, False),
        ("gpt-5-mini", None, True),
        ("o3", "https://eu.api.openai.com/v1", True),
        ("gpt-5.6", "http://127.0.0.1:4000/v1", True),
        ("gpt-35-turbo", "http://127.0.0.1:4000/v1", False),
    ],
)
async def test_responses_is_used_where_openai_needs_it(name, base_url, uses_responses):
    async with open_models(Settings(_env_file=None, openai_model=name, openai_base_url=base_url)) as models:
        assert getattr(models.get({}), "use_responses_api", False) == uses_responses
