"""The ports that `signoff run` may listen on. By default there is none."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ports:
    host: str = "127.0.0.1"
    http: int | None = None
    """For Slack's requests, instead of a socket."""
    health: int | None = None


NO_PORTS = Ports()
