"""One POST with a deadline for all of it, and an honest account of whether it may have arrived."""

import json
import logging
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from pydantic import AfterValidator

from hexclaw_mcp import limits
from hexclaw_mcp.delivery.target import Outlook, SendError
from hexclaw_mcp.hosts import host_of, is_loopback, is_url
from hexclaw_mcp.zones import seconds_to_wait

if TYPE_CHECKING:
    import ssl

DEADLINE_S: float = limits.REQUEST_TIMEOUT_S
REPLY_BYTES = 64 * limits.KIB


def _web_url(url: str) -> str:
    if is_url(url) and len(url.split()) == 1:
        return url
    raise ValueError("must be one whole URL that starts with https:// or http://")


WebUrl = Annotated[str, AfterValidator(_web_url)]


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    text: str
    retry_after: float

    @property
    def fields(self) -> dict[str, Any]:
        with suppress(ValueError):
            if isinstance(value := json.loads(self.text), dict):
                return value
        return {}

    def check(self) -> None:
        if 200 <= self.status < 300:
            return
        outlook: Outlook = "passing" if self.status >= 500 or self.status in (408, 425, 429) else "permanent"
        if self.status == 504:  # A gateway passed the request on and heard nothing back.
            outlook = "unknown"
        raise SendError(f"HTTP {self.status} {self.text}", outlook, self.retry_after)


def with_query(url: str, **parameters: str) -> str:
    parts = urlsplit(url)
    return parts._replace(query=urlencode(dict(parse_qsl(parts.query)) | parameters)).geturl()


@contextmanager
def deadline() -> Iterator[Callable[[socket.socket], None]]:
    """Cuts the sockets handed to it when time is up. A socket's own timeout only measures silence."""

    def cut(connection: socket.socket) -> None:
        with suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)

    with ExitStack() as stack:

        def watch(connection: socket.socket) -> None:
            # A copy, because starting TLS detaches the original.
            timer = threading.Timer(DEADLINE_S, cut, [stack.enter_context(connection.dup())])
            stack.callback(timer.cancel)
            timer.start()

        yield watch


def post_json(url: str, body: object, now: float, headers: Mapping[str, str] | None = None) -> Answer:
    """Uses a new connection: a kept one that had gone stale would look like a lost reply."""
    import httpx

    logging.getLogger("httpx").setLevel(logging.WARNING)  # It logs every URL.
    left = False

    def trace(event: str, details: dict[str, Any]) -> None:
        nonlocal left
        if event.endswith("connect_tcp.complete"):
            watch(details["return_value"].get_extra_info("socket"))
        elif event.endswith("send_request_body.started"):
            left = details["request"].method == b"POST"  # Not the CONNECT to a proxy.

    by_proxy = not is_loopback(host_of(url))
    try:
        with (
            deadline() as watch,
            httpx.Client(verify=_trust(), trust_env=by_proxy, timeout=DEADLINE_S) as client,
            client.stream("POST", url, json=body, headers=headers, extensions={"trace": trace}) as response,
        ):
            text = b""
            with suppress(httpx.HTTPError):  # The status is an answer even if the rest is lost.
                text = next(response.iter_bytes(REPLY_BYTES), b"")
            wait = seconds_to_wait(response.headers.get("Retry-After", ""), now) or 0
            return Answer(response.status_code, text.decode(errors="replace"), wait)
    except (httpx.HTTPError, OSError) as error:
        if left:
            raise SendError(f"No answer came ({type(error).__name__}).", "unknown") from None
        raise SendError(f"Cannot connect: {str(error) or type(error).__name__}") from None


def tls_context() -> "ssl.SSLContext":
    """Python's own default trusts nothing on some Macs."""
    import httpx

    return httpx.create_ssl_context()


_trust = cache(tls_context)  # Loading the certificates takes longer than a request.
