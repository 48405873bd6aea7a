"""The requests of one run: grants, redirects, cookies and secrets, hop by hop, and their recording."""

import base64
import hashlib
import re
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from urllib.parse import urljoin

import httpcore
import httpx

from hexclaw_mcp import limits
from hexclaw_mcp.hosts import host_of, is_granted, is_local, is_url
from hexclaw_mcp.outcomes import Exchange, RunRequest, Secret
from hexclaw_mcp.pages.decoding import decode_body
from hexclaw_mcp.pages.walls import wall_in
from hexclaw_mcp.sandbox import connections, recordings
from hexclaw_mcp.sandbox.connections import NoAnswer
from hexclaw_mcp.sandbox.failures import Failure, too_large
from hexclaw_mcp.sandbox.placeholders import fill, fill_url, in_json, in_url, placeholder, scrub

_BROWSER = {
    "user-agent": "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/140.0.0.0 Safari/537.36",
    "accept": "*/*",
    "accept-encoding": "gzip, deflate",
}
_MAX_REDIRECTS = 10
_REDIRECTS = {301, 302, 303, 307, 308}
# Headers copied from a browser would ask for compression that cannot be read here.
_OURS = {"accept-encoding", "content-length"}
_CREDENTIALS = {"authorization", "cookie", "host"}
_WALLS = {"bot_check": "a bot check", "login_wall": "a login wall"}
# Feishu trades an app's secret for these, which open all that the secret does.
_DERIVED_TOKEN = re.compile(rb'"((?:tenant|app)_access_token)"\s*:\s*"([\w.-]+)"')
_NETWORK_ERRORS = (
    NoAnswer,
    OSError,
    httpcore.TimeoutException,
    httpcore.NetworkError,
    httpcore.RemoteProtocolError,
    httpcore.ProxyError,
    httpx.DecodingError,
)


@dataclass(frozen=True)
class Request:
    """A request as the script wrote it: header names in lower case, and placeholders for secrets."""

    method: str
    url: str
    headers: dict[str, str] = field(default_factory=dict)
    body: str = ""
    encoding: str = "utf-8"

    @cached_property
    def digest(self) -> str:
        return _digest(self.body.encode(), repr(sorted(self.headers.items()))) if self.headers else ""


@dataclass(frozen=True, slots=True)
class Page:
    exchange: Exchange
    text: str

    @property
    def ok(self) -> bool:
        return 200 <= self.exchange.status < 300


@dataclass(frozen=True, slots=True)
class _Reply:
    status: int
    headers: dict[str, str]
    content: bytes


