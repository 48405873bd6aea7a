"""How every request reaches the network. This loads httpx, so the runner imports it only to send something."""

from hexclaw_mcp.fetch.bodies import ACCEPTED, read
from hexclaw_mcp.fetch.failures import NETWORK_ERRORS, NoAnswer, explain, too_large
from hexclaw_mcp.fetch.proxies import proxy_for
from hexclaw_mcp.fetch.sockets import Stream, connect, deadline
from hexclaw_mcp.fetch.transport import Fetcher
from hexclaw_mcp.fetch.trust import Trust

__all__ = [
    "ACCEPTED",
    "NETWORK_ERRORS",
    "Fetcher",
    "NoAnswer",
    "Stream",
    "Trust",
    "connect",
    "deadline",
    "explain",
    "proxy_for",
    "read",
    "too_large",
]
