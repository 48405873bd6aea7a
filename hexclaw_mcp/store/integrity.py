"""Whether the database file is whole."""

from hexclaw_mcp.store.database import Database


def damage(db: Database) -> str | None:
    verdict: str = db.value("PRAGMA quick_check(1)")
    return None if verdict == "ok" else verdict
