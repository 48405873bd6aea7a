"""Whether the database file is whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

from hexclaw_mcp.store.database import Database


def is_damaged(file: Path) -> bool:
    """Only by SQLite's own verdict. A file that cannot be opened, as on a full disk, may well be whole."""
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as connection:
            return not _is_whole(connection)
    except sqlite3.DatabaseError as error:
        return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def _is_whole(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("PRAGMA quick_check(1)").fetchall()[0][0] == "ok")


def damage_in(db: Database) -> sqlite3.DatabaseError | None:
    try:
        return None if _is_whole(db.connection) else sqlite3.DatabaseError("database disk image is malformed")
    except sqlite3.DatabaseError as error:
        return None if is_lock(error) else error


def is_storage_fault(error: BaseException) -> bool:
    """A full, locked or damaged database, rather than a statement that was refused."""
    return isinstance(error, sqlite3.OperationalError) or type(error) is sqlite3.DatabaseError


def is_lock(error: BaseException) -> bool:
    """Another program is writing, which usually passes."""
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))
