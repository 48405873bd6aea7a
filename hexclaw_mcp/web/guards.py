"""Who may talk to a route. Each route names its guards, so one meant for a tunnel can go without."""

from dataclasses import dataclass
from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_own_address(host: str, origin: str | None, port: int) -> bool:
    """Another name for loopback is DNS rebinding, and another port of it is another site."""
    host = host.lower()
    name, _, written_port = host.partition(":")
    is_ours = name in ("127.0.0.1", "localhost") and (written_port or "80") == str(port)
    return is_ours and origin in (None, f"http://{host}")


@dataclass
class LocalOnly:
    app: ASGIApp
    port: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        refusal = JSONResponse({"error": f"This server answers only at http://127.0.0.1:{self.port}."}, 403)
        allowed = is_own_address(headers.get("host", ""), headers.get("origin"), self.port)
        await (self.app if allowed else refusal)(scope, receive, send_hardened)


@dataclass
class BearerOnly:
    """Never a cookie, which a browser would also send to every other port of this host."""

    app: ASGIApp
    token: str
    hint: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        refusal = JSONResponse({"error": f"Missing or wrong token. {self.hint}"}, 401, {"WWW-Authenticate": "Bearer"})
        allowed = scheme.lower() == "bearer" and compare_digest(given.strip().encode(), self.token.encode())
        await (self.app if allowed else refusal)(scope, receive, send)
