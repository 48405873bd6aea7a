"""Sockets under the HTTP client: which addresses they may reach, through which proxy, and until when.

httpx's timeouts measure silence, and it does not show the address that a name resolved to. Both are settled
here, in a network backend for its httpcore.
"""

import socket
import ssl
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from functools import lru_cache
from ipaddress import ip_address
from typing import Any
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpcore
import httpx

from hexclaw_mcp.errors import Refusal
from hexclaw_mcp.hosts import is_link_local, is_loopback, is_public, name_of

deadline: ContextVar[float] = ContextVar("deadline")
"""When the request on this thread must be over, by the monotonic clock."""

_KEPT_ALIVE = 8
_KEEP_ALIVE_S = 5
_PROXIED_LOOKUP_S = 2
_NEXT_ADDRESS_S = 4
_DOCUMENTATION_ADDRESSES = {socket.AF_INET: "192.0.2.1", socket.AF_INET6: "2001:db8::1"}
_resolver = ThreadPoolExecutor(32)


class NoAnswer(Exception):
    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def pool_for(scheme: str, host: str, public_only: bool, variables: Mapping[str, str]) -> httpcore.ConnectionPool:
    proxy = proxy_for(scheme, host, variables)
    if proxy:
        # The proxy resolves the name, and may know names that this machine does not.
        with suppress(socket.gaierror, TimeoutError):
            reachable(host, _resolve(name_of(host), min(_time_left(), _PROXIED_LOOKUP_S)), public_only)
    return _pool(proxy, public_only and not proxy, variables.get("SSL_CERT_FILE"), variables.get("SSL_CERT_DIR"))


def connect_tls(host: str, public_only: bool, variables: Mapping[str, str]) -> httpcore.NetworkStream:
    """A direct connection to `name:port`, for a protocol other than HTTP."""
    # The cached context offers HTTP in its handshake, and other servers may refuse that.
    context = tls_context.__wrapped__(variables.get("SSL_CERT_FILE"), variables.get("SSL_CERT_DIR"))
    stream = _Backend(public_only).connect_tcp(name_of(host), int(host.rpartition(":")[2]))
    return stream.start_tls(context, name_of(host))


def proxy_for(scheme: str, host: str, variables: Mapping[str, str]) -> str | None:
    def setting(name: str) -> str:
        return variables.get(f"{name}_proxy") or variables.get(f"{name.upper()}_PROXY", "")

    proxy = setting(scheme) or setting("all")
    if not proxy or is_loopback(host) or proxy_bypass_environment(host, {"no": setting("no")}):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def reachable(host: str, addresses: list[str], public_only: bool) -> list[str]:
    """Those of a host's addresses that may be connected to."""
    if allowed := [a for a in addresses if not is_link_local(a) and (not public_only or is_public(a))]:
        return allowed
    if any(map(is_link_local, addresses)):
        raise NoAnswer("not_granted", f"{host} has a link-local address, which no job may reach")
    raise NoAnswer("not_granted", f"{host} has no public address. Add it to the job's hosts by name")


def has_route() -> bool:
    """Connecting a UDP socket looks the route up and sends nothing."""
    for family, address in _DOCUMENTATION_ADDRESSES.items():
        with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.connect((address, 9))
            return True
    return False


def explain(error: Exception, host: str) -> NoAnswer:
    """Why a request got no answer."""
    if isinstance(error, NoAnswer):
        return error
    reason = error.args[0] if error.args and isinstance(error.args[0], Exception) else error
    if not is_loopback(host) and not isinstance(reason, ConnectionRefusedError) and not has_route():
        return NoAnswer("offline", f"This machine is offline, so {host} cannot be reached")
    if isinstance(error, httpcore.TimeoutException | TimeoutError):
        return NoAnswer("timeout", f"{host} timed out")
    if isinstance(error, socket.gaierror):
        return NoAnswer("dns", f"The name {host} was not found (DNS)")
    if isinstance(reason, ssl.SSLError) and not isinstance(reason, ssl.SSLEOFError):
        return NoAnswer("tls", f"No secure connection (TLS) to {host}: {reason}")
    return NoAnswer("connect", f"The connection to {host} failed: {reason}")


@lru_cache(maxsize=4)
def tls_context(file: str | None, folder: str | None) -> ssl.SSLContext:
    try:
        if file or folder:
            return ssl.create_default_context(cafile=file, capath=folder)
    except OSError as error:
        raise Refusal(f"Cannot read {file or folder}: {error}. Correct SSL_CERT_FILE") from None
    return httpx.create_ssl_context(trust_env=False)


@lru_cache(maxsize=8)
def _pool(proxy: str | None, public_only: bool, file: str | None, folder: str | None) -> httpcore.ConnectionPool:
    """Public-only requests have their own pool, or they could reuse a connection to a private address."""
    return httpcore.ConnectionPool(
        ssl_context=tls_context(file, folder),
        proxy=_parsed_proxy(proxy) if proxy else None,
        max_connections=None,
        max_keepalive_connections=_KEPT_ALIVE,
        keepalive_expiry=_KEEP_ALIVE_S,
        network_backend=_ProxyBackend(public_only) if proxy else _Backend(public_only),
    )


def _parsed_proxy(url: str) -> httpcore.Proxy:
    try:
        proxy = httpx.Proxy(url)
    except (ValueError, httpx.InvalidURL):
        raise NoAnswer("offline", "The proxy setting is not an http, https or socks5 URL") from None
    return httpcore.Proxy(str(proxy.url), auth=proxy.raw_auth)


def _time_left() -> float:
    if (seconds := deadline.get() - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds


def _resolve(name: str, timeout_s: float) -> list[str]:
    with suppress(ValueError):
        return [str(ip_address(name))]
    lookup = _resolver.submit(socket.getaddrinfo, name, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in lookup.result(timeout_s)]


class _Backend(httpcore.SyncBackend):
    def __init__(self, public_only: bool) -> None:
        self._public_only = public_only

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        # Connecting to the very address that was checked leaves a name no chance to change its answer.
        *others, last = reachable(host, _resolve(host, _time_left()), self._public_only)
        for address in others:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return _Stream(super().connect_tcp(address, port, min(_time_left(), _NEXT_ADDRESS_S)))
        return _Stream(super().connect_tcp(last, port, _time_left()))


class _ProxyBackend(_Backend):
    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        try:
            return super().connect_tcp(host, port)
        except (httpcore.ConnectError, httpcore.ConnectTimeout, OSError):
            raise NoAnswer("offline", f"This machine is offline: its proxy {host}:{port} does not answer") from None


class _Stream(httpcore.NetworkStream):
    def __init__(self, stream: httpcore.NetworkStream) -> None:
        self._stream = stream

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, _time_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, _time_left())

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        return _Stream(self._stream.start_tls(ssl_context, server_hostname, _time_left()))

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
