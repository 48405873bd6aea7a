"""The tools of the knowledge base."""

from hexclaw_mcp import kb
from hexclaw_mcp.app import App, knowledge
from hexclaw_mcp.server import text
from hexclaw_mcp.server.registry import Registry
from hexclaw_mcp.server.results import Stored


def register(app: App, registry: Registry) -> None:
    @registry.tool(text.stored, idempotent=True, open_world=True)
    def ingest_kb(
        title: str = "",
        content: str | None = None,
        url: str | None = None,
        source: str | None = None,
        tags: list[str] | None = None,
        wake_id: str | None = None,
    ) -> Stored:
        return Stored(id=knowledge.ingest(app, title, content, url, source, tags or (), wake_id))

    @registry.tool(text.found, read_only=True)
    def search_kb(
        query: str | None = None,
        job: str | None = None,
        tags: list[str] | None = None,
        since: str | None = None,
        until: str | None = None,
        limit: int = 10,
    ) -> knowledge.Found:
        return knowledge.search_all(app, query or "", job, tags or (), since, until, limit)

    @registry.tool(text.document, read_only=True)
    def read_kb(id: int, offset: int = 0) -> kb.DocumentPage:
        return kb.read(app.home, id, offset)

    if app.wake_id:
        return

    @registry.tool(text.deleted_document, destructive=True, idempotent=True)
    def delete_kb(id: int) -> kb.DocumentPage:
        document = kb.read(app.home, id)
        kb.delete(app.home, id)
        return document
