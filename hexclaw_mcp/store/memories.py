"""Which documents are memories, and which came from a job."""

from hexclaw_mcp.store.database import Database

TAG = "memory"


def is_memory(db: Database, document_id: int) -> bool:
    return db.one("SELECT 1 FROM document_tags WHERE tag = ? AND document_id = ?", [TAG, document_id]) is not None


def is_filed_under(db: Database, source: str, title: str) -> bool:
    """Whether the latest version under this source and title is a memory."""
    sql = """SELECT 1 FROM filings INDEXED BY filings_versions CROSS JOIN document_tags USING (document_id)
             WHERE versioned AND source = ? AND title = ? AND superseded = 0 AND tag = ?"""
    return db.one(sql, [source, title, TAG]) is not None


def came_from_job(db: Database, document_id: int) -> bool:
    sql = "SELECT 1 FROM filings WHERE document_id = ? AND job_id || job_name || wake_id != ''"
    return db.one(sql, [document_id]) is not None
