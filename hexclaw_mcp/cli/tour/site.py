"""A small news site that can publish a story and redesign itself."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_PAGE = """<!doctype html><html><head><title>The Harbour Gazette</title></head><body>
<nav><ul><li><a href="/">Home</a></li><li><a href="/about">About</a></li><li><a href="/jobs">Jobs</a></li></ul></nav>
<main><div class="{style}-list">{stories}</div></main>
<footer><div><a href="/privacy">Privacy</a></div><div><a href="/contact">Contact</a></div></footer>
</body></html>"""
_STORY = """<div class="{style}"><a class="{style}-title" href="/stories/{number}">{title}</a>
<p>Filed on 2027-01-{number:02} by the city desk. <a href="/tips">Send a tip</a></p></div>"""


class Gazette:
    def __init__(self) -> None:
        self.url = ""
        self.style = "story"
        self.titles = [
            "Night buses return to the old town",
            "The fish market moves to the north quay",
            "Library opens a tool-lending counter",
            "Storm damage closes the coastal path",
            "School choir wins the regional final",
            "Council approves two hundred new homes",
        ]

    def page(self) -> bytes:
        stories = [
            _STORY.format(style=self.style, number=number, title=title) for number, title in enumerate(self.titles, 1)
        ]
        return _PAGE.format(style=self.style, stories="\n".join(reversed(stories))).encode()


@contextmanager
def gazette() -> Iterator[Gazette]:
    site = Gazette()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            page = site.page()
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(page)))
            self.end_headers()
            self.wfile.write(page)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()
