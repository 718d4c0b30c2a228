"""Reaching Stripe through the environment's proxy."""

import asyncio
import socket

import pytest
from yarl import URL

from tests.support.model import passes_the_doctor
from tests.support.stripe import open_stripe


@pytest.fixture
async def stripe(closed_shop):
    async with open_stripe() as stripe:
        stripe.charge("ch_1", 300_000)
        closed_shop.environment |= stripe.environment
        header = "order_id,email,total,currency,status,payment_id"
        closed_shop.import_orders("A-1,ann@example.com,3000,USD,shipped,ch_1", header=header)
        yield stripe


@pytest.fixture(autouse=True)
def only_loopback_resolves(monkeypatch):
    def resolve(host, *args, real=socket.getaddrinfo, **kwargs):
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "This test has no name server")
        return real(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)


@pytest.fixture
async def proxied(stripe, monkeypatch):
    """The first line of each connection to a proxy that passes everything on to the stand-in."""
    lines = []

    async def copy(reader, writer):
        while data := await reader.read(65536):
            writer.write(data)
        writer.close()

    async def serve(reader, writer):
        lines.append((first := await reader.readline()).decode())
        answers, onward = await asyncio.open_connection("127.0.0.1", URL(stripe.environment["STRIPE_API_URL"]).port)
        onward.write(first)
        await asyncio.gather(copy(reader, onward), copy(answers, writer), return_exceptions=True)

    server = await asyncio.start_server(serve, "127.0.0.1", 0)
    monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}")
    yield lines
    server.close()


async def test_a_refund_is_paid_through_the_proxy(closed_shop, stripe, proxied):
    closed_shop.environment["STRIPE_API_URL"] = "http://stripe.invalid"
    await closed_shop.start()
    await closed_shop.ask_refund(5)
    await closed_shop.stop()
    assert stripe.refunded("ch_1") == 500
    assert proxied[0].startswith("GET http://stripe.invalid/v1/")


async def test_loopback_goes_direct(closed_shop, stripe, proxied):
    await closed_shop.start()
    await closed_shop.ask_refund(5)
    assert stripe.refunded("ch_1") == 500
    assert proxied == []


@pytest.mark.parametrize(("no_proxy", "asked"), [("", ["CONNECT stripe.invalid:443 HTTP/1.1\r\n"]), (".invalid", [])])
async def test_https_is_tunnelled_unless_no_proxy_names_the_host(shop, cli, proxied, monkeypatch, no_proxy, asked):
    monkeypatch.setenv("NO_PROXY", no_proxy)
    shop.environment["STRIPE_API_URL"] = "https://stripe.invalid"
    shop.model.otherwise = passes_the_doctor
    await cli("doctor")
    assert proxied == asked
