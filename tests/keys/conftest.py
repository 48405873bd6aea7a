import json
import zlib
from html import escape
from urllib.parse import quote

import pytest

from harness.site import Reply
from hexclaw_mcp.app import transfer

KEY = "q7Zr2Lm9Xc4Vb8Nt1Kp6Hd3W"
OTHER_KEY = "5f1e9c07b3a84d62e0c7a1b9d4f3e826"


def tracker(key, *numbers):
    """A private feed. It answers to its key alone, and puts that and another into each link."""

    def answer(request):
        if key not in [*request.query.values()] and key not in str(request.headers):
            return Reply("Forbidden", 403)
        origin = f"http://{request.headers['host']}"
        links = {n: f"{origin}/get?id={n}&rsskey={quote(key, safe='')}&authkey={OTHER_KEY}" for n in numbers}
        items = "".join(f"<item><title>Film {n}</title><link>{escape(url)}</link></item>" for n, url in links.items())
        return f'<rss version="2.0"><channel><title>Tracker</title>{items}</channel></rss>'

    return answer


def reader(request, before=""):
    return f"""\
{before}
def run():
    resp = {request}
    if resp["status"] != 200:
        return {{"status": "error", "error": "HTTP %d" % resp["status"]}}
    new = only_new(feed_parse(resp["body"]), key = "link")
    return {{"status": "success", "data": "\\n".join([e["title"] + " " + e["link"] for e in new])}}

emit(run())
"""


def stored(home):
    """All the text in the database, with recordings unpacked."""
    tables = [
        name for (name,) in home.db.all("SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'postings'")
    ]
    rows = [tuple(row) for table in tables for row in home.db.all(f"SELECT * FROM {table}")]
    bodies = [zlib.decompress(packed) for (packed,) in home.db.all("SELECT packed FROM bodies WHERE length(packed)")]
    return repr(rows + bodies)


@pytest.fixture
def exported(home, tmp_path):
    def exported():
        transfer.export(home, tmp_path / "export.jsonl", lambda _: None)
        return (tmp_path / "export.jsonl").read_text("utf-8")

    return exported


def results(chat):
    return [message["content"] for message in chat.inbox("result")]


def text_of(*answers):
    return json.dumps(answers)
