"""Whether the database file is whole."""

import sqlite3

from hexclaw_mcp.store.database import Database


def damage(db: Database) -> str | None:
    verdict: str = db.value("PRAGMA quick_check(1)")
    return None if verdict == "ok" else verdict


def damage_in(db: Database) -> sqlite3.DatabaseError | None:
    try:
        return sqlite3.DatabaseError("database disk image is malformed") if damage(db) else None
    except sqlite3.DatabaseError as error:
        return None if is_lock(error) else error


def is_storage_fault(error: BaseException) -> bool:
    """A full, locked or damaged database, rather than a statement that was refused."""
    return isinstance(error, sqlite3.OperationalError) or type(error) is sqlite3.DatabaseError


def is_lock(error: BaseException) -> bool:
    """Another program is writing, which usually passes."""
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))
