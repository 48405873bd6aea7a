"""A scriptable web site on loopback."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """`body` is text, bytes, a JSON value, or an iterator of byte chunks sent as they come."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


class HangUp(Exception):
    """Raise in a page to close the connection without an answer."""


class Site:
    """`site["/path"] = page`, where a page is a body, a Reply, or a function from Request to either."""

    def __init__(self):
        self.pages = {}
        self.requests = []
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self.host = f"127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __setitem__(self, path, page):
        self.pages[path] = page

    def url(self, path="/"):
        return f"http://{self.host}{path}"

    def received(self, path):
        return [request for request in self.requests if request.path == path]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError, HangUp):
            super().handle()

    def answer(self):
        site, url = self.server.site, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        if site.closing.is_set():
            raise HangUp
        site.requests.append(request)
        page = site.pages.get(url.path, Reply("Not found", 404))
        page = page(request) if callable(page) else page
        self.send(page if isinstance(page, Reply) else Reply(page))

    do_GET = do_POST = answer

    def send(self, reply):
        body, headers = reply.body, {"Content-Type": "text/html; charset=utf-8"}
        if isinstance(body, dict | list):
            body, headers = json.dumps(body, ensure_ascii=False), {"Content-Type": "application/json"}
        if isinstance(body, str):
            body = body.encode()
        headers |= {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        self.send_response(reply.status)
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for chunk in [body] if isinstance(body, bytes) else body:
            self.wfile.write(chunk)

    def log_message(self, *_):
        pass
