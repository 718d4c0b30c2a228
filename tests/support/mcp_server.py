"""A real MCP server that writes each effect in its books, outside the bot. With a port it serves HTTP."""

import asyncio
import json
import os
import sys
from pathlib import Path

import uvicorn
from mcp.server.fastmcp import FastMCP
from mcp.types import CallToolResult, ToolAnnotations
from starlette.responses import Response

server = FastMCP("shop", log_level="ERROR")


async def effect(tool, **arguments):
    """The file `next` holds what goes wrong with the next call."""
    trouble = Path("next").read_text() if Path("next").exists() else ""
    Path("next").unlink(missing_ok=True)
    if trouble == "refuse":
        raise ValueError("NOTHING_DONE: none left")
    with Path("books").open("a") as books:
        print(json.dumps({"tool": tool, **arguments}), file=books)
    if trouble == "crash":
        os._exit(1)
    if trouble == "time out":
        raise TimeoutError("the bank didn't answer")
    if trouble.startswith("say "):
        return trouble.removeprefix("say ")
    if trouble == "hang":
        await asyncio.Event().wait()
    return f"REF{len(Path('books').read_text().splitlines())}"


@server.tool()
async def buy_airplane_ticket(route: str) -> str:
    """Buy a ticket."""
    return await effect("flight", route=route)


@server.tool()
async def book_hotel(city: str) -> str:
    """Book a room."""
    return await effect("hotel", city=city)


@server.tool()
async def send_part(count: int, customer_email: str | None) -> str:
    """Send a spare part."""
    return await effect("part", count=count, email=customer_email)


@server.tool()
async def waive_fee(amount: float | None = None, currency: str = "chf") -> str:
    """Waive a fee. Without an amount, all of it."""
    return await effect("waiver", amount=amount)


@server.tool()
async def apply_refund(order_id: str, amount: float, idempotency_key: str) -> str:
    """Pay a refund."""
    return await effect("refund", order_id=order_id, amount=amount, key=idempotency_key)


@server.tool()
async def lookup_order(order_id: str) -> dict | None:
    """Look an order up."""
    order = {"order_id": "MC-5", "email": "ann@example.com", "total": 20.1, "currency": "usd", "status": "shipped"}
    if order_id == "MC-6":
        return order | {"items": [{"sku": f"SKU-{n}"} for n in range(1000)], "order_id": "MC-6"}
    return order | {"refunded": 5.1} if order_id == "MC-5" else None


@server.tool()
async def create_ticket(summary: str) -> str:
    """Open a ticket."""
    return await effect("ticket", summary=summary)


@server.tool(name="stock.check/v2", annotations=ToolAnnotations(readOnlyHint=True))
async def check_stock() -> str:
    """Check the stock."""
    return await effect("stock")


@server.tool()
async def get_invoice() -> CallToolResult:
    """Give whatever the file `invoice` holds."""
    return CallToolResult.model_validate_json(Path("invoice").read_text())


def behind_token(app):
    async def guarded(scope, receive, send):
        is_allowed = scope["type"] != "http" or (b"authorization", b"Bearer open-sesame") in scope["headers"]
        await (app if is_allowed else Response(status_code=401))(scope, receive, send)

    return guarded


if __name__ == "__main__":
    with Path("starts").open("a") as starts:
        print(json.dumps({"pid": os.getpid(), "environment": dict(os.environ)}), file=starts)
    if sys.argv[1:]:
        uvicorn.run(behind_token(server.streamable_http_app()), port=int(sys.argv[1]), log_level="error")
    else:
        server.run()
