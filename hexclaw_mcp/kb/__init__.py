"""The knowledge base: keep documents, and find them again."""

from hexclaw_mcp.kb.dates import moment
from hexclaw_mcp.kb.documents import DocumentPage, add, delete, read, stored_under
from hexclaw_mcp.kb.hits import Hit, search
from hexclaw_mcp.kb.index import index_pending

__all__ = [
    "DocumentPage",
    "Hit",
    "add",
    "delete",
    "index_pending",
    "moment",
    "read",
    "search",
    "stored_under",
]