class Session:
    def __init__(self, run: RunRequest, variables: Mapping[str, str]) -> None:
        self.pages: list[Page] = []
        self.redirected_to: list[str] = []
        self.refused: list[str] = []
        self._run = run
        self._variables = variables
        self._cookies: httpx.Cookies | None = None

    def send(self, request: Request, timeout_s: float) -> Page:
        connections.deadline.set(time.monotonic() + timeout_s)
        return self._exchange(request, host_of(request.url), lambda: self._follow(request))

    def converse(self, request: Request, host: str, talk: Callable[[], str]) -> Page:
        """A whole conversation in another protocol, recorded as one exchange whose body is what `talk` gives."""

        def answer() -> Page:
            try:
                reply = _Reply(200, {"content-type": "application/json"}, talk().encode())
            except _NETWORK_ERRORS as error:
                return self._unanswered(request, host, connections.explain(error, host))
            return self._record(request, request.url, reply, None)

        return self._exchange(request, host, answer)

    def connect(self, host: str) -> httpcore.NetworkStream:
        if not self.may_reach(host):
            raise _not_granted(host)
        return connections.connect_tls(host, host not in self._run.hosts, self._variables)

    def _exchange(self, request: Request, host: str, answer: Callable[[], Page]) -> Page:
        if len(self.pages) >= limits.REQUESTS_PER_RUN:
            raise Failure(
                f"Stopped at the limit of {limits.REQUESTS_PER_RUN} requests in a run. Fetch fewer pages",
                "limit",
            )
        page = answer() if self._run.replay is None else self._replay(request, host, self._run.replay)
        self.pages.append(page)
        return page

    def _replay(self, request: Request, host: str, recording: tuple[Exchange, ...]) -> Page:
        if not self.may_reach(host):
            return self._unanswered(request, host, _not_granted(host))
        made = [page.exchange for page in self.pages]
        if exchange := recordings.answer(recording, made, request.method, request.url, request.digest):
            return Page(exchange, exchange.body)
        return self._unanswered(request, host, NoAnswer("not_recorded", f"{request.url} is not in the recording"))

    def may_reach(self, host: str) -> bool:
        return is_granted(host, self._run.hosts) or host in self.redirected_to

    def _follow(self, request: Request) -> Page:
        known = recordings.answer(self._run.previous, [], request.method, request.url, request.digest)
        hop = request
        for redirects in range(_MAX_REDIRECTS + 1):
            host = host_of(hop.url)
            exploring = not self.may_reach(host)
            if exploring and not (redirects and self._run.mode == "trial" and not is_local(host)):
                return self._unanswered(request, host, _not_granted(host))
            conditions = recordings.conditions(known, hop.url) if known and hop.method == "GET" else {}
            downgraded = _is_secure(request.url) and not _is_secure(hop.url)
            secrets = [secret for secret in self._run.secrets if host in secret.hosts and not downgraded]
            try:
                reply = self._transmit(hop, host, conditions, secrets)
            except _NETWORK_ERRORS as error:
                return self._unanswered(request, host, connections.explain(error, host))
            if secrets:
                self._keep_derived_tokens(request, host, reply)
            if exploring:
                self.redirected_to.append(host)
            if known and conditions and reply.status == 304:
                return Page(replace(known, quiet_for=""), known.body)
            if (following := self._redirected(hop, reply)) is None:
                return self._record(request, hop.url, reply, known)
            hop = following
        return self._unanswered(request, host, NoAnswer("connect", f"{host} redirects in a loop"))

    def _keep_derived_tokens(self, request: Request, host: str, reply: _Reply) -> None:
        """From here on each is a secret for that host, so the script and the recording get its placeholder."""
        for kind, token in _DERIVED_TOKEN.findall(reply.content):
            derived = Secret(f"{kind.decode()}-{request.digest[:8]}", token.decode(), (host,))
            self._run = replace(self._run, secrets=(derived, *self._run.secrets))

    def _redirected(self, hop: Request, reply: _Reply) -> Request | None:
        if reply.status not in _REDIRECTS or "location" not in reply.headers:
            return None
        try:
            url = urljoin(hop.url, reply.headers["location"])
        except ValueError:
            return None
        if not is_url(url):
            return None
        headers = hop.headers
        if host_of(url) != host_of(hop.url) or (_is_secure(hop.url) and not _is_secure(url)):
            marks = [placeholder(s.name) for s in self._run.secrets if host_of(url) not in s.hosts]
            headers = {
                name: value
                for name, value in headers.items()
                if name not in _CREDENTIALS and not any(mark in value for mark in marks)
            }
        if reply.status in (307, 308):
            return replace(hop, url=url, headers=headers)
        return Request("GET", url, {name: value for name, value in headers.items() if name != "content-type"})

    def _transmit(self, hop: Request, host: str, conditions: dict[str, str], secrets: list[Secret]) -> _Reply:
        try:
            url = httpx.URL(fill_url(hop.url, secrets))
            headers = self._headers(hop, url, secrets)
            kind = hop.headers.get("content-type", "")
            body = fill(hop.body, secrets, in_json if "json" in kind else in_url if "urlencoded" in kind else str)
            pool = connections.pool_for(url.scheme, host, host not in self._run.hosts, self._variables)
            with pool.stream(
                hop.method,
                httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path),
                headers=[(name.title().encode(), value.encode()) for name, value in (headers | conditions).items()],
                content=body.encode(hop.encoding) if hop.method == "POST" else None,
            ) as response:
                return self._read(response, url, host)
        except (httpx.InvalidURL, httpcore.LocalProtocolError, UnicodeError):
            # Their own words would quote the header or the URL, with the secret in it.
            raise Failure(
                f"The request to {host} cannot be sent. Remove line breaks from its URL and headers, "
                "and characters that its encoding lacks from its body"
            ) from None

    def _headers(self, hop: Request, url: httpx.URL, secrets: list[Secret]) -> dict[str, str]:
        headers = {"host": url.netloc.decode(), **_BROWSER}
        if url.userinfo:
            headers["authorization"] = "Basic " + base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
        headers |= {name: fill(value, secrets) for name, value in hop.headers.items() if name not in _OURS}
        if self._cookies and (cookie := httpx.Request("GET", url, cookies=self._cookies).headers.get("cookie")):
            # Cookies are shared among ports and subdomains, and secrets are not.
            cookie = scrub(cookie, set(self._run.secrets) - set(secrets))
            headers["cookie"] = f"{headers['cookie']}; {cookie}" if "cookie" in headers else cookie
        return headers

    def _read(self, response: httpcore.Response, url: httpx.URL, host: str) -> _Reply:
        headers = dict(httpx.Headers(response.headers).items())
        if headers.pop("set-cookie", None):
            self._cookies = self._cookies or httpx.Cookies()
            self._cookies.extract_cookies(
                httpx.Response(200, headers=response.headers, request=httpx.Request("GET", url))
            )
        chunks: Iterable[bytes] = response.iter_stream()
        if "content-encoding" in headers:
            chunks = httpx.Response(200, headers=response.headers, content=chunks).iter_bytes()
        content, size = [], 0
        for chunk in chunks:
            content.append(chunk)
            if (size := size + len(chunk)) > limits.RESPONSE_BYTES:
                raise too_large(f"The response from {host}", limits.RESPONSE_BYTES, "Ask for a smaller page")
        if secrets := self._run.secrets:
            headers = {scrub(name, secrets): scrub(value, secrets) for name, value in headers.items()}
        return _Reply(response.status, headers, b"".join(content))

    def _record(self, request: Request, final_url: str, reply: _Reply, known: Exchange | None) -> Page:
        content_type = reply.headers.get("content-type", "")
        text = scrub(decode_body(reply.content, content_type), self._run.secrets)
        # The digest of bytes that hold a secret would let it be guessed.
        digest = _digest(text.encode() if self._run.secrets else reply.content, content_type)
        packed = known.packed if known and known.digest == digest else zlib.compress(text.encode(), 1)
        status, error = reply.status, ""
        if wall := wall_in(status, reply.headers, text, request.url, final_url):
            error = f"{host_of(final_url)} answered HTTP {status} with {_WALLS[wall]} in place of the page"
            status = 403 if status < 400 else status
        exchange = Exchange(
            request.method,
            request.url,
            final_url,
            status,
            reply.headers,
            error,
            wall or "",
            request.digest,
            digest,
            packed,
        )
        return Page(exchange, text)

    def _unanswered(self, request: Request, host: str, reason: NoAnswer) -> Page:
        if reason.kind == "not_granted" and host not in self.refused:
            self.refused.append(host)
        error = scrub(str(reason), self._run.secrets)
        return Page(Exchange(request.method, request.url, request.url, 0, {}, error, reason.kind, request.digest), "")


def _not_granted(host: str) -> NoAnswer:
    return NoAnswer("not_granted", f"{host} is not granted to this job. Add it to the job's hosts")


def _is_secure(url: str) -> bool:
    return url[:6].lower() == "https:"


def _digest(content: bytes, label: str) -> str:
    digest = hashlib.sha256(f"{label}\n".encode())
    digest.update(content)
    return digest.hexdigest()[:32]
