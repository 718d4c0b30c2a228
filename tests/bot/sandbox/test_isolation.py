import asyncio
from pathlib import Path

import aiohttp
import pytest

from bot.base.errors import SignoffError
from bot.config.environment import Settings
from bot.sandbox.demo import open_sandbox
from tests.bot.sandbox.visitor import BY_WORDS
from tests.support.model import says
from tests.support.process import demo

HELLO = {"do": "write", "user": "UCHLOE", "channel": "CSUPPORT", "text": "Where is my order A-1001?"}


@pytest.fixture
async def address():
    async with open_sandbox(Settings(), 0) as (address, _):
        yield address


@pytest.fixture
async def http():
    async with aiohttp.ClientSession() as session:
        yield session


async def first_answer(http, address):
    async with http.ws_connect(f"{address}feed") as feed, asyncio.timeout(30):
        opening = await feed.receive_json()
        await http.post(f"{address}act", json=HELLO)
        while not ((message := await feed.receive_json()).get("bot_id") and message["channel"] == "CSUPPORT"):
            pass
        return opening["scene"]["model"], message["text"]


@pytest.mark.parametrize("path", ["", "act", "feed", "api/auth.test"])
async def test_other_origins_and_hosts_are_refused(http, address, path):
    strangers = [{"Origin": origin} for origin in ("https://evil.test", "null", "http://127.0.0.1:1")]
    strangers += [{"Host": host, "Origin": f"http://{host}"} for host in ("evil.test", "localhost.evil.test:80")]
    for headers in strangers:
        method = "POST" if path == "act" else "GET"
        assert (await http.request(method, address + path, headers=headers, json=HELLO)).status == 403


async def test_its_own_page_is_served_by_either_name_and_may_load_nothing_from_elsewhere(http, address):
    answer = await http.get(address, headers={"Host": "localhost:9000", "Origin": "http://localhost:9000"})
    assert (answer.status, "default-src 'self'" in answer.headers["Content-Security-Policy"]) == (200, True)


async def test_the_stand_in_wants_the_bots_token(http, address):
    answer = await http.get(f"{address}api/chat.postMessage", params={"channel": "CSUPPORT", "text": "Hi"})
    assert (await answer.json())["error"] == "invalid_auth"


@pytest.mark.parametrize(
    "change",
    [
        {"do": "x"},
        {"user": "UBOT"},
        {"channel": "C1"},
        {"channel": "CBLOG"},
        {"channel": "CAPPROVALS"},
        {"channel": "DUBEN"},
        {"text": "a" * 40_001},
    ],
)
async def test_what_the_page_would_never_send_is_refused(http, address, change):
    assert (await http.post(f"{address}act", json=HELLO | change)).status == 400


async def test_a_port_that_is_taken_is_explained(address):
    with pytest.raises(SignoffError, match="--port"):
        async with open_sandbox(Settings(), int(address.rsplit(":")[-1].strip("/"))):
            pass


async def test_of_all_that_is_set_it_uses_only_the_model_and_it_leaves_nothing_behind(http, closed_shop):
    shop = closed_shop
    Path(".env").write_text("\n".join(f"{name}={value}" for name, value in shop.environment.items()))
    Path("signoff.toml").write_text("not even TOML")
    Path("temporary").mkdir()
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    shop.model.will(says("It is on its way."))

    exported = {name: value for name, value in shop.environment.items() if not name.startswith("OPENAI")}
    async with demo(**exported, HF_HUB_OFFLINE="1", TMPDIR=str(Path("temporary").resolve())) as address:
        assert await first_answer(http, address) == ("scripted", "It is on its way.")
    assert "ZX-4471-0925" in shop.model.system_prompt
    assert shop.faults.calls == []
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


async def test_it_works_behind_a_proxy_and_with_a_model_that_is_only_half_set(http, closed_shop):
    proxy = closed_shop.environment["SLACK_API_URL"].removesuffix("/api/")
    async with demo(**BY_WORDS, HTTPS_PROXY=proxy, OPENAI_MODEL="no-key") as address:
        model, answer = await first_answer(http, address)
    assert (model, "ZX-4471-0925" in answer, closed_shop.faults.calls) == ("", True, [])


async def test_it_asks_for_the_embedding_model_and_goes_on_by_words_without_it(http):
    async with (
        demo(**BY_WORDS) as address,
        http.ws_connect(f"{address}feed") as feed,
        asyncio.timeout(60),
    ):
        await http.post(f"{address}act", json=HELLO | {"text": "How long does delivery take?"})
        heard = ""
        while "two to four working days" not in heard or "without the embedding model" not in heard:
            heard += await feed.receive_str()
