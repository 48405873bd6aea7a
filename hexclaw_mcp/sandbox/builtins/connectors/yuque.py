"""New documents of a Yuque knowledge base."""

import re
from datetime import datetime
from itertools import count
from typing import Any
from urllib.parse import urlsplit

from hexclaw_mcp.core.errors import Refusal
from hexclaw_mcp.core.hosts import host_of
from hexclaw_mcp.sandbox.builtins.connectors.api import Api
from hexclaw_mcp.sandbox.builtins.connectors.common import ConnectorItem
from hexclaw_mcp.sandbox.builtins.connectors.library import Folder, Library, Listed
from hexclaw_mcp.sandbox.run import Evaluation

_PAGE_SIZE = 100
_DRAFT = "0"


def yuque_new(run: Evaluation, url: str, token: str, edits: bool = False) -> list[ConnectorItem]:
    api = _Yuque(run, *_book(url), token)
    return Library(api.address, api.documents, api.text).new(run, edits)


def host(url: str) -> str:
    return host_of(_book(url)[0])


def _book(url: str) -> tuple[str, str]:
    """Its origin and its path. A space's token works on that space's own host only."""
    site, parts = host_of(url), urlsplit(url.strip())
    if not (path := re.match(r"/[\w.-]+/[\w.-]+", parts.path, re.ASCII)):
        raise Refusal(f"{url[:200]!r} is not a knowledge base. Write it as https://www.yuque.com/group/book")
    scheme = "https" if f".{site}".endswith(".yuque.com") else parts.scheme
    return f"{scheme}://{'www.yuque.com' if site == 'yuque.com' else site}", path[0]


class _Yuque(Api):
    advice = "Check the address, and that the token may read this knowledge base and its documents"

    def __init__(self, run: Evaluation, origin: str, path: str, token: str) -> None:
        super().__init__(run, f"{origin}/api/v2/repos{path}", token)
        self.headers["x-auth-token"] = token
        self.address = origin + path

    def documents(self, _: str) -> Folder:
        rows = []
        for offset in count(0, _PAGE_SIZE):
            rows += (page := self.get("docs", offset=offset, limit=_PAGE_SIZE)["data"])
            if len(page) < _PAGE_SIZE:
                break
        return Folder([self._entry(row) for row in rows if str(row["status"]) != _DRAFT])

    def text(self, item: ConnectorItem) -> str:
        return self.get(f"docs/{item['id']}")["data"].get("body") or ""

    def _entry(self, row: dict[str, Any]) -> Listed:
        published = row.get("first_published_at") or row["created_at"]
        item = ConnectorItem(
            id=str(row["id"]),
            title=row["title"],
            link=f"{self.address}/{row['slug']}",
            author=(row.get("user") or {}).get("name", ""),
            published=published,
            content=row.get("description") or "",
        )
        # `updated_at` also moves with likes and comments.
        times = published, row.get("content_updated_at") or published
        return Listed(item, *(datetime.fromisoformat(time).timestamp() for time in times))
