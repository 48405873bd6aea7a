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


def came_from_job(db: Database, digest: bytes) -> bool:
    """Whether any job has stored this text."""
    sql = """SELECT 1 FROM documents CROSS JOIN filings ON document_id = documents.id
             WHERE digest = ? AND job_id || job_name || wake_id != '' LIMIT 1"""
    return db.one(sql, [digest]) is not None
