"""What a recording tells: the answer to a request, whether to ask again, and whether a site was out."""

from collections.abc import Sequence

from hexclaw_mcp.hosts import host_of
from hexclaw_mcp.outcomes import OUTAGES, Cause, Exchange
from hexclaw_mcp.zones import http_date, seconds_to_wait

_STATUSES: dict[int, tuple[Cause, str]] = {
    401: ("forbidden", "access refused"),
    403: ("forbidden", "access refused"),
    408: ("timeout", "timeout"),
    429: ("rate_limited", "too many requests"),
    500: ("server_error", "server error"),
}
_KINDS: dict[str, Cause] = {cause: cause for cause in OUTAGES} | {"not_granted": "not_granted"}


def answer(
    recording: Sequence[Exchange], made: Sequence[Exchange], method: str, url: str, digest: str
) -> Exchange | None:
    """The recorded answer to a request. One that was made several times gets its answers in order."""

    def same(exchanges: Sequence[Exchange]) -> list[Exchange]:
        return [e for e in exchanges if e.url == url and e.method == method and e.request_digest == digest]

    answers = same(recording)
    return answers[min(len(same(made)), len(answers) - 1)] if answers else None


def conditions(known: Exchange, url: str) -> dict[str, str]:
    """The headers that let a server say that a recorded page has not changed."""
    if known.status != 200 or known.final_url != url:
        return {}
    if etag := known.headers.get("etag"):
        return {"if-none-match": etag}
    modified, fetched = (http_date(known.headers.get(name, "")) for name in ("last-modified", "date"))
    # Dates count whole seconds: a page fetched in the second of its change may have changed again in it.
    if modified and fetched and fetched > modified:
        return {"if-modified-since": known.headers["last-modified"]}
    return {}


def outage(exchange: Exchange) -> tuple[Cause, str] | None:
    """The cause and its description, if the request failed through no fault of the script or the page."""
    if exchange.error_kind in _KINDS:
        return _KINDS[exchange.error_kind], exchange.error
    found = _STATUSES.get(min(exchange.status, 500))
    return found and (found[0], f"{host_of(exchange.final_url)} answered HTTP {exchange.status} ({found[1]})")


def retry_after(exchange: Exchange, now: float) -> float | None:
    return seconds_to_wait(exchange.headers.get("retry-after", ""), now)
