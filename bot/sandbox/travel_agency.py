"""An example MCP server with travel's two tools. It books nothing real.

`python -m bot.sandbox.travel_agency` speaks over stdio. Given a port, it serves http://127.0.0.1:PORT/mcp.
"""

import secrets
import sys
from datetime import date

from mcp.server.fastmcp import FastMCP

agency = FastMCP("Example travel agency (books nothing real)", log_level="WARNING")


@agency.tool()
def buy_airplane_ticket(origin: str, destination: str, day: date) -> str:
    """Buy a one-way ticket. This is an example, which books nothing real."""
    return _confirmation(f"{origin} to {destination} on {day}")


@agency.tool()
def book_hotel(city: str, check_in: date, check_out: date) -> str:
    """Book a hotel room. This is an example, which books nothing real."""
    if check_out <= check_in:
        raise ValueError("check_out must be after check_in")
    return _confirmation(f"{city}, {check_in} to {check_out}")


def _confirmation(what: str) -> str:
    return f"{what}, reference EXAMPLE-{secrets.token_hex(3).upper()} (not a real booking)"


if __name__ == "__main__":
    if sys.argv[1:]:
        agency.settings.port = int(sys.argv[1])
    agency.run("streamable-http" if sys.argv[1:] else "stdio")
